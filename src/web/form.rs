//! Reads posted forms, with protection against CSRF.

use http::header::ORIGIN;
use http::request::Parts;
use http::{Request, Response, StatusCode};

use super::cookie;
use super::page::{self, Notice, PageResult};
use super::paths::{ACCOUNT, SIGN_IN};
use super::request::{MAX_FORM_BYTES, path_and_query};
use super::user::{
    SignedInUser, by_cookie, sign_in_url_for, signed_in_despite_outage, verification_failed,
};
use crate::error::Code;
use crate::oauth::{AuthorizationServer, Params, paths};
use crate::ports::Body;

/// Reads a form that a signed-in user posted from one of our pages. A form can approve an app, so
/// the session is checked with Audiobookshelf again.
pub(super) async fn posted(
    auth: &AuthorizationServer<'_>,
    request: Request<Body>,
) -> PageResult<(SignedInUser, Params)> {
    let (head, body) = request.into_parts();
    let form = read_with_csrf_check(auth, &head, body, cookie::SESSION).await?;
    let user = by_cookie(auth, &head)
        .await?
        .ok_or_else(|| signed_out(auth, &head, &form))?;
    match auth.browsers().verify_now(&user.browser).await {
        Ok(()) => Ok((user, form)),
        Err(error) if error.code == Code::SignedOut => Err(signed_out(auth, &head, &form).into()),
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
    Ok((user.ok_or_else(|| signed_out(auth, &head, &form))?, form))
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
        _ => Err(stale_form(auth, head, &form).into()),
    }
}

/// Returns the path to go to after signing in. It is appended to `BASE_URL`, so it cannot lead to
/// another site.
pub(super) fn next(fields: &Params) -> &str {
    let is_path =
        |next: &&str| next.starts_with('/') && next.bytes().all(|byte| byte.is_ascii_graphic());
    fields.get("next").filter(is_path).unwrap_or(ACCOUNT)
}

/// Returns the address of the page that has the posted form.
fn page_of(auth: &AuthorizationServer, head: &Parts, form: &Params) -> String {
    match head.uri.path() {
        paths::AUTHORIZE => auth.url(path_and_query(head)),
        path if path.starts_with(SIGN_IN) => auth.url(&sign_in_url_for(next(form))),
        _ => auth.url(ACCOUNT),
    }
}

fn signed_out(auth: &AuthorizationServer, head: &Parts, form: &Params) -> Response<Body> {
    let notice = Notice {
        title: "You are signed out",
        text: "Nothing was changed. Your sign-in has ended, as it does after a new password or when an \
               account is switched off.",
        link: Some(("Sign in again", &page_of(auth, head, form))),
    };
    page::show(StatusCode::FORBIDDEN, &notice)
}

fn stale_form(auth: &AuthorizationServer, head: &Parts, form: &Params) -> Response<Body> {
    let text = format!(
        "Nothing was changed. If this happens again, allow cookies for {}.",
        auth.settings.base_url
    );
    let notice = Notice {
        title: "That form has expired",
        text: &text,
        link: Some(("Start again", &page_of(auth, head, form))),
    };
    page::show(StatusCode::FORBIDDEN, &notice)
}
