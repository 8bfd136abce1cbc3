//! A person's session with Audiobookshelf.

use std::time::Duration;

use futures_executor::block_on;

use super::mock_upstream::{ANNS_KEY, PASSWORD};
use super::test_site::*;
use crate::error::Code;
use crate::oauth;
use crate::web::access::authorization_server;

#[test]
fn a_token_is_renewed_when_refused_and_ahead_of_its_expiry() {
    let site = TestSite::new();
    let app = site.app();
    let (access, refresh) = app.connect(&site.signed_in("ann"));
    let renewals = || site.upstream.borrow().count("/auth/refresh");
    site.upstream.borrow_mut().forget("access");
    assert_eq!(
        [site.call_outcome(&access), site.call_outcome(&access)],
        ["ann"; 2]
    );
    assert_eq!(renewals(), 1);

    site.wait(53 * MINUTE);
    let (access, _) = tokens(&app.refresh(&refresh));
    assert_eq!((&*site.call_outcome(&access), renewals()), ("ann", 1));
    site.wait(MINUTE);
    assert_eq!((&*site.call_outcome(&access), renewals()), ("ann", 2));
}

#[test]
fn a_renewal_of_over_12_seconds_fails_its_call_and_is_kept() {
    for (milliseconds, code) in [(12_000, None), (12_001, Some("timeout"))] {
        let site = TestSite::new();
        let app = site.app();
        let (_, refresh) = app.connect(&site.signed_in("ann"));
        site.wait(53 * MINUTE);
        let (access, _) = tokens(&app.refresh(&refresh));
        site.wait(MINUTE);
        let delay = Duration::from_millis(milliseconds);
        site.upstream.borrow_mut().slowness = Some((site.test.clock.clone(), delay));
        let result = site.call(&access, "get_me").json();
        let error = &result["result"]["structuredContent"]["error"];
        assert_eq!(error["code"].as_str(), code, "{result}");
        assert_eq!(site.call_outcome(&access), "ann");
        assert_eq!(site.upstream.borrow().count("/auth/refresh"), 1);
    }
}

#[test]
fn an_outage_ends_no_grant() {
    for outage in [0, 401, 429, 500, 502] {
        let site = TestSite::new();
        let (app, with_key) = (site.app(), site.browser());
        with_key.submit(
            "/sign-in",
            "/sign-in",
            &[("api_key", &format!(" \"Bearer {ANNS_KEY}\"\r\n"))],
        );
        for browser in [site.signed_in("ann"), with_key] {
            let (_, refresh) = app.connect(&browser);
            site.wait(120 * MINUTE);
            site.upstream.borrow_mut().outage = Some(outage);
            let (access, _) = tokens(&app.refresh(&refresh));
            let during = site.call(&access, "get_me");
            assert_eq!(
                during.json()["result"]["isError"],
                true,
                "{outage}: {}",
                during.body
            );
            site.upstream.borrow_mut().outage = None;
            site.wait(if outage == 429 { 5 } else { 0 });
            assert_eq!(site.call_outcome(&access), "ann", "{outage}");
        }
    }
}

#[test]
fn an_ended_session_or_a_deleted_key_is_a_challenge_to_sign_in_again() {
    for proof in [
        &[("username", "ann"), ("password", PASSWORD)][..],
        &[("api_key", ANNS_KEY)],
    ] {
        let site = TestSite::new();
        let (app, browser) = (site.app(), site.browser());
        browser.submit("/sign-in", "/sign-in", proof);
        let (access, refresh) = app.connect(&browser);
        site.upstream
            .borrow_mut()
            .tokens
            .retain(|(_, user)| user != "ann");
        let reply = site.call(&access, "get_me");
        assert_eq!(reply.status, 401);
        assert!(reply.header("www-authenticate").contains("invalid_token"));
        assert_eq!(app.refresh(&refresh).text("error"), "invalid_grant");
        assert!(
            browser
                .get(&app.request(&[]))
                .header("location")
                .contains("/sign-in?")
        );
    }
}

#[test]
fn a_refresh_after_audiobookshelfs_shorter_session_has_ended_is_refused() {
    let site = TestSite::new();
    let app = site.app();
    let (_, refresh) = app.connect(&site.signed_in("ann"));
    site.wait(8 * DAY);
    site.upstream.borrow_mut().forget("refresh");
    assert_eq!(app.refresh(&refresh).text("error"), "invalid_grant");
}

#[test]
fn each_app_has_its_own_session_which_disconnecting_logs_out() {
    let site = TestSite::new();
    let (first, second, browser) = (site.app(), site.app(), site.signed_in("ann"));
    let (kept, _) = first.connect(&browser);
    assert_eq!(browser.get(&second.request(&[])).status, 303);
    browser.sign_in("ann", PASSWORD);
    site.wait(1);
    let (dropped, refresh) = second.connect(&browser);
    assert_eq!(
        browser.get(&first.request(&[])).status,
        200,
        "asking for more needs no password"
    );

    let page = browser.get("/account");
    let newest = [("app", page.field("app"))];
    site.signed_in("bob")
        .submit("/account", "/account/disconnect", &newest);
    assert_eq!(site.call_outcome(&dropped), "ann");
    let page = browser.submit("/account", "/account/disconnect", &newest);
    assert!(page.body.contains("signed out too"), "{}", page.body);
    assert_eq!(
        [site.call_outcome(&kept), site.call_outcome(&dropped)],
        ["ann", "401"]
    );
    assert_eq!(second.refresh(&refresh).status, 400);

    site.signed_in("ann").submit("/account", "/sign-out", &[]);
    assert_eq!(site.call_outcome(&kept), "ann");
    let upstream = site.upstream.borrow();
    let sessions = upstream
        .tokens
        .iter()
        .filter(|(token, user)| token.contains("refresh") && user == "ann");
    assert_eq!(sessions.count(), 1);
}

#[test]
fn background_work_has_a_valid_token_until_the_app_is_disconnected() {
    let site = TestSite::new();
    let app = site.app();
    let (access, refresh) = app.connect(&site.signed_in("ann"));
    let server = site.server();
    let caller = block_on(
        authorization_server(&server)
            .unwrap()
            .tokens()
            .caller(&access),
    )
    .unwrap()
    .unwrap();
    let token = || {
        block_on(
            oauth::credential(&server.config, &server.ports, &caller.credential_ref)
                .unwrap()
                .token(),
        )
    };
    let first = token().unwrap();
    site.wait(DAY);
    assert_ne!(token().unwrap().expose(), first.expose());
    app.post("/oauth/revoke", &[("token", &refresh)]);
    assert_eq!(token().unwrap_err().code, Code::SignedOut);
}

#[test]
fn a_new_password_disconnects_an_app_within_a_minute() {
    let site = TestSite::new();
    let app = site.app();
    let (access, refresh) = app.connect(&site.signed_in("ann"));
    site.wait(MINUTE);
    assert_eq!(
        [site.call_outcome(&access), site.call_outcome(&access)],
        ["ann"; 2]
    );
    // The approval checked once, and the two calls share a check.
    assert_eq!(
        ["/api/me/sessions", "/auth/refresh"].map(|path| site.upstream.borrow().count(path)),
        [2, 0]
    );
    site.upstream.borrow_mut().forget("refresh");
    site.wait(MINUTE);
    assert_eq!(site.call_outcome(&access), "401");
    assert_eq!(app.refresh(&refresh).text("error"), "invalid_grant");
}

#[test]
fn a_list_of_sessions_that_is_empty_or_missing_disconnects_nobody() {
    for (is_missing, renewals) in [(false, 1), (true, 0)] {
        let site = TestSite::new();
        site.upstream.borrow_mut().lists_no_sessions = true;
        site.upstream.borrow_mut().has_no_session_list = is_missing;
        let (access, _) = site.app().connect(&site.signed_in("ann"));
        for _ in 0..10 {
            site.wait(MINUTE);
            assert_eq!(site.call_outcome(&access), "ann");
        }
        assert_eq!(site.upstream.borrow().count("/auth/refresh"), renewals);
    }
}

#[test]
fn going_back_to_an_old_secret_brings_back_nothing() {
    let site = TestSite::new();
    let (app, browser) = (site.app(), site.signed_in("ann"));
    let (access, refresh) = app.connect(&browser);
    let code = app.code(&browser);
    site.restart(&[("AUTH_SECRET", &"another".repeat(5))]);
    site.get("/healthz");
    site.restart(&[]);
    assert_eq!(site.call_outcome(&access), "401");
    assert_eq!(
        [app.refresh(&refresh), app.redeem(&code, &[])].map(|reply| reply.text("error")),
        ["invalid_grant"; 2]
    );
    assert_eq!(browser.get("/account").status, 303);

    let browser = site.signed_in("ann");
    assert!(browser.get("/account").body.contains("No app is connected"));
    let (access, _) = app.connect(&browser);
    site.restart(&[]);
    assert_eq!(site.call_outcome(&access), "ann");
}

#[test]
fn a_server_at_another_address_may_share_the_store() {
    let site = TestSite::new();
    let (access, _) = site.app().connect(&site.signed_in("ann"));
    site.restart(&[
        ("BASE_URL", "https://other.example"),
        ("AUTH_SECRET", &"another".repeat(5)),
    ]);
    site.get("/healthz");
    site.restart(&[]);
    assert_eq!(site.call_outcome(&access), "ann");
}
