//! What `ports::Store` promises, tried on every implementation.

mod races;
mod rules;
mod stores;

use std::time::Duration;
use std::{fs, thread};

use futures_executor::block_on;
use jiff::Timestamp;
use store_contract::ports::Key;

use self::stores::Place;

macro_rules! contract {
    ($($store:ident),*) => {$(
        mod $store {
            contract!(@tests $store:
                rules::an_absent_key_has_nothing_to_get_take_or_replace,
                rules::an_insert_never_overwrites,
                rules::a_replace_needs_the_current_revision,
                rules::a_revision_is_never_used_again,
                rules::values_come_back_byte_for_byte,
                rules::a_value_past_the_limit_and_a_malformed_key_are_refused,
                rules::an_expired_value_is_absent,
                rules::a_value_expires_when_its_time_comes,
                rules::partitions_are_separate,
                rules::a_listing_is_filtered_ordered_and_paged,
                races::one_of_fifty_takes_wins,
                races::one_of_fifty_inserts_wins,
                races::one_of_fifty_replaces_wins,
                races::no_increment_is_lost,
                races::a_take_and_a_replace_never_both_keep_the_old_value
            );
        }
    )*};
    (@tests $store:ident: $($module:ident::$test:ident),*) => {$(
        #[test]
        fn $test() {
            crate::block_on(crate::$module::$test(&crate::stores::$store()));
        }
    )*};
}

contract!(memory, directory, directory_under_wasmtime, durable_object);

fn key(name: &str) -> Key {
    Key::new("partition", name)
}

fn past() -> Option<Timestamp> {
    Some(Timestamp::now() - Duration::from_secs(1))
}

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..1200 {
        if holds() {
            return;
        }
        thread::sleep(Duration::from_millis(50));
    }
    panic!("gave up waiting for {what}");
}

#[test]
fn an_acknowledged_write_survives_a_kill() {
    for mut place in [stores::directory_under_wasmtime(), stores::durable_object()] {
        let revision = block_on(place.open().insert(&key("a"), b"kept", None)).unwrap();
        place.kill_and_restart();
        let entry = block_on(place.open().get(&key("a"))).unwrap().unwrap();
        assert_eq!(
            (Some(entry.revision), entry.value),
            (revision, b"kept".into())
        );
    }
}

fn stored_bytes(place: &stores::Served) -> u64 {
    let files = fs::read_dir(place.state.path().join("state")).unwrap();
    files
        .filter_map(|file| Some(file.ok()?.metadata().ok()?.len()))
        .sum()
}

#[test]
fn a_durable_object_whose_last_value_is_taken_is_deleted() {
    let place = stores::durable_object();
    let store = place.open();
    block_on(store.insert(&key("lasting"), &vec![7; 1_000_000], None)).unwrap();
    assert!(stored_bytes(&place) > 1_000_000);
    block_on(store.take(&key("lasting"))).unwrap();
    eventually("the storage to be freed", || {
        stored_bytes(&place) < 1_000_000
    });
    // The object is still running, and must know that its table has gone.
    assert_eq!(block_on(store.get(&key("lasting"))), Ok(None));
}

#[test]
fn a_durable_objects_alarm_frees_expired_values_and_keeps_the_rest() {
    let place = stores::durable_object();
    let store = place.open();
    let after = |seconds| Some(Timestamp::now() + Duration::from_secs(seconds));
    let large = vec![7; 1_000_000];
    block_on(store.insert(&Key::new("lasting", "kept"), b"kept", None)).unwrap();
    block_on(store.insert(&Key::new("lasting", "brief"), b"", after(1))).unwrap();
    // The first alarm has to set the second.
    block_on(store.insert(&key("first"), b"", after(3))).unwrap();
    block_on(store.insert(&key("second"), &large, after(5))).unwrap();
    assert!(stored_bytes(&place) > 1_000_000);

    eventually("the storage to be freed", || {
        stored_bytes(&place) < 1_000_000
    });
    assert_eq!(
        block_on(store.list("lasting", "", "", 9)).unwrap(),
        ["kept"]
    );
    assert!(
        block_on(store.insert(&key("second"), b"again", None))
            .unwrap()
            .is_some()
    );
}
