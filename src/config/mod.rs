//! Settings in, one validated value out. `docs/settings.md` describes each.

mod headers;
mod narration;
mod origins;
mod secret;
mod sign_in;
mod vars;

use http::HeaderMap;
use jiff::tz::TimeZone;
use url::Url;

pub use self::narration::{DAILY_CHARACTERS, Narration, Provider, STORAGE_MB};
pub use self::origins::Origin;
pub use self::secret::Secret;
pub use self::sign_in::{SignIn, is_loopback};
use self::vars::Vars;
pub use self::vars::unquote;

const MIN_TOKEN_CHARS: usize = 32;

/// Names the setting at fault. It never quotes a value that could be a secret.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{setting} {problem}")]
pub struct ConfigError {
    pub setting: String,
    pub problem: String,
}

impl ConfigError {
    pub fn new(setting: &str, problem: impl Into<String>) -> Self {
        Self {
            setting: setting.into(),
            problem: problem.into(),
        }
    }
}

#[derive(Debug)]
pub struct Config {
    /// Absent until `AUDIOBOOKSHELF_URL` is set.
    pub upstream: Option<Upstream>,
    pub api_key: Option<Secret>,
    pub read_only: bool,
    pub allow_tools: Vec<String>,
    pub deny_tools: Vec<String>,
    pub elicitation: bool,
    pub time_zone: Option<TimeZone>,
    pub auth_token: Option<Secret>,
    /// Serialized as in an `Origin` header.
    pub allowed_origins: Vec<String>,
    pub sign_in: Option<SignIn>,
    /// Other programs read `BASE_URL` and `AUTH_SECRET` too, so a fault there stops only HTTP.
    pub sign_in_fault: Option<ConfigError>,
    /// Origins that the operator vouches for as untrusted addresses.
    pub fetch_hosts: Vec<Url>,
    pub narration: Narration,
}

/// Where Audiobookshelf is.
#[derive(Clone, Debug)]
pub struct Upstream {
    pub url: Url,
    /// The address that a person's browser uses.
    pub public_url: Url,
    pub headers: HeaderMap,
    pub insecure_tls: bool,
}

impl Config {
    /// The time zone for dates, or UTC if none is known.
    pub fn local_zone(&self) -> TimeZone {
        self.time_zone.clone().unwrap_or(TimeZone::UTC)
    }

    pub fn from_vars(
        vars: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self, ConfigError> {
        let vars = Vars::new(vars);
        let sign_in = sign_in::parse(&vars);
        Ok(Self {
            upstream: upstream(&vars)?,
            api_key: vars.bearer_token("AUDIOBOOKSHELF_API_KEY")?,
            read_only: vars.flag("AUDIOBOOKSHELF_READ_ONLY")?.unwrap_or(false),
            allow_tools: vars.list("AUDIOBOOKSHELF_ALLOW_TOOLS")?,
            deny_tools: vars.list("AUDIOBOOKSHELF_DENY_TOOLS")?,
            elicitation: vars.flag("ELICITATION")?.unwrap_or(true),
            time_zone: time_zone(&vars)?,
            auth_token: auth_token(&vars)?,
            allowed_origins: allowed_origins(&vars)?,
            sign_in_fault: sign_in.as_ref().err().cloned(),
            sign_in: sign_in.unwrap_or(None),
            fetch_hosts: origins::fetch_hosts(&vars)?,
            narration: Narration::from_vars(&vars)?,
        })
    }

    pub fn for_http(self) -> Result<Self, ConfigError> {
        self.sign_in_fault.clone().map_or(Ok(self), Err)
    }

    /// Audiobookshelf's address, as a part of the keys of what is stored about it.
    pub fn upstream_url(&self) -> &str {
        self.upstream
            .as_ref()
            .map_or("", |upstream| upstream.url.as_str())
    }

    /// Where browsers reach this server, if people can sign in to it.
    pub fn base_url(&self) -> Option<&str> {
        self.sign_in.as_ref().map(|sign_in| &*sign_in.base_url)
    }
}

fn upstream(vars: &Vars) -> Result<Option<Upstream>, ConfigError> {
    let public_url = vars.base_url("AUDIOBOOKSHELF_PUBLIC_URL")?;
    let headers = headers::parse(vars, "AUDIOBOOKSHELF_HEADERS")?;
    let insecure_tls = vars.flag("AUDIOBOOKSHELF_INSECURE_TLS")?.unwrap_or(false);
    Ok(vars.base_url("AUDIOBOOKSHELF_URL")?.map(|url| Upstream {
        public_url: public_url.unwrap_or_else(|| url.clone()),
        url,
        headers,
        insecure_tls,
    }))
}

fn auth_token(vars: &Vars) -> Result<Option<Secret>, ConfigError> {
    const NAME: &str = "MCP_AUTH_TOKEN";
    long_enough(NAME, vars.bearer_token(NAME)?)
}

fn long_enough(name: &str, secret: Option<Secret>) -> Result<Option<Secret>, ConfigError> {
    match secret {
        Some(token) if token.expose().len() < MIN_TOKEN_CHARS => Err(ConfigError::new(
            name,
            format!(
                "must have at least {MIN_TOKEN_CHARS} characters. `openssl rand -hex 32` makes one."
            ),
        )),
        token => Ok(token),
    }
}

fn allowed_origins(vars: &Vars) -> Result<Vec<String>, ConfigError> {
    const NAME: &str = "MCP_ALLOWED_ORIGINS";
    let origin = |entry: &String| match Url::parse(entry) {
        Ok(url) if url.has_host() && !entry.contains('*') => Ok(format!(
            "{}://{}",
            url.scheme(),
            &url[url::Position::BeforeHost..url::Position::AfterPort]
        )),
        _ => Err(ConfigError::new(
            NAME,
            "must list origins such as https://app.example.com, without wildcards.",
        )),
    };
    vars.list(NAME)?.iter().map(origin).collect()
}

fn time_zone(vars: &Vars) -> Result<Option<TimeZone>, ConfigError> {
    // TZ is often inherited from the system, in one of the C library's spellings.
    let name = vars.text("TZ").map(|name| name.trim_start_matches(':'));
    let Some(name) = name.filter(|name| *name != "/etc/localtime") else {
        return Ok(host_time_zone(vars));
    };
    let name = name.rsplit_once("zoneinfo/").map_or(name, |(_, name)| name);
    let zone = TimeZone::get(&name.replace(' ', "_")).or_else(|_| TimeZone::posix(name));
    zone.map(Some).map_err(|_| {
        ConfigError::new(
            "TZ",
            format!("is {name:?}, which is not a time zone. Use a name such as Europe/Berlin."),
        )
    })
}

/// Containers and most servers are left at UTC, which says nothing about where the listener is.
fn host_time_zone(vars: &Vars) -> Option<TimeZone> {
    let name = vars.text("MCP_HOST_TIME_ZONE")?;
    TimeZone::get(name).ok().filter(|_| !name.ends_with("UTC"))
}

#[cfg(test)]
pub(crate) mod tests;
