//! A document's page, an audiobook's download, and the narration card of the account page.

mod audio;
mod document;
pub(super) mod settings;
mod shared;

use http::request::Parts;
use http::{Method, Request};

pub use self::audio::byte_range;
use self::shared::{error_page, narrator};
use super::page::PageResult;
use super::user;
use crate::error::{Code, Result};
use crate::oauth::AuthorizationServer;
use crate::ports::Body;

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
    let (page, id) = match (request.method(), segments.as_slice()) {
        (&Method::POST, ["account", "narration"]) => {
            return Some(settings::save(auth, request).await);
        }
        (&Method::GET, ["documents", id]) => (Page::Document, id),
        (&Method::GET, ["audiobooks", id]) => (Page::Download, id),
        (&Method::GET | &Method::HEAD, ["audiobooks", id, "audio.mp3"]) => (Page::Audio, id),
        _ => return None,
    };
    Some(show(auth, &request.into_parts().0, page, id).await)
}

enum Page {
    Document,
    Download,
    Audio,
}

/// Shows a page. Another user's address gets the same answer as one that leads nowhere.
async fn show(auth: &AuthorizationServer<'_>, head: &Parts, page: Page, id: &str) -> PageResult {
    let Some(user) = user::signed_in(auth, head).await? else {
        return Ok(user::sign_in_first(head, None));
    };
    let narrator = narrator(auth, &user);
    let abs = auth.browsers().abs_client(&user.browser);
    let shown: Result<_> = match page {
        Page::Document => document::page(&narrator, &abs, head, id).await,
        Page::Download => audio::page(&narrator, &abs, id).await,
        Page::Audio => audio::file(&narrator, &abs, &auth.ports.store, head, id).await,
    };
    match shown {
        Err(error) if error.code == Code::NotFound => Ok(user::sign_in_first(head, Some(&user))),
        shown => shown.map_err(error_page),
    }
}
