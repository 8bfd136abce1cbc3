//! Providers that are slow, serial or shared, on a simulated clock.

use std::collections::BTreeSet;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use async_trait::async_trait;
use futures_util::future::{FutureExt, LocalBoxFuture, join_all, poll_fn};
use futures_util::task::{ArcWake, waker};
use http::Request;
use jiff::Timestamp;

use super::*;
use crate::ports::{Clock, HttpClient, TransportError};

/// A part of [`Fixture::document`] takes about this long to read aloud.
const REAL_TIME: Duration = Duration::from_secs(100);

/// Time moves to the earliest timer whenever everything waits, so sleeps overlap as real ones do.
struct SimulatedClock {
    time: Rc<TestClock>,
    timers: Rc<RefCell<Vec<(Timestamp, Waker)>>>,
}

impl Clock for SimulatedClock {
    fn now(&self) -> Timestamp {
        self.time.now()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        let (time, timers, end) = (
            self.time.clone(),
            self.timers.clone(),
            self.now() + duration,
        );
        let mut is_set = false;
        let timer = poll_fn(move |cx| {
            if time.now() >= end {
                return Poll::Ready(());
            }
            if !std::mem::replace(&mut is_set, true) {
                timers.borrow_mut().push((end, cx.waker().clone()));
            }
            Poll::Pending
        });
        timer.boxed_local()
    }
}

#[derive(Default)]
struct Woken(std::sync::atomic::AtomicBool);

impl ArcWake for Woken {
    fn wake_by_ref(woken: &std::sync::Arc<Self>) {
        woken.0.store(true, std::sync::atomic::Ordering::Relaxed);
    }
}

impl SimulatedClock {
    fn run<T>(&self, work: impl Future<Output = T>) -> T {
        let woken = std::sync::Arc::<Woken>::default();
        let (mut work, waker) = (pin!(work), waker(woken.clone()));
        loop {
            if let Poll::Ready(output) = work.as_mut().poll(&mut Context::from_waker(&waker)) {
                return output;
            }
            if !woken.0.swap(false, std::sync::atomic::Ordering::Relaxed) {
                let mut timers = self.timers.borrow_mut();
                let earliest = (0..timers.len()).min_by_key(|at| timers[*at].0).unwrap();
                let (end, waker) = timers.swap_remove(earliest);
                self.time.advance(
                    end.duration_since(self.now())
                        .try_into()
                        .unwrap_or_default(),
                );
                waker.wake();
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Capacity {
    /// Every request takes the same time, however many there are.
    Parallel,
    /// Requests wait their turn, and one that was abandoned still takes its own.
    Serial,
    /// A request takes as many times longer as there are requests under way.
    Shared,
}

struct SlowProvider {
    /// This answers, once the time has passed.
    inner: Rc<dyn HttpClient>,
    clock: Rc<SimulatedClock>,
    capacity: Capacity,
    /// The time for one request alone, given the number of earlier requests.
    cost: Box<dyn Fn(usize) -> Duration>,
    /// When each request was done, or would have been.
    ends: RefCell<Vec<Timestamp>>,
    most_at_once: Cell<usize>,
}

#[async_trait(?Send)]
impl HttpClient for SlowProvider {
    async fn send(&self, request: Request<Body>) -> Result<Response<Body>, TransportError> {
        if request.uri().path().ends_with("/speech") {
            let (now, earlier) = (self.clock.now(), self.ends.borrow().clone());
            let under_way =
                BTreeSet::from_iter(earlier.iter().filter(|end| **end > now).enumerate());
            let (at_once, cost) = (under_way.len() + 1, (self.cost)(earlier.len()));
            let end = match self.capacity {
                Capacity::Parallel => now + cost,
                Capacity::Serial => *under_way.last().map_or(&now, |(_, end)| end) + cost,
                Capacity::Shared => now + cost * at_once as u32,
            };
            self.ends.borrow_mut().push(end);
            self.most_at_once.update(|most| most.max(at_once));
            self.clock
                .sleep(end.duration_since(now).unsigned_abs())
                .await;
        }
        self.inner.send(request).await
    }
}

struct Simulation {
    fixture: Fixture,
    provider: Rc<SlowProvider>,
    worker: Worker,
}

impl Simulation {
    fn new(capacity: Capacity, cost: impl Fn(usize) -> Duration + 'static) -> Self {
        let fixture = fixture(&[], |_| None);
        let UserStore {
            config, mut ports, ..
        } = fixture.narrator.user.clone();
        let clock = Rc::new(SimulatedClock {
            time: fixture.test.clock.clone(),
            timers: Rc::default(),
        });
        let provider = Rc::new(SlowProvider {
            inner: ports.http,
            clock: clock.clone(),
            capacity,
            cost: Box::new(cost),
            ends: RefCell::default(),
            most_at_once: Cell::new(0),
        });
        (ports.http, ports.clock) = (provider.clone(), clock);
        let worker = Worker {
            config,
            ports,
            credentials: crate::oauth::credential,
        };
        Self {
            fixture,
            provider,
            worker,
        }
    }

    fn order(&self, title: &str, parts: usize) -> Job {
        self.fixture
            .create(&self.fixture.document(title, parts))
            .unwrap()
    }

    async fn step(&self, job: &Job) -> Next {
        self.worker
            .step(&job::partition(&job.id), Duration::from_secs(120))
            .await
    }

    /// Runs the jobs side by side, and returns them as they ended and the seconds that it took.
    fn finish(&self, jobs: &[Job]) -> (Vec<Job>, u64) {
        let clock = &self.worker.ports.clock;
        let started = clock.now();
        let finish = async |job: &Job| {
            while let Next::At(due) = self.step(job).await {
                clock
                    .sleep(
                        due.duration_since(clock.now())
                            .try_into()
                            .unwrap_or_default(),
                    )
                    .await;
            }
            self.fixture
                .narrator
                .audiobooks()
                .get(&job.id)
                .await
                .unwrap()
        };
        let jobs = self.provider.clock.run(join_all(jobs.iter().map(finish)));
        (jobs, clock.since(started).as_secs())
    }

    /// Finishes the jobs, and returns the seconds that it took and the requests that were abandoned.
    fn succeed(&self, jobs: &[Job]) -> (u64, usize) {
        let (jobs, seconds) = self.finish(jobs);
        assert!(jobs.iter().all(|job| job.status == Status::Ready));
        let answered = self.fixture.inputs.borrow().len();
        (seconds, self.provider.ends.borrow().len() - answered)
    }
}

#[test]
fn a_provider_at_real_time_or_slower_gets_one_request_at_a_time_and_loses_none() {
    for capacity in [Capacity::Serial, Capacity::Shared] {
        for slowness in [1, 3, 8] {
            let simulation = Simulation::new(capacity, move |_| REAL_TIME * slowness);
            let outcome = simulation.succeed(&[simulation.order("T", 5)]);
            assert_eq!(outcome, (500 * u64::from(slowness), 0), "{capacity:?}");
            assert_eq!(simulation.provider.most_at_once.get(), 1);
        }
    }
}

#[test]
fn a_quick_provider_gets_one_request_and_then_three_at_once() {
    let simulation = Simulation::new(Capacity::Parallel, |_| Duration::from_secs(10));
    assert_eq!(simulation.succeed(&[simulation.order("T", 10)]), (40, 0));
    assert_eq!(simulation.provider.most_at_once.get(), 3);
}

#[test]
fn five_jobs_share_a_provider_at_real_time_and_lose_nothing() {
    for capacity in [Capacity::Serial, Capacity::Shared] {
        let simulation = Simulation::new(capacity, |_| REAL_TIME);
        let jobs = ["A", "B", "C", "D", "E"].map(|title| simulation.order(title, 3));
        assert_eq!(simulation.succeed(&jobs).1, 0, "{capacity:?}");
    }
}

#[test]
fn a_provider_that_outlasts_a_deadline_loses_one_round_at_most() {
    let very_slow = Simulation::new(Capacity::Serial, |_| REAL_TIME * 15);
    assert_eq!(very_slow.succeed(&[very_slow.order("T", 3)]).1, 1);

    // Its load comes and goes, so that each quick spell would shorten the deadline again.
    for capacity in [Capacity::Serial, Capacity::Shared, Capacity::Parallel] {
        let cost = |earlier| {
            if earlier % 12 < 8 {
                REAL_TIME / 50
            } else {
                REAL_TIME * 4
            }
        };
        let uneven = Simulation::new(capacity, cost);
        let (_, abandoned) = uneven.succeed(&[uneven.order("T", 22)]);
        assert!((1..=3).contains(&abandoned), "{capacity:?}: {abandoned}");
    }
}

#[test]
fn a_provider_that_never_answers_gets_15_minutes_and_then_an_hour_or_the_runtimes_limit() {
    for (limit, minutes) in [
        (None, 15 + 3 * 60),
        (Some(Duration::from_secs(720)), 4 * 12),
    ] {
        let mut simulation = Simulation::new(Capacity::Parallel, |_| DAY);
        simulation.worker.ports.limits.background_wait = limit;
        let (jobs, seconds) = simulation.finish(&[simulation.order("T", 5)]);
        assert_eq!(
            (seconds / 60, simulation.provider.ends.borrow().len()),
            (minutes, 4)
        );
        assert!(
            jobs[0]
                .failure
                .as_ref()
                .unwrap()
                .contains("did not answer within")
        );
    }
}

#[test]
fn the_time_left_is_within_a_quarter_of_the_truth() {
    for (capacity, seconds) in [
        (Capacity::Serial, 100),
        (Capacity::Serial, 20),
        (Capacity::Parallel, 20),
    ] {
        let simulation = Simulation::new(capacity, move |_| Duration::from_secs(seconds));
        let job = simulation.order("T", 50);
        assert_eq!(job.time_left(), None);
        simulation.provider.clock.run(simulation.step(&job));
        let job = block_on(simulation.fixture.narrator.audiobooks().get(&job.id)).unwrap();
        let (predicted, (taken, _)) = (
            job.time_left().unwrap().as_secs(),
            simulation.succeed(&[job]),
        );
        assert!(
            predicted.abs_diff(taken) <= taken / 4,
            "{capacity:?}: {predicted} for {taken}"
        );
    }
}
