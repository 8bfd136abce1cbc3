//! Reads a `multipart/form-data` body.

use std::collections::HashMap;

use bytes::Bytes;

use super::Request;

/// Each part's file name and content, by the part's name.
pub(super) fn form(request: &Request) -> Option<HashMap<String, (String, Bytes)>> {
    let (_, boundary) = request.header("content-type")?.split_once("boundary=")?;
    let split = |bytes: &Bytes, mark: &str| {
        let at = bytes
            .windows(mark.len())
            .position(|window| window == mark.as_bytes())?;
        Some((bytes.slice(..at), bytes.slice(at + mark.len()..)))
    };
    let mut parts = HashMap::new();
    let mut rest = split(&request.bytes, &format!("--{boundary}"))?.1;
    while rest != "--\r\n" {
        let (head, after) = split(&rest, "\r\n\r\n")?;
        let (content, after) = split(&after, &format!("\r\n--{boundary}"))?;
        let quoted: Vec<_> = str::from_utf8(&head).ok()?.split('"').collect();
        parts.insert(
            quoted.get(1)?.to_string(),
            (quoted.get(3).unwrap_or(&"").to_string(), content),
        );
        rest = after;
    }
    Some(parts)
}
