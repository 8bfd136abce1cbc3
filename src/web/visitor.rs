//! Who is at a page, and whether a form that was posted is really theirs.

use std::net::SocketAddr;

use http::header::ORIGIN;
use http::request::Parts;
use http::{Request, Response, StatusCode};
use serde_json::json;
use url::form_urlencoded::byte_serialize;

use super::page::{self, Notice, Outcome};
use super::{cookie, sign_in};
use crate::error::{Code, Error};
use crate::oauth::{AuthorizationServer, Browser, Params, Stranger};
use crate::ports::{Body, StoreError};

pub const MAX_FORM_BYTES: usize = 16 * 1024;

/// Someone who is signed in.
pub struct Visitor {
    pub browser: Browser,
    /// For the field `csrf` of each form.
    pub csrf: String,
}

/// Someone whose sign-in Audiobookshelf has just confirmed.
pub async fn signed_in(
    authority: &AuthorizationServer<'_>,
    head: &Parts,
) -> Outcome<Option<Visitor>> {
    let Some(visitor) = by_cookie(authority, head).await? else {
        return Ok(None);
    };
    match authority.verify(&visitor.browser).await {
        Ok(()) => Ok(Some(visitor)),
        Err(error) if error.code == Code::SignedOut => Ok(None),
        Err(error) => Err(unverified(authority, &error).into()),
    }
}

/// Like [`signed_in`], but also while Audiobookshelf cannot be asked, so that access can always be
/// taken away.
pub async fn signed_in_despite_outage(
    authority: &AuthorizationServer<'_>,
    head: &Parts,
) -> Result<Option<Visitor>, StoreError> {
    let Some(visitor) = by_cookie(authority, head).await? else {
        return Ok(None);
    };
    let verified = authority.verify(&visitor.browser).await;
    let has_ended = verified.is_err_and(|error| error.code == Code::SignedOut);
    Ok((!has_ended).then_some(visitor))
}

/// Whose session cookie the request has, although their sign-in may have ended.
pub async fn by_cookie(
    authority: &AuthorizationServer<'_>,
    head: &Parts,
) -> Result<Option<Visitor>, StoreError> {
    let Some(cookie) = cookie::SESSION.read(authority, head) else {
        return Ok(None);
    };
    let browser = authority.browser(cookie).await?;
    Ok(browser.map(|browser| Visitor {
        browser,
        csrf: authority.form_token(cookie),
    }))
}

/// The cause can name the operator's settings and addresses, so it goes to the log.
fn unverified(authority: &AuthorizationServer, error: &Error) -> Response<Body> {
    let line = json!({"event": "sign_in_unverified", "error": error});
    authority.ports().log.line(&line.to_string());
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

/// Offers to sign in, or to switch account, and then to come back to this page.
pub fn sign_in_first(head: &Parts, current: Option<&Visitor>) -> Response<Body> {
    let address = sign_in_and_return(head);
    let Some(Visitor { browser, .. }) = current else {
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

pub fn sign_in_and_return(head: &Parts) -> String {
    let next = String::from_iter(byte_serialize(own_address(head).as_bytes()));
    format!("{}?next={next}", sign_in::PATH)
}

pub fn own_address(head: &Parts) -> &str {
    head.uri
        .path_and_query()
        .map_or("/", |target| target.as_str())
}

pub fn query(head: &Parts) -> Params {
    Params::parse(head.uri.query().unwrap_or_default().as_bytes())
}

/// A form that a signed-in person posted from one of our pages. It can approve an app, so no
/// earlier check of their session counts.
pub async fn posted(
    authority: &AuthorizationServer<'_>,
    request: Request<Body>,
) -> Outcome<(Visitor, Params)> {
    let (head, body) = request.into_parts();
    let form = own_form(authority, &head, body, cookie::SESSION).await?;
    let visitor = by_cookie(authority, &head).await?.ok_or_else(signed_out)?;
    match authority.verify_now(&visitor.browser).await {
        Ok(()) => Ok((visitor, form)),
        Err(error) if error.code == Code::SignedOut => Err(signed_out().into()),
        Err(error) => Err(unverified(authority, &error).into()),
    }
}

/// Like [`posted`], for a form that only takes access away.
pub async fn posted_despite_outage(
    authority: &AuthorizationServer<'_>,
    request: Request<Body>,
) -> Outcome<(Visitor, Params)> {
    let (head, body) = request.into_parts();
    let form = own_form(authority, &head, body, cookie::SESSION).await?;
    let visitor = signed_in_despite_outage(authority, &head).await?;
    Ok((visitor.ok_or_else(signed_out)?, form))
}

/// A form from our own origin, with the token that belongs to this browser's `cookie`.
pub async fn own_form(
    authority: &AuthorizationServer<'_>,
    head: &Parts,
    body: Body,
    cookie: cookie::Cookie,
) -> Outcome<Params> {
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
        .is_none_or(|origin| *origin == authority.settings.base_url);
    match cookie.read(authority, head).zip(form.get("csrf")) {
        Some((cookie, token)) if is_own_origin && authority.is_form_token(cookie, token) => {
            Ok(form)
        }
        _ => Err(stale_form(authority).into()),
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

fn stale_form(authority: &AuthorizationServer) -> Response<Body> {
    let text = format!(
        "Nothing was changed. Go back, reload the page and try again. The page must be open at {}, with cookies allowed.",
        authority.settings.base_url
    );
    page::notice(StatusCode::FORBIDDEN, "That form has expired", &text)
}

pub fn stranger(authority: &AuthorizationServer, head: &Parts) -> Stranger {
    let address = authority.settings.address_header.as_ref().and_then(|name| {
        // A visitor can write any entry but the last, which the operator's proxy adds.
        let header = head.headers.get_all(name).into_iter().next_back()?;
        let entry = str::from_utf8(header.as_bytes().rsplit(|&byte| byte == b',').next()?)
            .ok()?
            .trim();
        entry
            .parse()
            .or_else(|_| entry.parse().map(|socket: SocketAddr| socket.ip()))
            .ok()
    });
    Stranger {
        address,
        device: cookie::DEVICE.read(authority, head).map(Into::into),
    }
}
