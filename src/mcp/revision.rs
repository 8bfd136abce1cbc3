//! The revisions of the protocol that this server speaks.

use super::jsonrpc::RpcError;
use super::messages::ErrorData;
use crate::strings::clip;

/// A revision's name is its date, so comparing names compares revisions.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Revision(&'static str);

impl Revision {
    pub const NAMES: [&str; 5] = [
        "2026-07-28",
        "2025-11-25",
        "2025-06-18",
        "2025-03-26",
        "2024-11-05",
    ];
    const STATELESS: Self = Self("2026-07-28");
    pub(super) const LAST_WITH_HANDSHAKE: Self = Self("2025-11-25");
    pub(super) const FIRST_WITH_DIALOGS: Self = Self("2025-06-18");
    /// The last revision with batches. An HTTP request that names no revision is taken for this one.
    pub const FIRST_STREAMABLE: Self = Self("2025-03-26");

    pub fn parse(name: &str) -> Result<Self, RpcError> {
        let known = Self::NAMES.into_iter().find(|known| *known == name);
        known.map(Self).ok_or_else(|| {
            let data = ErrorData::UnsupportedVersion {
                supported: &Self::NAMES,
                requested: clip(name, 100),
            };
            RpcError::new(
                RpcError::UNSUPPORTED_VERSION,
                "Unsupported protocol version",
            )
            .with_data(data)
        })
    }

    pub fn name(self) -> &'static str {
        self.0
    }

    /// True if this revision has no handshake, so that each request declares the client's capabilities.
    pub fn is_stateless(self) -> bool {
        self >= Self::STATELESS
    }
}
