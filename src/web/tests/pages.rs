//! What the pages refuse, and how they show what others wrote.

use serde_json::json;

use super::mock_upstream::{ANNS_KEY, PASSWORD};
use super::test_site::*;

#[test]
fn a_forged_form_changes_nothing() {
    let site = TestSite::new();
    let (app, mut browser) = (site.app(), site.signed_in("ann"));
    let (access, _) = app.connect(&browser);
    let (account, other) = (browser.get("/account"), site.signed_in("bob"));
    let fields = [
        ("app", account.field("app")),
        ("decision", "allow"),
        ("scope", "library:read"),
        ("username", "bob"),
        ("password", PASSWORD),
    ];
    site.upstream.borrow_mut().paths.clear();
    for (page, action) in [
        ("/sign-in", "/sign-in"),
        ("/sign-in", "/sign-in/openid"),
        ("/account", "/sign-out"),
        ("/account", "/sign-out-everywhere"),
        ("/account", "/account/disconnect"),
        ("/account", &app.request(&[])),
    ] {
        browser.headers.clear();
        assert_eq!(browser.post(action, &fields).status, 403);
        let theirs = other.get(page);
        let with_their_token = [&fields[..], &[("csrf", theirs.field("csrf"))]].concat();
        assert_eq!(browser.post(action, &with_their_token).status, 403);
        browser
            .headers
            .push(("origin", "https://elsewhere.example"));
        assert_eq!(browser.submit(page, action, &fields).status, 403);
    }
    let paths = site.upstream.borrow().paths.clone();
    assert!(
        paths
            .iter()
            .all(|path| path == "/api/me" || path == "/status"),
        "{paths:?}"
    );
    assert_eq!(
        (&*site.call_outcome(&access), browser.get("/account").status),
        ("ann", 200)
    );
}

#[test]
fn a_hostile_name_is_text_on_pages_that_cannot_be_framed() {
    let site = TestSite::new();
    let name = "\"><script>x</script>\u{202e}\n'";
    let registration = site.register(json!({"client_name": name, "redirect_uris": [CALLBACK]}));
    let (app, browser) = (
        site.app_with_id(&registration.text("client_id")),
        site.signed_in("ann"),
    );
    app.connect(&browser);
    for page in [
        browser.get(&app.request(&[])),
        browser.get("/account"),
        site.get(site.get(&app.request(&[])).header("location")),
        browser.sign_in(&name.replace(['\u{202e}', '\n'], ""), "guess"),
    ] {
        assert!(
            page.body.contains("&#34;&#62;&#60;script&#62;x"),
            "{}",
            page.body
        );
        assert!(!page.body.contains("<script") && !page.body.contains('\u{202e}'));
        let policy = page.header("content-security-policy");
        assert!(policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
    }
}

#[test]
fn signing_in_returns_only_to_this_site_and_sets_guarded_cookies() {
    let site = TestSite::new();
    for (next, expected) in [
        ("/documents/1?a=b", "/documents/1?a=b"),
        ("//elsewhere.example", "//elsewhere.example"),
        ("https://elsewhere.example", "/account"),
        ("@elsewhere.example", "/account"),
        ("/a\r\nb", "/account"),
    ] {
        let reply = site.browser().submit(
            "/sign-in",
            "/sign-in",
            &[("api_key", ANNS_KEY), ("next", next)],
        );
        assert_eq!(reply.header("location"), format!("{BASE}{expected}"));
        let cookie = reply.header("set-cookie");
        assert!(
            cookie.starts_with("__Host-") && cookie.ends_with("HttpOnly; SameSite=Lax; Secure")
        );
    }
}

#[test]
fn a_session_cookie_is_worthless_after_signing_out() {
    let site = TestSite::new();
    let browser = site.signed_in("ann");
    let copy = browser.cookies.borrow().clone();
    browser.submit("/account", "/sign-out", &[]);
    browser.cookies.replace(copy);
    assert_eq!(browser.get("/account").status, 303);
    assert_eq!(site.upstream.borrow().count("/logout"), 1);
}

#[test]
fn a_faulty_request_sends_nobody_to_a_web_site_unasked() {
    let site = TestSite::new();
    let id = site
        .register(json!({"redirect_uris": ["https://app.example/cb"]}))
        .text("client_id");
    let reply = site.get(
        &site
            .app_with_id(&id)
            .request(&[("redirect_uri", ""), ("response_type", "token")]),
    );
    assert_eq!(reply.status, 400);
    assert!(
        reply
            .body
            .contains("href=\"https://app.example/cb?error=unsupported_response_type")
    );
}

#[test]
fn what_could_harm_audiobookshelf_or_needs_no_password_is_not_tried() {
    let site = TestSite::new();
    assert_eq!(site.browser().sign_in("a\0b", PASSWORD).status, 403);
    assert_eq!(site.browser().sign_in("root", "").status, 400);
    assert_eq!(site.upstream.borrow().count("/login"), 0);
}

#[test]
fn a_password_guesser_uses_little_of_the_shared_limit_and_locks_no_known_browser_out() {
    let site = TestSite::new();
    let known = site.signed_in("ann");
    let statuses = Vec::from_iter((0..50).map(|_| site.browser().sign_in("ann", "guess").status));
    assert_eq!(statuses, [vec![403; 10], vec![429; 40]].concat());
    assert_eq!(site.upstream.borrow().count("/login"), 1 + 10);
    assert_eq!(known.sign_in("ann", PASSWORD).status, 303);
    assert_eq!(
        site.browser()
            .submit("/sign-in", "/sign-in", &[("api_key", ANNS_KEY)])
            .status,
        303
    );
    assert_eq!(
        [(); 6].map(|()| known.sign_in("bob", "guess").status),
        [403, 403, 403, 403, 403, 429]
    );
}

#[test]
fn an_address_counts_only_from_the_header_that_the_operator_names() {
    let guesses_allowed = |settings: Fields| {
        let site = TestSite::new();
        site.restart(settings);
        let guess = |forwarded: &str| {
            let mut browser = site.browser();
            browser.headers.push(("x-forwarded-for", forwarded));
            browser.sign_in("ann", "guess").status == 403
        };
        let first = (0..20)
            .filter(|n| guess(&format!("192.0.2.{n}, 2001:db8::{n}")))
            .count();
        (first, guess("198.51.100.1"))
    };
    assert_eq!(guesses_allowed(&[]), (10, false));
    assert_eq!(
        guesses_allowed(&[("OAUTH_CLIENT_ADDRESS_HEADER", "X-Forwarded-For")]),
        (5, true)
    );
}

#[test]
fn the_sign_in_page_names_the_app_and_the_address_that_people_know() {
    let site = TestSite::new();
    site.restart(&[(
        "AUDIOBOOKSHELF_PUBLIC_URL",
        "https://books.example:8443/abs",
    )]);
    let registration = site.register(json!({"client_name": "Reader", "redirect_uris": [CALLBACK]}));
    let request = site
        .app_with_id(&registration.text("client_id"))
        .request(&[]);
    let page = site.get(site.get(&request).header("location")).body;
    assert!(
        page.contains("“Reader”") && page.contains(">books.example:8443<"),
        "{page}"
    );
    assert!(!page.contains("abs.example"));
}

#[test]
fn an_expired_form_links_to_the_page_that_it_came_from() {
    let site = TestSite::new();
    for (action, page) in [
        ("/sign-in", "/sign-in?next=%2Fdocuments%2F1"),
        ("/sign-in/openid", "/sign-in?next=%2Fdocuments%2F1"),
        (
            "/oauth/authorize?client_id=a",
            "/oauth/authorize?client_id=a",
        ),
        ("/account/disconnect", "/account"),
    ] {
        let reply = site.browser().post(action, &[("next", "/documents/1")]);
        assert_eq!(reply.status, 403);
        assert!(
            reply.body.contains(&format!("href=\"{BASE}{page}\"")),
            "{}",
            reply.body
        );
    }
}

#[test]
fn an_unknown_address_gets_a_page_unless_a_client_posts_to_it() {
    let site = TestSite::new();
    for (method, accept, media_type) in [
        ("GET", "*/*", "text/html"),
        ("POST", "text/html,*/*;q=0.8", "text/html"),
        (
            "POST",
            "application/json, text/event-stream",
            "application/json",
        ),
    ] {
        let reply = site.send(method, "/acount", &[("accept", accept)], String::new());
        assert_eq!(reply.status, 404);
        assert!(reply.header("content-type").starts_with(media_type));
    }
}
