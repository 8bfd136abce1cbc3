//! Several approvals of one app are one connection.

use super::test_site::*;

#[test]
fn disconnecting_an_app_ends_all_its_sign_ins() {
    let site = TestSite::new();
    let app = site.app();
    let browsers = [site.signed_in("ann"), site.signed_in("ann")];
    let tokens = browsers.each_ref().map(|browser| app.connect(browser).0);
    assert_eq!(
        browsers[1]
            .get("/account")
            .body
            .matches(">Disconnect<")
            .count(),
        1
    );
    browsers[1].submit("/account", "/account/disconnect", &[("app", &app.id)]);
    assert_eq!(tokens.map(|token| site.call_outcome(&token)), ["401"; 2]);
    assert_eq!(site.upstream.borrow().count("/logout"), 2);
}

#[test]
fn asking_for_more_keeps_offline_access_and_unticking_takes_a_scope_away() {
    let site = TestSite::new();
    let (app, browser) = (site.app(), site.signed_in("ann"));
    let with_openid = app.request(&[("scope", "openid offline_access")]);
    let (first, _) =
        tokens(&app.redeem(&browser.approve(&with_openid).redirect_param("code"), &[]));
    assert_eq!(site.call(&first, "create_playlist").status, 200);

    let request = app.request(&[("scope", "library:read library:write")]);
    assert!(browser.get(&request).body.contains("Stay connected"));
    let answer = browser.submit(
        &request,
        &request,
        &[("decision", "allow"), ("scope", "library:read")],
    );
    assert_eq!(
        app.redeem(&answer.redirect_param("code"), &[])
            .text("scope"),
        "library:read offline_access"
    );
    assert_eq!(
        (
            site.call(&first, "create_playlist").status,
            &*site.call_outcome(&first)
        ),
        (403, "ann")
    );
}

#[test]
fn a_session_that_another_app_also_holds_is_not_logged_out() {
    let site = TestSite::new();
    site.upstream.borrow_mut().repeats_tokens = true;
    let apps = [site.app(), site.app()].map(|app| (app.connect(&site.signed_in("ann")).1, app));
    for (logouts, (refresh, app)) in apps.iter().enumerate() {
        app.post("/oauth/revoke", &[("token", refresh)]);
        assert_eq!(site.upstream.borrow().count("/logout"), logouts);
    }
}

#[test]
fn a_credential_never_goes_to_another_audiobookshelf() {
    let site = TestSite::new();
    let (app, browser) = (site.app(), site.signed_in("ann"));
    let (access, refresh) = app.connect(&browser);
    let page = browser.get("/account");
    site.upstream.borrow_mut().paths.clear();
    site.restart(&[("AUDIOBOOKSHELF_URL", "https://other.example")]);
    assert_eq!(
        (&*site.call_outcome(&access), app.refresh(&refresh).status),
        ("401", 400)
    );
    assert_eq!(browser.get("/account").status, 303);
    browser.post("/sign-out", &[("csrf", page.field("csrf"))]);
    assert!(site.upstream.borrow().paths.is_empty());
    site.restart(&[]);
    assert_eq!(site.call_outcome(&access), "ann");
}
