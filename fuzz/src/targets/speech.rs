//! What a speech provider answers: MP3 frames and tags, WAV, voices, errors and `Retry-After`.
//!
//! The input is a reply.

use audiobookshelf_mcp::narration::{
    AudioFile, Id3Tags, Recording, Speech, SpeechRequest, Track, VoiceSettings, frames_of, speak,
    voices,
};
use audiobookshelf_mcp::testing::TestPorts;
use futures_executor::block_on;
use futures_util::TryStreamExt;

use crate::world::{SPEECH_KEY, Wire, assert_no_secret, config};

pub(crate) fn check(input: &[u8]) {
    let mut reply = Wire::parse(input);
    if let Ok(text) = str::from_utf8(&reply.body) {
        reply.body = text.replace("$KEY", SPEECH_KEY).into();
    }
    let ports = TestPorts::new(move |_| Ok(reply.response())).ports;
    let provider = &config().narration.providers[0];
    let speaker = VoiceSettings {
        provider: provider.name.clone(),
        model: provider.models[0].clone(),
        voice: provider.voices[0].clone(),
    };
    let voices = block_on(voices(&ports, provider, &speaker.model));
    assert_no_secret(&format!("{voices:?}"), input);
    let request = SpeechRequest::new(provider, &speaker);
    let Speech { clip, sound, .. } = match block_on(speak(&ports, &request, "Words.")) {
        Ok(audio) => audio,
        Err(setback) => return assert_no_secret(&format!("{setback:?}"), input),
    };

    // The file that is made of it holds the same sound, and is as long as it says.
    let blob = block_on(ports.store.put_blob("book", "part".into(), &sound)).unwrap();
    let track = Track {
        title: "One".into(),
        recordings: vec![Recording { clip, blob }],
    };
    let label = Id3Tags {
        book: "Book",
        ..Id3Tags::default()
    };
    let file = AudioFile::new("book", &label, &[track]);
    let chunks = file.read(&ports.store, 0..file.length());
    let whole = block_on(chunks.map_ok(Vec::from).try_concat()).unwrap();
    assert_eq!(whole.len() as u64, file.length());
    assert_eq!(frames_of(&whole), Ok((clip, sound)));
}
