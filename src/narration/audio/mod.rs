//! MP3 without decoding: the frames of many replies, put behind one header.

mod file;
mod frames;
mod header;

pub use self::file::{AudioFile, Recording, Track};
pub use self::frames::{Clip, Format, frames_of};
pub use self::header::Label;

#[cfg(test)]
pub use self::frames::tests::silence;
