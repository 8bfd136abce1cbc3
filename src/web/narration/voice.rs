//! The page on which a user chooses the voice that their audiobooks get by default.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use http::{Response, StatusCode};

use super::context::PageContext;
use super::format;
use crate::config::Provider;
use crate::error::Result;
use crate::narration::{OfferedVoices, VoiceChoice, choose_voice};
use crate::ports::Body;
use crate::strings::clip;
use crate::web::page;
use crate::web::paths::VOICE;

const MAX_VOICE_CHARS: usize = 200;

#[derive(Template)]
#[template(path = "narration/voice.html")]
struct VoicePage<'a> {
    cx: &'a PageContext<'a>,
    providers: &'a [Provider],
    /// The model whose voices are shown.
    model: Model<'a>,
    voices: Vec<String>,
    /// The model and voice that a new audiobook would get.
    current: Model<'a>,
    current_voice: Option<String>,
    has_saved: bool,
    problem: Option<String>,
}

#[derive(Template)]
#[template(path = "narration/sample.html")]
struct SamplePage<'a> {
    model: Model<'a>,
    voice: &'a str,
    /// The MP3 in Base64, or why there is none.
    audio: Result<String>,
}

#[derive(Clone, Copy)]
struct Model<'a> {
    provider: &'a Provider,
    name: &'a str,
}

impl<'a> Model<'a> {
    /// Returns the model that the request names, or else the one that `saved` gives.
    fn requested(cx: &PageContext<'a>, saved: &VoiceChoice) -> Result<Self> {
        let both = cx.fields.get("model");
        let (provider, model) = both.and_then(|both| both.split_once('/')).unzip();
        let named = VoiceChoice {
            provider: provider.map(Into::into),
            model: model.map(Into::into),
            voice: None,
        };
        let (provider, name, _) = choose_voice(&cx.auth.config.narration, &named, saved)?;
        Ok(Self { provider, name })
    }

    /// Returns the value of the `model` field.
    fn field(&self) -> String {
        format!("{}/{}", self.provider.name, self.name)
    }

    fn is(&self, provider: &Provider, name: &str) -> bool {
        self.provider.name == provider.name && self.name == name
    }

    fn with_voice(self, voice: &str) -> VoiceChoice {
        VoiceChoice {
            provider: Some(self.provider.name.clone()),
            model: Some(self.name.into()),
            voice: Some(voice.into()).filter(|_| !voice.is_empty()),
        }
    }
}

impl VoicePage<'_> {
    fn is_current(&self, voice: &str) -> bool {
        self.model.is(self.current.provider, self.current.name)
            && self.current_voice.as_deref() == Some(voice)
    }

    fn has_several_models(&self) -> bool {
        let mut models = self.providers.iter().flat_map(|provider| &provider.models);
        models.nth(1).is_some()
    }
}

pub(super) async fn show(cx: &PageContext<'_>) -> Result<Response<Body>> {
    Ok(page::show_with_scripts(StatusCode::OK, &form(cx).await?))
}

async fn form<'a>(cx: &'a PageContext<'a>) -> Result<VoicePage<'a>> {
    let narration = &cx.auth.config.narration;
    let saved = cx.narrator.user.load().await?.preferences;
    let model = Model::requested(cx, &saved)?;
    let (provider, name, mut current_voice) =
        choose_voice(narration, &VoiceChoice::default(), &saved)?;
    let offered = OfferedVoices::of(cx.auth.ports, model.provider, model.name).await;
    let (mut voices, mut problem) = (offered.names.clone(), None);
    if model.is(provider, name) {
        current_voice = match current_voice {
            Some(voice) => Some(offered.find(&voice).cloned().unwrap_or(voice)),
            None => voices.first().cloned(),
        };
        if let Some(voice) = current_voice
            .as_ref()
            .filter(|voice| !voices.contains(voice))
        {
            // Releases up to 0.3.0 saved any name.
            if offered.may_know(voice) {
                voices.insert(0, voice.clone());
            } else {
                problem = Some(format!(
                    "Your saved voice “{voice}” is not in this list. If audiobooks fail, choose \
                     another."
                ));
            }
        }
    }
    Ok(VoicePage {
        cx,
        providers: &narration.providers,
        model,
        voices,
        current: Model { provider, name },
        current_voice,
        has_saved: saved != VoiceChoice::default(),
        problem,
    })
}

pub(super) async fn save(cx: &PageContext<'_>) -> Result<Response<Body>> {
    let (model, typed) = (Model::requested(cx, &VoiceChoice::default())?, typed(cx));
    let choice = match typed.is_empty() {
        true if !cx.has("model") => VoiceChoice::default(),
        true => model.with_voice(""),
        false => match checked(cx, model, &typed).await {
            Ok(voice) => model.with_voice(&voice),
            Err(problem) => {
                let page = VoicePage {
                    problem: Some(format!("Nothing was saved. {problem}")),
                    ..form(cx).await?
                };
                let status = StatusCode::UNPROCESSABLE_ENTITY;
                return Ok(page::show_with_scripts(status, &page));
            }
        },
    };
    cx.narrator.user.save_preferences(&choice).await?;
    Ok(page::see_other(&format!("{VOICE}?saved=1")))
}

/// Returns the voice as its provider spells it, or says why it cannot be used.
async fn checked(cx: &PageContext<'_>, model: Model<'_>, typed: &str) -> Result<String, String> {
    let offered = OfferedVoices::of(cx.auth.ports, model.provider, model.name).await;
    match offered.find(typed) {
        Some(voice) => Ok(voice.clone()),
        None if offered.may_know(typed) => match speak(cx, model, typed).await {
            Ok(_) => Ok(typed.into()),
            Err(error) => Err(error.message),
        },
        None => Err(format!(
            "The provider {} does not offer the voice “{typed}”. Choose one from the list.",
            model.provider.name
        )),
    }
}

/// The sample is part of the page, so that one press is one request to the provider. A browser may
/// ask for a separate audio file several times.
pub(super) async fn sample(cx: &PageContext<'_>) -> Result<Response<Body>> {
    let (model, voice) = (Model::requested(cx, &VoiceChoice::default())?, &typed(cx));
    let audio = speak(cx, model, voice).await;
    let status = match audio {
        Ok(_) => StatusCode::OK,
        Err(_) => StatusCode::SERVICE_UNAVAILABLE,
    };
    let page = SamplePage {
        model,
        voice,
        audio: audio.map(|audio| BASE64_STANDARD.encode(audio)),
    };
    Ok(page::show_with_scripts(status, &page))
}

async fn speak(cx: &PageContext<'_>, model: Model<'_>, voice: &str) -> Result<Vec<u8>> {
    cx.require_can_change()?;
    cx.narrator.sample(&model.with_voice(voice)).await
}

/// Returns the posted voice. The text field comes after the list, and wins if it is filled in.
fn typed(cx: &PageContext) -> String {
    let voices = cx.fields.all("voice").map(str::trim);
    let last = voices.filter(|voice| !voice.is_empty()).last();
    clip(last.unwrap_or_default(), MAX_VOICE_CHARS)
}
