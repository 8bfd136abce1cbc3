//! Reads posted forms, with protection against CSRF.

use http::header::ORIGIN;
use http::request::Parts;
use http::{Request, Response, StatusCode};

use super::cookie;
use super::page::{self, PageResult};
use super::request::MAX_FORM_BYTES;
use super::user::{SignedInUser, by_cookie, signed_in_despite_outage, verification_failed};
use crate::error::Code;
use crate::oauth::{AuthorizationServer, Params};
use crate::ports::Body;

/// Reads a form that a signed-in user posted from one of our pages. A form can approve an app, so
/// the session is checked with Audiobookshelf again.
pub(super) async fn posted(
    auth: &AuthorizationServer<'_>,
    request: Request<Body>,
) -> PageResult<(SignedInUser, Params)> {
    let (head, body) = request.into_parts();
    let form = read_with_csrf_check(auth, &head, body, cookie::SESSION).await?;
    let user = by_cookie(auth, &head).await?.ok_or_else(signed_out)?;
    match auth.browsers().verify_now(&user.browser).await {
        Ok(()) => Ok((user, form)),
        Err(error) if error.code == Code::SignedOut => Err(signed_out().into()),
        Err(error) => Err(verification_failed(auth, &error).into()),
    }
}

/// Works like [`posted`], but also while Audiobookshelf is unreachable. It is for forms that only
/// revoke access.
pub(super) async fn posted_despite_outage(
    auth: &AuthorizationServer<'_>,
    request: Request<Body>,
) -> PageResult<(SignedInUser, Params)> {
    let (head, body) = request.into_parts();
    let form = read_with_csrf_check(auth, &head, body, cookie::SESSION).await?;
    let user = signed_in_despite_outage(auth, &head).await?;
    Ok((user.ok_or_else(signed_out)?, form))
}

/// Reads a form that comes from our own origin and has the CSRF token for this browser's `cookie`.
pub(super) async fn read_with_csrf_check(
    auth: &AuthorizationServer<'_>,
    head: &Parts,
    body: Body,
    cookie: cookie::Cookie,
) -> PageResult<Params> {
    let bytes = body.collect(&head.headers, MAX_FORM_BYTES).await;
    let bytes = bytes.map_err(|_| {
        page::notice(
            StatusCode::PAYLOAD_TOO_LARGE,
            "That form is too large",
            "Nothing was changed. A form may hold 16 KB.",
        )
    })?;
    let form = Params::parse(&bytes);
    let is_own_origin = head
        .headers
        .get(ORIGIN)
        .is_none_or(|origin| *origin == auth.settings.base_url);
    match cookie.read(auth, head).zip(form.get("csrf")) {
        Some((cookie, token)) if is_own_origin && auth.browsers().is_csrf_token(cookie, token) => {
            Ok(form)
        }
        _ => Err(stale_form(auth).into()),
    }
}

fn signed_out() -> Response<Body> {
    page::notice(
        StatusCode::FORBIDDEN,
        "You are signed out",
        "Nothing was changed. Your sign-in has ended, as it does after a new password or when an \
         account is switched off. Go back and reload the page to sign in again.",
    )
}

fn stale_form(auth: &AuthorizationServer) -> Response<Body> {
    let text = format!(
        "Nothing was changed. Go back, reload the page and try again. The page must be open at {}, with cookies allowed.",
        auth.settings.base_url
    );
    page::notice(StatusCode::FORBIDDEN, "That form has expired", &text)
}
