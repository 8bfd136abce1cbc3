//! The words of a book or an episode, from its audio. A stretch is cut out of the files with range
//! requests, sent to a transcription provider, and stored.

mod allowance;
mod audio;
mod provider;
mod recording;
mod reply;
mod store;
#[cfg(test)]
mod tests;
mod transcriber;
mod transcript;

pub use self::provider::check_provider;
pub use self::recording::Recording;
pub use self::store::stored;
pub use self::transcriber::{MAX_STRETCH_SECONDS, Transcriber};
pub use self::transcript::{Segment, Transcript};

/// An error ends with this sentence when transcription would have helped.
pub const HOW_TO_ENABLE: &str = "To read the audio itself, the operator sets TRANSCRIPTION_URL and \
    TRANSCRIPTION_MODEL, and TRANSCRIPTION_API_KEY if the provider needs a key.";
