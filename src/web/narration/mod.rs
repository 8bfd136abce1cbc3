//! A document's page, an audiobook's download, and the narration card of the account page.

mod audio;
mod document;
pub mod settings;

use http::request::Parts;
use http::{Method, Request, StatusCode};

pub use self::audio::byte_range;
use super::page::{self, PageError, PageResult};
use super::user::{self, SignedInUser};
use crate::error::{Code, Error, Result};
use crate::narration::Narrator;
use crate::oauth::AuthorizationServer;
use crate::ports::Body;

/// Answers a request for a narration page, or returns `None` if nothing is at its address.
pub async fn handle(auth: &AuthorizationServer<'_>, request: Request<Body>) -> Option<PageResult> {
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

fn narrator(auth: &AuthorizationServer, user: &SignedInUser) -> Narrator {
    Narrator::new(
        auth.config.clone(),
        auth.ports.clone(),
        &user.browser.user_id,
    )
}

fn error_page(error: Error) -> PageError {
    match error.code {
        Code::Conflict => page::notice(
            StatusCode::CONFLICT,
            "Not ready yet",
            "This audiobook has not been finished.",
        ),
        Code::Forbidden => page::notice(
            StatusCode::FORBIDDEN,
            "This book is hidden",
            "Audiobookshelf no longer shows you the book that this document was made from. Your \
             assistant can still delete the document.",
        ),
        // The cause can name the operator's settings and addresses.
        Code::Unreachable | Code::Timeout | Code::UpstreamError | Code::UnexpectedResponse => {
            page::notice(
                StatusCode::SERVICE_UNAVAILABLE,
                "Audiobookshelf could not be asked",
                "Your access to this document could not be checked. Try again later.",
            )
        }
        _ => page::notice(
            StatusCode::SERVICE_UNAVAILABLE,
            "This server has a problem",
            &error.message,
        ),
    }
    .into()
}

/// Formats a duration as `1:02:03` or `2:03`.
fn clock_time(milliseconds: u64) -> String {
    let seconds = milliseconds / 1000;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
