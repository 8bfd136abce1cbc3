//! MP3 without decoding: the frames of many replies, put behind one header.

mod file;
mod frames;
mod header;
mod track;

pub use self::file::AudioFile;
pub use self::frames::{Clip, Format, frames_of};
pub use self::header::Id3Tags;
pub use self::track::{Recording, Track};

#[cfg(test)]
pub use self::frames::tests::silence;
