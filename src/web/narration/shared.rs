//! What the narration pages have in common.

use http::StatusCode;

use crate::error::{Code, Error};
use crate::narration::Narrator;
use crate::oauth::AuthorizationServer;
use crate::web::page::{self, PageError};
use crate::web::user::SignedInUser;

pub(super) fn narrator(auth: &AuthorizationServer, user: &SignedInUser) -> Narrator {
    Narrator::new(
        auth.config.clone(),
        auth.ports.clone(),
        &user.browser.user_id,
    )
}

pub(super) fn error_page(error: Error) -> PageError {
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
pub(super) fn clock_time(milliseconds: u64) -> String {
    let seconds = milliseconds / 1000;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
