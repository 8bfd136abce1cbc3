//! A speech provider whose audio shows which text it came from. Any mock answers as one under `/v1`,
//! so that it can be given the same faults.

use serde_json::json;

use super::exchange::{Outcome, Stop, require};
use super::{Reply, Request};
use crate::json::Json;

pub const KEY: &str = "mock-speech-key-0123456789";
/// MPEG-2 layer III at 24 kHz, mono and 64 kbit/s.
const HEADER: [u8; 4] = [0xff, 0xf3, 0x84, 0xc0];
const FRAME_BYTES: usize = 192;
/// The same at 8 kbit/s, which gives the audio its length in few bytes.
const PAUSE_HEADER: [u8; 4] = [0xff, 0xf3, 0x14, 0xc0];
const PAUSE_BYTES: usize = 24;
/// With frames of 24 ms, this is a very fast voice that the server still believes.
const FRAMES_PER_4_BYTES: usize = 5;
/// A frame is silent, and carries text where a decoder does not look.
const TEXT_OFFSET: usize = 40;

pub(super) fn answer(request: &Request, route: &[&str]) -> Outcome {
    require(
        request.header("authorization") == Some(&format!("Bearer {KEY}")),
        401,
    )?;
    match (request.method.as_str(), route) {
        ("GET", ["audio", "voices"]) => Ok(Reply::json(
            json!({"voices": [{"id": "cloned", "name": "Cloned"}, "ann"]}),
        )),
        ("POST", ["audio", "speech"]) => {
            let input = request.body["input"].text();
            require(
                (1..=4096).contains(&input.chars().count())
                    && request.body["response_format"] == "mp3",
                400,
            )?;
            // As openai-edge-tts does with a `<` that no `>` follows.
            let spoken = input.split('<').next().unwrap_or_default();
            Ok(Reply::new(200, "audio/mpeg", audio(spoken)))
        }
        _ => Err(Stop::status(404)),
    }
}

/// A whole MP3 file, with the tag that an encoder puts first.
pub fn audio(text: &str) -> Vec<u8> {
    let mut audio = b"ID3\x04\0\0\0\0\0\x04\0\0\0\0".to_vec();
    for piece in format!("{text}\n")
        .as_bytes()
        .chunks(FRAME_BYTES - TEXT_OFFSET)
    {
        let mut frame = [0; FRAME_BYTES];
        frame[..4].copy_from_slice(&HEADER);
        frame[TEXT_OFFSET..][..piece.len()].copy_from_slice(piece);
        audio.extend(frame);
    }
    let mut pause = [0; PAUSE_BYTES];
    pause[..4].copy_from_slice(&PAUSE_HEADER);
    let spoken_bytes: usize = text.split_whitespace().map(str::len).sum();
    audio.extend(pause.repeat(spoken_bytes.div_ceil(4) * FRAMES_PER_4_BYTES));
    audio
}

/// A buzz at 24 kHz, with the placeholder lengths of a provider that streams.
pub fn streamed_wav(seconds: usize) -> Vec<u8> {
    let format = [1, 1, 24_000, 0, 48_000, 0, 2, 16].map(u16::to_le_bytes);
    let period = Vec::from_iter((-50..50_i16).flat_map(|step| (step * 100).to_le_bytes()));
    [
        &b"RIFF\xff\xff\xff\xffWAVEfmt \x10\0\0\0"[..],
        &format.concat(),
        b"data\xff\xff\xff\xff",
        &period.repeat(240 * seconds),
    ]
    .concat()
}

/// What a file that the server made says. It must be one tag, one frame with the true number of
/// frames, and then nothing but frames.
pub fn heard(file: &[u8]) -> String {
    assert_eq!(&file[..3], b"ID3");
    let tag_bytes = file[6..10]
        .iter()
        .fold(0, |size, byte| size << 7 | usize::from(*byte));
    let (mut frames, mut rest) = (Vec::new(), &file[10 + tag_bytes..]);
    while !rest.is_empty() {
        // Up to 64 kbit/s, the index of the bit rate counts steps of 8 kbit/s.
        let frame;
        (frame, rest) = rest.split_at(usize::from(rest[2] >> 4) * PAUSE_BYTES);
        assert_eq!([frame[0], frame[1], frame[3]], [0xff, 0xf3, 0xc0]);
        frames.push(frame);
    }
    let (summary, frames) = frames.split_first().expect("a summary frame");
    assert!(matches!(&summary[13..17], b"Info" | b"Xing"));
    assert_eq!(summary[21..25], (frames.len() as u32).to_be_bytes());
    let spoken = frames
        .iter()
        .filter(|frame| !frame.starts_with(&PAUSE_HEADER));
    assert!(spoken.clone().all(|frame| frame.starts_with(&HEADER)));
    let text = spoken.flat_map(|frame| &frame[TEXT_OFFSET..]);
    String::from_utf8(text.copied().filter(|byte| *byte != 0).collect()).expect("whole characters")
}

/// Markdown in which no two sentences are the same. Each paragraph is one part.
pub fn book(chapters: usize, paragraphs: usize) -> String {
    let mut text = String::new();
    for chapter in 1..=chapters {
        text += &format!("# Chapter {chapter}.\n\n");
        for paragraph in 1..=paragraphs {
            text.extend((1..=30).map(|line| {
                format!("Here is sentence {line} of {chapter}-{paragraph}, 文です。 ")
            }));
            text += "\n\n";
        }
    }
    text
}

#[track_caller]
pub fn assert_says(heard: &str, markdown: &str) {
    let words = markdown.split_whitespace().filter(|word| *word != "#");
    assert!(
        heard.split_whitespace().eq(words),
        "{} bytes were heard of {}",
        heard.len(),
        markdown.len()
    );
}
