//! The account page: a person's connected apps.

use askama::Template;
use http::request::Parts;
use http::{Request, StatusCode};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::approval::Permission;
use super::narration;
use super::page::{self, Outcome};
use super::visitor::{self, Visitor};
use crate::oauth::{Authority, ConnectedApp, paths};
use crate::ports::Body;

pub const PATH: &str = "/account";

#[derive(Template)]
#[template(path = "account.html")]
struct Account<'a> {
    visitor: &'a Visitor,
    apps: Vec<ConnectedApp>,
    endpoint: String,
    time_zone: TimeZone,
    /// Further cards, each rendered from a template of its own.
    sections: Vec<String>,
}

impl Account<'_> {
    fn moment(&self, moment: &Timestamp) -> String {
        let local = self
            .time_zone
            .to_datetime(*moment)
            .strftime("%-d %b %Y, %H:%M");
        format!("{local} {}", self.time_zone.iana_name().unwrap_or_default())
    }
}

pub async fn show(authority: &Authority<'_>, head: &Parts) -> Outcome {
    let Some(visitor) = visitor::signed_in(authority, head).await? else {
        return Ok(visitor::sign_in_first(head, None));
    };
    let page = Account {
        apps: authority.connected_apps(&visitor.browser).await?,
        endpoint: authority.url(paths::RESOURCE),
        time_zone: authority.server.config.local_zone(),
        sections: Vec::from_iter(narration::settings::card(authority, &visitor).await?),
        visitor: &visitor,
    };
    Ok(page::show(StatusCode::OK, &page))
}

pub async fn disconnect(authority: &Authority<'_>, request: Request<Body>) -> Outcome {
    let (visitor, form) = visitor::posted(authority, request).await?;
    authority
        .disconnect(&visitor.browser, form.get("app").unwrap_or_default())
        .await?;
    Ok(page::see_other(PATH))
}
