//! The authorization endpoint: the page on which a user approves an app.

use askama::Template;
use http::request::Parts;
use http::{Request, Response, StatusCode};

use crate::auth::Scope;
use crate::oauth::{AuthorizationRequest, AuthorizationServer, AuthorizeError};
use crate::ports::Body;
use crate::web::page::{self, Notice, PageResult};
use crate::web::{form, oauth, request, user};

#[derive(Template)]
#[template(path = "approval.html")]
struct Approval<'a> {
    request: &'a AuthorizationRequest,
    permissions: Vec<Permission>,
    username: &'a str,
    csrf: &'a str,
    action: &'a str,
    switch_account: &'a str,
}

impl Approval<'_> {
    fn was_refused(&self, permission: &Permission) -> bool {
        let mut refused = self.request.refused.iter();
        permission.is_optional && refused.any(|scope| scope.name() == permission.name)
    }
}

/// A scope in plain words.
pub(crate) struct Permission {
    pub name: &'static str,
    pub title: &'static str,
    pub detail: &'static str,
    /// True if the scope lets the app change or spend something, so the user may untick it.
    pub is_optional: bool,
}

impl Permission {
    /// Describes a scope. If the server `can_publish`, write access also lets an app upload a
    /// narration.
    pub(crate) fn of(scope: &Scope, can_publish: bool) -> Self {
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

pub(crate) async fn show(auth: &AuthorizationServer<'_>, head: &Parts) -> PageResult {
    let mut request = validated_request(auth, head).await?;
    let sign_in = user::sign_in_url(head);
    match user::signed_in(auth, head).await? {
        Some(user)
            if auth
                .authorization()
                .prepare(&user.browser, &mut request)
                .await? =>
        {
            let can_publish = auth.config.narration.library.is_some()
                && auth.scopes.contains(&Scope::AudioGenerate);
            let page = Approval {
                request: &request,
                permissions: request
                    .scopes
                    .iter()
                    .map(|scope| Permission::of(scope, can_publish))
                    .collect(),
                username: &user.browser.username,
                csrf: &user.csrf,
                action: request::path_and_query(head),
                switch_account: &sign_in,
            };
            Ok(page::show_with_external_redirect(StatusCode::OK, &page))
        }
        _ => Ok(page::see_other(&auth.url(&sign_in))),
    }
}

pub(crate) async fn decide(auth: &AuthorizationServer<'_>, request: Request<Body>) -> PageResult {
    let (head, body) = request.into_parts();
    let (user, form) = form::posted(auth, Request::from_parts(head.clone(), body)).await?;
    let mut request = validated_request(auth, &head).await?;
    if form.get("decision") != Some("allow") {
        return Ok(page::see_other(&auth.authorization().deny(&request)));
    }
    auth.authorization()
        .prepare(&user.browser, &mut request)
        .await?;
    let chosen = form.all("scope").filter_map(Scope::named).collect();
    let callback = auth
        .authorization()
        .approve(&user.browser, &request, &chosen)
        .await?;
    Ok(page::see_other(
        &callback.unwrap_or_else(|| user::sign_in_url(&head)),
    ))
}

async fn validated_request(
    auth: &AuthorizationServer<'_>,
    head: &Parts,
) -> PageResult<AuthorizationRequest> {
    let (query, client_info) = (request::query(head), request::client_info(auth, head));
    match auth.authorization().validate(&query, &client_info).await {
        Ok(request) => Ok(request),
        Err(error) => {
            let is_signed_in = matches!(user::signed_in(auth, head).await, Ok(Some(_)));
            Err(error_page(&error, is_signed_in).into())
        }
    }
}

/// Reports an invalid request. Anyone can register a web site as a redirect URI, so nobody is sent
/// to one without a click, and a user who is not signed in is never redirected.
fn error_page(
    AuthorizeError {
        cause,
        error_redirect,
    }: &AuthorizeError,
    is_signed_in: bool,
) -> Response<Body> {
    let link = match error_redirect {
        Some((redirect, location)) if is_signed_in && redirect.is_plain_http() => {
            return page::see_other(location);
        }
        Some((redirect, location)) => {
            Some((format!("Return to {}", redirect.destination()), location))
        }
        None => None,
    };
    let status = match oauth::status(cause) {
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
            text: &cause.description,
            link,
        },
    )
}
