//! MP3 without decoding: the frames of many replies, put behind one header.

mod file;
mod frames;

pub use self::file::{AudioFile, Label, Recording, Track};
pub use self::frames::{Clip, Format, frames_of};

#[cfg(test)]
pub use self::frames::tests::silence;
