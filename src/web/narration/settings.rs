//! The account page's card: the voice that a user's audiobooks get unless a call names another.

use askama::Template;
use futures_util::future::join_all;
use http::Request;

use super::{error_page, narrator};
use crate::config::Provider;
use crate::narration;
use crate::narration::{Document, VoiceChoice};
use crate::oauth::AuthorizationServer;
use crate::ports::Body;
use crate::strings::clip;
use crate::web::page::Outcome;
use crate::web::visitor::Visitor;
use crate::web::{account, page, visitor};

const MAX_DOCUMENTS_SHOWN: usize = 10;
const MAX_NAME_CHARS: usize = 200;

#[derive(Template)]
#[template(path = "narration_card.html")]
struct Card<'a> {
    csrf: &'a str,
    providers: &'a [Provider],
    saved: &'a VoiceChoice,
    /// Those of the provider and model in force.
    voices: Vec<String>,
    documents: Vec<&'a Document>,
}

impl Card<'_> {
    fn is_saved(&self, provider: &str, model: &str) -> bool {
        self.saved.provider.as_deref() == Some(provider)
            && self.saved.model.as_deref() == Some(model)
    }
}

/// `None` where narration is off.
pub async fn card(
    authority: &AuthorizationServer<'_>,
    visitor: &Visitor,
) -> Outcome<Option<String>> {
    let server = authority.server;
    if !server.config.narration.is_on() {
        return Ok(None);
    }
    let narrator = narrator(authority, visitor);
    let record = narrator.user.load().await.map_err(error_page)?;
    let saved = &record.preferences;
    let (provider, model, _) =
        narration::choose_voice(&server.config.narration, &VoiceChoice::default(), saved)
            .map_err(error_page)?;
    let offered = narration::voices(&server.ports, provider, model).await;
    let abs = &authority.abs_client(&visitor.browser);
    let recent = record.documents().take(MAX_DOCUMENTS_SHOWN);
    let visible = recent
        .map(|document| async move { document.check_visible(abs).await.ok().map(|()| document) });
    let card = Card {
        csrf: &visitor.csrf,
        providers: &server.config.narration.providers,
        saved,
        voices: offered.unwrap_or_else(|| provider.voices.clone()),
        documents: join_all(visible).await.into_iter().flatten().collect(),
    };
    Ok(Some(card.to_string()))
}

pub async fn save(authority: &AuthorizationServer<'_>, request: Request<Body>) -> Outcome {
    let (visitor, form) = visitor::posted(authority, request).await?;
    let name =
        |typed: &str| Some(clip(typed.trim(), MAX_NAME_CHARS)).filter(|name| !name.is_empty());
    let (provider, model) = form
        .get("model")
        .and_then(|both| both.split_once('/'))
        .unzip();
    let voice = form.get("voice").and_then(name);
    // A voice belongs to one provider, so it is saved with the one that is the default today.
    let default = authority
        .server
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
    narrator(authority, &visitor)
        .user
        .save_preferences(&choice)
        .await
        .map_err(error_page)?;
    Ok(page::see_other(&format!("{}#narration", account::PATH)))
}
