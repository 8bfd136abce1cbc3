//! A person's session with Audiobookshelf.

use std::time::Duration;

use futures_executor::block_on;

use super::upstream::{ANNS_KEY, PASSWORD};
use super::world::*;
use crate::error::Code;
use crate::oauth::{self, AuthorizationServer};

#[test]
fn a_token_is_renewed_when_refused_and_ahead_of_its_expiry() {
    let world = World::new();
    let app = world.app();
    let (access, refresh) = app.connect(&world.signed_in("ann"));
    let renewals = || world.upstream.borrow().count("/auth/refresh");
    world.upstream.borrow_mut().forget("access");
    assert_eq!([world.who(&access), world.who(&access)], ["ann"; 2]);
    assert_eq!(renewals(), 1);

    world.wait(53 * MINUTE);
    let (access, _) = tokens(&app.refresh(&refresh));
    assert_eq!((&*world.who(&access), renewals()), ("ann", 1));
    world.wait(MINUTE);
    assert_eq!((&*world.who(&access), renewals()), ("ann", 2));
}

#[test]
fn a_renewal_of_over_12_seconds_fails_its_call_and_is_kept() {
    for (milliseconds, code) in [(12_000, None), (12_001, Some("timeout"))] {
        let world = World::new();
        let app = world.app();
        let (_, refresh) = app.connect(&world.signed_in("ann"));
        world.wait(53 * MINUTE);
        let (access, _) = tokens(&app.refresh(&refresh));
        world.wait(MINUTE);
        let delay = Duration::from_millis(milliseconds);
        world.upstream.borrow_mut().slowness = Some((world.test.clock.clone(), delay));
        let result = world.call(&access, "get_me").json();
        let error = &result["result"]["structuredContent"]["error"];
        assert_eq!(error["code"].as_str(), code, "{result}");
        assert_eq!(world.who(&access), "ann");
        assert_eq!(world.upstream.borrow().count("/auth/refresh"), 1);
    }
}

#[test]
fn an_outage_ends_no_grant() {
    for outage in [0, 401, 429, 500, 502] {
        let world = World::new();
        let (app, with_key) = (world.app(), world.browser());
        with_key.submit(
            "/sign-in",
            "/sign-in",
            &[("api_key", &format!(" \"Bearer {ANNS_KEY}\"\r\n"))],
        );
        for browser in [world.signed_in("ann"), with_key] {
            let (_, refresh) = app.connect(&browser);
            world.wait(120 * MINUTE);
            world.upstream.borrow_mut().outage = Some(outage);
            let (access, _) = tokens(&app.refresh(&refresh));
            let during = world.call(&access, "get_me");
            assert_eq!(
                during.json()["result"]["isError"],
                true,
                "{outage}: {}",
                during.body
            );
            world.upstream.borrow_mut().outage = None;
            world.wait(if outage == 429 { 5 } else { 0 });
            assert_eq!(world.who(&access), "ann", "{outage}");
        }
    }
}

#[test]
fn an_ended_session_or_a_deleted_key_is_a_challenge_to_sign_in_again() {
    for proof in [
        &[("username", "ann"), ("password", PASSWORD)][..],
        &[("api_key", ANNS_KEY)],
    ] {
        let world = World::new();
        let (app, browser) = (world.app(), world.browser());
        browser.submit("/sign-in", "/sign-in", proof);
        let (access, refresh) = app.connect(&browser);
        world
            .upstream
            .borrow_mut()
            .tokens
            .retain(|(_, user)| user != "ann");
        let reply = world.call(&access, "get_me");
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
    let world = World::new();
    let app = world.app();
    let (_, refresh) = app.connect(&world.signed_in("ann"));
    world.wait(8 * DAY);
    world.upstream.borrow_mut().forget("refresh");
    assert_eq!(app.refresh(&refresh).text("error"), "invalid_grant");
}

#[test]
fn each_app_has_its_own_session_which_disconnecting_logs_out() {
    let world = World::new();
    let (first, second, browser) = (world.app(), world.app(), world.signed_in("ann"));
    let (kept, _) = first.connect(&browser);
    assert_eq!(browser.get(&second.request(&[])).status, 303);
    browser.sign_in("ann", PASSWORD);
    world.wait(1);
    let (dropped, refresh) = second.connect(&browser);
    assert_eq!(
        browser.get(&first.request(&[])).status,
        200,
        "asking for more needs no password"
    );

    let page = browser.get("/account");
    let newest = [("app", page.field("app"))];
    world
        .signed_in("bob")
        .submit("/account", "/account/disconnect", &newest);
    assert_eq!(world.who(&dropped), "ann");
    let page = browser.submit("/account", "/account/disconnect", &newest);
    assert!(page.body.contains("signed out too"), "{}", page.body);
    assert_eq!([world.who(&kept), world.who(&dropped)], ["ann", "401"]);
    assert_eq!(second.refresh(&refresh).status, 400);

    world.signed_in("ann").submit("/account", "/sign-out", &[]);
    assert_eq!(world.who(&kept), "ann");
    let upstream = world.upstream.borrow();
    let sessions = upstream
        .tokens
        .iter()
        .filter(|(token, user)| token.contains("refresh") && user == "ann");
    assert_eq!(sessions.count(), 1);
}

#[test]
fn background_work_has_a_valid_token_until_the_app_is_disconnected() {
    let world = World::new();
    let app = world.app();
    let (access, refresh) = app.connect(&world.signed_in("ann"));
    let server = world.server();
    let caller = block_on(AuthorizationServer::of(&server).unwrap().caller(&access))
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
    world.wait(DAY);
    assert_ne!(token().unwrap().expose(), first.expose());
    app.post("/oauth/revoke", &[("token", &refresh)]);
    assert_eq!(token().unwrap_err().code, Code::SignedOut);
}

#[test]
fn a_new_password_disconnects_an_app_within_a_minute() {
    let world = World::new();
    let app = world.app();
    let (access, refresh) = app.connect(&world.signed_in("ann"));
    world.wait(MINUTE);
    assert_eq!([world.who(&access), world.who(&access)], ["ann"; 2]);
    // The approval checked once, and the two calls share a check.
    assert_eq!(
        ["/api/me/sessions", "/auth/refresh"].map(|path| world.upstream.borrow().count(path)),
        [2, 0]
    );
    world.upstream.borrow_mut().forget("refresh");
    world.wait(MINUTE);
    assert_eq!(world.who(&access), "401");
    assert_eq!(app.refresh(&refresh).text("error"), "invalid_grant");
}

#[test]
fn a_list_of_sessions_that_is_empty_or_missing_disconnects_nobody() {
    for (is_missing, renewals) in [(false, 1), (true, 0)] {
        let world = World::new();
        world.upstream.borrow_mut().lists_no_sessions = true;
        world.upstream.borrow_mut().has_no_session_list = is_missing;
        let (access, _) = world.app().connect(&world.signed_in("ann"));
        for _ in 0..10 {
            world.wait(MINUTE);
            assert_eq!(world.who(&access), "ann");
        }
        assert_eq!(world.upstream.borrow().count("/auth/refresh"), renewals);
    }
}

#[test]
fn going_back_to_an_old_secret_brings_back_nothing() {
    let world = World::new();
    let (app, browser) = (world.app(), world.signed_in("ann"));
    let (access, refresh) = app.connect(&browser);
    let code = app.code(&browser);
    world.restart(&[("AUTH_SECRET", &"another".repeat(5))]);
    world.get("/healthz");
    world.restart(&[]);
    assert_eq!(world.who(&access), "401");
    assert_eq!(
        [app.refresh(&refresh), app.redeem(&code, &[])].map(|reply| reply.text("error")),
        ["invalid_grant"; 2]
    );
    assert_eq!(browser.get("/account").status, 303);

    let browser = world.signed_in("ann");
    assert!(browser.get("/account").body.contains("No app is connected"));
    let (access, _) = app.connect(&browser);
    world.restart(&[]);
    assert_eq!(world.who(&access), "ann");
}

#[test]
fn a_server_at_another_address_may_share_the_store() {
    let world = World::new();
    let (access, _) = world.app().connect(&world.signed_in("ann"));
    world.restart(&[
        ("BASE_URL", "https://other.example"),
        ("AUTH_SECRET", &"another".repeat(5)),
    ]);
    world.get("/healthz");
    world.restart(&[]);
    assert_eq!(world.who(&access), "ann");
}
