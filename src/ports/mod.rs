//! The traits that each runtime implements, and the data types in their signatures.

mod capabilities;
mod clock;
mod http;
mod scheduler;
mod store;

use std::rc::Rc;

pub use self::capabilities::{Limits, Network};
pub use self::clock::Clock;
pub use self::http::{Body, Chunks, HttpClient, TransportError};
pub use self::scheduler::Scheduler;
pub use self::store::{Entry, Key, MAX_VALUE_BYTES, Store, StoreError};

/// A cryptographically secure source of random bytes.
pub trait Random {
    fn fill(&self, bytes: &mut [u8]);

    /// Returns 128 random bits in hexadecimal.
    fn id(&self) -> String {
        let mut bytes = [0; 16];
        self.fill(&mut bytes);
        hex::encode(bytes)
    }
}

/// Writes lines to the operator's log.
pub trait Log {
    fn line(&self, line: &str);
}

#[derive(Clone)]
pub struct Ports {
    pub http: Rc<dyn HttpClient>,
    pub store: Rc<dyn Store>,
    pub scheduler: Rc<dyn Scheduler>,
    pub clock: Rc<dyn Clock>,
    pub random: Rc<dyn Random>,
    pub log: Rc<dyn Log>,
    pub network: Network,
    pub limits: Limits,
    /// True if the operator can run commands such as `export`.
    pub has_command_line: bool,
}
