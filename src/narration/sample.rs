//! A few seconds of a voice, for choosing one. Samples hold nothing of any user, so all share them.

use std::time::Duration;

use super::provider::{self, SpeechRequest};
use super::user_store::UserStore;
use super::voice::{OfferedVoices, VoiceChoice, resolve_voice};
use crate::error::{Code, Error, Result};
use crate::ports::{Key, MAX_VALUE_BYTES};
use crate::strings::{clip, digest};

const WORDS: &str =
    "The ferry left before dawn, and by noon the island was in sight. This is how I read.";
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Returns an MP3 of the voice. Only a sample that is not stored yet counts against the allowance.
pub(super) async fn sample(user: &UserStore, choice: &VoiceChoice) -> Result<Vec<u8>> {
    let (narration, ports) = (&user.config.narration, &user.ports);
    let speaker = resolve_voice(narration, ports, choice, &VoiceChoice::default()).await?;
    let provider = narration
        .provider(&speaker.provider)
        .ok_or_else(|| no_such(&speaker.voice))?;
    let name = digest(&[provider.url.as_str(), &speaker.model, &speaker.voice, WORDS]);
    let key = Key::new("voice-samples", name);
    if let Some(stored) = ports.store.get(&key).await? {
        return Ok(stored.value);
    }
    if user.config.read_only {
        let message = "This server is read-only, so it makes no speech.";
        return Err(Error::new(Code::NotConfigured, message));
    }
    let offered = OfferedVoices::of(ports, provider, &speaker.model).await;
    let is_listed = speaker.voice.is_empty() || offered.names.contains(&speaker.voice);
    if !is_listed && !offered.may_know(&speaker.voice) {
        return Err(no_such(&speaker.voice));
    }
    let (limit, now) = (narration.daily_characters, ports.clock.now());
    user.update(|record| record.charges.add_sample(WORDS.len() as u64, limit, now))
        .await?;
    let speech = provider::speak(ports, &SpeechRequest::new(provider, &speaker), WORDS).await;
    let sound = speech
        .map_err(|error| Error::new(Code::UpstreamError, error.message))?
        .sound;
    // Only the samples of listed voices are stored, which bounds their number.
    if is_listed && sound.len() <= MAX_VALUE_BYTES {
        ports
            .store
            .insert(&key, &sound, Some(ports.clock.after(LIFETIME)))
            .await?;
    }
    Ok(sound)
}

fn no_such(voice: &str) -> Error {
    Error::invalid(format!(
        "The provider does not list the voice {:?}.",
        clip(voice, 60)
    ))
}
