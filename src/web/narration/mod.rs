//! The pages for documents, audiobooks and the voice. `docs/guide/pages.md` describes them.

mod audio;
mod audiobook_view;
mod changes;
mod context;
mod document;
mod documents;
mod format;
mod paging;
mod player;
mod voice;

use http::{Method, Request};

pub use self::audio::byte_range;
use self::context::PageContext;
use super::page::{self, PageResult};
use super::{form, request, user};
use crate::oauth::AuthorizationServer;
use crate::ports::Body;

enum Route<'a> {
    Documents,
    Document(&'a str),
    AskDeleteDocument(&'a str),
    DeleteDocument(&'a str),
    Player(&'a str),
    Download(&'a str),
    Audio(&'a str),
    AskDeleteAudiobook(&'a str),
    DeleteAudiobook(&'a str),
    Retry(&'a str),
    Voices,
    SaveVoice,
    Sample,
}

/// Answers a request for a narration page, or returns `None` if nothing is at its address.
pub(super) async fn handle(
    auth: &AuthorizationServer<'_>,
    request: Request<Body>,
) -> Option<PageResult> {
    if !auth.config.narration.is_on() {
        return None;
    }
    let path = request.uri().path().trim_matches('/').to_owned();
    let segments: Vec<_> = path.split('/').collect();
    let route = match (request.method(), segments.as_slice()) {
        (&Method::GET, ["scripts", name]) => return Some(Ok(page::script(script(name)?))),
        (&Method::GET, ["documents"]) => Route::Documents,
        (&Method::GET, ["documents", id]) => Route::Document(id),
        (&Method::GET, ["documents", id, "delete"]) => Route::AskDeleteDocument(id),
        (&Method::POST, ["documents", id, "delete"]) => Route::DeleteDocument(id),
        (&Method::GET, ["audiobooks", id]) => Route::Download(id),
        (&Method::GET, ["audiobooks", id, "listen"]) => Route::Player(id),
        (&Method::GET | &Method::HEAD, ["audiobooks", id, "audio.mp3"]) => Route::Audio(id),
        (&Method::GET, ["audiobooks", id, "delete"]) => Route::AskDeleteAudiobook(id),
        (&Method::POST, ["audiobooks", id, "delete"]) => Route::DeleteAudiobook(id),
        (&Method::POST, ["audiobooks", id, "retry"]) => Route::Retry(id),
        (&Method::GET, ["account", "narration"]) => Route::Voices,
        (&Method::POST, ["account", "narration"]) => Route::SaveVoice,
        (&Method::POST, ["account", "narration", "sample"]) => Route::Sample,
        _ => return None,
    };
    Some(respond(auth, request, route).await)
}

fn script(name: &str) -> Option<&'static str> {
    match name {
        "live.js" => Some(include_str!("../scripts/live.js")),
        "player.js" => Some(include_str!("../scripts/player.js")),
        "samples.js" => Some(include_str!("../scripts/samples.js")),
        _ => None,
    }
}

/// Every route needs a signed-in user, and every POST is checked against cross-site requests.
async fn respond(
    auth: &AuthorizationServer<'_>,
    request: Request<Body>,
    route: Route<'_>,
) -> PageResult {
    let (head, body) = request.into_parts();
    let (user, fields) = if head.method == Method::POST {
        form::posted(auth, Request::from_parts(head.clone(), body)).await?
    } else {
        match user::signed_in(auth, &head).await? {
            Some(user) => (user, request::query(&head)),
            None => return Ok(user::sign_in_first(&head, None)),
        }
    };
    let cx = &PageContext::new(auth, head, user, fields);
    let response = match route {
        Route::Documents => documents::show(cx).await,
        Route::Document(id) => document::show(cx, id).await,
        Route::AskDeleteDocument(id) => changes::ask_delete_document(cx, id).await,
        Route::DeleteDocument(id) => changes::delete_document(cx, id).await,
        Route::Player(id) => player::show(cx, id).await,
        Route::Download(id) => player::download(cx, id).await,
        Route::Audio(id) => audio::file(cx, id).await,
        Route::AskDeleteAudiobook(id) => changes::ask_delete_audiobook(cx, id).await,
        Route::DeleteAudiobook(id) => changes::delete_audiobook(cx, id).await,
        Route::Retry(id) => changes::retry(cx, id).await,
        Route::Voices => voice::show(cx).await,
        Route::SaveVoice => voice::save(cx).await,
        Route::Sample => voice::sample(cx).await,
    };
    Ok(response.unwrap_or_else(|error| cx.error_page(&error)))
}
