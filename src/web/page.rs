//! What every page shares: the layout's style sheet, and headers that keep other sites out.

use askama::Template;
use http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, LOCATION, REFERRER_POLICY, X_FRAME_OPTIONS,
};
use http::{Response, StatusCode};

use super::reply::{self, with_header};
use crate::ports::{Body, StoreError};

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; media-src 'self'; base-uri 'none'; frame-ancestors 'none'";

/// A page, or the response that takes its place.
pub type Outcome<T = Response<Body>> = Result<T, Detour>;

pub struct Detour(Box<Response<Body>>);

impl From<Response<Body>> for Detour {
    fn from(response: Response<Body>) -> Self {
        Self(response.into())
    }
}

impl From<StoreError> for Detour {
    fn from(error: StoreError) -> Self {
        notice(
            StatusCode::SERVICE_UNAVAILABLE,
            "This server has a problem",
            &error.to_string(),
        )
        .into()
    }
}

impl From<Detour> for Response<Body> {
    fn from(detour: Detour) -> Self {
        *detour.0
    }
}

#[derive(Template)]
#[template(path = "notice.html")]
pub struct Notice<'a> {
    pub title: &'a str,
    pub text: &'a str,
    /// A button's label and address.
    pub link: Option<(&'a str, &'a str)>,
}

pub fn show(status: StatusCode, page: &impl Template) -> Response<Body> {
    let policy = format!("{POLICY}; form-action 'self'");
    with_header(
        show_leading_elsewhere(status, page),
        CONTENT_SECURITY_POLICY,
        &policy,
    )
}

/// For a page whose form ends at another site. Browsers hold every later redirect to `form-action`
/// too, and where an app's callback leads next cannot be known.
pub fn show_leading_elsewhere(status: StatusCode, page: &impl Template) -> Response<Body> {
    let response = reply::content(status, "text/html; charset=utf-8", page.to_string());
    let response = with_header(response, CONTENT_SECURITY_POLICY, POLICY);
    let response = with_header(response, X_FRAME_OPTIONS, "DENY");
    // With `no-referrer`, our own forms would be posted without their Origin.
    with_header(response, REFERRER_POLICY, "same-origin")
}

pub fn notice(status: StatusCode, title: &str, text: &str) -> Response<Body> {
    show(
        status,
        &Notice {
            title,
            text,
            link: None,
        },
    )
}

/// Unlike a 307, it never makes a browser post the form again.
pub fn see_other(location: &str) -> Response<Body> {
    with_header(reply::empty(StatusCode::SEE_OTHER), LOCATION, location)
}

pub fn style_sheet() -> Response<Body> {
    let css = include_str!("templates/style.css");
    let response = reply::content(StatusCode::OK, "text/css; charset=utf-8", css.into());
    with_header(response, CACHE_CONTROL, "max-age=600")
}
