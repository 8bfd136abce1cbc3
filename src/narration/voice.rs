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
                .ok()
                .flatten()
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
        // Without a voice, the model speaks with its own.
        voice: voice.unwrap_or_default(),
    })
}

/// The voices that the operator and the provider list for one model, the default first.
pub struct OfferedVoices {
    pub names: Vec<String>,
}

impl OfferedVoices {
    pub async fn of(ports: &Ports, provider: &Provider, model: &str) -> Self {
        let listed = provider::voices(ports, provider, model).await;
        let mut listed = listed.ok().flatten().unwrap_or_default();
        listed.retain(|voice| !provider.voices.contains(voice));
        Self {
            names: [provider.voices.clone(), listed].concat(),
        }
    }

    /// Returns the listed voice that `typed` names, in any letter case.
    pub fn find(&self, typed: &str) -> Option<&String> {
        find_name(typed, &self.names)
    }

    /// Returns true if only the provider can tell whether it has an unlisted voice: nothing is
    /// listed, or it is a blend of listed voices, such as `af_bella(2)+af_sky`.
    pub fn may_know(&self, typed: &str) -> bool {
        let mut names = typed.split('+').filter_map(|part| part.split('(').next());
        self.names.is_empty() || names.all(|name| self.find(name.trim()).is_some())
    }
}

fn find_name<'a>(typed: &str, known: &'a [String]) -> Option<&'a String> {
    let exact = known.iter().find(|name| *name == typed);
    exact.or_else(|| known.iter().find(|name| name.eq_ignore_ascii_case(typed)))
}
