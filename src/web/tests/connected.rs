//! Several approvals of one app are one connection.

use super::world::*;

#[test]
fn disconnecting_an_app_ends_all_its_sign_ins() {
    let world = World::new();
    let app = world.app();
    let browsers = [world.signed_in("ann"), world.signed_in("ann")];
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
    assert_eq!(tokens.map(|token| world.who(&token)), ["401"; 2]);
    assert_eq!(world.upstream.borrow().count("/logout"), 2);
}

#[test]
fn asking_for_more_keeps_offline_access_and_unticking_takes_a_scope_away() {
    let world = World::new();
    let (app, browser) = (world.app(), world.signed_in("ann"));
    let with_openid = app.request(&[("scope", "openid offline_access")]);
    let (first, _) = tokens(&app.redeem(&browser.approve(&with_openid).sent("code"), &[]));
    assert_eq!(world.call(&first, "create_playlist").status, 200);

    let request = app.request(&[("scope", "library:read library:write")]);
    assert!(browser.get(&request).body.contains("Stay connected"));
    let answer = browser.submit(
        &request,
        &request,
        &[("decision", "allow"), ("scope", "library:read")],
    );
    assert_eq!(
        app.redeem(&answer.sent("code"), &[]).text("scope"),
        "library:read offline_access"
    );
    assert_eq!(
        (
            world.call(&first, "create_playlist").status,
            &*world.who(&first)
        ),
        (403, "ann")
    );
}

#[test]
fn a_session_that_another_app_also_holds_is_not_logged_out() {
    let world = World::new();
    world.upstream.borrow_mut().repeats_tokens = true;
    let apps = [world.app(), world.app()].map(|app| (app.connect(&world.signed_in("ann")).1, app));
    for (logouts, (refresh, app)) in apps.iter().enumerate() {
        app.post("/oauth/revoke", &[("token", refresh)]);
        assert_eq!(world.upstream.borrow().count("/logout"), logouts);
    }
}

#[test]
fn a_credential_never_goes_to_another_audiobookshelf() {
    let world = World::new();
    let (app, browser) = (world.app(), world.signed_in("ann"));
    let (access, refresh) = app.connect(&browser);
    let page = browser.get("/account");
    world.upstream.borrow_mut().paths.clear();
    world.restart(&[("AUDIOBOOKSHELF_URL", "https://other.example")]);
    assert_eq!(
        (&*world.who(&access), app.refresh(&refresh).status),
        ("401", 400)
    );
    assert_eq!(browser.get("/account").status, 303);
    browser.post("/sign-out", &[("csrf", page.field("csrf"))]);
    assert!(world.upstream.borrow().paths.is_empty());
    world.restart(&[]);
    assert_eq!(world.who(&access), "ann");
}
