//! How large an index gets, and how long a call works on it.

use super::*;
use crate::library::index::cache::Cache;
use crate::library::index::table::Writer;

#[test]
fn a_library_may_have_200_000_items() {
    for (count, code) in [(200_000, Code::IndexIncomplete), (200_001, Code::TooLarge)] {
        let mut scene = Scene::with_books(count);
        // So that the call stops early.
        scene.test.ports.limits.requests_per_call = Some(50);
        assert_eq!(scene.call().err().unwrap().code, code);
    }
}

#[test]
fn a_call_indexes_for_40_seconds_and_checks_for_14_after_its_answer() {
    let scene = Scene::with_books(0);
    let (abs, ports) = (scene.client(), &scene.test.ports);
    for (budget, seconds) in [
        (IndexBudget::default(), 40),
        (IndexBudget::for_upkeep(), 14),
    ] {
        let indexer = Indexer::new(&abs, ports, &|_, _, _| {}, &budget);
        scene.test.clock.advance(Duration::from_secs(seconds));
        assert!(!indexer.is_spent(true));
        scene.test.clock.advance(Duration::from_millis(1));
        assert!(indexer.is_spent(true) && !indexer.is_spent(false));
    }
}

#[test]
fn memory_holds_32_mb_of_stored_pages_and_192_mb_of_others() {
    // The store takes no name with a space, so those pages are not stored.
    for (prefix, megabytes) in [("stored-", 32), ("not stored ", 192)] {
        let scene = Scene::with_books(0);
        let user = parse(&scene.user.to_string()).unwrap();
        let cache = Cache::of(&scene.client(), &scene.test.ports, &user);
        let mut writer = Writer::default();
        writer.text(&"x".repeat((megabytes << 20) / 32 - 100));
        let text = writer.finish(1).text().to_owned();
        let put = |number: usize| {
            scene.test.clock.advance(Duration::from_secs(1));
            let page = Cached {
                table: Table::parse(text.clone(), 1).unwrap(),
                read_at: Timestamp::UNIX_EPOCH,
                expires: Timestamp::MAX,
            };
            let name = format!("{prefix}{number}");
            Rc::downgrade(&block_on(cache.put(&name, page, Keep::InMemory)))
        };
        // Room is made before a page is added, so the limit is passed by one.
        let pages = Vec::from_iter((0..34).map(put));
        let held = [0, 1].map(|number| pages[number].upgrade().is_some());
        assert_eq!(held, [false, true], "{megabytes} MB");
    }
}
