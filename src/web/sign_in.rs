//! The sign-in page, and signing out.

use std::time::Duration;

use askama::Template;
use http::request::Parts;
use http::{Request, Response, StatusCode};
use serde_json::json;

use super::page::{Notice, Outcome};
use super::{account, cookie, page, reply, visitor};
use crate::config::{Secret, unquote};
use crate::error::{Code, Error};
use crate::oauth::{AuthorizationServer, Params, Proof, SignInError, paths};
use crate::ports::Body;
use crate::strings::count;

pub const PATH: &str = "/sign-in";

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    csrf: String,
    next: &'a str,
    is_for_app: bool,
    signed_in_as: Option<String>,
    username: &'a str,
    uses_key: bool,
    problem: Option<&'a str>,
}

pub async fn show(authority: &AuthorizationServer<'_>, head: &Parts) -> Outcome {
    form(authority, head, &visitor::query(head), StatusCode::OK, None).await
}

pub async fn submit(authority: &AuthorizationServer<'_>, request: Request<Body>) -> Outcome {
    let (head, body) = request.into_parts();
    let fields = visitor::own_form(authority, &head, body, cookie::FORM).await?;
    let again =
        async |status, problem: &str| form(authority, &head, &fields, status, Some(problem)).await;
    let Some(proof) = proof(&fields) else {
        return again(
            StatusCode::BAD_REQUEST,
            "Enter your username and password, or an API key.",
        )
        .await;
    };
    let refusal = match proof {
        Proof::Password { .. } => "Audiobookshelf did not accept that username and password.",
        Proof::ApiKey(_) => "Audiobookshelf did not accept that API key.",
    };
    let outcome = authority
        .sign_in(proof, &visitor::stranger(authority, &head))
        .await;
    log(authority, outcome.as_ref().err());
    match outcome {
        Ok(cookies) => {
            if let Some(previous) = visitor::by_cookie(authority, &head).await? {
                authority.sign_out(&previous.browser).await?;
            }
            let response = page::see_other(&authority.url(next(&fields)));
            let response = cookie::SESSION.set(authority, &cookies.session, response);
            Ok(cookie::DEVICE.set(authority, &cookies.device, response))
        }
        Err(SignInError::Refused) => again(StatusCode::FORBIDDEN, refusal).await,
        Err(SignInError::Throttled(wait)) => {
            let response = again(StatusCode::TOO_MANY_REQUESTS, &too_many(wait)).await?;
            Ok(reply::retry_after(response, wait))
        }
        Err(SignInError::Failed(error)) => {
            again(StatusCode::SERVICE_UNAVAILABLE, explain(&error)).await
        }
    }
}

pub async fn sign_out(authority: &AuthorizationServer<'_>, request: Request<Body>) -> Outcome {
    let (head, body) = request.into_parts();
    visitor::own_form(authority, &head, body, cookie::SESSION).await?;
    if let Some(visitor) = visitor::by_cookie(authority, &head).await? {
        authority.sign_out(&visitor.browser).await?;
    }
    Ok(cookie::SESSION.clear(authority, page::see_other(PATH)))
}

pub async fn sign_out_everywhere(
    authority: &AuthorizationServer<'_>,
    request: Request<Body>,
) -> Outcome {
    let (visitor, _) = visitor::posted_despite_outage(authority, request).await?;
    authority.sign_out_everywhere(&visitor.browser).await?;
    let text = "All your browsers are signed out, and all your apps are disconnected.";
    Ok(signed_out(authority, "Signed out everywhere", text))
}

/// Tells a person why their browser is no longer signed in.
pub fn signed_out(authority: &AuthorizationServer, title: &str, text: &str) -> Response<Body> {
    let link = Some(("Sign in again", PATH));
    let notice = page::show(StatusCode::OK, &Notice { title, text, link });
    cookie::SESSION.clear(authority, notice)
}

async fn form(
    authority: &AuthorizationServer<'_>,
    head: &Parts,
    fields: &Params,
    status: StatusCode,
    problem: Option<&str>,
) -> Outcome {
    let existing = cookie::FORM
        .read(authority, head)
        .filter(|value| hex::decode(value).is_ok_and(|bytes| bytes.len() == 16));
    let nonce = existing.map_or_else(|| authority.ports().random.id(), Into::into);
    let page = SignIn {
        csrf: authority.form_token(&nonce),
        next: next(fields),
        is_for_app: next(fields).starts_with(paths::AUTHORIZE),
        signed_in_as: visitor::signed_in_despite_outage(authority, head)
            .await?
            .map(|visitor| visitor.browser.username),
        username: fields.get("username").unwrap_or_default(),
        uses_key: fields.get("api_key").is_some(),
        problem,
    };
    Ok(cookie::FORM.set(authority, &nonce, page::show(status, &page)))
}

/// An empty password is never tried, although Audiobookshelf lets a root user have one.
fn proof(fields: &Params) -> Option<Proof<'_>> {
    match fields
        .get("api_key")
        .and_then(|key| unquote(key).split_whitespace().next_back())
    {
        Some(key) => Some(Proof::ApiKey(Secret::new(key))),
        None => Some(Proof::Password {
            username: fields.get("username")?.trim(),
            password: Secret::new(fields.get("password")?),
        }),
    }
}

/// A path, which is put after `BASE_URL` and so cannot lead to another site.
fn next(fields: &Params) -> &str {
    let is_path =
        |next: &&str| next.starts_with('/') && next.bytes().all(|byte| byte.is_ascii_graphic());
    fields.get("next").filter(is_path).unwrap_or(account::PATH)
}

fn too_many(wait: Duration) -> String {
    let minutes = wait.as_secs().div_ceil(60).max(1) as usize;
    format!(
        "There have been too many attempts. Try again in {}.",
        count(minutes, "minute", "minutes")
    )
}

/// Anyone can see this page, so the details go to the log.
fn explain(error: &Error) -> &str {
    match error.code {
        Code::StateUnavailable => &error.message,
        Code::RateLimited => "Audiobookshelf is limiting sign-ins. Try again in a few minutes.",
        Code::UpstreamError => {
            "Audiobookshelf could not sign you in. If it allows only single sign-on, use an API key."
        }
        _ => {
            "Audiobookshelf could not be reached. Try again later; this server's log has the cause."
        }
    }
}

fn log(authority: &AuthorizationServer, error: Option<&SignInError>) {
    let outcome = match error {
        None => json!("ok"),
        Some(SignInError::Refused) => json!("refused"),
        Some(SignInError::Throttled(_)) => json!("throttled"),
        Some(SignInError::Failed(error)) => json!(error),
    };
    authority
        .ports()
        .log
        .line(&json!({"event": "sign_in", "outcome": outcome}).to_string());
}
