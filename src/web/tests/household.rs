//! Nobody uses up the limit on logins and renewals that a household shares.

use super::mock_upstream::{ANNS_KEY, PASSWORD};
use super::test_site::*;

#[test]
fn a_proxy_that_refuses_every_call_causes_few_renewals() {
    let site = TestSite::new();
    let (access, _) = site.app().connect(&site.signed_in("ann"));
    site.upstream.borrow_mut().refuses_calls = true;
    let outcomes = Vec::from_iter((0..20).map(|_| site.call_outcome(&access)));
    assert_eq!(
        outcomes,
        [vec!["unauthorized"; 4], vec!["rate_limited"; 16]].concat()
    );
    assert_eq!(site.upstream.borrow().count("/auth/refresh"), 4);
    site.upstream.borrow_mut().refuses_calls = false;
    assert_eq!(site.call_outcome(&access), "ann");
}

#[test]
fn after_a_429_renewal_waits() {
    let site = TestSite::new();
    let app = site.app();
    let (_, refresh) = app.connect(&site.signed_in("ann"));
    site.wait(DAY);
    site.upstream.borrow_mut().outage = Some(429);
    let (access, _) = tokens(&app.refresh(&refresh));
    assert_eq!(site.call_outcome(&access), "rate_limited");
    assert_eq!(site.upstream.borrow().count("/auth/refresh"), 1);
}

#[test]
fn an_outage_locks_nobody_out() {
    for outage in [0, 429, 502] {
        let site = TestSite::new();
        let browser = site.signed_in("ann");
        site.upstream.borrow_mut().outage = Some(outage);
        assert!((0..25).all(|_| browser.sign_in("ann", PASSWORD).status == 503));
        site.upstream.borrow_mut().outage = None;
        assert_eq!(browser.sign_in("ann", PASSWORD).status, 303);
    }
}

#[test]
fn one_persons_sign_ins_are_limited_and_do_not_pile_up() {
    let site = TestSite::new();
    let (access, _) = site.app().connect(&site.signed_in("ann"));
    let successes = (1..30).filter(|_| site.browser().sign_in("ann", PASSWORD).status == 303);
    assert_eq!(successes.count(), 19);
    assert_eq!(
        site.browser()
            .submit("/sign-in", "/sign-in", &[("api_key", ANNS_KEY)])
            .status,
        429
    );
    assert_eq!(
        ["/login", "/logout"].map(|path| site.upstream.borrow().count(path)),
        [20, 19 - 5]
    );
    assert_eq!(site.call_outcome(&access), "ann");
    site.signed_in("bob");
}
