//! The memory that the calls in one instance share. Each may be within its limits while many at
//! once are not, so the large ones wait for each other.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::lock::{Mutex, OwnedMutexGuard};
use futures_util::{StreamExt, stream};
use http::{HeaderMap, Request, Response};
use jiff::Timestamp;

use crate::ports::{Body, Chunks, Clock, HttpClient, Ports, TransportError, declared_length};

const KB: usize = 1024;
/// Of the bodies over this size, one call reads one at a time.
const LARGE_BODY: usize = 5 * 1024 * KB;
/// On Workers, one request cannot be woken by another, so it has to look again.
const PAUSE: Duration = Duration::from_millis(20);
/// On Workers, a request that is cancelled never gives its share back.
const LAPSE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MemoryBudget {
    Messages,
    Replies,
}

impl MemoryBudget {
    /// For all shares but the largest. That one can always grow, so one call always gets on.
    fn capacity(self) -> usize {
        match self {
            Self::Messages => 4 * 1024 * KB,
            Self::Replies => 12 * 1024 * KB,
        }
    }

    /// A share of this size never waits, and is not counted.
    fn negligible(self) -> usize {
        match self {
            Self::Messages => 16 * KB,
            Self::Replies => 64 * KB,
        }
    }
}

struct Held {
    bytes: usize,
    lapses: Timestamp,
}

thread_local! {
    static SHARES: RefCell<BTreeMap<(MemoryBudget, u64), Held>> = RefCell::default();
    static LAST_ID: Cell<u64> = const { Cell::new(0) };
}

/// One call's part of a room: the size of the largest thing that it has read. It lasts until it is
/// dropped, as what was made from that may.
pub struct Permit {
    room: MemoryBudget,
    id: u64,
    clock: Rc<dyn Clock>,
    large_body: Arc<Mutex<()>>,
}

impl Permit {
    pub fn of(room: MemoryBudget, clock: &Rc<dyn Clock>) -> Rc<Self> {
        LAST_ID.set(LAST_ID.get() + 1);
        Rc::new(Self {
            room,
            id: LAST_ID.get(),
            clock: clock.clone(),
            large_body: Arc::default(),
        })
    }

    pub async fn grow_to(&self, bytes: usize) {
        while bytes > self.room.negligible() && !self.try_grow_to(bytes) {
            self.clock.sleep(PAUSE).await;
        }
    }

    fn try_grow_to(&self, bytes: usize) -> bool {
        let (key, now) = ((self.room, self.id), self.clock.now());
        SHARES.with_borrow_mut(|shares| {
            shares.retain(|_, held| now < held.lapses);
            let bytes = shares.get(&key).map_or(bytes, |held| held.bytes.max(bytes));
            let others = shares
                .iter()
                .filter(|(other, _)| other.0 == self.room && **other != key);
            let sizes = others.map(|(_, held)| held.bytes as u64);
            let sizes = sizes.chain([bytes as u64]);
            let fits = sizes.clone().sum::<u64>() - sizes.max().unwrap_or(0)
                <= self.room.capacity() as u64;
            if fits {
                let lapses = self.clock.after(LAPSE);
                shares.insert(key, Held { bytes, lapses });
            }
            fits
        })
    }

    /// Waits for room for the length that `headers` declare, and gives a body that waits for more
    /// as it goes past that. A body over `limit` will be refused unread, so it needs none.
    pub async fn admit(self: &Rc<Self>, headers: &HeaderMap, body: Body, limit: usize) -> Body {
        let mut reading = Reading {
            share: self.clone(),
            bytes: 0,
            turn: None,
        };
        let declared = declared_length(headers).unwrap_or(0);
        if declared <= limit as u64 {
            reading.make_room(declared as usize).await;
        }
        let next = async |(mut chunks, mut reading): (Chunks, Reading)| {
            let chunk = chunks.next().await?;
            reading.bytes += chunk.as_ref().map_or(0, |chunk| chunk.len());
            reading.make_room(reading.bytes).await;
            Some((chunk, (chunks, reading)))
        };
        Body::Stream(stream::unfold((body.into_stream(), reading), next).boxed_local())
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        SHARES.with_borrow_mut(|shares| shares.remove(&(self.room, self.id)));
    }
}

struct Reading {
    share: Rc<Permit>,
    bytes: usize,
    turn: Option<OwnedMutexGuard<()>>,
}

impl Reading {
    async fn make_room(&mut self, bytes: usize) {
        if bytes > LARGE_BODY && self.turn.is_none() {
            self.turn = Some(self.share.large_body.clone().lock_owned().await);
        }
        self.share.grow_to(bytes).await;
    }
}

struct BudgetedClient {
    http: Rc<dyn HttpClient>,
    share: Rc<Permit>,
    largest_reply: usize,
}

#[async_trait(?Send)]
impl HttpClient for BudgetedClient {
    async fn send(&self, request: Request<Body>) -> Result<Response<Body>, TransportError> {
        let (head, body) = self.http.send(request).await?.into_parts();
        let body = self.share.admit(&head.headers, body, self.largest_reply);
        let body = body.await;
        Ok(Response::from_parts(head, body))
    }
}

impl Ports {
    /// The ports for one call, whose replies of up to `largest_reply` bytes wait for room.
    pub fn with_memory_budget(mut self, largest_reply: usize) -> Self {
        self.http = Rc::new(BudgetedClient {
            http: self.http,
            share: Permit::of(MemoryBudget::Replies, &self.clock),
            largest_reply,
        });
        self
    }
}

#[cfg(test)]
mod tests {
    use futures_executor::block_on;

    use super::*;
    use crate::testing::TestPorts;

    #[test]
    fn a_share_past_the_room_waits_until_another_ends_or_lapses_and_the_largest_never_does() {
        for (room, megabytes) in [(MemoryBudget::Messages, 4), (MemoryBudget::Replies, 12)] {
            let clock = TestPorts::new(|_| unreachable!()).ports.clock;
            let wait = |share: &Permit, bytes| {
                let started = clock.now();
                block_on(share.grow_to(bytes));
                clock.since(started).as_secs()
            };
            let [largest, second, third, fourth] = [(); 4].map(|()| Permit::of(room, &clock));
            assert_eq!(wait(&largest, 20 << 20), 0);
            assert_eq!(wait(&second, megabytes << 20), 0);
            assert_eq!(wait(&largest, 32 << 20), 0);
            assert_eq!(wait(&third, room.negligible()), 0);
            drop(second);
            assert_eq!(wait(&third, megabytes << 20), 0);
            assert_eq!(wait(&fourth, room.negligible() + 1), 60);
        }
    }
}
