//! Renders pages, with their style sheet and security headers.

use std::time::Duration;

use askama::Template;
use headers::{CacheControl, HeaderMapExt};
use http::header::{CONTENT_SECURITY_POLICY, LOCATION, REFERRER_POLICY, X_FRAME_OPTIONS};
use http::{Response, StatusCode};

use super::reply::{self, with_header};
use crate::ports::{Body, StoreError};

const POLICY: &str =
    "default-src 'none'; style-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'";

/// The result of a page handler. Its error is the response to send in place of the page.
pub(super) type PageResult<T = Response<Body>> = Result<T, PageError>;

pub struct PageError(Box<Response<Body>>);

impl From<Response<Body>> for PageError {
    fn from(response: Response<Body>) -> Self {
        Self(response.into())
    }
}

impl From<StoreError> for PageError {
    fn from(error: StoreError) -> Self {
        notice(
            StatusCode::SERVICE_UNAVAILABLE,
            "This server has a problem",
            &error.to_string(),
        )
        .into()
    }
}

impl From<PageError> for Response<Body> {
    fn from(error: PageError) -> Self {
        *error.0
    }
}

#[derive(Template)]
#[template(path = "notice.html")]
pub(super) struct Notice<'a> {
    pub title: &'a str,
    pub text: &'a str,
    /// A button's label and address.
    pub link: Option<(&'a str, &'a str)>,
}

pub(super) fn show(status: StatusCode, page: &impl Template) -> Response<Body> {
    let policy = format!("{POLICY}; form-action 'self'");
    with_header(
        show_with_external_redirect(status, page),
        CONTENT_SECURITY_POLICY,
        &policy,
    )
}

/// Renders a page that may run this server's scripts and play its audio. No other page can, and so
/// none that takes a password or approves an app.
pub(super) fn show_with_scripts(status: StatusCode, page: &impl Template) -> Response<Body> {
    let policy = format!(
        "{POLICY}; form-action 'self'; script-src 'self'; connect-src 'self'; media-src 'self' data:"
    );
    with_header(show(status, page), CONTENT_SECURITY_POLICY, &policy)
}

/// Renders a page whose form redirects to another site. It has no `form-action` policy, because
/// browsers apply that to every later redirect too, and an app's callback may lead anywhere.
pub(super) fn show_with_external_redirect(
    status: StatusCode,
    page: &impl Template,
) -> Response<Body> {
    let response = reply::content(status, "text/html; charset=utf-8", page.to_string());
    let response = with_header(response, CONTENT_SECURITY_POLICY, POLICY);
    let response = with_header(response, X_FRAME_OPTIONS, "DENY");
    // With `no-referrer`, our own forms would be posted without their Origin.
    with_header(response, REFERRER_POLICY, "same-origin")
}

pub(super) fn notice(status: StatusCode, title: &str, text: &str) -> Response<Body> {
    show(
        status,
        &Notice {
            title,
            text,
            link: None,
        },
    )
}

/// Redirects with 303, which unlike 307 never makes a browser post the form again.
pub(super) fn see_other(location: &str) -> Response<Body> {
    with_header(reply::empty(StatusCode::SEE_OTHER), LOCATION, location)
}

pub(super) fn style_sheet() -> Response<Body> {
    asset(
        "text/css; charset=utf-8",
        include_str!("templates/style.css"),
    )
}

pub(super) fn script(source: &str) -> Response<Body> {
    asset("text/javascript; charset=utf-8", source)
}

fn asset(media_type: &str, text: &str) -> Response<Body> {
    let mut response = reply::content(StatusCode::OK, media_type, text.into());
    let cache_control = CacheControl::new().with_max_age(Duration::from_secs(600));
    response.headers_mut().typed_insert(cache_control);
    response
}
