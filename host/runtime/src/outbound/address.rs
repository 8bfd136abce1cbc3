//! The SSRF check: decides which IP addresses an untrusted request may connect to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, UdpSocket};

/// The blocks that are not reachable from everywhere, as an address and a prefix length.
const SPECIAL_V4: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];

/// True if `address` is public, and neither this machine's nor a neighbour's.
pub(super) fn is_external(address: IpAddr) -> bool {
    is_public(address) && !source_for(address).is_some_and(|own| is_neighbour(own, address))
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => !SPECIAL_V4.iter().any(|&(block, length)| {
            (address.to_bits() ^ u32::from_be_bytes(block)).leading_zeros() >= length
        }),
        IpAddr::V6(address) => match address.segments() {
            // NAT64 leads to the IPv4 address at its end.
            [0x64, 0xff9b, 0, 0, 0, 0, ..] => {
                is_public(Ipv4Addr::from_bits(address.to_bits() as u32).into())
            }
            // Teredo and other protocols, documentation, and 6to4.
            [0x2001, 0..0x200 | 0xdb8, ..] | [0x2002 | 0x3fff, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

/// With IPv6, the devices of a home have public addresses, usually within one /56.
fn is_neighbour(own: IpAddr, other: IpAddr) -> bool {
    match (own.to_canonical(), other.to_canonical()) {
        (IpAddr::V6(own), IpAddr::V6(other)) => {
            (own.to_bits() ^ other.to_bits()).leading_zeros() >= 56
        }
        (own, other) => own == other,
    }
}

/// Connecting a UDP socket picks a route, and sends nothing.
fn source_for(address: IpAddr) -> Option<IpAddr> {
    let any: IpAddr = match address {
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((any, 0)).ok()?;
    socket.connect((address, 443)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn each(addresses: &str) -> impl Iterator<Item = IpAddr> {
        addresses
            .split_whitespace()
            .map(|address| address.parse().unwrap())
    }

    #[test]
    fn only_globally_reachable_addresses_are_public() {
        let special = "0.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.2 169.254.0.1 172.16.0.0
            172.31.255.255 192.0.0.8 192.168.1.1 198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1
            ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2001::1 2001:db8::1 2002:a00:1:: fd00::1 fe80::1 ff02::1";
        for address in each(special) {
            assert!(!is_public(address), "{address}");
        }
        let public = "11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
            ::ffff:11.0.0.1 64:ff9b::b00:1 2001:200::1 2a00::1";
        for address in each(public) {
            assert!(is_public(address), "{address}");
        }
    }

    #[test]
    fn this_machine_and_its_ipv6_network_are_neighbours() {
        for (own, other, expected) in [
            ("11.0.0.1", "11.0.0.1", true),
            ("11.0.0.1", "11.0.0.2", false),
            ("2a00:1:2:300::1", "2a00:1:2:3ff::9", true),
            ("2a00:1:2:300::1", "2a00:1:2:400::1", false),
        ] {
            assert_eq!(
                is_neighbour(own.parse().unwrap(), other.parse().unwrap()),
                expected,
                "{other}"
            );
        }
    }
}
