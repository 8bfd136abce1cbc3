//! Codes and tokens.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::mock_upstream::{ANNS_KEY, PASSWORD};
use super::test_site::*;
use crate::mcp::tests::TOKEN;

#[test]
fn each_caller_acts_as_themselves_and_only_an_access_token_is_a_bearer_token() {
    let site = TestSite::new();
    let (app, browser) = (site.app(), site.signed_in("ann"));
    let (ann, refresh) = app.connect(&browser);
    let (bob, _) = app.connect(&site.signed_in("bob"));
    assert_eq!(
        [&ann, &bob, TOKEN].map(|token| site.call_outcome(token)),
        ["ann", "bob", "operator"]
    );

    let mut others = vec![
        refresh,
        app.code(&browser),
        format!("{ann}x"),
        ANNS_KEY.into(),
    ];
    others.extend(browser.cookies.borrow().values().cloned());
    others.extend(
        site.upstream
            .borrow()
            .tokens
            .iter()
            .map(|(token, _)| token.clone()),
    );
    for token in others {
        assert_eq!(site.call_outcome(&token), "401", "{token}");
    }
    browser
        .cookies
        .borrow_mut()
        .values_mut()
        .for_each(|value| value.clone_from(&ann));
    assert_eq!(browser.get("/account").status, 303);
    assert_eq!(app.refresh(&ann).text("error"), "invalid_grant");
}

#[test]
fn the_answer_carries_state_and_issuer() {
    let site = TestSite::new();
    let (request, browser) = (site.app().request(&[]), site.signed_in("ann"));
    let denied = browser.submit(
        &request,
        &request,
        &[("decision", "deny"), ("scope", "library:read")],
    );
    assert_eq!(
        [
            denied.redirect_param("error"),
            denied.redirect_param("code")
        ],
        ["access_denied", ""]
    );
    for answer in [denied, browser.approve(&request)] {
        assert_eq!(answer.status, 303);
        assert_eq!(
            [answer.redirect_param("state"), answer.redirect_param("iss")],
            ["a&b", BASE]
        );
    }
}

#[test]
fn a_faulty_request_gets_no_code() {
    let site = TestSite::new();
    let (app, browser) = (site.app(), site.signed_in("ann"));
    for (change, error) in [
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge", ""), "invalid_request"),
        (("response_type", "token"), "unsupported_response_type"),
        (("resource", "https://mcp.example/api/v1"), "invalid_target"),
        (("scope", "everything"), "invalid_scope"),
    ] {
        assert_eq!(
            browser.get(&app.request(&[change])).redirect_param("error"),
            error
        );
    }
    for request in [
        app.request(&[("redirect_uri", "https://elsewhere.example/callback")]),
        app.request(&[("client_id", "unknown")]),
        app.request(&[]) + "&state=again",
    ] {
        let reply = browser.submit("/account", &request, &[("decision", "allow")]);
        assert_eq!((reply.status, reply.header("location")), (400, ""));
    }
}

#[test]
fn a_code_needs_its_own_verifier_redirect_audience_and_app() {
    let site = TestSite::new();
    let (app, other, browser) = (site.app(), site.app(), site.signed_in("ann"));
    for (change, error) in [
        (("code_verifier", &*"x".repeat(43)), "invalid_grant"),
        (("code_verifier", ""), "invalid_request"),
        (
            ("redirect_uri", "http://127.0.0.1:8/callback"),
            "invalid_grant",
        ),
        (
            ("resource", "https://elsewhere.example/api/mcp"),
            "invalid_target",
        ),
        (("client_id", &other.id), "invalid_grant"),
    ] {
        let reply = app.redeem(&app.code(&browser), &[change]);
        assert_eq!(
            (reply.status, &*reply.text("error")),
            (400, error),
            "{change:?}"
        );
    }
    tokens(&app.redeem(
        &app.code(&browser),
        &[("resource", "HTTPS://MCP.example/api/mcp/")],
    ));
}

#[test]
fn a_replayed_code_ends_its_grant_but_only_with_its_verifier() {
    let site = TestSite::new();
    let app = site.app();
    let code = app.code(&site.signed_in("ann"));
    let (access, _) = tokens(&app.redeem(&code, &[]));
    assert_eq!(app.redeem(&code, &[("code_verifier", "x")]).status, 400);
    assert_eq!(site.call_outcome(&access), "ann");
    assert_eq!(app.redeem(&code, &[]).text("error"), "invalid_grant");
    assert_eq!(site.call_outcome(&access), "401");
}

#[test]
fn a_lost_reply_to_a_refresh_costs_nothing_and_an_older_token_ends_the_grant() {
    let site = TestSite::new();
    let app = site.app();
    let (_, first) = app.connect(&site.signed_in("ann"));
    let lost = tokens(&app.refresh(&first));
    site.wait(DAY);
    let (access, second) = tokens(&app.refresh(&first));
    assert_eq!(
        (site.call_outcome(&access), &second),
        ("ann".into(), &lost.1)
    );
    assert_ne!(second, first);

    assert_eq!(app.refresh(&format!("{second}x")).status, 400);
    let (access, third) = tokens(&app.refresh(&second));
    assert_eq!(app.refresh(&first).text("error"), "invalid_grant");
    assert_eq!(
        (&*site.call_outcome(&access), app.refresh(&third).status),
        ("401", 400)
    );
    assert_eq!(site.upstream.borrow().count("/logout"), 1);
}

#[test]
fn only_offline_access_gives_a_refresh_token() {
    let site = TestSite::new();
    let app = site.app();
    let code = site
        .signed_in("ann")
        .approve(&app.request(&[("scope", "")]))
        .redirect_param("code");
    let reply = app.redeem(&code, &[]);
    assert_eq!(
        [reply.text("scope"), reply.text("refresh_token")],
        ["library:read library:write", ""]
    );
}

#[test]
fn revoking_either_token_ends_the_grant() {
    let site = TestSite::new();
    let (app, other) = (site.app(), site.app());
    for index in 0..2 {
        let both = <[String; 2]>::from(app.connect(&site.signed_in("ann")));
        other.post("/oauth/revoke", &[("token", &both[index])]);
        assert_eq!(site.call_outcome(&both[0]), "ann");
        assert_eq!(
            app.post("/oauth/revoke", &[("token", &both[index])]).status,
            200
        );
        assert_eq!(
            (&*site.call_outcome(&both[0]), app.refresh(&both[1]).status),
            ("401", 400)
        );
    }
    assert_eq!(site.upstream.borrow().count("/logout"), 2);
    assert_eq!(
        app.post("/oauth/revoke", &[("token", "unknown")]).status,
        200
    );
}

#[test]
fn a_new_address_or_secret_ends_every_grant_and_keeps_registrations() {
    for change in [
        ("BASE_URL", "https://moved.example"),
        ("AUTH_SECRET", TOKEN),
    ] {
        let site = TestSite::new();
        let (app, browser) = (site.app(), site.signed_in("ann"));
        let (access, refresh) = app.connect(&browser);
        site.restart(&[]);
        assert_eq!(site.call_outcome(&access), "ann");
        site.restart(&[change]);
        assert_eq!(
            [
                site.call_outcome(&access),
                app.refresh(&refresh).text("error")
            ],
            ["401", "invalid_grant"]
        );
        assert_eq!(browser.get("/account").status, 303);
        let browser = site.signed_in("ann");
        assert!(browser.get("/account").body.contains("No app is connected"));
        assert_eq!(site.call_outcome(&app.connect(&browser).0), "ann");
    }
}

#[test]
fn a_warm_call_reads_the_store_once_and_a_made_up_token_not_at_all() {
    let site = TestSite::new();
    let (access, _) = site.app().connect(&site.signed_in("ann"));
    site.call_outcome(&access);
    site.store.operations.set(0);
    assert_eq!(
        [
            site.call_outcome(&access),
            site.call_outcome(&access.replacen('0', "1", 1))
        ],
        ["ann", "401"]
    );
    assert_eq!(site.store.operations.get(), 1);
}

#[test]
fn neither_the_store_nor_the_log_ever_holds_a_credential() {
    let site = TestSite::new();
    let registration = site.register(
        json!({"redirect_uris": [CALLBACK], "token_endpoint_auth_method": "client_secret_basic"}),
    );
    let (app, secret) = (
        site.app_with_id(&registration.text("client_id")),
        registration.text("client_secret"),
    );
    let browser = site.signed_in("ann");
    let code = app.code(&browser);
    assert_eq!(app.redeem(&code, &[("client_secret", "wrong")]).status, 401);
    let (access, refresh) = tokens(&app.redeem(&code, &[("client_secret", &secret)]));
    let basic = format!(
        "Basic {}",
        BASE64_STANDARD.encode(format!("{}:{secret}", app.id))
    );
    let form = format!("grant_type=refresh_token&refresh_token={refresh}");
    assert_eq!(app.refresh(&refresh).status, 401);
    let renewed = tokens(&site.send("POST", "/oauth/token", &[("authorization", &basic)], form));
    site.browser()
        .submit("/sign-in", "/sign-in", &[("api_key", ANNS_KEY)]);

    let mut secrets = vec![
        PASSWORD.into(),
        secret,
        code,
        access,
        refresh,
        renewed.0,
        renewed.1,
    ];
    secrets.extend(browser.cookies.take().into_values());
    let kept = site.store.written.take() + &site.test.log.0.take().concat();
    assert!(kept.contains("sealed") && !kept.contains("upstream-"));
    for secret in secrets {
        assert!(
            !kept.contains(secret.rsplit('.').next().unwrap()),
            "{secret}"
        );
    }
}
