//! A client for OpenAI's speech API, which most other providers also implement.

mod errors;
mod request;
mod speech;
mod voices;

pub use self::speech::{Speech, SpeechRequest, VoiceSettings, speak};
pub(super) use self::voices::require_reachable;
pub use self::voices::voices;
