//! Reads and checks the HTTP headers that MCP defines.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::HeaderMap;

use crate::mcp::{Client, Request, Revision, RpcError};
use crate::outbound::header_text;

pub(super) const SESSION_ID: &str = "mcp-session-id";
const PROTOCOL_VERSION: &str = "mcp-protocol-version";

/// Joins the distinct values of a header. Conflicting copies then match nothing, which is safe
/// because a proxy may have acted on any of them.
fn joined_values(headers: &HeaderMap, name: &str) -> Option<String> {
    let values = headers.get_all(name).into_iter();
    let mut values =
        Vec::from_iter(values.map(|value| String::from_utf8_lossy(value.as_bytes().trim_ascii())));
    values.dedup();
    (!values.is_empty()).then(|| values.join(", "))
}

/// Builds a session id that carries the result of the handshake, because the next request may reach
/// another instance. The id grants nothing: a client could have declared anything else.
pub(super) fn session_id(client: Client, random: &str) -> String {
    format!("{}.{random}", client.to_text())
}

/// Returns the client that the session headers describe, or `None` for a stateless client.
pub(super) fn session(headers: &HeaderMap) -> Result<Option<Client>, RpcError> {
    let revision = joined_values(headers, PROTOCOL_VERSION)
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

/// Returns the client that sent `request`, after checking the headers against the body.
pub(super) fn client(headers: &HeaderMap, request: &Request) -> Result<Client, RpcError> {
    let version = request.protocol_version();
    if version.is_some() {
        require_match(
            PROTOCOL_VERSION,
            joined_values(headers, PROTOCOL_VERSION),
            version,
        )?;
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
        require_match(
            "Mcp-Method",
            joined_values(headers, "mcp-method"),
            Some(&request.method),
        )?;
        let field = match request.method.as_str() {
            "tools/call" | "prompts/get" => "name",
            "resources/read" => "uri",
            _ => return Ok(client),
        };
        let name = joined_values(headers, "mcp-name")
            .as_deref()
            .and_then(decode_value);
        require_match("Mcp-Name", name, request.text(field))?;
    }
    Ok(client)
}

fn require_match(
    header: &str,
    found: Option<String>,
    in_body: Option<&str>,
) -> Result<(), RpcError> {
    if found.as_deref() == in_body {
        return Ok(());
    }
    Err(RpcError::new(
        RpcError::HEADER_MISMATCH,
        format!("The {header} header is missing, or does not match the body."),
    ))
}

fn decode_value(value: &str) -> Option<String> {
    match value
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="))
    {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.to_owned()),
    }
}
