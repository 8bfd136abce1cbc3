//! Sends the browser to Audiobookshelf's OpenID provider, and receives it back.

use askama::Template;
use http::request::Parts;
use http::{Request, StatusCode};
use url::Url;

use super::sign_in::{self, Form};
use crate::oauth::{AuthorizationServer, paths};
use crate::ports::Body;
use crate::web::page::{self, Notice, PageResult};
use crate::web::paths::SIGN_IN;
use crate::web::{cookie, form, request};

/// This page leaves by a refresh. Browsers apply `form-action` to every redirect that follows a
/// form, so a redirect would need the password page to drop that policy.
#[derive(Template)]
#[template(path = "to_provider.html")]
struct ToProvider {
    url: Url,
}

pub(crate) async fn start(auth: &AuthorizationServer<'_>, request: Request<Body>) -> PageResult {
    let (head, body) = request.into_parts();
    let fields = form::read_with_csrf_check(auth, &head, body, cookie::FORM).await?;
    let form = Form::blank(auth, &head, form::next(&fields));
    let authenticator = auth.authenticator();
    let methods = authenticator.methods().await;
    if methods.is_ok_and(|methods| methods.openid_label.is_none()) {
        let problem = "Audiobookshelf does not offer single sign-on.";
        return form.show(StatusCode::BAD_REQUEST, Some(problem)).await;
    }
    let browser = cookie::FORM.read(auth, &head).unwrap_or_default();
    let client_info = request::client_info(auth, &head);
    match authenticator
        .start_openid(browser, form.next, &client_info)
        .await
    {
        Ok(url) => Ok(page::show(StatusCode::OK, &ToProvider { url })),
        Err(error) => {
            let refusal = format!(
                "Single sign-on is not set up for this server yet. An administrator must add {} to \
                 Allowed Mobile Redirect URIs in Audiobookshelf, under Settings → Authentication.",
                auth.url(paths::OPENID_CALLBACK)
            );
            form.show_error(error, &refusal).await
        }
    }
}

pub(crate) async fn finish(auth: &AuthorizationServer<'_>, head: &Parts) -> PageResult {
    let (query, authenticator) = (request::query(head), auth.authenticator());
    let pending = match cookie::FORM.read(auth, head).zip(query.get("state")) {
        Some((browser, state)) => authenticator.take_pending(browser, state).await?,
        None => None,
    };
    let Some(pending) = pending else {
        let notice = Notice {
            title: "That sign-in has expired",
            text: "A sign-in works once, for ten minutes, in the browser that began it. If you were \
                   connecting an app, start again from the app.",
            link: Some(("Sign in again", SIGN_IN)),
        };
        return Ok(page::show(StatusCode::FORBIDDEN, &notice));
    };
    let form = Form::blank(auth, head, &pending.next);
    // Audiobookshelf passes a refusal at the provider on as the code `undefined`.
    let Some(code) = query.get("code").filter(|code| *code != "undefined") else {
        let problem = "The sign-in was cancelled, or your provider refused it.";
        return form.show(StatusCode::FORBIDDEN, Some(problem)).await;
    };
    match authenticator.finish_openid(&pending, code).await {
        Ok(cookies) => sign_in::complete(auth, head, &cookies, form.next).await,
        Err(error) => {
            let refusal = "Your provider signed you in, but Audiobookshelf has no active account \
                           for you. Ask its administrator.";
            form.show_error(error, refusal).await
        }
    }
}
