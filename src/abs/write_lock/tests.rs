use std::cell::Cell;
use std::rc::Rc;

use futures_executor::block_on;
use futures_util::future::{FutureExt, LocalBoxFuture};
use jiff::Timestamp;

use super::*;
use crate::ports::{Clock, Store};
use crate::testing::{TestClock, TestPorts};

const TWO_HOURS: Duration = Duration::from_secs(2 * 60 * 60);

fn set_up() -> (WriteLock, TestPorts) {
    let test = TestPorts::new(|_| unreachable!());
    (WriteLock::new(test.ports.clone()), test)
}

async fn is_held(lock: &WriteLock) -> bool {
    let entry = lock.read().await.unwrap();
    entry.is_some_and(|entry| entry.value == HELD)
}

/// Makes a write, and returns how many seconds it waited.
async fn write(lock: &WriteLock) -> Result<u64> {
    let (barrier, started) = (WriteBarrier::default(), lock.ports.clock.now());
    let attempt = async || {
        barrier.pass().await;
        assert!(is_held(lock).await);
        Ok(lock.ports.clock.since(started).as_secs())
    };
    lock.with(&barrier, false, attempt).await
}

#[test]
fn a_call_reads_without_the_lock_and_again_under_it_only_after_another_write() {
    for (is_disturbed, expected) in [(false, &[false][..]), (true, &[false, true])] {
        let ((lock, _), barrier) = (set_up(), WriteBarrier::default());
        let (held_while_reading, writes) = (RefCell::new(Vec::new()), Cell::new(0));
        let attempt = async || {
            let was_held = is_held(&lock).await;
            held_while_reading.borrow_mut().push(was_held);
            if is_disturbed && !was_held {
                assert_eq!(write(&lock).await, Ok(0));
            }
            barrier.pass().await;
            writes.set(writes.get() + 1);
            Ok(is_held(&lock).await)
        };
        assert_eq!(block_on(lock.with(&barrier, false, attempt)), Ok(true));
        assert_eq!(
            (&held_while_reading.take()[..], writes.get()),
            (expected, 1)
        );
        assert!(!block_on(is_held(&lock)));
    }
}

#[test]
fn a_clock_that_steps_back_delays_no_write() {
    let (lock, test) = set_up();
    block_on(write(&lock)).unwrap();
    test.clock.step_back(TWO_HOURS);
    assert_eq!(block_on(write(&lock)), Ok(0));
}

#[test]
fn a_killed_holder_costs_six_seconds_even_if_the_clock_steps_back() {
    let (lock, test) = set_up();
    block_on(lock.take_if_free(None)).unwrap().unwrap();
    test.clock.step_back(TWO_HOURS);
    assert_eq!(block_on(write(&lock)), Ok(6));
}

#[test]
fn a_write_does_not_start_while_the_store_fails() {
    let (mut lock, test) = set_up();
    lock.key.name = "Refused by every store".into();
    assert_eq!(
        block_on(write(&lock)).unwrap_err().code,
        Code::StateUnavailable
    );
    assert!(
        block_on(test.ports.store.keys("writes", ""))
            .unwrap()
            .is_empty()
    );
}

/// A clock during whose sleeps another instance renews the lock, until it frees it.
struct WithHolder {
    clock: Rc<TestClock>,
    store: Rc<dyn Store>,
    key: Key,
    until: Timestamp,
}

impl Clock for WithHolder {
    fn now(&self) -> Timestamp {
        self.clock.now()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        let (clock, store, key) = (self.clock.clone(), self.store.clone(), self.key.clone());
        let until = self.until;
        let sleep = async move {
            clock.advance(duration);
            let value = if clock.now() < until { HELD } else { FREE };
            let revision = store.get(&key).await.unwrap().unwrap().revision;
            store.replace(&key, &revision, value, None).await.unwrap();
        };
        sleep.boxed_local()
    }
}

#[test]
fn a_write_waits_45_seconds_for_its_turn() {
    for (held_for, expected) in [(44, Ok(44)), (46, Err(Code::RateLimited))] {
        let (mut lock, test) = set_up();
        block_on(lock.take_if_free(None)).unwrap().unwrap();
        lock.ports.clock = Rc::new(WithHolder {
            until: test.ports.clock.after(Duration::from_secs(held_for)),
            clock: test.clock,
            store: test.ports.store,
            key: lock.key.clone(),
        });
        assert_eq!(block_on(write(&lock)).map_err(|error| error.code), expected);
    }
}
