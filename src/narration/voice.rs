//! Chooses the provider, model and voice for a request.

use serde::{Deserialize, Serialize};

use super::provider::{self, VoiceSettings};
use crate::config::{Narration, Provider};
use crate::error::{Error, Result};
use crate::ports::Ports;
use crate::strings::clip;

/// The provider, model and voice that a call names, or that a user has saved.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct VoiceChoice {
    pub provider: Option<String>,
    pub model: Option<String>,
    pub voice: Option<String>,
}

/// Returns the provider and the model, and the voice if the call, the user or the operator names
/// one.
pub fn choose_voice<'a>(
    narration: &'a Narration,
    named: &VoiceChoice,
    saved: &VoiceChoice,
) -> Result<(&'a Provider, &'a str, Option<String>)> {
    let saved_provider = saved
        .provider
        .as_deref()
        .and_then(|name| narration.provider(name));
    let provider = match &named.provider {
        Some(name) => narration.provider(name),
        None => saved_provider.or(narration.providers.first()),
    };
    let provider = provider.ok_or_else(|| {
        let names: Vec<_> = narration
            .providers
            .iter()
            .map(|provider| &*provider.name)
            .collect();
        let typed = clip(named.provider.as_deref().unwrap_or_default(), 60);
        Error::invalid(format!(
            "There is no provider {typed:?}. Use one of: {}.",
            names.join(", ")
        ))
    })?;
    // One provider's model or voice means nothing to another.
    let saved = saved_provider
        .is_some_and(|saved| saved.name == provider.name)
        .then_some(saved);
    let model = named
        .model
        .as_ref()
        .or(saved.and_then(|saved| saved.model.as_ref()));
    let model = model.and_then(|model| find_name(model, &provider.models));
    let voice = named
        .voice
        .as_ref()
        .or(saved.and_then(|saved| saved.voice.as_ref()));
    let voice = voice.map(|voice| find_name(voice, &provider.voices).unwrap_or(voice));
    Ok((
        provider,
        model.unwrap_or(&provider.models[0]),
        voice.or(provider.voices.first()).cloned(),
    ))
}

/// Completes the choice, asking the provider for its voices where the settings do not decide.
pub(super) async fn resolve_voice(
    narration: &Narration,
    ports: &Ports,
    named: &VoiceChoice,
    saved: &VoiceChoice,
) -> Result<VoiceSettings> {
    let (provider, model, voice) = choose_voice(narration, named, saved)?;
    let voice = match voice {
        Some(voice) if provider.voices.contains(&voice) => Some(voice),
        // The provider may still know one that it does not list, such as a blend of two.
        voice => {
            let offered = provider::voices(ports, provider, model)
                .await
                .unwrap_or_default();
            let spelled = voice
                .as_ref()
                .map(|voice| find_name(voice, &offered).unwrap_or(voice));
            spelled.or(offered.iter().min()).cloned()
        }
    };
    Ok(VoiceSettings {
        provider: provider.name.clone(),
        model: model.into(),
        voice: voice.unwrap_or_default(),
    })
}

fn find_name<'a>(typed: &str, known: &'a [String]) -> Option<&'a String> {
    let exact = known.iter().find(|name| *name == typed);
    exact.or_else(|| known.iter().find(|name| name.eq_ignore_ascii_case(typed)))
}
