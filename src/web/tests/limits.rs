//! The sizes and counts of sign-in, at the limit and just past it.

use serde_json::json;

use super::mock_upstream::PASSWORD;
use super::test_site::*;

#[test]
fn a_form_or_a_registration_may_have_16_kb() {
    let site = TestSite::new();
    let registration = json!({"redirect_uris": [CALLBACK]}).to_string();
    let status = |path, start: &str, bytes: usize| {
        let body = start.to_owned() + &" ".repeat(bytes - start.len());
        site.send("POST", path, &[], body).status
    };
    let registered = [0, 1].map(|more| status("/oauth/register", &registration, 16_384 + more));
    assert_eq!(registered, [201, 400]);

    let browser = site.browser();
    let sign_in = |padding: usize| {
        let padding = "x".repeat(padding);
        let fields = [("username", "ann"), ("password", PASSWORD), ("x", &padding)];
        browser.submit("/sign-in", "/sign-in", &fields).status
    };
    assert!(sign_in(16_384) >= 400);
    assert_eq!(sign_in(16_000), 303);
}

#[test]
fn an_app_has_ten_redirects_of_500_bytes_and_a_name_of_60_characters() {
    let site = TestSite::new();
    let redirect = |bytes: usize| format!("https://app.example/{}", "x".repeat(bytes - 20));
    let register = |bytes| {
        let redirects = vec![redirect(bytes); 10];
        site.register(json!({"redirect_uris": redirects, "client_name": "é".repeat(61)}))
    };
    assert_eq!(register(500).text("client_name"), "é".repeat(59) + "…");
    assert_eq!(register(501).text("error"), "invalid_redirect_uri");
}

#[test]
fn thirty_documents_are_fetched_in_ten_minutes_from_addresses_of_500_bytes() {
    let site = TestSite::new();
    let ask = |bytes: usize| {
        let id = format!("https://app.example/{}", "x".repeat(bytes - 20));
        site.get(&site.app_with_id(&id).request(&[])).status
    };
    let fetches = || site.upstream.borrow().paths.len();
    assert_eq!((ask(501), fetches()), (400, 0));
    assert!((471..=500).all(|bytes| ask(bytes) == 400));
    assert_eq!((ask(100), fetches()), (429, 30));
}

#[test]
fn unknown_devices_may_guess_thirty_keys() {
    let site = TestSite::new();
    let guess = |_| {
        let browser = site.browser();
        let fields = [("api_key", "guess")];
        browser.submit("/sign-in", "/sign-in", &fields).status
    };
    let statuses = Vec::from_iter((0..31).map(guess));
    assert_eq!(statuses, [vec![403; 30], vec![429]].concat());
}

#[test]
fn an_eleventh_grant_ends_the_idlest_and_a_sixth_access_token_the_oldest() {
    let site = TestSite::new();
    let (app, browser) = (site.app(), site.signed_in("ann"));
    let connect = |_| {
        site.wait(1);
        app.connect(&browser)
    };
    let grants = Vec::from_iter((0..11).map(connect));
    let users = [0, 1].map(|grant| site.call_outcome(&grants[grant].0));
    assert_eq!(users, ["401", "ann"]);

    let mut issued = vec![grants[10].clone()];
    for last in 0..5 {
        issued.push(tokens(&app.refresh(&issued[last].1)));
    }
    let users = [0, 1].map(|token| site.call_outcome(&issued[token].0));
    assert_eq!(users, ["401", "ann"]);
}

#[test]
fn past_fifty_sessions_with_an_app_the_next_sign_in_ends_the_idlest() {
    let site = TestSite::new();
    let app = site.app();
    let connect = |_| {
        site.wait(MINUTE);
        app.connect(&site.signed_in("ann")).1
    };
    let refresh_tokens = Vec::from_iter((0..51).map(connect));
    site.signed_in("ann");
    let statuses = [0, 1].map(|session| app.refresh(&refresh_tokens[session]).status);
    assert_eq!(statuses, [400, 200]);
}
