//! When pages are checked, when they are read again, and who shares them.

use super::*;
use crate::library::index::manifest::prefix;
use crate::ports::Key;
use crate::storage::Lease;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

impl Scene {
    fn wait(&self, seconds: u64) {
        self.test.clock.advance(Duration::from_secs(seconds));
    }

    fn rename(&self, book: usize, title: &str) {
        self.library.titles.borrow_mut().insert(book, title.into());
    }

    /// Makes a call and runs what follows it. Returns the titles that the call saw, and how many
    /// pages were asked for during it and after it.
    fn converse(&self) -> (Vec<String>, usize, usize) {
        let (abs, budget) = (self.client(), IndexBudget::default());
        let asked = &self.library.pages_asked;
        let before = asked.get();
        let catalog = self.call_with(&abs, &budget).unwrap();
        let titles = catalog.books().map(|book| book.title().to_owned());
        let titles = titles.filter(|title| !title.is_empty()).collect();
        let answered = asked.get();
        budget.upkeep(&abs, &self.test.ports).map(block_on);
        (titles, answered - before, asked.get() - answered)
    }

    fn key(&self, name: &str) -> Key {
        let user = parse(&self.user.to_string()).unwrap();
        Cache::of(&self.client(), &self.test.ports, &user).key(name)
    }

    fn stored_pages(&self) -> Vec<Key> {
        let partition = self.key("any").partition;
        block_on(self.test.ports.store.keys(&partition, "page-")).unwrap()
    }
}

#[test]
fn an_edit_shows_within_a_minute_for_each_1000_books_and_costs_one_page() {
    for (books, seconds) in [(40, 60), (5000, 300), (10_000, 600)] {
        let scene = Scene::with_books(books);
        start_a_new_instance();
        scene.pages_for_a_call();
        scene.rename(7, "Emma");
        scene.wait(seconds - 1);
        assert_eq!(scene.pages_for_a_call(), 0);
        start_a_new_instance();
        assert_eq!(scene.pages_for_a_call(), 0);
        scene.wait(1);
        assert_eq!(scene.pages_for_a_call(), 1);
        assert_eq!(scene.converse(), (vec!["Emma".into()], 0, 0));
    }
}

#[test]
fn an_unchanged_library_is_not_read_again_for_30_days() {
    let scene = Scene::with_books(1200);
    assert_eq!(scene.pages_for_a_call(), 3);
    for (days, pages) in [(1, 0), (28, 0), (1, 3)] {
        scene.test.clock.advance(DAY * days);
        start_a_new_instance();
        assert_eq!(scene.pages_for_a_call(), pages);
    }
}

#[test]
fn in_a_conversation_no_call_waits_for_a_check_and_an_edit_still_shows_in_time() {
    let scene = Scene::with_books(5100);
    scene.converse();
    let mut checked = 0;
    for turn in 1..=25 {
        scene.rename(turn * 200, "Emma");
        scene.wait(70);
        let (titles, during, after) = scene.converse();
        // The lifetime is 306 seconds, so only the last four edits may be missing.
        assert!(during == 0 && titles.len() + 4 >= turn, "turn {turn}");
        checked += after;
    }
    assert_eq!(checked, 8 * 11);
}

#[test]
fn a_check_that_needs_several_calls_requests_goes_on_after_each() {
    let mut scene = Scene::with_books(20_100);
    scene.pages_for_a_call();
    scene.test.ports.limits.requests_per_call = Some(50);
    scene.wait(700);
    let turns = [(); 3].map(|()| scene.converse());
    assert_eq!(
        turns.map(|turn| (turn.1, turn.2)),
        [(0, 33), (0, 8), (0, 0)]
    );
}

#[test]
fn an_index_from_before_the_clock_stepped_back_is_checked() {
    let scene = Scene::with_books(3);
    scene.converse();
    scene.rename(1, "Emma");
    scene.test.clock.step_back(DAY);
    assert_eq!(scene.converse().0, ["Emma"]);
}

#[test]
fn users_share_an_index_only_if_they_are_allowed_the_same_items() {
    let mut scene = Scene::with_books(3);
    let user = |id: &str, tags: &[&str], permissions: &[&str]| {
        let permissions = permissions.iter().map(|name| (*name, true));
        json!({"id": id, "itemTagsSelected": tags, "permissions": Value::from_iter(permissions)})
    };
    let (all_tags, explicit) = ("accessAllTags", "accessExplicitContent");
    for (user, pages) in [
        (user("a", &[], &[all_tags, explicit]), 1),
        (user("b", &["unused"], &[explicit, all_tags, "delete"]), 0),
        (user("a", &[], &[all_tags]), 1),
        (user("a", &["family", "verse"], &[]), 1),
        (user("b", &["verse", "family"], &["upload"]), 0),
        (user("a", &["family"], &[]), 1),
        (user("a", &["family"], &[explicit]), 1),
        (user("a", &["verse"], &["selectedTagsNotAccessible"]), 1),
    ] {
        scene.user = user;
        assert_eq!(scene.pages_for_a_call(), pages, "{}", scene.user);
    }
}

#[test]
fn a_book_that_the_indexs_users_are_not_allowed_is_left_out_even_if_it_is_listed() {
    let mut scene = Scene::with_books(3);
    scene.user = json!({"id": "u", "itemTagsSelected": ["verse"]});
    assert_eq!(scene.call().unwrap().books().count(), 0);
}

#[test]
fn a_call_that_is_cancelled_leaves_its_pages_to_the_next() {
    let mut scene = Scene::with_books(2200);
    let (library, http) = (scene.library.clone(), scene.test.ports.http.clone());
    scene.test.ports.http = TestPorts::new(move |request| {
        // The process ends here, with nothing more saved.
        assert!(library.pages_asked.get() < 4, "killed");
        Ok(library.respond(&request))
    })
    .ports
    .http;
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| scene.call().is_ok())).is_err()
    );
    scene.test.ports.http = http;
    start_a_new_instance();
    assert!(scene.pages_for_a_call() < 5);
}

#[test]
fn a_call_takes_over_from_a_builder_that_has_died() {
    let scene = Scene::with_books(3);
    let (ports, library) = (&scene.test.ports, Id::parse("l").unwrap());
    let key = scene.key(&format!("lock-{}", prefix("pages", &library)));
    let (started, duration) = (ports.clock.now(), Duration::from_secs(3));
    let _dead = block_on(Lease::take(ports, key, duration)).unwrap();
    assert_eq!(scene.pages_for_a_call(), 1);
    assert_eq!(ports.clock.since(started).as_secs(), 3);
}

#[test]
fn the_store_keeps_only_the_current_pages_and_those_that_they_replaced() {
    let scene = Scene::with_books(1200);
    for round in 0..5 {
        scene.library.books.borrow_mut().remove(0);
        assert_eq!(scene.pages_for_a_call(), 3);
        let generations = if round == 0 { 1 } else { 2 };
        assert_eq!(scene.stored_pages().len(), generations * 3 * 2);
    }
}

#[test]
fn only_a_page_that_has_gone_from_the_store_is_read_again() {
    // A page's fields sort just before its words.
    for lost in [2, 3] {
        let scene = Scene::with_books(1200);
        start_a_new_instance();
        scene.pages_for_a_call();
        block_on(scene.test.ports.store.take(&scene.stored_pages()[lost])).unwrap();
        start_a_new_instance();
        let search = || {
            Ok::<_, Code>(
                block_on(scene.call().unwrap().books_whose_words(|_| true))
                    .map_err(|error| error.code)?
                    .len(),
            )
        };
        if lost == 3 {
            assert_eq!(search(), Err(Code::IndexIncomplete));
        }
        assert_eq!((search(), scene.library.pages_read()), (Ok(1200), 4));
    }
}

#[test]
fn a_page_with_more_unknown_names_than_could_be_looked_up_is_read_again() {
    for (unknown, pages) in [(25, 0), (26, 1)] {
        let scene = Scene::with_books(40);
        start_a_new_instance();
        let authors = (0..unknown).map(|book| (book, format!("Dumas, {book}")));
        scene.library.authors.borrow_mut().extend(authors);
        scene.pages_for_a_call();
        scene.wait(60);
        assert_eq!(scene.pages_for_a_call(), pages);
    }
}
