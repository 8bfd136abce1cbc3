//! Chooses a moment by seed, kills the server at it, and starts it again.

use std::ops::Add;
use std::path::Path;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use host_tests::harness::eventually;
use host_tests::mock::Fault;
use serde_json::Value;

use crate::files;
use crate::household::{Household, signal};

pub(super) struct Killer {
    seed: usize,
    pub random: Rng,
    pub tally: Tally,
}

/// About how much a piece of work does, so that the moment falls within it.
pub(super) struct Extent {
    pub changes_on_disk: usize,
    pub requests: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub kills: usize,
    /// The others came just after the last answer.
    before_the_last_answer: usize,
    /// These left a file that no head names.
    inside_a_write: usize,
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            kills: self.kills + other.kills,
            before_the_last_answer: self.before_the_last_answer + other.before_the_last_answer,
            inside_a_write: self.inside_a_write + other.inside_a_write,
        }
    }
}

impl Killer {
    pub(super) fn new(seed: usize) -> Self {
        Self {
            seed,
            random: Rng::with_seed(seed as u64),
            tally: Tally::default(),
        }
    }

    /// `work` is dropped where it stands, so it notes each answer as it gets it.
    pub(super) async fn interrupt(
        &mut self,
        home: &mut Household<'_>,
        extent: Extent,
        work: impl AsyncFnOnce(&Household),
    ) {
        let debris = count_debris(home.state());
        let was_under_way = if extent.requests > 0 && self.random.u8(..3) == 0 {
            self.at_a_request(home, extent.requests, work(home)).await
        } else {
            self.at_a_change(home, extent.changes_on_disk, work(home))
                .await
        };
        home.kill();
        home.abs.mock().clear_faults();
        self.tally = Tally {
            kills: 1,
            before_the_last_answer: was_under_way.into(),
            inside_a_write: (count_debris(home.state()) > debris).into(),
        };
        for record in files::records(home.state()) {
            let bytes = record.bytes();
            let is_whole = !bytes.starts_with(b"{\"format\"")
                || serde_json::from_slice::<Value>(&bytes).is_ok();
            assert!(is_whole, "{} is half-written", record.name);
        }
        home.start().await;
    }

    /// While the mock holds back an answer, mostly to a request that it has carried out.
    async fn at_a_request(
        &mut self,
        home: &Household<'_>,
        requests: usize,
        work: impl Future<Output = ()>,
    ) -> bool {
        let (mock, rule) = (
            home.abs.mock(),
            Fault::Stall.on("/").after(self.random.usize(..requests)),
        );
        eventually("earlier requests to end", || mock.stalled() == 0).await;
        mock.inject(if self.random.u8(..4) > 0 {
            rule.once_applied()
        } else {
            rule
        });
        tokio::select! {
            () = work => false,
            () = eventually("the request", || mock.stalled() > 0) => true,
        }
    }

    /// A thread watches the directory and freezes the process, so that the moment is exact, and
    /// `work` sees no broken connection.
    async fn at_a_change(
        &mut self,
        home: &Household<'_>,
        changes: usize,
        work: impl Future<Output = ()>,
    ) -> bool {
        let (state, process) = (home.state().to_owned(), home.server().process_id());
        let (mut left, jitter) = (
            self.random.usize(1..=changes),
            Duration::from_micros(self.random.u64(..300)),
        );
        let (is_done, mut seen) = (Arc::new(AtomicBool::new(false)), files::tree(&state));
        let stop = StopOnDrop(is_done.clone());
        let mut watcher = pin!(tokio::task::spawn_blocking(move || {
            while left > 0 {
                if is_done.load(Ordering::SeqCst) {
                    return;
                }
                thread::sleep(Duration::from_micros(100));
                let now = files::tree(&state);
                left -= usize::from(now != seen);
                seen = now;
            }
            thread::sleep(jitter);
            signal(process, libc::SIGSTOP);
        }));
        tokio::select! {
            () = work => {}
            frozen = &mut watcher => return frozen.map(|()| true).unwrap(),
        }
        drop(stop);
        watcher.await.map(|()| false).unwrap()
    }
}

impl Drop for Killer {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("under way: the kill with seed {}", self.seed);
        }
    }
}

struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::SeqCst);
    }
}

fn count_debris(state: &Path) -> usize {
    let in_partitions = files::tree(state)
        .into_iter()
        .filter(|path| path.parent().and_then(Path::parent) == Some(state));
    in_partitions
        .filter(|path| path.extension().is_some())
        .count()
        - files::records(state).len()
}
