//! Nobody uses up the limit on logins and renewals that a household shares.

use super::upstream::{ANNS_KEY, PASSWORD};
use super::world::*;

#[test]
fn a_proxy_that_refuses_every_call_causes_few_renewals() {
    let world = World::new();
    let (access, _) = world.app().connect(&world.signed_in("ann"));
    world.upstream.borrow_mut().refuses_calls = true;
    let outcomes = Vec::from_iter((0..20).map(|_| world.who(&access)));
    assert_eq!(
        outcomes,
        [vec!["unauthorized"; 4], vec!["rate_limited"; 16]].concat()
    );
    assert_eq!(world.upstream.borrow().count("/auth/refresh"), 4);
    world.upstream.borrow_mut().refuses_calls = false;
    assert_eq!(world.who(&access), "ann");
}

#[test]
fn after_a_429_renewal_waits() {
    let world = World::new();
    let app = world.app();
    let (_, refresh) = app.connect(&world.signed_in("ann"));
    world.wait(DAY);
    world.upstream.borrow_mut().outage = Some(429);
    let (access, _) = tokens(&app.refresh(&refresh));
    assert_eq!(world.who(&access), "rate_limited");
    assert_eq!(world.upstream.borrow().count("/auth/refresh"), 1);
}

#[test]
fn an_outage_locks_nobody_out() {
    for outage in [0, 429, 502] {
        let world = World::new();
        let browser = world.signed_in("ann");
        world.upstream.borrow_mut().outage = Some(outage);
        assert!((0..25).all(|_| browser.sign_in("ann", PASSWORD).status == 503));
        world.upstream.borrow_mut().outage = None;
        assert_eq!(browser.sign_in("ann", PASSWORD).status, 303);
    }
}

#[test]
fn one_persons_sign_ins_are_limited_and_do_not_pile_up() {
    let world = World::new();
    let (access, _) = world.app().connect(&world.signed_in("ann"));
    let successes = (1..30).filter(|_| world.browser().sign_in("ann", PASSWORD).status == 303);
    assert_eq!(successes.count(), 19);
    assert_eq!(
        world
            .browser()
            .submit("/sign-in", "/sign-in", &[("api_key", ANNS_KEY)])
            .status,
        429
    );
    assert_eq!(
        ["/login", "/logout"].map(|path| world.upstream.borrow().count(path)),
        [20, 19 - 5]
    );
    assert_eq!(world.who(&access), "ann");
    world.signed_in("bob");
}
