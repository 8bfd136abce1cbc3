//! Parses and validates the environment variables. `docs/guide/settings.md` describes each one.

mod error;
mod headers;
mod narration;
mod origins;
mod secret;
mod sign_in;
mod transcription;
mod upstream;
mod vars;

use jiff::tz::TimeZone;
use url::{Host, Url};

pub use self::error::ConfigError;
pub use self::narration::{DAILY_CHARACTERS, Narration, Provider, STORAGE_MB};
pub use self::origins::Origin;
pub use self::secret::Secret;
use self::secret::require_min_length;
pub use self::sign_in::{SignIn, is_loopback};
pub use self::transcription::{DAILY_MINUTES, Transcription};
pub use self::upstream::Upstream;
use self::vars::Vars;
pub use self::vars::unquote;

/// This is the default size limit of a result, and the highest.
pub const MAX_RESULT_BYTES: usize = 100_000;
/// A lower limit would leave no room for entries beside the notice of truncation.
const MIN_RESULT_BYTES: usize = 10_000;

#[derive(Debug)]
pub struct Config {
    /// This is `None` until `AUDIOBOOKSHELF_URL` is set.
    pub upstream: Option<Upstream>,
    pub api_key: Option<Secret>,
    pub read_only: bool,
    pub allow_tools: Vec<String>,
    pub deny_tools: Vec<String>,
    pub elicitation: bool,
    pub max_result_bytes: usize,
    pub time_zone: Option<TimeZone>,
    pub auth_token: Option<Secret>,
    /// Each origin is serialized as in an `Origin` header.
    pub allowed_origins: Vec<String>,
    pub sign_in: Option<SignIn>,
    /// Other programs read `BASE_URL` and `AUTH_SECRET` too, so a fault there stops only HTTP.
    pub sign_in_fault: Option<ConfigError>,
    /// The operator allows untrusted URLs to point at these origins.
    pub fetch_hosts: Vec<Url>,
    pub narration: Narration,
    pub transcription: Option<Transcription>,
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
        // Ignoring one of these would offer tools that the operator meant to hide.
        vars.refuse_misspelling("AUDIOBOOKSHELF_READ_ONLY")?;
        vars.refuse_misspelling("AUDIOBOOKSHELF_ALLOW_TOOLS")?;
        vars.refuse_misspelling("AUDIOBOOKSHELF_DENY_TOOLS")?;
        let sign_in = sign_in::parse(&vars);
        Ok(Self {
            upstream: upstream::parse(&vars)?,
            api_key: vars.bearer_token("AUDIOBOOKSHELF_API_KEY")?,
            read_only: vars.flag("AUDIOBOOKSHELF_READ_ONLY")?.unwrap_or(false),
            allow_tools: vars.list("AUDIOBOOKSHELF_ALLOW_TOOLS")?,
            deny_tools: vars.list("AUDIOBOOKSHELF_DENY_TOOLS")?,
            elicitation: vars.flag("ELICITATION")?.unwrap_or(true),
            max_result_bytes: max_result_bytes(&vars)?,
            time_zone: time_zone(&vars)?,
            auth_token: auth_token(&vars)?,
            allowed_origins: allowed_origins(&vars)?,
            sign_in_fault: sign_in.as_ref().err().cloned(),
            sign_in: sign_in.unwrap_or(None),
            fetch_hosts: origins::fetch_hosts(&vars)?,
            narration: Narration::from_vars(&vars)?,
            transcription: transcription::parse(&vars)?,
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

    /// Returns this server's public address, if sign-in is configured.
    pub fn base_url(&self) -> Option<&str> {
        self.sign_in.as_ref().map(|sign_in| &*sign_in.base_url)
    }

    /// Lists the servers that receive credentials. An untrusted URL may never point at one.
    pub fn origins(&self) -> Vec<Origin> {
        let upstream = self.upstream.iter();
        // Single sign-on begins at the address that browsers use.
        let public = upstream.clone().filter(|upstream| {
            self.sign_in.is_some() && upstream.public_url.origin() != upstream.url.origin()
        });
        let providers = self.narration.providers.iter();
        let transcription = self.transcription.iter();
        upstream
            .map(|upstream| Origin::of(&upstream.url, upstream.insecure_tls))
            .chain(public.map(|upstream| Origin::of(&upstream.public_url, false)))
            .chain(providers.map(|provider| Origin::of(&provider.url, false)))
            .chain(transcription.map(|provider| Origin::of(&provider.url, false)))
            .collect()
    }

    /// Lists the origins that a host must allow even at a private address. Host names from
    /// `MCP_FETCH_HOSTS` are left out, so that the host still checks what they resolve to.
    pub fn required_origins(&self) -> Vec<Origin> {
        let is_address =
            |url: &&Url| is_loopback(url) || !matches!(url.host(), Some(Host::Domain(_)));
        let listed = self.fetch_hosts.iter().filter(is_address);
        let mut origins = self.origins();
        origins.extend(listed.map(|url| Origin::of(url, false)));
        origins
    }

    /// True if an enabled feature fetches untrusted URLs.
    pub fn needs_public_web(&self) -> bool {
        self.sign_in.is_some() || self.narration.is_on()
    }
}

fn max_result_bytes(vars: &Vars) -> Result<usize, ConfigError> {
    const NAME: &str = "MCP_MAX_RESULT_BYTES";
    let bytes = vars.amount(NAME, MAX_RESULT_BYTES as u64).ok();
    let bytes = bytes.and_then(|bytes| usize::try_from(bytes).ok());
    let bytes = bytes.filter(|bytes| (MIN_RESULT_BYTES..=MAX_RESULT_BYTES).contains(bytes));
    bytes.ok_or_else(|| {
        let problem =
            format!("must be a whole number from {MIN_RESULT_BYTES} to {MAX_RESULT_BYTES}.");
        ConfigError::new(NAME, problem)
    })
}

fn auth_token(vars: &Vars) -> Result<Option<Secret>, ConfigError> {
    const NAME: &str = "MCP_AUTH_TOKEN";
    require_min_length(NAME, vars.bearer_token(NAME)?)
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
