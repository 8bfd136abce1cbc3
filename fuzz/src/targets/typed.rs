//! Single values: dates, positions, ids, byte ranges, untrusted addresses and every setting.
//!
//! Each gets the whole input.

use audiobookshelf_mcp::abs::Id;
use audiobookshelf_mcp::config::is_loopback;
use audiobookshelf_mcp::mcp::Server;
use audiobookshelf_mcp::outbound::untrusted;
use audiobookshelf_mcp::outbound::untrusted::Fetch;
use audiobookshelf_mcp::testing::TestPorts;
use audiobookshelf_mcp::tools::{Days, Moment, Position};
use audiobookshelf_mcp::web::byte_range;
use futures_executor::block_on;
use http::header::{AUTHORIZATION, HOST, LOCATION};
use http::{HeaderValue, Response, StatusCode};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;
use url::{Host, Url};

use crate::world::{ABS_HOST, assert_no_secret, config, config_with};

const SETTINGS: &str = "AUDIOBOOKSHELF_URL AUDIOBOOKSHELF_API_KEY AUDIOBOOKSHELF_READ_ONLY \
    AUDIOBOOKSHELF_ALLOW_TOOLS AUDIOBOOKSHELF_HEADERS TZ MCP_ALLOWED_ORIGINS MCP_FETCH_HOSTS \
    BASE_URL OAUTH_CLIENT_ADDRESS_HEADER SPEECH_PROVIDERS SPEECH_BOX_URL SPEECH_BOX_MODELS \
    NARRATION_STORAGE_MB";

pub(crate) fn check(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    date(text);
    if let Ok(Position(seconds)) = Position::try_from(Value::from(text)) {
        assert!(seconds.is_finite() && seconds >= 0.0, "{seconds}");
    }
    if let Ok(id) = Id::try_from(text.to_owned()) {
        let url = Url::parse(&format!("https://{ABS_HOST}/{id}")).unwrap();
        assert!(url.path()[1..].eq_ignore_ascii_case(text), "{url}");
    }
    if let Some(range) = byte_range(text, 1000) {
        assert!(range.end <= 1000, "{range:?}");
    }
    address(text);
    for name in SETTINGS.split(' ') {
        setting(name, text);
    }
}

fn date(text: &str) {
    if let Ok(Days { first, last }) = Days::try_from(text.to_owned()) {
        assert!(first <= last && first.year() == last.year());
        let spelled_out = Days::try_from(last.to_string());
        assert_eq!(spelled_out, Ok(Days { first: last, last }));
    }
    let now = Timestamp::from_second(1_800_000_000).unwrap();
    let zone = TimeZone::get("Pacific/Apia").unwrap();
    let moment: Moment = serde_json::from_value(text.into()).unwrap();
    if let Ok(moment) = moment.in_the_past(Some(&zone), now) {
        assert!(Timestamp::UNIX_EPOCH < moment && moment <= now);
    }
}

/// As the first address and as a redirect's, it leads to a public name or is refused.
fn address(text: &str) {
    let location = HeaderValue::from_str(text).ok();
    let mut test = TestPorts::new(move |request| {
        let url = Url::parse(&request.uri().to_string()).unwrap();
        assert_eq!(request.uri().host(), url.host_str());
        assert!(matches!(url.scheme(), "http" | "https"), "{url}");
        assert!(matches!(url.host(), Some(Host::Domain(name)) if name.contains('.')));
        let name = url.host_str().unwrap().trim_end_matches('.');
        let is_ours = url.scheme() == "https" && url.port().is_none() && name == ABS_HOST;
        assert!(!is_ours && !name.ends_with(".localhost"), "{url}");
        let mut redirect = Response::new("".into());
        *redirect.status_mut() = StatusCode::FOUND;
        let headers = redirect.headers_mut();
        headers.extend(location.clone().map(|location| (LOCATION, location)));
        Ok(redirect)
    });
    test.ports.network.checks_addresses = true;
    let fetch = Fetch {
        accept: "*/*",
        max_bytes: 0,
        max_redirects: 1,
    };
    for url in [text, "https://pages.example/a/b"]
        .map(Url::parse)
        .iter()
        .flatten()
    {
        assert!(block_on(untrusted::get(&config(), &test.ports, url, fetch)).is_err());
    }
}

fn setting(name: &str, text: &str) {
    let read = |text: &str| config_with(&[(name, text)]);
    let config = match read(text) {
        Ok(config) => config,
        Err(error) => {
            assert_eq!(read(&format!(" {text}\r\n")).err().as_ref(), Some(&error));
            return assert_no_secret(&error.to_string(), text.as_bytes());
        }
    };
    if let Some(upstream) = &config.upstream {
        let url = &upstream.url;
        assert!(url.username().is_empty() && url.query().is_none(), "{url}");
        let is_set = |header| upstream.headers.contains_key(header);
        assert!(!is_set(AUTHORIZATION) && !is_set(HOST));
    }
    if let Some(base_url) = config.base_url() {
        let url = Url::parse(base_url).unwrap();
        assert!(url.scheme() == "https" || is_loopback(&url), "{url}");
        assert_eq!(url.path(), "/");
    }
    if !config.allow_tools.is_empty() {
        drop(Server::new(
            config,
            TestPorts::new(|_| unreachable!()).ports,
        ));
    }
}
