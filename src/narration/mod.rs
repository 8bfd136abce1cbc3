//! Documents, and the jobs that turn them into audiobooks. `docs/guide/narration.md` has the rules.

mod audio;
mod audiobooks;
mod check;
mod delivery;
mod documents;
mod earlier;
mod finished;
mod job;
mod metadata;
mod migration;
mod narrated_item;
mod narrator;
mod options;
mod pace;
mod provider;
mod quota;
mod request;
mod restrictions;
mod reuse;
mod sample;
mod search;
mod selection;
mod split;
mod uploads;
mod user_documents;
mod user_store;
mod voice;

pub use self::audio::{AudioFile, Cover, Id3Tags, Recording, Track, frames_of};
pub use self::audiobooks::AudiobookChapter;
pub use self::check::{check_library, check_provider};
pub use self::delivery::UploadStatus;
pub use self::documents::Chapter;
pub use self::finished::FinishedAudiobook;
pub use self::job::record::{Job, LEASE, Status};
pub use self::job::worker::{Next, Worker};
pub use self::migration::legacy_addresses;
pub use self::narrated_item::NarratedPart;
pub use self::narrator::Narrator;
pub use self::options::SpeechOptions;
pub use self::pace::ordinary_milliseconds;
pub use self::provider::{Speech, SpeechRequest, VoiceSettings, speak, voices};
pub use self::quota::MAX_UNCONFIRMED_CHARACTERS;
pub use self::request::AudiobookRequest;
pub use self::search::DocumentQuery;
pub use self::selection::{ChapterChoice, table_of_contents};
pub use self::split::{MAX_PART_BYTES, ends_scene, parts};
pub use self::user_documents::{Document, Usage, UserDocuments};
pub use self::voice::{OfferedVoices, VoiceChoice, choose_voice};

#[cfg(test)]
mod tests;
