//! The account page: a user's connected apps.

use askama::Template;
use http::request::Parts;
use http::{Request, StatusCode};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::approval::Permission;
use super::sign_in;
use crate::auth::Scope;
use crate::oauth::{AuthorizationServer, ConnectedApp, paths};
use crate::ports::Body;
use crate::web::form;
use crate::web::page::{self, PageResult};
use crate::web::paths::ACCOUNT;
use crate::web::user::{self, SignedInUser};

#[derive(Template)]
#[template(path = "account.html")]
struct Account<'a> {
    user: &'a SignedInUser,
    apps: Vec<ConnectedApp>,
    endpoint: String,
    time_zone: TimeZone,
    has_narration: bool,
}

impl Account<'_> {
    fn permission(&self, scope: &Scope) -> &'static str {
        Permission::of(scope, false).title
    }

    fn local_time(&self, time: &Timestamp) -> String {
        let local = self
            .time_zone
            .to_datetime(*time)
            .strftime("%-d %b %Y, %H:%M");
        format!("{local} {}", self.time_zone.iana_name().unwrap_or_default())
    }
}

pub(crate) async fn show(auth: &AuthorizationServer<'_>, head: &Parts) -> PageResult {
    let Some(user) = user::signed_in_despite_outage(auth, head).await? else {
        return Ok(user::sign_in_first(head, None));
    };
    let page = Account {
        apps: auth.connected_apps().list(&user.browser).await?,
        endpoint: auth.url(paths::RESOURCE),
        time_zone: auth.config.local_zone(),
        has_narration: auth.config.narration.is_on(),
        user: &user,
    };
    Ok(page::show(StatusCode::OK, &page))
}

pub(crate) async fn disconnect(
    auth: &AuthorizationServer<'_>,
    request: Request<Body>,
) -> PageResult {
    let (user, form) = form::posted_despite_outage(auth, request).await?;
    let browser = &user.browser;
    auth.connected_apps()
        .disconnect(browser, form.get("app").unwrap_or_default())
        .await?;
    if auth.browsers().has_login(browser).await? {
        return Ok(page::see_other(ACCOUNT));
    }
    auth.browsers().sign_out(browser).await?;
    let text = "This browser shared that app's Audiobookshelf session, so it is signed out too.";
    Ok(sign_in::signed_out(auth, "The app is disconnected", text))
}
