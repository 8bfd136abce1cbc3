//! Finds the signed-in user of a page, or sends the browser to sign in.

use http::request::Parts;
use http::{Response, StatusCode};
use url::form_urlencoded::byte_serialize;

use super::log::Event;
use super::page::{self, Notice, PageResult};
use super::request::path_and_query;
use super::{cookie, paths};
use crate::error::{Code, Error};
use crate::oauth::{AuthorizationServer, BrowserSession};
use crate::ports::{Body, StoreError};

pub(super) struct SignedInUser {
    pub browser: BrowserSession,
    /// The token for the `csrf` field of each form.
    pub csrf: String,
}

/// Returns the signed-in user, after confirming the sign-in with Audiobookshelf.
pub(super) async fn signed_in(
    auth: &AuthorizationServer<'_>,
    head: &Parts,
) -> PageResult<Option<SignedInUser>> {
    let Some(user) = by_cookie(auth, head).await? else {
        return Ok(None);
    };
    match auth.browsers().verify(&user.browser).await {
        Ok(()) => Ok(Some(user)),
        Err(error) if error.code == Code::SignedOut => Ok(None),
        Err(error) => Err(verification_failed(auth, &error).into()),
    }
}

/// Works like [`signed_in`], but also while Audiobookshelf is unreachable, so that access can
/// always be revoked.
pub(super) async fn signed_in_despite_outage(
    auth: &AuthorizationServer<'_>,
    head: &Parts,
) -> Result<Option<SignedInUser>, StoreError> {
    let Some(user) = by_cookie(auth, head).await? else {
        return Ok(None);
    };
    let verified = auth.browsers().verify(&user.browser).await;
    let has_ended = verified.is_err_and(|error| error.code == Code::SignedOut);
    Ok((!has_ended).then_some(user))
}

/// Returns the user that the session cookie belongs to, although their sign-in may have ended.
pub(super) async fn by_cookie(
    auth: &AuthorizationServer<'_>,
    head: &Parts,
) -> Result<Option<SignedInUser>, StoreError> {
    let Some(cookie) = cookie::SESSION.read(auth, head) else {
        return Ok(None);
    };
    let browser = auth.browsers().find(cookie).await?;
    Ok(browser.map(|browser| SignedInUser {
        browser,
        csrf: auth.browsers().csrf_token(cookie),
    }))
}

/// Reports that a sign-in could not be checked. The cause can name the operator's settings and
/// addresses, so it goes only to the log.
pub(super) fn verification_failed(auth: &AuthorizationServer, error: &Error) -> Response<Body> {
    Event::SignInUnverified { error }.write_to(&*auth.ports.log);
    let text = match error.code {
        Code::StateUnavailable => &error.message,
        _ => {
            "Audiobookshelf could not be asked about your account, so nothing was shown or changed. Try again later."
        }
    };
    page::notice(
        StatusCode::SERVICE_UNAVAILABLE,
        "Your sign-in could not be checked",
        text,
    )
}

/// Offers to sign in, or to switch account, and then to return to this page.
pub(super) fn sign_in_first(head: &Parts, current: Option<&SignedInUser>) -> Response<Body> {
    let address = sign_in_url(head);
    let Some(SignedInUser { browser, .. }) = current else {
        return page::see_other(&address);
    };
    let text = format!(
        "{} has nothing at this address. It may belong to another account, or have been deleted.",
        browser.username
    );
    let link = Some(("Switch account", &*address));
    page::show(
        StatusCode::NOT_FOUND,
        &Notice {
            title: "Not found",
            text: &text,
            link,
        },
    )
}

pub(super) fn sign_in_url(head: &Parts) -> String {
    sign_in_url_for(path_and_query(head))
}

pub(super) fn sign_in_url_for(next: &str) -> String {
    let next = String::from_iter(byte_serialize(next.as_bytes()));
    format!("{}?next={next}", paths::SIGN_IN)
}
