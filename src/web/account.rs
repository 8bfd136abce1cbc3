//! The account page: a person's connected apps.

use askama::Template;
use http::request::Parts;
use http::{Request, StatusCode};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::approval::Permission;
use super::page::Outcome;
use super::visitor::Visitor;
use super::{narration, page, sign_in, visitor};
use crate::auth::Scope;
use crate::oauth::{AuthorizationServer, ConnectedApp, paths};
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
    fn permission(&self, scope: &Scope) -> &'static str {
        Permission::of(scope, false).title
    }

    fn moment(&self, moment: &Timestamp) -> String {
        let local = self
            .time_zone
            .to_datetime(*moment)
            .strftime("%-d %b %Y, %H:%M");
        format!("{local} {}", self.time_zone.iana_name().unwrap_or_default())
    }
}

pub async fn show(authority: &AuthorizationServer<'_>, head: &Parts) -> Outcome {
    let Some(visitor) = visitor::signed_in_despite_outage(authority, head).await? else {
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

pub async fn disconnect(authority: &AuthorizationServer<'_>, request: Request<Body>) -> Outcome {
    let (visitor, form) = visitor::posted_despite_outage(authority, request).await?;
    let browser = &visitor.browser;
    authority
        .disconnect(browser, form.get("app").unwrap_or_default())
        .await?;
    if authority.has_login(browser).await? {
        return Ok(page::see_other(PATH));
    }
    authority.sign_out(browser).await?;
    let text = "This browser shared that app's Audiobookshelf session, so it is signed out too.";
    Ok(sign_in::signed_out(
        authority,
        "The app is disconnected",
        text,
    ))
}
