//! Has a provider speak some words.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::errors::{BadReply, transport_error};
use super::request::send;
use crate::config::Provider;
use crate::narration::audio::{CUT_SHORT, Clip, Wav, frames_of};
use crate::narration::job::error::JobError;
use crate::outbound::{self, BodyError, Failure, Kind};
use crate::ports::Ports;

/// A sentence outside a job gets this long, which lets a provider load its model.
const SENTENCE_DEADLINE: Duration = Duration::from_secs(300);

/// The provider, model and voice that speak an audiobook.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct VoiceSettings {
    pub provider: String,
    pub model: String,
    /// An empty voice leaves the choice to the model, as LocalAI allows.
    pub voice: String,
}

impl VoiceSettings {
    pub fn voice_name(&self) -> &str {
        match &*self.voice {
            "" => "default",
            name => name,
        }
    }

    /// Returns the narrator's name for a book's tags. Audiobookshelf would split one at a comma.
    pub fn narrator(&self) -> String {
        let name = if self.voice.is_empty() {
            &self.model
        } else {
            &self.voice
        };
        format!("{} (synthetic voice)", name.replace([',', ';', '&'], "+"))
    }
}

/// Everything about a request for speech but its words.
#[derive(Clone, Copy)]
pub struct SpeechRequest<'a> {
    pub provider: &'a Provider,
    pub speaker: &'a VoiceSettings,
    pub speed: Option<f64>,
    pub instructions: Option<&'a str>,
    pub deadline: Duration,
    pub asks_for_wav: bool,
    /// True if the same settings have given audio before.
    pub has_worked: bool,
}

/// The MP3 frames of some words.
pub struct Speech {
    pub clip: Clip,
    pub sound: Vec<u8>,
    /// True if the provider sent WAV, which was encoded here.
    pub was_wav: bool,
    /// How long the provider took to answer.
    pub latency: Duration,
}

impl<'a> SpeechRequest<'a> {
    pub fn new(provider: &'a Provider, speaker: &'a VoiceSettings) -> Self {
        Self {
            provider,
            speaker,
            speed: None,
            instructions: None,
            deadline: SENTENCE_DEADLINE,
            asks_for_wav: false,
            has_worked: false,
        }
    }

    fn body(&self, words: &str) -> Value {
        let format = if self.asks_for_wav { "wav" } else { "mp3" };
        let fields = [
            ("model", json!(self.speaker.model)),
            ("voice", json!(self.speaker.voice)),
            (
                "input",
                String::from_iter(words.trim().chars().map(without_markup)).into(),
            ),
            ("response_format", format.into()),
            ("speed", json!(self.speed)),
            ("instructions", json!(self.instructions)),
        ];
        let is_set = |(_, value): &(_, Value)| !value.is_null() && *value != "";
        fields.into_iter().filter(is_set).collect()
    }
}

/// Requests speech for `words`. A provider that refuses MP3 is asked for WAV.
pub async fn speak(
    ports: &Ports,
    request: &SpeechRequest<'_>,
    words: &str,
) -> Result<Speech, JobError> {
    let (ports, mut request) = (&outbound::for_one_call(ports.clone()), *request);
    let (provider, kind) = (request.provider, Kind::Speech(request.deadline));
    loop {
        let started = ports.clock.now();
        let sent = send(
            ports,
            provider,
            kind,
            "audio/speech",
            Some(request.body(words)),
        );
        let reply = sent.await.map_err(|failure| match failure {
            Failure::TimedOut => JobError::timed_out(format!(
                "The speech provider {} did not answer within {} minutes.",
                provider.name,
                request.deadline.as_secs() / 60
            )),
            Failure::Transport(error) => transport_error(provider, &error),
        })?;
        let latency = ports.clock.since(started);
        let bad = BadReply {
            provider,
            reply: &reply,
            voice: &request.speaker.voice,
            has_worked: request.has_worked,
        };
        if bad.refuses_format() && !request.asks_for_wav {
            request.asks_for_wav = true;
            continue;
        }
        if !reply.head.status.is_success() {
            return Err(bad.status_error(ports.clock.now()));
        }
        let (audio, was_wav) = match &reply.body {
            Ok(bytes) if Wav::is_one(bytes) => (encode(ports, bytes).await, true),
            Ok(bytes) => (frames_of(bytes), false),
            Err(BodyError::Transport(_)) => (Err(CUT_SHORT), false),
            Err(BodyError::TooLarge) => {
                return Err(JobError::permanent(format!(
                    "The speech provider {} gave a reply that is too large: over {} MB for one \
                     part. Have it send MP3, or WAV at a lower sample rate.",
                    provider.name,
                    kind.max_megabytes()
                )));
            }
        };
        let (clip, sound) = audio.map_err(|fault| bad.audio_error(fault))?;
        return Ok(Speech {
            clip,
            sound,
            was_wav,
            latency,
        });
    }
}

async fn encode(ports: &Ports, bytes: &[u8]) -> Result<(Clip, Vec<u8>), &'static str> {
    frames_of(&Wav::parse(bytes)?.to_mp3(&*ports.clock).await?)
}

/// Replaces a character that a known provider reads as markup with one that looks like it.
fn without_markup(c: char) -> char {
    match c {
        // Kokoro-FastAPI obeys `[pause:5s]` and `[word](/phonemes/)`, and eSpeak `[[phonemes]]`.
        '[' => '(',
        ']' => ')',
        // openai-edge-tts deletes from `<` to the next `>` or the end, and fenced code.
        '<' => '＜',
        '>' => '＞',
        '`' => '\'',
        _ => c,
    }
}
