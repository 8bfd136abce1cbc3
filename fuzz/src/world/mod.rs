//! What the parsers are put into: settings, a client, and the servers that they call.

mod conversation;
pub(crate) mod recorded;
mod visit;
mod wire;

use audiobookshelf_mcp::config::{Config, ConfigError};

pub(crate) use self::conversation::Conversation;
pub(crate) use self::visit::{CALLBACK, Visit};
pub(crate) use self::wire::Wire;

pub(crate) const BASE_URL: &str = "https://mcp.example";
pub(crate) const ABS_HOST: &str = "abs.example";
pub(crate) const API_KEY: &str = "secret-of-audiobookshelf";
pub(crate) const SPEECH_KEY: &str = "secret-of-the-voice";
pub(crate) const AUTH_TOKEN: &str = "secret-of-the-operator-0123456789";
const AUTH_SECRET: &str = "secret-of-the-sign-in-0123456789";

/// Everything is switched on, unless `changes` say otherwise.
pub(crate) fn config_with(changes: &[(&str, &str)]) -> Result<Config, ConfigError> {
    let settings = [
        ("AUDIOBOOKSHELF_URL", "https://abs.example"),
        ("AUDIOBOOKSHELF_API_KEY", API_KEY),
        ("MCP_AUTH_TOKEN", AUTH_TOKEN),
        ("BASE_URL", BASE_URL),
        ("AUTH_SECRET", AUTH_SECRET),
        ("OAUTH_CLIENT_ADDRESS_HEADER", "X-Forwarded-For"),
        ("SPEECH_PROVIDERS", "box"),
        ("SPEECH_BOX_URL", "https://voice.example"),
        ("SPEECH_BOX_API_KEY", SPEECH_KEY),
        ("SPEECH_BOX_MODELS", "tts-1"),
        ("SPEECH_BOX_VOICES", "alloy"),
    ];
    let settings = settings.iter().chain(changes);
    Config::from_vars(settings.map(|&(name, value)| (name.into(), value.into())))
}

pub(crate) fn config() -> Config {
    config_with(&[]).unwrap()
}

/// The fuzzer learns to spell what the code compares with, and may get its own words back.
pub(crate) fn assert_no_secret(output: &str, input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    for secret in [API_KEY, SPEECH_KEY, AUTH_TOKEN, AUTH_SECRET] {
        assert!(
            !output.contains(secret) || input.contains("secret-"),
            "{output}"
        );
    }
}

/// What stands before the first line break, and what follows it.
pub(crate) fn first_line(input: &[u8]) -> (&[u8], &[u8]) {
    let mut pieces = input.splitn(2, |byte| *byte == b'\n');
    let mut next = || pieces.next().unwrap_or_default();
    (next(), next())
}
