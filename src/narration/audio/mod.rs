//! MP3 without decoding: the frames of many replies, put behind one header. Only WAV is encoded.

mod file;
mod header;
mod track;
mod wav;

pub use self::file::AudioFile;
pub use self::header::{Cover, Id3Tags};
pub use self::track::{Recording, Track};
pub(super) use self::wav::Wav;
pub use crate::mp3::frames_of;
pub(super) use crate::mp3::{CUT_SHORT, Clip, Format, NOT_MP3};

#[cfg(test)]
pub(super) use self::wav::tests::tone;
#[cfg(test)]
pub(super) use crate::mp3::tests::silence;
