//! Each lifetime, a second before its end and at its end.

use super::world::*;

fn lasts(seconds: u64, works_after: impl Fn(&World, u64) -> bool) {
    assert!(works_after(&World::new(), seconds - 1));
    assert!(!works_after(&World::new(), seconds));
}

#[test]
fn a_code_lasts_two_minutes() {
    lasts(2 * MINUTE, |world, seconds| {
        let app = world.app();
        let code = app.code(&world.signed_in("ann"));
        world.wait(seconds);
        app.redeem(&code, &[]).status == 200
    });
}

#[test]
fn an_access_token_lasts_fifteen_minutes() {
    lasts(15 * MINUTE, |world, seconds| {
        let (access, _) = world.app().connect(&world.signed_in("ann"));
        world.wait(seconds);
        world.call(&access, "get_me").status != 401
    });
}

#[test]
fn a_refresh_token_lasts_thirty_days_from_the_last_refresh() {
    lasts(30 * DAY, |world, seconds| {
        let app = world.app();
        let (_, refresh) = app.connect(&world.signed_in("ann"));
        world.wait(29 * DAY);
        let (_, refresh) = tokens(&app.refresh(&refresh));
        world.wait(seconds);
        app.refresh(&refresh).status == 200
    });
}

#[test]
fn a_spent_refresh_token_may_race_its_successor_for_a_minute() {
    lasts(MINUTE, |world, seconds| {
        let app = world.app();
        let (_, first) = app.connect(&world.signed_in("ann"));
        let (access, _) = tokens(&app.refresh(&first));
        assert_eq!(world.who(&access), "ann");
        world.wait(seconds);
        let is_accepted = app.refresh(&first).status == 200;
        assert_eq!(world.who(&access), if is_accepted { "ann" } else { "401" });
        is_accepted
    });
}

#[test]
fn a_browser_stays_signed_in_for_twelve_hours() {
    lasts(12 * 60 * MINUTE, |world, seconds| {
        let browser = world.signed_in("ann");
        world.wait(seconds);
        browser.get("/account").status == 200
    });
}

#[test]
fn an_unused_registration_lasts_a_day() {
    lasts(DAY, |world, seconds| {
        let app = world.app();
        world.wait(seconds);
        world.get(&app.request(&[])).status == 303
    });
}

#[test]
fn a_used_registration_lasts_ninety_days_and_its_app_is_then_told_to_register() {
    lasts(90 * DAY, |world, seconds| {
        let app = world.app();
        let (_, refresh) = app.connect(&world.signed_in("ann"));
        world.wait(seconds);
        app.refresh(&refresh).text("error") != "invalid_client"
    });
}

#[test]
fn failed_sign_ins_count_for_ten_minutes() {
    lasts(10 * MINUTE, |world, seconds| {
        for _ in 0..10 {
            world.browser().sign_in("ann", "guess");
        }
        world.wait(seconds);
        world.browser().sign_in("ann", "guess").status == 429
    });
}
