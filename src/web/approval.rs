//! The authorization endpoint: the page on which a person approves an app.

use askama::Template;
use http::request::Parts;
use http::{Request, Response, StatusCode};

use super::page::{Notice, Outcome};
use super::{oauth, page, visitor};
use crate::auth::Scope;
use crate::oauth::{Authorization, AuthorizationServer, Rejection};
use crate::ports::Body;

#[derive(Template)]
#[template(path = "approval.html")]
struct Approval<'a> {
    request: &'a Authorization,
    permissions: Vec<Permission>,
    username: &'a str,
    csrf: &'a str,
    action: &'a str,
    switch_account: &'a str,
}

/// A scope in plain words.
pub struct Permission {
    pub name: &'static str,
    pub title: &'static str,
    pub detail: &'static str,
    /// It lets the app change or spend something, so it can be unticked.
    pub is_optional: bool,
}

impl Permission {
    /// Where the server `can_publish`, write access also lets an app upload a narration.
    pub fn of(scope: &Scope, can_publish: bool) -> Self {
        let (title, detail, is_optional) = match scope {
            Scope::LibraryRead => (
                "See your library",
                "Your books, podcasts, progress, bookmarks and listening history.",
                false,
            ),
            Scope::LibraryWrite if can_publish => (
                "Make changes",
                "Set your progress, and add, edit or delete bookmarks, playlists and collections. \
                 If it may also make audiobooks, it can publish a narration of your documents in the library, where other users can see it.",
                true,
            ),
            Scope::LibraryWrite => (
                "Make changes",
                "Set your progress, and add, edit or delete bookmarks, playlists and collections.",
                true,
            ),
            Scope::DocumentsRead => (
                "See your documents",
                "The texts that you have added, and their audiobooks.",
                false,
            ),
            Scope::DocumentsWrite => (
                "Add and delete documents",
                "Texts, web pages and ebooks to be read aloud.",
                true,
            ),
            Scope::AudioGenerate => (
                "Make audiobooks",
                "Sends your documents to a speech provider, which may cost money.",
                true,
            ),
        };
        Self {
            name: scope.name(),
            title,
            detail,
            is_optional,
        }
    }
}

pub async fn show(authority: &AuthorizationServer<'_>, head: &Parts) -> Outcome {
    let mut request = authorization(authority, head).await?;
    let sign_in = visitor::sign_in_and_return(head);
    match visitor::signed_in(authority, head).await? {
        Some(visitor) if authority.prepare(&visitor.browser, &mut request).await? => {
            let server = authority.server;
            let can_publish = server.config.narration.library.is_some()
                && server.scopes().contains(&Scope::AudioGenerate);
            let page = Approval {
                request: &request,
                permissions: request
                    .scopes
                    .iter()
                    .map(|scope| Permission::of(scope, can_publish))
                    .collect(),
                username: &visitor.browser.username,
                csrf: &visitor.csrf,
                action: visitor::own_address(head),
                switch_account: &sign_in,
            };
            Ok(page::show_leading_elsewhere(StatusCode::OK, &page))
        }
        _ => Ok(page::see_other(&authority.url(&sign_in))),
    }
}

pub async fn decide(authority: &AuthorizationServer<'_>, request: Request<Body>) -> Outcome {
    let (head, body) = request.into_parts();
    let (visitor, form) =
        visitor::posted(authority, Request::from_parts(head.clone(), body)).await?;
    let mut request = authorization(authority, &head).await?;
    if form.get("decision") != Some("allow") {
        return Ok(page::see_other(&authority.deny(&request)));
    }
    authority.prepare(&visitor.browser, &mut request).await?;
    let chosen = form.all("scope").filter_map(Scope::named).collect();
    let callback = authority
        .approve(&visitor.browser, &request, &chosen)
        .await?;
    Ok(page::see_other(
        &callback.unwrap_or_else(|| visitor::sign_in_and_return(&head)),
    ))
}

async fn authorization(
    authority: &AuthorizationServer<'_>,
    head: &Parts,
) -> Outcome<Authorization> {
    let (query, stranger) = (visitor::query(head), visitor::stranger(authority, head));
    match authority.authorization(&query, &stranger).await {
        Ok(request) => Ok(request),
        Err(rejection) => {
            let is_signed_in = matches!(visitor::signed_in(authority, head).await, Ok(Some(_)));
            Err(rejected(&rejection, is_signed_in).into())
        }
    }
}

/// Anyone can register a web site as a redirect, so nobody is sent to one without a click.
/// Someone who has not signed in is sent nowhere at all.
fn rejected(Rejection { refusal, report }: &Rejection, is_signed_in: bool) -> Response<Body> {
    let link = match report {
        Some((redirect, location)) if is_signed_in && redirect.is_plain_http() => {
            return page::see_other(location);
        }
        Some((redirect, location)) => {
            Some((format!("Return to {}", redirect.destination()), location))
        }
        None => None,
    };
    let status = match oauth::status(refusal) {
        StatusCode::UNAUTHORIZED => StatusCode::BAD_REQUEST,
        status => status,
    };
    let link = link
        .as_ref()
        .map(|(label, location)| (label.as_str(), location.as_str()));
    page::show(
        status,
        &Notice {
            title: "This app cannot connect",
            text: &refusal.description,
            link,
        },
    )
}
