//! Many callers at once, each on its own thread with its own handle.

use std::sync::Barrier;
use std::thread;

use futures_executor::block_on;
use store_contract::ports::{Store, StoreError};

use crate::rules::{put, value};
use crate::stores::Place;
use crate::{key, past};

const ROUNDS: [&str; 3] = ["a", "b", "c"];

/// Returns each contender that got something, with what it got.
fn race<T: Send>(
    place: &dyn Place,
    contenders: u8,
    act: impl AsyncFn(&dyn Store, u8) -> Result<Option<T>, StoreError> + Sync,
) -> Vec<(u8, T)> {
    let start = Barrier::new(contenders.into());
    let contend = |number| {
        let store = place.open();
        start.wait();
        Some((number, block_on(act(&*store, number)).unwrap()?))
    };
    thread::scope(|scope| {
        let threads =
            Vec::from_iter((0..contenders).map(|number| scope.spawn(move || contend(number))));
        let outcomes = threads.into_iter().map(|thread| thread.join().unwrap());
        outcomes.flatten().collect()
    })
}

/// The one winner's number is the value that is now stored, at the revision that it was given.
async fn assert_one_wrote(store: &dyn Store, name: &str, winners: Vec<(u8, String)>) {
    let stored = store.get(&key(name)).await.unwrap().unwrap();
    assert_eq!(winners, [(stored.value[0], stored.revision)]);
}

pub(crate) async fn one_of_fifty_takes_wins(place: &dyn Place) {
    for name in ROUNDS {
        put(&*place.open(), name, b"yes", None).await;
        let winners = race(place, 50, async |store, _| store.take(&key(name)).await);
        assert!(
            matches!(&winners[..], [(_, taken)] if taken == b"yes"),
            "{winners:?}"
        );
    }
}

pub(crate) async fn one_of_fifty_inserts_wins(place: &dyn Place) {
    let store = &*place.open();
    // One round is over an expired value, which each contender will want to clear away.
    put(store, "b", b"expired", past()).await;
    for name in ROUNDS {
        let winners = race(place, 50, async |store, number| {
            store.insert(&key(name), &[number], None).await
        });
        assert_one_wrote(store, name, winners).await;
    }
}

pub(crate) async fn one_of_fifty_replaces_wins(place: &dyn Place) {
    let store = &*place.open();
    for name in ROUNDS {
        let revision = put(store, name, b"old", None).await;
        let winners = race(place, 50, async |store, number| {
            store.replace(&key(name), &revision, &[number], None).await
        });
        assert_one_wrote(store, name, winners).await;
    }
}

pub(crate) async fn no_increment_is_lost(place: &dyn Place) {
    let store = &*place.open();
    put(store, "count", &[0], None).await;
    race::<()>(place, 8, async |store, _| {
        let (key, mut done) = (key("count"), 0);
        while done < 5 {
            let seen = store
                .get(&key)
                .await?
                .expect("a value, even during a replace");
            let next = [seen.value[0] + 1];
            done += u8::from(
                store
                    .replace(&key, &seen.revision, &next, None)
                    .await?
                    .is_some(),
            );
        }
        Ok(None)
    });
    assert_eq!(value(store, "count").await, Some(vec![40]));
}

pub(crate) async fn a_take_and_a_replace_never_both_keep_the_old_value(place: &dyn Place) {
    let store = &*place.open();
    for _ in 0..20 {
        let revision = put(store, "a", b"old", None).await;
        let winners = race(place, 2, async |store, number| match number {
            0 => store.take(&key("a")).await,
            _ => Ok(store
                .replace(&key("a"), &revision, b"new", None)
                .await?
                .map(Vec::from)),
        });
        let expected: &[u8] = if winners.len() == 2 { b"new" } else { b"old" };
        assert_eq!(winners[0], (0, expected.into()));
        assert_eq!(value(store, "a").await, None);
    }
}
