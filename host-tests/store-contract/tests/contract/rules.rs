//! One caller at a time.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_executor::block_on;
use jiff::Timestamp;
use store_contract::ports::{Entry, Key, MAX_VALUE_BYTES, Store};

use crate::stores::Place;
use crate::{eventually, key, past};

pub(crate) async fn put(
    store: &dyn Store,
    name: &str,
    value: &[u8],
    expires: Option<Timestamp>,
) -> String {
    let revision = store.insert(&key(name), value, expires).await;
    revision.unwrap().expect("an absent key")
}

pub(crate) async fn value(store: &dyn Store, name: &str) -> Option<Vec<u8>> {
    store
        .get(&key(name))
        .await
        .unwrap()
        .map(|entry| entry.value)
}

async fn assert_absent(store: &dyn Store, name: &str, revision: &str) {
    assert_eq!(store.get(&key(name)).await, Ok(None));
    assert_eq!(
        store.replace(&key(name), revision, b"x", None).await,
        Ok(None)
    );
    assert_eq!(store.take(&key(name)).await, Ok(None));
    assert_eq!(store.list("partition", name, "", 9).await, Ok(vec![]));
}

pub(crate) async fn an_absent_key_has_nothing_to_get_take_or_replace(place: &dyn Place) {
    let store = &*place.open();
    assert_absent(store, "a", "").await;
    let revision = put(store, "a", b"1", None).await;
    assert_absent(store, "b", &revision).await;
    assert_eq!(store.take(&key("a")).await, Ok(Some(b"1".into())));
    assert_absent(store, "a", &revision).await;
}

pub(crate) async fn an_insert_never_overwrites(place: &dyn Place) {
    let store = &*place.open();
    let revision = put(store, "a", b"1", None).await;
    assert_eq!(store.insert(&key("a"), b"2", past()).await, Ok(None));
    let value = b"1".into();
    assert_eq!(
        store.get(&key("a")).await,
        Ok(Some(Entry { value, revision }))
    );
}

pub(crate) async fn a_replace_needs_the_current_revision(place: &dyn Place) {
    let store = &*place.open();
    let first = put(store, "a", b"1", None).await;
    let second = store.replace(&key("a"), &first, b"2", None).await;
    let revision = second.unwrap().unwrap();
    for stale in [&first, "", "../a"] {
        assert_eq!(store.replace(&key("a"), stale, b"3", None).await, Ok(None));
    }
    let value = b"2".into();
    assert_eq!(
        store.get(&key("a")).await,
        Ok(Some(Entry { value, revision }))
    );
}

pub(crate) async fn a_revision_is_never_used_again(place: &dyn Place) {
    let mut revisions = BTreeSet::new();
    for _ in 0..3 {
        let store = &*place.open();
        let inserted = put(store, "a", b"same", None).await;
        let replaced = store.replace(&key("a"), &inserted, b"same", None).await;
        revisions.extend([inserted, replaced.unwrap().unwrap()]);
        store.take(&key("a")).await.unwrap();
    }
    assert_eq!(revisions.len(), 6);
}

pub(crate) async fn values_come_back_byte_for_byte(place: &dyn Place) {
    let store = &*place.open();
    let longest_name = "n".repeat(120);
    let largest = Vec::from_iter((0..=255).cycle().take(MAX_VALUE_BYTES));
    for bytes in [&b""[..], b"\n", b"\0\xff\r\n", b"12", &largest] {
        put(store, &longest_name, bytes, None).await;
        assert!(value(store, &longest_name).await.as_deref() == Some(bytes));
        assert!(store.take(&key(&longest_name)).await.unwrap().as_deref() == Some(bytes));
    }
}

pub(crate) async fn a_value_past_the_limit_and_a_malformed_key_are_refused(place: &dyn Place) {
    let store = &*place.open();
    let too_large = vec![0; MAX_VALUE_BYTES + 1];
    let revision = put(store, "a", b"1", None).await;
    assert!(store.insert(&key("b"), &too_large, None).await.is_err());
    assert!(
        store
            .replace(&key("a"), &revision, &too_large, None)
            .await
            .is_err()
    );
    for part in ["", "..", "a/b", "A", &"n".repeat(121)] {
        assert!(store.insert(&key(part), b"", None).await.is_err(), "{part}");
        assert!(store.get(&Key::new(part, "a")).await.is_err(), "{part}");
    }
    assert_eq!(value(store, "a").await, Some(b"1".into()));
    assert_eq!(store.list("partition", "", "", 9).await.unwrap(), ["a"]);
}

pub(crate) async fn an_expired_value_is_absent(place: &dyn Place) {
    let store = &*place.open();
    let expired = put(store, "a", b"1", past()).await;
    assert_absent(store, "a", &expired).await;

    let lasting = put(store, "a", b"2", Some(Timestamp::MAX)).await;
    assert_eq!(value(store, "a").await, Some(b"2".into()));
    let expired = store.replace(&key("a"), &lasting, b"3", past()).await;
    assert_absent(store, "a", &expired.unwrap().unwrap()).await;
}

pub(crate) async fn a_value_expires_when_its_time_comes(place: &dyn Place) {
    let store = &*place.open();
    put(store, "warm-up", b"", None).await;
    let expires = Timestamp::now() + Duration::from_secs(3);
    let revision = put(store, "renewed", b"1", Some(expires)).await;
    let renewed = store.replace(&key("renewed"), &revision, b"2", None).await;
    assert!(renewed.unwrap().is_some());
    put(store, "brief", b"1", Some(expires)).await;

    let is_gone = || block_on(value(&*place.open(), "brief")).is_none();
    std::thread::scope(|scope| {
        scope
            .spawn(|| eventually("the expiry", is_gone))
            .join()
            .unwrap()
    });
    assert!(Timestamp::now().as_millisecond() >= expires.as_millisecond());
    assert_eq!(value(store, "renewed").await, Some(b"2".into()));
}

pub(crate) async fn partitions_are_separate(place: &dyn Place) {
    let store = &*place.open();
    let other = Key::new("partition-2", "a");
    put(store, "a", b"1", None).await;
    put(store, "b", b"1", None).await;
    assert!(store.insert(&other, b"2", None).await.unwrap().is_some());
    assert_eq!(store.list("partition-2", "", "", 9).await.unwrap(), ["a"]);
    assert_eq!(store.take(&other).await, Ok(Some(b"2".into())));
    assert_eq!(value(store, "a").await, Some(b"1".into()));
}

pub(crate) async fn a_listing_is_filtered_ordered_and_paged(place: &dyn Place) {
    let store = &*place.open();
    for name in ["b", "a_z", "a9", "a", "axz", "a10", "a-1", "007"] {
        put(store, name, b"", None).await;
    }
    put(store, "a0", b"", past()).await;
    for (prefix, after, limit, expected) in [
        ("", "", usize::MAX, "007 a a-1 a10 a9 a_z axz b"),
        ("a", "", 3, "a a-1 a10"),
        ("a", "a10", 3, "a9 a_z axz"),
        ("a", "axz", 3, ""),
        ("a", "a2", 1, "a9"),
        ("a_", "", 9, "a_z"),
        ("a", "", 0, ""),
    ] {
        let names = store.list("partition", prefix, after, limit).await;
        assert_eq!(names.unwrap().join(" "), expected, "{prefix} after {after}");
    }
}
