//! What the parsers are put into: settings, a client, and the servers that they call.

mod conversation;
pub mod recorded;
mod visit;
mod wire;

use audiobookshelf_mcp::config::{Config, ConfigError};

pub use self::conversation::Conversation;
pub use self::visit::{CALLBACK, Visit};
pub use self::wire::Wire;

pub const BASE_URL: &str = "https://mcp.example";
pub const ABS_HOST: &str = "abs.example";
pub const API_KEY: &str = "secret-of-audiobookshelf";
pub const SPEECH_KEY: &str = "secret-of-the-voice";
pub const AUTH_TOKEN: &str = "secret-of-the-operator-0123456789";
const AUTH_SECRET: &str = "secret-of-the-sign-in-0123456789";

/// Everything is switched on, unless `changes` say otherwise.
pub fn config_with(changes: &[(&str, &str)]) -> Result<Config, ConfigError> {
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

pub fn config() -> Config {
    config_with(&[]).unwrap()
}

/// The fuzzer learns to spell what the code compares with, and may get its own words back.
pub fn assert_no_secret(output: &str, input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    for secret in [API_KEY, SPEECH_KEY, AUTH_TOKEN, AUTH_SECRET] {
        assert!(
            !output.contains(secret) || input.contains("secret-"),
            "{output}"
        );
    }
}

/// What stands before the first line break, and what follows it.
pub fn first_line(input: &[u8]) -> (&[u8], &[u8]) {
    let mut pieces = input.splitn(2, |byte| *byte == b'\n');
    let mut next = || pieces.next().unwrap_or_default();
    (next(), next())
}
