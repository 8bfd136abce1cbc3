//! What rate limits know about the sender of an unauthenticated request.

use std::net::IpAddr;

use super::keys::Keys;

pub struct ClientInfo {
    pub address: Option<IpAddr>,
    /// The device cookie from an earlier sign-in.
    pub device: Option<String>,
}

impl ClientInfo {
    /// Identifies the IP address without revealing it. An IPv6 client has a whole /64.
    pub(super) fn address_hash(&self, keys: &Keys) -> Option<String> {
        let network = match self.address?.to_canonical() {
            IpAddr::V4(address) => address.to_string(),
            IpAddr::V6(address) => format!("{:x}", address.to_bits() >> 64),
        };
        Some(keys.tag("address", &network))
    }
}
