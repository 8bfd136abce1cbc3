//! The limits and capabilities that a runtime hands down. Other code reads these, and never asks
//! which runtime it is on.

use std::time::Duration;

/// What a runtime's outbound HTTP can do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Network {
    /// True if the runtime honours `AUDIOBOOKSHELF_INSECURE_TLS`.
    pub can_skip_certificate_check: bool,
    /// True if no request can reach a private network or a bare IP address.
    pub reaches_public_names_only: bool,
    /// True if the runtime connects only to public addresses, apart from the required origins.
    pub checks_addresses: bool,
}

/// The limits that a runtime imposes and that the operator cannot raise. `None` means no limit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// The most outbound requests that one call may send.
    pub requests_per_call: Option<usize>,
    /// The memory that all calls in one instance share.
    pub memory_bytes: Option<usize>,
    /// The longest that a step of background work may wait for one reply.
    pub background_wait: Option<Duration>,
}
