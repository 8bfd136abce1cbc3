//! MP3 without decoding: the frames of many replies, put behind one header.

mod file;
mod frames;
mod header;
mod track;

pub use self::file::AudioFile;
pub use self::frames::frames_of;
pub(super) use self::frames::{Clip, Format};
pub use self::header::Id3Tags;
pub use self::track::{Recording, Track};

#[cfg(test)]
pub(super) use self::frames::tests::silence;
