//! Registration and metadata documents.

use serde_json::{Value, json};

use super::test_site::*;

const DOCUMENT: &str = "https://app.example/client.json";
const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";

fn publish(site: &TestSite, changes: Value) -> App<'_> {
    let mut document =
        json!({"client_id": DOCUMENT, "client_name": "Reader", "redirect_uris": [CALLBACK]});
    document
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    site.upstream.borrow_mut().document = document;
    site.app_with_id(DOCUMENT)
}

#[test]
fn registration_refuses_what_it_cannot_use() {
    let site = TestSite::new();
    for (metadata, error) in [
        (json!({}), "invalid_redirect_uri"),
        (
            json!({"redirect_uris": [CALLBACK, "javascript:x"]}),
            "invalid_redirect_uri",
        ),
        (
            json!({"redirect_uris": vec![CALLBACK; 11]}),
            "invalid_redirect_uri",
        ),
        (
            json!({"redirect_uris": CALLBACK}),
            "invalid_client_metadata",
        ),
        (
            json!({"redirect_uris": [CALLBACK], "token_endpoint_auth_method": "tls_client_auth"}),
            "invalid_client_metadata",
        ),
        (
            json!({"redirect_uris": [CALLBACK], "client_name": "x".repeat(20_000)}),
            "invalid_request",
        ),
    ] {
        assert_eq!(site.register(metadata).text("error"), error);
    }
}

#[test]
fn registration_is_rate_limited() {
    let site = TestSite::new();
    let register = || site.register(json!({"redirect_uris": [CALLBACK]}));
    assert!((0..30).all(|_| register().status == 201));
    site.test
        .clock
        .advance(std::time::Duration::from_millis(500));
    let refused = register();
    assert_eq!(
        (refused.status, refused.header("retry-after")),
        (429, "600")
    );
}

#[test]
fn a_metadata_document_names_its_publisher_and_is_fetched_once_an_hour() {
    let site = TestSite::new();
    let (app, browser) = (publish(&site, json!({})), site.signed_in("ann"));
    let page = browser.get(&app.request(&[])).body;
    assert!(page.contains("Reader") && page.contains("<strong>app.example</strong>"));
    assert_eq!(site.call_outcome(&app.connect(&browser).0), "ann");
    assert_eq!(site.upstream.borrow().count("/client.json"), 1);

    publish(&site, json!({"redirect_uris": ["https://app.example/new"]}));
    site.wait(60 * MINUTE - 1);
    assert_eq!(browser.get(&app.request(&[])).status, 200);
    site.wait(1);
    assert_eq!(browser.get(&app.request(&[])).status, 400);
}

#[test]
fn a_document_that_does_not_fit_its_address_or_limits_is_refused() {
    for changes in [
        json!({"client_id": "https://other.example/client.json"}),
        json!({"token_endpoint_auth_method": "client_secret_basic"}),
        json!({"token_endpoint_auth_method": "client_secret_post", "token_endpoint_auth_methods_supported": ["none"]}),
        json!({"client_secret": "shared"}),
        json!({"client_name": null}),
        json!({"client_name": "x".repeat(20_000)}),
    ] {
        let site = TestSite::new();
        assert_eq!(site.get(&publish(&site, changes).request(&[])).status, 400);
    }
    let site = TestSite::new();
    for id in [
        "http://app.example/client.json",
        "https://app.example/a/../client.json",
        "https://abs.example/client.json",
    ] {
        assert_eq!(
            site.get(&publish(&site, json!({"client_id": id})).request(&[("client_id", id)]))
                .status,
            400
        );
    }
    assert!(site.upstream.borrow().paths.is_empty());
}

#[test]
fn a_document_must_come_with_status_200() {
    let site = TestSite::new();
    site.upstream.borrow_mut().outage = Some(203);
    assert!(
        site.get(&publish(&site, json!({})).request(&[]))
            .body
            .contains("HTTP 200")
    );
}

#[test]
fn where_addresses_cannot_be_checked_documents_are_not_offered_and_only_listed_ones_are_fetched() {
    let mut site = TestSite::new();
    let is_offered = |site: &TestSite| {
        site.get(SERVER_METADATA).json()["client_id_metadata_document_supported"] == true
    };
    assert!(is_offered(&site));
    site.test.ports.network.checks_addresses = false;
    for (listed, status) in [("", 400), ("app.example", 303)] {
        site.restart(&[("MCP_FETCH_HOSTS", listed)]);
        assert!(!is_offered(&site));
        assert_eq!(
            site.get(&publish(&site, json!({})).request(&[])).status,
            status
        );
    }
}

#[test]
fn closed_registration_stops_new_apps_of_either_kind_and_no_connected_one() {
    let closed = [("OAUTH_OPEN_REGISTRATION", "false")];
    let site = TestSite::new();
    let apps = [site.app(), publish(&site, json!({}))];
    assert_eq!(site.get(&apps[1].request(&[])).status, 303);
    site.restart(&closed);
    assert_eq!(
        site.get(&apps[1].request(&[])).status,
        403,
        "it was seen, but never connected"
    );
    assert_eq!(
        site.register(json!({"redirect_uris": [CALLBACK]})).status,
        403
    );
    assert_eq!(site.get(SERVER_METADATA).text("registration_endpoint"), "");

    site.restart(&[]);
    let connected = apps.map(|app| (app.connect(&site.signed_in("ann")).1, app));
    site.restart(&closed);
    site.wait(2 * DAY);
    for (refresh, app) in connected {
        assert_eq!(site.call_outcome(&tokens(&app.refresh(&refresh)).0), "ann");
        assert_eq!(
            site.call_outcome(&app.connect(&site.signed_in("ann")).0),
            "ann"
        );
    }
    assert_eq!(
        site.get(
            &site
                .app_with_id("https://new.example/client.json")
                .request(&[])
        )
        .status,
        403
    );
}
