//! The revision and the capabilities that a client has declared.

use serde_json::Value;

use super::jsonrpc::{PROTOCOL_VERSION, Request, RpcError};
use super::revision::Revision;
use super::view;

const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const DIALOGS: &str = "dialogs";
const VIEWS: &str = "views";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Client {
    pub revision: Revision,
    pub shows_dialogs: bool,
    pub shows_views: bool,
}

impl Client {
    /// The client that sent `request`. `session` is what an earlier handshake settled.
    pub fn of(request: &Request, session: Option<Self>) -> Result<Self, RpcError> {
        let missing = |name| {
            RpcError::invalid_params(format!(
                "params._meta needs {name}, unless the client has sent initialize."
            ))
        };
        if let Some(name) = request.protocol_version() {
            let revision = Revision::parse(name)?;
            if !revision.is_stateless() && request.method != "initialize" {
                return Ok(session.unwrap_or(Self::undeclared(revision)));
            }
            if revision.is_stateless() {
                let capabilities = request.meta(CAPABILITIES).filter(|value| value.is_object());
                return Ok(Self::with_capabilities(
                    revision,
                    capabilities.ok_or_else(|| missing(CAPABILITIES))?,
                ));
            }
        }
        match (request.method.as_str(), session) {
            ("initialize", _) => {
                let asked = request
                    .text("protocolVersion")
                    .and_then(|name| Revision::parse(name).ok());
                let revision = asked
                    .filter(|revision| !revision.is_stateless())
                    .unwrap_or(Revision::LAST_WITH_HANDSHAKE);
                Ok(Self::with_capabilities(
                    revision,
                    request.params.get("capabilities").unwrap_or(&Value::Null),
                ))
            }
            ("server/discover", _) => Err(missing(PROTOCOL_VERSION)),
            (_, Some(session)) => Ok(session),
            // Only `ping` may come before the handshake.
            ("ping", None) => Ok(Self::undeclared(Revision::LAST_WITH_HANDSHAKE)),
            (_, None) => Err(missing(PROTOCOL_VERSION)),
        }
    }

    /// A client whose capabilities are not known.
    pub fn undeclared(revision: Revision) -> Self {
        Self {
            revision,
            shows_dialogs: false,
            shows_views: false,
        }
    }

    fn with_capabilities(revision: Revision, capabilities: &Value) -> Self {
        // A client that names no mode supports forms. One with only `url` cannot show our question.
        let modes = capabilities["elicitation"].as_object();
        let has_forms =
            modes.is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"));
        Self {
            revision,
            shows_dialogs: has_forms && revision >= Revision::FIRST_WITH_DIALOGS,
            shows_views: view::is_supported_by(capabilities),
        }
    }

    /// Encodes the result of a handshake, so that another instance can continue the session.
    pub fn to_text(self) -> String {
        let features = [(DIALOGS, self.shows_dialogs), (VIEWS, self.shows_views)];
        let features: Vec<_> = features
            .into_iter()
            .filter_map(|(name, has)| has.then_some(name))
            .collect();
        format!("{}.{}", self.revision.name(), features.join("+"))
    }

    /// Decodes [`Self::to_text`], and ignores whatever follows a second dot.
    pub fn from_text(text: &str) -> Option<Self> {
        let mut parts = text.split('.');
        let revision = Revision::parse(parts.next()?)
            .ok()
            .filter(|revision| !revision.is_stateless())?;
        let features = parts.next()?;
        let has = |name| features.split('+').any(|listed| listed == name);
        Some(Self {
            revision,
            shows_dialogs: has(DIALOGS),
            shows_views: has(VIEWS),
        })
    }

    /// Returns the session's client, or an error if its revision has no batches.
    pub fn for_batch(session: Option<Self>) -> Result<Self, RpcError> {
        let session = session.filter(|client| client.revision <= Revision::FIRST_STREAMABLE);
        session.ok_or_else(|| {
            RpcError::invalid_request("Batches need protocol version 2025-03-26 or earlier.")
        })
    }
}
