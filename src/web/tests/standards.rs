//! What the OAuth specifications let a client do, and corners of what they ask of a server.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::test_site::*;
use crate::oauth::OAuthError;

#[test]
fn an_app_whose_grant_types_have_refresh_tokens_stays_connected() {
    let site = TestSite::new();
    let metadata = json!({"redirect_uris": [CALLBACK], "grant_types": ["authorization_code", "refresh_token"]});
    let app = site.app_with_id(&site.register(metadata).text("client_id"));
    let (browser, request) = (
        site.signed_in("ann"),
        app.request(&[("scope", "library:read")]),
    );
    assert!(browser.get(&request).body.contains("Stay connected"));
    let (_, refresh) = tokens(&app.redeem(&browser.approve(&request).redirect_param("code"), &[]));
    site.wait(DAY);
    assert_eq!(site.call_outcome(&tokens(&app.refresh(&refresh)).0), "ann");
}

#[test]
fn a_public_app_may_refresh_without_its_id_and_a_confidential_one_may_not() {
    let site = TestSite::new();
    for (method, status) in [("none", 200), ("client_secret_post", 401)] {
        let registration = site
            .register(json!({"redirect_uris": [CALLBACK], "token_endpoint_auth_method": method}));
        let (app, browser) = (
            site.app_with_id(&registration.text("client_id")),
            site.signed_in("ann"),
        );
        let (code, secret) = (app.code(&browser), registration.text("client_secret"));
        assert_eq!(
            app.redeem(&code, &[("client_id", "")]).text("error"),
            "invalid_request"
        );
        let (_, refresh) = tokens(&app.redeem(&code, &[("client_secret", &secret)]));
        assert_eq!(site.app_with_id("").refresh(&refresh).status, status);
    }
}

#[test]
fn a_basic_header_must_be_readable_and_agree_with_the_form() {
    let site = TestSite::new();
    let app = site.app();
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{}:", app.id)));
    for (header, id, status) in [
        (&*basic, &*app.id, 200),
        (&basic, "another", 400),
        ("Basic !", &app.id, 401),
    ] {
        let form = format!("token=unknown&client_id={id}");
        let reply = site.send("POST", "/oauth/revoke", &[("authorization", header)], form);
        assert_eq!(reply.status, status, "{header} {id}");
    }
}

#[test]
fn only_a_known_parameter_may_not_be_repeated() {
    let site = TestSite::new();
    let request = site.app().request(&[]) + "&extra=1&extra=2";
    assert_eq!(site.signed_in("ann").get(&request).status, 200);
    let form = "client_id=a&token=b&token=c".into();
    assert_eq!(site.send("POST", "/oauth/revoke", &[], form).status, 400);
}

#[test]
fn the_origin_names_the_resource_too() {
    let site = TestSite::new();
    let (app, origin) = (site.app(), [("resource", BASE)]);
    let code = site
        .signed_in("ann")
        .approve(&app.request(&origin))
        .redirect_param("code");
    assert_eq!(
        site.call_outcome(&tokens(&app.redeem(&code, &origin)).0),
        "ann"
    );
}

#[test]
fn a_wrong_verifier_does_not_spend_the_code() {
    let site = TestSite::new();
    let app = site.app();
    let code = app.code(&site.signed_in("ann"));
    assert_eq!(
        app.redeem(&code, &[("code_verifier", &"x".repeat(43))])
            .status,
        400
    );
    tokens(&app.redeem(&code, &[]));
}

#[test]
fn nobody_is_redirected_before_signing_in() {
    let site = TestSite::new();
    let reply = site.get(&site.app().request(&[("response_type", "token")]));
    assert_eq!((reply.status, reply.header("location")), (400, ""));
    assert!(reply.body.contains("error=unsupported_response_type"));
}

#[test]
fn a_description_keeps_to_the_characters_that_oauth_allows() {
    let refusal = OAuthError::invalid_request("\"C:\\état\"\n!");
    assert_eq!(refusal.description, "?C:??tat??!");
}

#[test]
fn metadata_answers_head_and_has_no_empty_list() {
    let site = TestSite::new();
    let path = "/.well-known/oauth-protected-resource/api/mcp";
    assert_eq!(site.send("HEAD", path, &[], String::new()).status, 200);
    site.restart(&[("AUDIOBOOKSHELF_DENY_TOOLS", "*")]);
    let metadata = site.get(path).json();
    assert!(metadata["resource"].is_string() && metadata.get("scopes_supported").is_none());
}
