//! The account page's card: the voice that a user's audiobooks get unless a call names another.

use askama::Template;
use futures_util::future::join_all;
use http::Request;

use super::shared::{error_page, narrator};
use crate::config::Provider;
use crate::narration;
use crate::narration::{Document, VoiceChoice};
use crate::oauth::AuthorizationServer;
use crate::ports::Body;
use crate::strings::clip;
use crate::web::page::PageResult;
use crate::web::user::SignedInUser;
use crate::web::{form, page, paths};

const MAX_DOCUMENTS_SHOWN: usize = 10;
const MAX_NAME_CHARS: usize = 200;

#[derive(Template)]
#[template(path = "narration_card.html")]
struct Card<'a> {
    csrf: &'a str,
    providers: &'a [Provider],
    saved: &'a VoiceChoice,
    /// The voices of the provider and model in force.
    voices: Vec<String>,
    documents: Vec<&'a Document>,
}

impl Card<'_> {
    fn is_saved(&self, provider: &str, model: &str) -> bool {
        self.saved.provider.as_deref() == Some(provider)
            && self.saved.model.as_deref() == Some(model)
    }
}

/// Renders the card, or returns `None` if narration is off.
pub(crate) async fn card(
    auth: &AuthorizationServer<'_>,
    user: &SignedInUser,
) -> PageResult<Option<String>> {
    if !auth.config.narration.is_on() {
        return Ok(None);
    }
    let narrator = narrator(auth, user);
    let record = narrator.user.load().await.map_err(error_page)?;
    let saved = &record.preferences;
    let (provider, model, _) =
        narration::choose_voice(&auth.config.narration, &VoiceChoice::default(), saved)
            .map_err(error_page)?;
    let offered = narration::voices(auth.ports, provider, model).await;
    let abs = &auth.browsers().abs_client(&user.browser);
    let recent = record.documents().take(MAX_DOCUMENTS_SHOWN);
    let visible = recent
        .map(|document| async move { document.check_visible(abs).await.ok().map(|()| document) });
    let card = Card {
        csrf: &user.csrf,
        providers: &auth.config.narration.providers,
        saved,
        voices: offered.unwrap_or_else(|| provider.voices.clone()),
        documents: join_all(visible).await.into_iter().flatten().collect(),
    };
    Ok(Some(card.to_string()))
}

pub(crate) async fn save(auth: &AuthorizationServer<'_>, request: Request<Body>) -> PageResult {
    let (user, form) = form::posted(auth, request).await?;
    let name =
        |typed: &str| Some(clip(typed.trim(), MAX_NAME_CHARS)).filter(|name| !name.is_empty());
    let (provider, model) = form
        .get("model")
        .and_then(|both| both.split_once('/'))
        .unzip();
    let voice = form.get("voice").and_then(name);
    // A voice belongs to one provider, so it is saved with the one that is the default today.
    let default = auth
        .config
        .narration
        .providers
        .first()
        .filter(|_| voice.is_some());
    let choice = VoiceChoice {
        provider: provider
            .or(default.map(|provider| &*provider.name))
            .and_then(name),
        model: model.and_then(name),
        voice,
    };
    narrator(auth, &user)
        .user
        .save_preferences(&choice)
        .await
        .map_err(error_page)?;
    Ok(page::see_other(&format!("{}#narration", paths::ACCOUNT)))
}
