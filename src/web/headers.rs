//! What MCP's HTTP headers say about a client.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::HeaderMap;
use http::header::AUTHORIZATION;

use crate::mcp::{Client, Request, Revision, RpcError};
use crate::ports::header_text;

pub const SESSION_ID: &str = "mcp-session-id";
const PROTOCOL_VERSION: &str = "mcp-protocol-version";

/// Copies of a header that differ read as a list, and so match nothing: a proxy may have gone by any.
fn whole(headers: &HeaderMap, name: &str) -> Option<String> {
    let values = headers.get_all(name).into_iter();
    let mut values =
        Vec::from_iter(values.map(|value| String::from_utf8_lossy(value.as_bytes().trim_ascii())));
    values.dedup();
    (!values.is_empty()).then(|| values.join(", "))
}

/// What follows `scheme` in the `Authorization` header.
pub fn credentials<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let (used, credentials) = header_text(headers, AUTHORIZATION)?.split_once(' ')?;
    used.eq_ignore_ascii_case(scheme)
        .then(|| credentials.trim())
}

/// The next request may reach another instance, so the id itself carries what the handshake
/// settled. It grants nothing: a client could as well have declared anything else.
pub fn session_id(client: Client, random: &str) -> String {
    format!("{}.{random}", client.to_text())
}

/// The client with a handshake that the headers describe, or `None` for a stateless one.
pub fn session(headers: &HeaderMap) -> Result<Option<Client>, RpcError> {
    let revision = whole(headers, PROTOCOL_VERSION)
        .map(|name| Revision::parse(&name))
        .transpose()?;
    if revision.is_some_and(Revision::is_stateless) {
        return Ok(None);
    }
    let from_id = header_text(headers, SESSION_ID).and_then(Client::from_text);
    Ok(Some(from_id.unwrap_or(Client::undeclared(
        revision.unwrap_or(Revision::FIRST_STREAMABLE),
    ))))
}

/// The client that sent `request`, once its headers have been checked against it.
pub fn client(headers: &HeaderMap, request: &Request) -> Result<Client, RpcError> {
    let version = request.protocol_version();
    if version.is_some() {
        expect(PROTOCOL_VERSION, whole(headers, PROTOCOL_VERSION), version)?;
    }
    let session = if request.method == "initialize" {
        None
    } else {
        session(headers)?
    };
    if session.is_none() && version.is_none() && request.method == "ping" {
        return Err(RpcError::invalid_params(
            "params._meta needs the protocol version.",
        ));
    }
    let client = Client::of(request, session)?;
    if client.revision.is_stateless() {
        expect(
            "Mcp-Method",
            whole(headers, "mcp-method"),
            Some(&request.method),
        )?;
        let field = match request.method.as_str() {
            "tools/call" | "prompts/get" => "name",
            "resources/read" => "uri",
            _ => return Ok(client),
        };
        let name = whole(headers, "mcp-name").as_deref().and_then(decoded);
        expect("Mcp-Name", name, request.text(field))?;
    }
    Ok(client)
}

fn expect(header: &str, found: Option<String>, in_body: Option<&str>) -> Result<(), RpcError> {
    if found.as_deref() == in_body {
        return Ok(());
    }
    Err(RpcError::new(
        RpcError::HEADER_MISMATCH,
        format!("The {header} header is missing, or does not match the body."),
    ))
}

fn decoded(value: &str) -> Option<String> {
    match value
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="))
    {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.to_owned()),
    }
}
