//! `kill -9` in the middle of everything that writes. `TEST_KILLS` is how many in all.

mod killer;
mod rounds;

use std::io::Write;
use std::path::PathBuf;

use futures_util::{StreamExt, stream};
use host_tests::harness::{Abs, Runtime, eventually};
use host_tests::json::Json;
use host_tests::mock::Options;
use serde_json::json;

use self::killer::{Killer, Tally};
use crate::files;
use crate::household::Household;

const KINDS: usize = 6;
/// More would run into the limits on sign-ins that fail.
const KILLS_PER_HOUSEHOLD: usize = 4;
/// Most of their time goes into waiting for a dead process's leases.
const HOUSEHOLDS_AT_ONCE: usize = 4;
const LONGER_THAN_ANY_LIFETIME: i64 = 100 * 24 * 60 * 60;

macro_rules! kills_during {
    ($($kind:literal $test:ident),+) => {
        $(#[tokio::test]
        async fn $test() {
            run($kind, stringify!($test), rounds::$test).await;
        })+
    };
}

kills_during!(0 narration, 1 sign_in, 2 token_refresh, 3 session_renewal, 4 confirmation, 5 indexing);

/// Takes every sixth kill, from number `kind`. A kill's number is its seed.
async fn run(kind: usize, name: &str, round: impl AsyncFn(&mut Household, &mut Killer)) {
    let count =
        std::env::var("TEST_KILLS").map_or(12, |count| count.trim().parse().expect("TEST_KILLS"));
    let seeds = Vec::from_iter((kind..count).step_by(KINDS));
    let household = async |seeds: &[usize]| {
        let abs = Abs::mocked(Options::default()).await;
        let (mut home, mut tally) = (Household::new(&abs, Runtime::ProgramHttp), Tally::default());
        home.start().await;
        for &seed in seeds {
            let mut killer = Killer::new(seed);
            round(&mut home, &mut killer).await;
            tally = tally + killer.tally;
        }
        assert_nothing_stays(&mut home).await;
        tally
    };
    let tallies = stream::iter(seeds.chunks(KILLS_PER_HOUSEHOLD)).map(household);
    let tallies = tallies.buffer_unordered(HOUSEHOLDS_AT_ONCE);
    let total = tallies.fold(Tally::default(), async |a, b| a + b).await;
    assert_eq!(total.kills, seeds.len());
    writeln!(std::io::stderr(), "{name}: {total:?}").ok();
}

/// Once the documents are deleted and time has passed, only the user's shelf and the
/// secret's fingerprint are left.
async fn assert_nothing_stays(home: &mut Household<'_>) {
    let much_later = async |home: &mut Household| {
        home.kill();
        files::shift(home.state(), -LONGER_THAN_ANY_LIFETIME);
        home.start().await;
    };
    much_later(home).await;
    home.add("Last", "Words.").await;
    let listed = home.call("list_documents", json!({})).await;
    for document in listed["documents"].list() {
        assert_eq!(
            home.try_delete(&document["documentId"]).await["deleted"],
            true
        );
    }
    let state = home.state().to_owned();
    let is_pending = |record: &files::Record| {
        record.name.starts_with("job") && record.head.extension().unwrap() == "never"
    };
    eventually("the audio to go", || {
        !files::records(&state).iter().any(is_pending)
    })
    .await;

    much_later(home).await;
    let may_stay = |path: &PathBuf| {
        let path = path.strip_prefix(&state).unwrap().to_string_lossy();
        path.starts_with("shelf-")
            || path.starts_with("secrets")
            || [".swept", "clients", "throttle", "writes"].contains(&&*path)
    };
    let _report = Leftovers(state.clone());
    eventually("all but the shelf to be swept", || {
        let left = files::tree(&state);
        // Its partition, its directory, its head and its value.
        left.iter().all(may_stay)
            && left
                .iter()
                .filter(|path| path.to_string_lossy().contains("/shelf-"))
                .count()
                == 4
    })
    .await;
}

/// Lists a directory if the test fails.
struct Leftovers(PathBuf);

impl Drop for Leftovers {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{:#?}", files::tree(&self.0));
        }
    }
}
