//! A client for OpenAI's speech API, which Kokoro-FastAPI and Speaches also implement.

use http::header::{AUTHORIZATION, CONTENT_LENGTH, CONTENT_TYPE, USER_AGENT};
use http::{Method, Request};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::audio::{Clip, frames_of};
use super::job::error::JobError;
use crate::config::Provider;
use crate::outbound;
use crate::outbound::{BodyError, Failure, Kind, Reply};
use crate::ports::{Body, Ports, TransportError};
use crate::strings::{clip, collapse_spaces};

const MAX_QUOTED_CHARS: usize = 300;
const MAX_VOICE_CHARS: usize = 200;

/// The provider, model and voice that speak an audiobook.
#[derive(Clone, Serialize, Deserialize)]
pub struct VoiceSettings {
    pub provider: String,
    pub model: String,
    pub voice: String,
}

/// Requests speech for `words`, and returns its MP3 frames.
pub async fn speak(
    ports: &Ports,
    provider: &Provider,
    speaker: &VoiceSettings,
    words: &str,
) -> Result<(Clip, Vec<u8>), JobError> {
    let input = String::from_iter(words.chars().map(without_markup));
    let body = json!({"model": speaker.model, "voice": speaker.voice, "input": input, "response_format": "mp3"});
    let name = format!("The speech provider {}", provider.name);
    let ports = &outbound::for_one_call(ports.clone());
    let reply = match send(ports, provider, Kind::Speech, "audio/speech", Some(body)).await {
        Ok(reply) => reply,
        Err(Failure::TimedOut) => {
            return Err(JobError::billed(format!("{name} did not answer in time.")));
        }
        Err(Failure::Transport(error)) => return Err(unreachable_error(provider, &error)),
    };
    if !reply.head.status.is_success() {
        return Err(status_error(ports, provider, &reply));
    }
    let audio = match &reply.body {
        Ok(bytes) => frames_of(bytes),
        Err(BodyError::TooLarge) => Err("is too large"),
        Err(BodyError::Transport(_)) => Err("is cut short"),
    };
    audio.map_err(|fault| JobError::billed(format!("{name} gave a reply that {fault}.")))
}

/// Fails if the provider gives no answer at all. Any status will do, since not all list their models.
pub(super) async fn require_reachable(ports: &Ports, provider: &Provider) -> Result<(), JobError> {
    match send(ports, provider, Kind::SpeechVoices, "models", None).await {
        Ok(_) => Ok(()),
        Err(Failure::TimedOut) => Err(unreachable_error(provider, &TransportError::Unreachable)),
        Err(Failure::Transport(error)) => Err(unreachable_error(provider, &error)),
    }
}

fn unreachable_error(provider: &Provider, cause: &TransportError) -> JobError {
    JobError::transient(format!(
        "The speech provider {} could not be reached: {cause}. Check that it is running, and that {} is right.",
        provider.name,
        provider.setting("URL")
    ))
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

/// Returns the voices that the provider lists, or `None` if it lists none, as with OpenAI.
pub async fn voices(ports: &Ports, provider: &Provider, model: &str) -> Option<Vec<String>> {
    // Speaches lists a model's own voices with the model, and every model's under audio/voices.
    for path in [&format!("models/{model}"), "audio/voices"] {
        let reply = send(ports, provider, Kind::SpeechVoices, path, None)
            .await
            .ok()?;
        let listing = json_of(&reply);
        let entries = listing["voices"].as_array().into_iter().flatten();
        let names = entries.filter_map(|entry| {
            [entry, &entry["id"], &entry["name"]]
                .into_iter()
                .find_map(Value::as_str)
        });
        let names = names.filter(|name| name.len() <= MAX_VOICE_CHARS);
        let mut names: Vec<_> = names.map(|name| redacted(provider, name)).collect();
        if reply.head.status.is_success() && !names.is_empty() {
            names.sort();
            names.dedup();
            return Some(names);
        }
    }
    None
}

async fn send(
    ports: &Ports,
    provider: &Provider,
    kind: Kind,
    path: &str,
    body: Option<Value>,
) -> Result<Reply, Failure> {
    let mut url = provider.url.clone();
    url.set_path(&format!(
        "{}/{path}",
        provider.url.path().trim_end_matches('/')
    ));
    let mut request = Request::get(url.as_str()).header(USER_AGENT, outbound::OUR_USER_AGENT);
    if let Some(key) = &provider.api_key {
        request = request.header(AUTHORIZATION, format!("Bearer {}", key.expose()));
    }
    let request = match body.map(|body| body.to_string()) {
        None => request.body(Body::empty()),
        Some(json) => request
            .method(Method::POST)
            .header(CONTENT_TYPE, "application/json")
            .header(CONTENT_LENGTH, json.len())
            .body(json.into()),
    };
    let request = request.map_err(|_| Failure::Transport(TransportError::UnknownHost))?;
    outbound::exchange(ports, kind, ports.clock.now(), request).await
}

fn status_error(ports: &Ports, provider: &Provider, reply: &Reply) -> JobError {
    let status = reply.head.status.as_u16();
    let body = json_of(reply);
    // OpenAI's form, then Kokoro-FastAPI's, then FastAPI's own two.
    let places = [
        &body["error"]["message"],
        &body["detail"]["message"],
        &body["detail"],
        &body["detail"][0]["msg"],
    ];
    let said = places.into_iter().find_map(Value::as_str).map(|said| {
        format!(
            ": {:?}",
            clip(
                &collapse_spaces(&redacted(provider, said)),
                MAX_QUOTED_CHARS
            )
        )
    });
    let bare = format!(
        "The speech provider {} answered HTTP {status}",
        provider.name
    );
    let answered = format!("{bare}{}.", said.unwrap_or_default());
    let is_out_of_credit = ["code", "type"]
        .iter()
        .any(|field| body["error"][field] == "insufficient_quota");
    let wait = outbound::retry_after(&reply.head.headers, ports.clock.now());
    match status {
        _ if is_out_of_credit || status == 402 => JobError::permanent(format!(
            "{bare}: its quota is spent. The operator must add credit there."
        )),
        // The provider's own words may quote part of the key.
        401 | 403 => JobError::permanent(format!(
            "{bare}. The operator must check {}.",
            provider.setting("API_KEY")
        )),
        429 => JobError::throttled(answered).after(wait),
        408 | 500.. => JobError::transient(answered).after(wait),
        400 | 422 => {
            JobError::permanent(format!("{answered} Check the voice against list_voices."))
        }
        _ => JobError::permanent(format!(
            "{answered} The operator must check {} and {}.",
            provider.setting("URL"),
            provider.setting("MODELS")
        )),
    }
}

fn json_of(reply: &Reply) -> Value {
    crate::json::tree(reply.body.as_deref().unwrap_or_default()).unwrap_or_default()
}

fn redacted(provider: &Provider, text: &str) -> String {
    // A short key is a placeholder for a provider that checks none, and could be any word.
    match provider
        .api_key
        .as_ref()
        .map(|key| key.expose())
        .filter(|key| key.len() >= 8)
    {
        Some(key) => text.replace(key, "[redacted]"),
        None => text.into(),
    }
}
