//! Limits the memory that concurrent calls in one instance use together. Each call may be within
//! its own limits while their sum is not, so large calls wait for each other.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::lock::{Mutex, OwnedMutexGuard};
use futures_util::{StreamExt, stream};
use http::{HeaderMap, Request, Response, StatusCode};
use jiff::Timestamp;

use super::body::declared_length;
use super::exchange::{Filtered, Kind, MB};
use crate::ports::{Body, Chunks, Clock, HttpClient, Ports, TransportError};

const KB: usize = 1024;
/// A permit counts only its call's largest body, so a call reads bodies over this size one at a time.
const LARGE_BODY_BYTES: usize = 5 * MB;
/// On Workers, one request cannot be woken by another, so a waiting request polls.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// On Workers, a request that is cancelled never drops its permit, so permits expire.
const PERMIT_LIFETIME: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MemoryBudget {
    Messages,
    Replies,
}

impl MemoryBudget {
    /// The capacity covers all permits but the largest, so that one call can always make progress.
    fn capacity(self) -> usize {
        match self {
            Self::Messages => 4 * MB,
            Self::Replies => 12 * MB,
        }
    }

    /// A permit of this size never waits, and is not counted.
    fn free_bytes(self) -> usize {
        match self {
            Self::Messages => 16 * KB,
            Self::Replies => 64 * KB,
        }
    }
}

struct Reservation {
    bytes: usize,
    expires: Timestamp,
}

thread_local! {
    static RESERVATIONS: RefCell<BTreeMap<(MemoryBudget, u64), Reservation>> = RefCell::default();
    static LAST_ID: Cell<u64> = const { Cell::new(0) };
}

/// A permit reserves the size of the largest body that one call has read. The reservation lasts
/// until the permit is dropped, because the values parsed from that body may live as long.
pub struct Permit {
    budget: MemoryBudget,
    id: u64,
    clock: Rc<dyn Clock>,
    large_body: Arc<Mutex<()>>,
}

impl Permit {
    pub fn of(budget: MemoryBudget, clock: &Rc<dyn Clock>) -> Rc<Self> {
        LAST_ID.set(LAST_ID.get() + 1);
        Rc::new(Self {
            budget,
            id: LAST_ID.get(),
            clock: clock.clone(),
            large_body: Arc::default(),
        })
    }

    pub async fn grow_to(&self, bytes: usize) {
        while bytes > self.budget.free_bytes() && !self.try_grow_to(bytes) {
            self.clock.sleep(POLL_INTERVAL).await;
        }
    }

    fn try_grow_to(&self, bytes: usize) -> bool {
        let (key, now) = ((self.budget, self.id), self.clock.now());
        RESERVATIONS.with_borrow_mut(|reservations| {
            reservations.retain(|_, held| now < held.expires);
            let bytes = reservations
                .get(&key)
                .map_or(bytes, |held| held.bytes.max(bytes));
            let others = reservations
                .iter()
                .filter(|(other, _)| other.0 == self.budget && **other != key);
            let sizes = others.map(|(_, held)| held.bytes as u64);
            let sizes = sizes.chain([bytes as u64]);
            let fits = sizes.clone().sum::<u64>() - sizes.max().unwrap_or(0)
                <= self.budget.capacity() as u64;
            if fits {
                let expires = self.clock.after(PERMIT_LIFETIME);
                reservations.insert(key, Reservation { bytes, expires });
            }
            fits
        })
    }

    /// Reserves the length that `headers` declare, and returns a body that reserves more if it
    /// turns out longer. A body over `limit` will be refused unread, so it reserves nothing.
    pub async fn admit(self: &Rc<Self>, headers: &HeaderMap, body: Body, limit: usize) -> Body {
        let mut reader = BodyReader {
            permit: self.clone(),
            bytes: 0,
            large_body_guard: None,
        };
        let declared = declared_length(headers).unwrap_or(0);
        if declared <= limit as u64 {
            reader.reserve(declared as usize).await;
        }
        let next = async |(mut chunks, mut reader): (Chunks, BodyReader)| {
            let chunk = chunks.next().await?;
            reader.bytes += chunk.as_ref().map_or(0, |chunk| chunk.len());
            reader.reserve(reader.bytes).await;
            Some((chunk, (chunks, reader)))
        };
        Body::Stream(stream::unfold((body.into_stream(), reader), next).boxed_local())
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        RESERVATIONS.with_borrow_mut(|reservations| reservations.remove(&(self.budget, self.id)));
    }
}

struct BodyReader {
    permit: Rc<Permit>,
    bytes: usize,
    large_body_guard: Option<OwnedMutexGuard<()>>,
}

impl BodyReader {
    async fn reserve(&mut self, bytes: usize) {
        if bytes > LARGE_BODY_BYTES && self.large_body_guard.is_none() {
            self.large_body_guard = Some(self.permit.large_body.clone().lock_owned().await);
        }
        self.permit.grow_to(bytes).await;
    }
}

/// A conditional request has this extension if a 304 makes its call parse a copy of this size.
#[derive(Clone, Copy)]
pub struct CopySize(pub usize);

struct BudgetedClient {
    http: Rc<dyn HttpClient>,
    permit: Rc<Permit>,
}

#[async_trait(?Send)]
impl HttpClient for BudgetedClient {
    async fn send(&self, request: Request<Body>) -> Result<Response<Body>, TransportError> {
        let copy = request.extensions().get().copied();
        let is_filtered = request.extensions().get::<Filtered>().is_some();
        let (head, body) = self.http.send(request).await?.into_parts();
        if is_filtered && head.status.is_success() {
            return Ok(Response::from_parts(head, body));
        }
        if let Some(CopySize(bytes)) = copy.filter(|_| head.status == StatusCode::NOT_MODIFIED) {
            self.permit.grow_to(bytes).await;
        }
        let largest_reply = Kind::Transfer.max_megabytes() * MB;
        let body = self.permit.admit(&head.headers, body, largest_reply);
        let body = body.await;
        Ok(Response::from_parts(head, body))
    }
}

/// Returns the ports for one call, whose replies wait while other calls hold large ones.
pub fn for_one_call(mut ports: Ports) -> Ports {
    ports.http = Rc::new(BudgetedClient {
        http: ports.http,
        permit: Permit::of(MemoryBudget::Replies, &ports.clock),
    });
    ports
}

#[cfg(test)]
mod tests {
    use futures_executor::block_on;

    use super::*;
    use crate::testing::TestPorts;

    #[test]
    fn a_permit_over_budget_waits_until_another_ends_or_expires_and_the_largest_never_waits() {
        for (budget, megabytes) in [(MemoryBudget::Messages, 4), (MemoryBudget::Replies, 12)] {
            let clock = TestPorts::new(|_| unreachable!()).ports.clock;
            let wait = |permit: &Permit, bytes| {
                let started = clock.now();
                block_on(permit.grow_to(bytes));
                clock.since(started).as_secs()
            };
            let [largest, second, third, fourth] = [(); 4].map(|()| Permit::of(budget, &clock));
            assert_eq!(wait(&largest, 20 << 20), 0);
            assert_eq!(wait(&second, megabytes << 20), 0);
            assert_eq!(wait(&largest, 32 << 20), 0);
            assert_eq!(wait(&third, budget.free_bytes()), 0);
            drop(second);
            assert_eq!(wait(&third, megabytes << 20), 0);
            assert_eq!(wait(&fourth, budget.free_bytes() + 1), 60);
        }
    }
}
