//! Cuts a clip out of an audio file in Audiobookshelf, without decoding it. A clip is made of whole
//! frames that lie inside the stretch that was asked for.

mod clip;
mod file;
mod mp3;
mod mp4;
mod reader;

pub(super) use self::clip::Clip;
pub(super) use self::mp4::silence;
pub(super) use self::reader::AudioReader;
