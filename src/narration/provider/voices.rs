//! Asks a provider which voices it has.

use serde_json::Value;

use super::errors::transport_error;
use super::request::send;
use crate::config::Provider;
use crate::error::{Code, Error};
use crate::narration::job::error::JobError;
use crate::outbound::openai::{json_of, redacted};
use crate::outbound::{Failure, Kind};
use crate::ports::{Ports, TransportError};

const MAX_VOICE_CHARS: usize = 200;

/// Returns the voices that the provider lists, or `None` if it lists none, as with OpenAI. Fails
/// if the provider cannot be asked.
pub async fn voices(
    ports: &Ports,
    provider: &Provider,
    model: &str,
) -> Result<Option<Vec<String>>, Error> {
    let targets = [
        // Speaches lists a model's own voices here, and every model's under audio/voices.
        &format!("models/{model}"),
        "audio/voices",
        // OpenRouter lists the voices of each model in its catalogue.
        "models?output_modalities=speech",
    ];
    for target in targets {
        let reply = send(ports, provider, Kind::SpeechVoices, target, None)
            .await
            .map_err(|failure| {
                Error::new(Code::Unreachable, no_answer(provider, failure).message)
            })?;
        let listing = json_of(&reply);
        let mut catalogue = listing["data"].as_array().into_iter().flatten();
        let entries = match catalogue.find(|entry| entry["id"] == model) {
            Some(entry) => &entry["supported_voices"],
            None => &listing["voices"],
        };
        let entries = entries.as_array().into_iter().flatten();
        let names = entries.filter_map(|entry| {
            [entry, &entry["id"], &entry["name"]]
                .into_iter()
                .find_map(Value::as_str)
        });
        let names = names.filter(|name| name.len() <= MAX_VOICE_CHARS);
        let mut names: Vec<_> = names
            .map(|name| redacted(&provider.secrets, name))
            .collect();
        if reply.head.status.is_success() && !names.is_empty() {
            names.sort();
            names.dedup();
            return Ok(Some(names));
        }
    }
    Ok(None)
}

/// Fails if the provider gives no answer at all. Any status will do, since not all list their models.
pub(in crate::narration) async fn require_reachable(
    ports: &Ports,
    provider: &Provider,
) -> Result<(), JobError> {
    let reply = send(ports, provider, Kind::SpeechVoices, "models", None).await;
    reply
        .map(drop)
        .map_err(|failure| no_answer(provider, failure))
}

fn no_answer(provider: &Provider, failure: Failure) -> JobError {
    match failure {
        Failure::TimedOut => transport_error(provider, &TransportError::Unreachable),
        Failure::Transport(error) => transport_error(provider, &error),
    }
}
