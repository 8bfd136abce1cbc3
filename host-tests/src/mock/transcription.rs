//! A transcription provider for [timed audio](crate::timed_audio). Any mock answers as one under
//! `/v1`, so that it can be given the same faults.

use super::exchange::{Outcome, Stop, require};
use super::multipart::form;
use super::{Mock, Reply, Request};
use crate::timed_audio::{frame_times, transcript};

pub const KEY: &str = "mock-transcription-key-0123456789";
const MODEL: &str = "whisper-1";
/// This is the limit of OpenAI and Groq.
const MAX_FILE_BYTES: usize = 25_000_000;

/// Returns the settings that make a server use `provider`.
pub fn settings(provider: &Mock) -> [(&'static str, String); 3] {
    [
        ("TRANSCRIPTION_URL", format!("{}/v1", provider.ids.url)),
        ("TRANSCRIPTION_MODEL", MODEL.into()),
        ("TRANSCRIPTION_API_KEY", KEY.into()),
    ]
}

/// Returns the time of every frame that `requests` gave to the provider.
pub fn frames_sent(requests: &[Request]) -> Vec<f64> {
    let clips = requests
        .iter()
        .filter(|request| request.path.ends_with("/transcriptions"));
    clips.flat_map(|clip| frame_times(&clip.bytes)).collect()
}

pub(super) fn answer(request: &Request) -> Outcome {
    require(
        request.header("authorization") == Some(&format!("Bearer {KEY}")),
        401,
    )?;
    let parts = form(request).ok_or(Stop::status(400))?;
    let has = |name, value: &str| parts.get(name).is_some_and(|(_, sent)| sent == value);
    require(has("model", MODEL), 404)?;
    require(has("response_format", "verbose_json"), 400)?;
    let (name, audio) = parts.get("file").ok_or(Stop::status(400))?;
    require(audio.len() <= MAX_FILE_BYTES, 413)?;
    let is_as_named = match name.rsplit_once('.') {
        Some((_, "mp3")) => audio.starts_with(&[0xff]),
        Some((_, "m4a")) => audio.get(4..8) == Some(b"ftyp"),
        _ => false,
    };
    require(is_as_named, 400)?;
    Ok(Reply::json(transcript(audio)))
}
