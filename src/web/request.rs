//! Reads a request's URL, query and sender.

use std::net::SocketAddr;

use http::request::Parts;

use super::cookie;
use crate::oauth::{AuthorizationServer, ClientInfo, Params};

pub(super) const MAX_FORM_BYTES: usize = 16 * 1024;

pub(super) fn path_and_query(head: &Parts) -> &str {
    head.uri
        .path_and_query()
        .map_or("/", |target| target.as_str())
}

pub(super) fn query(head: &Parts) -> Params {
    Params::parse(head.uri.query().unwrap_or_default().as_bytes())
}

pub(super) fn client_info(auth: &AuthorizationServer, head: &Parts) -> ClientInfo {
    let address = auth.settings.address_header.as_ref().and_then(|name| {
        // A client can forge any entry but the last, which the operator's proxy adds.
        let header = head.headers.get_all(name).into_iter().next_back()?;
        let entry = str::from_utf8(header.as_bytes().rsplit(|&byte| byte == b',').next()?)
            .ok()?
            .trim();
        entry
            .parse()
            .or_else(|_| entry.parse().map(|socket: SocketAddr| socket.ip()))
            .ok()
    });
    ClientInfo {
        address,
        device: cookie::DEVICE.read(auth, head).map(Into::into),
    }
}
