//! Each lifetime, a second before its end and at its end.

use super::test_site::*;

fn lasts(seconds: u64, works_after: impl Fn(&TestSite, u64) -> bool) {
    assert!(works_after(&TestSite::new(), seconds - 1));
    assert!(!works_after(&TestSite::new(), seconds));
}

#[test]
fn a_code_lasts_two_minutes() {
    lasts(2 * MINUTE, |site, seconds| {
        let app = site.app();
        let code = app.code(&site.signed_in("ann"));
        site.wait(seconds);
        app.redeem(&code, &[]).status == 200
    });
}

#[test]
fn an_access_token_lasts_fifteen_minutes() {
    lasts(15 * MINUTE, |site, seconds| {
        let (access, _) = site.app().connect(&site.signed_in("ann"));
        site.wait(seconds);
        site.call(&access, "get_me").status != 401
    });
}

#[test]
fn a_refresh_token_lasts_thirty_days_from_the_last_refresh() {
    lasts(30 * DAY, |site, seconds| {
        let app = site.app();
        let (_, refresh) = app.connect(&site.signed_in("ann"));
        site.wait(29 * DAY);
        let (_, refresh) = tokens(&app.refresh(&refresh));
        site.wait(seconds);
        app.refresh(&refresh).status == 200
    });
}

#[test]
fn a_spent_refresh_token_may_race_its_successor_for_a_minute() {
    lasts(MINUTE, |site, seconds| {
        let app = site.app();
        let (_, first) = app.connect(&site.signed_in("ann"));
        let (access, _) = tokens(&app.refresh(&first));
        assert_eq!(site.call_outcome(&access), "ann");
        site.wait(seconds);
        let is_accepted = app.refresh(&first).status == 200;
        assert_eq!(
            site.call_outcome(&access),
            if is_accepted { "ann" } else { "401" }
        );
        is_accepted
    });
}

#[test]
fn a_browser_stays_signed_in_for_twelve_hours() {
    lasts(12 * 60 * MINUTE, |site, seconds| {
        let browser = site.signed_in("ann");
        site.wait(seconds);
        browser.get("/account").status == 200
    });
}

#[test]
fn an_unused_registration_lasts_a_day() {
    lasts(DAY, |site, seconds| {
        let app = site.app();
        site.wait(seconds);
        site.get(&app.request(&[])).status == 303
    });
}

#[test]
fn a_used_registration_lasts_ninety_days_and_its_app_is_then_told_to_register() {
    lasts(90 * DAY, |site, seconds| {
        let app = site.app();
        let (_, refresh) = app.connect(&site.signed_in("ann"));
        site.wait(seconds);
        app.refresh(&refresh).text("error") != "invalid_client"
    });
}

#[test]
fn failed_sign_ins_count_for_ten_minutes() {
    lasts(10 * MINUTE, |site, seconds| {
        for _ in 0..10 {
            site.browser().sign_in("ann", "guess");
        }
        site.wait(seconds);
        site.browser().sign_in("ann", "guess").status == 429
    });
}
