//! The protocol's revisions, and what a client has declared.

use serde_json::{Value, json};

use super::{Request, RpcError, view};
use crate::strings::clip;

const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const DIALOGS: &str = "dialogs";
const VIEWS: &str = "views";

/// Named by its date, so names compare as revisions do.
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
    const LAST_WITH_HANDSHAKE: Self = Self("2025-11-25");
    const FIRST_WITH_DIALOGS: Self = Self("2025-06-18");
    /// The last with batches, and the one to assume when an HTTP request names none.
    pub const FIRST_STREAMABLE: Self = Self("2025-03-26");

    pub fn parse(name: &str) -> Result<Self, RpcError> {
        let known = Self::NAMES.into_iter().find(|known| *known == name);
        known.map(Self).ok_or_else(|| {
            let data = json!({"supported": Self::NAMES, "requested": clip(name, 100)});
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

    /// It has no handshake: each request says what the client speaks.
    pub fn is_stateless(self) -> bool {
        self >= Self::STATELESS
    }
}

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
                return Ok(Self::declaring(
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
                Ok(Self::declaring(
                    revision,
                    request.params.get("capabilities").unwrap_or(&Value::Null),
                ))
            }
            ("server/discover", _) => Err(missing(VERSION)),
            (_, Some(session)) => Ok(session),
            // The one request that may come before the handshake.
            ("ping", None) => Ok(Self::undeclared(Revision::LAST_WITH_HANDSHAKE)),
            (_, None) => Err(missing(VERSION)),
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

    fn declaring(revision: Revision, capabilities: &Value) -> Self {
        // No modes means forms. A client with only `url` cannot show our question.
        let modes = capabilities["elicitation"].as_object();
        let has_forms =
            modes.is_some_and(|modes| modes.contains_key("form") || !modes.contains_key("url"));
        Self {
            revision,
            shows_dialogs: has_forms && revision >= Revision::FIRST_WITH_DIALOGS,
            shows_views: view::is_supported_by(capabilities),
        }
    }

    /// What a handshake settled, for another instance to read.
    pub fn to_text(self) -> String {
        let abilities = [(DIALOGS, self.shows_dialogs), (VIEWS, self.shows_views)];
        let abilities: Vec<_> = abilities
            .into_iter()
            .filter_map(|(name, has)| has.then_some(name))
            .collect();
        format!("{}.{}", self.revision.name(), abilities.join("+"))
    }

    /// Whatever follows a further dot is ignored.
    pub fn from_text(text: &str) -> Option<Self> {
        let mut parts = text.split('.');
        let revision = Revision::parse(parts.next()?)
            .ok()
            .filter(|revision| !revision.is_stateless())?;
        let abilities = parts.next()?;
        let has = |name| abilities.split('+').any(|listed| listed == name);
        Some(Self {
            revision,
            shows_dialogs: has(DIALOGS),
            shows_views: has(VIEWS),
        })
    }

    /// `session`, if its revision has batches.
    pub fn for_batch(session: Option<Self>) -> Result<Self, RpcError> {
        let session = session.filter(|client| client.revision <= Revision::FIRST_STREAMABLE);
        session.ok_or_else(|| {
            RpcError::invalid_request("Batches need protocol version 2025-03-26 or earlier.")
        })
    }
}

impl Request {
    /// The version in the request's own `_meta`.
    pub fn protocol_version(&self) -> Option<&str> {
        self.meta(VERSION)?.as_str()
    }
}
