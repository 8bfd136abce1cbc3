//! MP3 without decoding: the frames of many replies, put behind one header. Only WAV is encoded.

mod file;
mod frames;
mod header;
mod track;
mod wav;

pub use self::file::AudioFile;
pub use self::frames::frames_of;
pub(super) use self::frames::{CUT_SHORT, Clip, Format, NOT_MP3};
pub use self::header::{Cover, Id3Tags};
pub use self::track::{Recording, Track};
pub(super) use self::wav::Wav;

#[cfg(test)]
pub(super) use self::frames::tests::silence;
#[cfg(test)]
pub(super) use self::wav::tests::tone;
