//! Tests narration's settings for the `check` command.

use super::job::error::JobError;
use super::provider::{self, SpeechRequest};
use super::uploads::upload_folder;
use super::voice::{VoiceChoice, resolve_voice};
use crate::abs::Client;
use crate::config::{Narration, Provider};
use crate::error::{Code, Error, Result};
use crate::ports::Ports;

/// Has the provider speak one word, since nothing less tests its key, its model and its voice.
pub async fn check_provider(
    narration: &Narration,
    ports: &Ports,
    provider: &Provider,
) -> Result<String> {
    let to_fix = |error: JobError| Error::new(Code::NotConfigured, error.message);
    // Otherwise a provider that is down would be reported as one that lists no voices.
    provider::require_reachable(ports, provider)
        .await
        .map_err(to_fix)?;
    let choice = VoiceChoice {
        provider: Some(provider.name.clone()),
        ..VoiceChoice::default()
    };
    let voice = resolve_voice(narration, ports, &choice, &choice).await?;
    provider::speak(ports, &SpeechRequest::new(provider, &voice), "Hello.")
        .await
        .map_err(to_fix)?;
    Ok(format!(
        "speaks with the model {:?} and the voice {:?}",
        voice.model,
        voice.voice_name()
    ))
}

/// Finds where uploads to the library `named` would go.
pub async fn check_library(abs: &Client, named: &str) -> Result<String> {
    let (_, _, path) = upload_folder(abs, named).await?;
    Ok(format!("audiobooks go into {path:?}"))
}
