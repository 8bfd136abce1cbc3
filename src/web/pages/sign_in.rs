//! The sign-in page, and signing out.

use std::time::Duration;

use askama::Template;
use http::request::Parts;
use http::{Request, Response, StatusCode};

use crate::config::{Secret, unquote};
use crate::error::{Code, Error};
use crate::oauth::{AuthorizationServer, Params, SignInError, UserCredentials, paths};
use crate::ports::Body;
use crate::strings::count;
use crate::web::log::{Event, SignInOutcome};
use crate::web::page::{self, Notice, PageResult};
use crate::web::paths::{ACCOUNT, SIGN_IN};
use crate::web::{cookie, form, reply, request, user};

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

pub(crate) async fn show(auth: &AuthorizationServer<'_>, head: &Parts) -> PageResult {
    show_form(auth, head, &request::query(head), StatusCode::OK, None).await
}

pub(crate) async fn submit(auth: &AuthorizationServer<'_>, request: Request<Body>) -> PageResult {
    let (head, body) = request.into_parts();
    let fields = form::read_with_csrf_check(auth, &head, body, cookie::FORM).await?;
    let again =
        async |status, problem: &str| show_form(auth, &head, &fields, status, Some(problem)).await;
    let Some(credentials) = read_credentials(&fields) else {
        return again(
            StatusCode::BAD_REQUEST,
            "Enter your username and password, or an API key.",
        )
        .await;
    };
    let refused_message = match credentials {
        UserCredentials::Password { .. } => {
            "Audiobookshelf did not accept that username and password."
        }
        UserCredentials::ApiKey(_) => "Audiobookshelf did not accept that API key.",
    };
    let outcome = auth
        .authenticator()
        .sign_in(credentials, &request::client_info(auth, &head))
        .await;
    log(auth, outcome.as_ref().err());
    match outcome {
        Ok(cookies) => {
            if let Some(previous) = user::by_cookie(auth, &head).await? {
                auth.browsers().sign_out(&previous.browser).await?;
            }
            let response = page::see_other(&auth.url(next(&fields)));
            let response = cookie::SESSION.set(auth, &cookies.session, response);
            Ok(cookie::DEVICE.set(auth, &cookies.device, response))
        }
        Err(SignInError::Refused) => again(StatusCode::FORBIDDEN, refused_message).await,
        Err(SignInError::Throttled(wait)) => {
            let response = again(StatusCode::TOO_MANY_REQUESTS, &throttled_message(wait)).await?;
            Ok(reply::retry_after(response, wait))
        }
        Err(SignInError::Failed(error)) => {
            again(StatusCode::SERVICE_UNAVAILABLE, public_message(&error)).await
        }
    }
}

pub(crate) async fn sign_out(auth: &AuthorizationServer<'_>, request: Request<Body>) -> PageResult {
    let (head, body) = request.into_parts();
    form::read_with_csrf_check(auth, &head, body, cookie::SESSION).await?;
    if let Some(user) = user::by_cookie(auth, &head).await? {
        auth.browsers().sign_out(&user.browser).await?;
    }
    Ok(cookie::SESSION.clear(auth, page::see_other(SIGN_IN)))
}

pub(crate) async fn sign_out_everywhere(
    auth: &AuthorizationServer<'_>,
    request: Request<Body>,
) -> PageResult {
    let (user, _) = form::posted_despite_outage(auth, request).await?;
    auth.browsers().sign_out_everywhere(&user.browser).await?;
    let text = "All your browsers are signed out, and all your apps are disconnected.";
    Ok(signed_out(auth, "Signed out everywhere", text))
}

/// Tells a user why their browser is no longer signed in.
pub(crate) fn signed_out(auth: &AuthorizationServer, title: &str, text: &str) -> Response<Body> {
    let link = Some(("Sign in again", SIGN_IN));
    let notice = page::show(StatusCode::OK, &Notice { title, text, link });
    cookie::SESSION.clear(auth, notice)
}

async fn show_form(
    auth: &AuthorizationServer<'_>,
    head: &Parts,
    fields: &Params,
    status: StatusCode,
    problem: Option<&str>,
) -> PageResult {
    let existing = cookie::FORM
        .read(auth, head)
        .filter(|value| hex::decode(value).is_ok_and(|bytes| bytes.len() == 16));
    let nonce = existing.map_or_else(|| auth.ports.random.id(), Into::into);
    let page = SignIn {
        csrf: auth.browsers().csrf_token(&nonce),
        next: next(fields),
        is_for_app: next(fields).starts_with(paths::AUTHORIZE),
        signed_in_as: user::signed_in_despite_outage(auth, head)
            .await?
            .map(|user| user.browser.username),
        username: fields.get("username").unwrap_or_default(),
        uses_key: fields.get("api_key").is_some(),
        problem,
    };
    Ok(cookie::FORM.set(auth, &nonce, page::show(status, &page)))
}

/// Reads the credentials from the form. An empty password is never tried, although Audiobookshelf
/// lets a root user have one.
fn read_credentials(fields: &Params) -> Option<UserCredentials<'_>> {
    match fields
        .get("api_key")
        .and_then(|key| unquote(key).split_whitespace().next_back())
    {
        Some(key) => Some(UserCredentials::ApiKey(Secret::new(key))),
        None => Some(UserCredentials::Password {
            username: fields.get("username")?.trim(),
            password: Secret::new(fields.get("password")?),
        }),
    }
}

/// Returns the path to go to after signing in. It is appended to `BASE_URL`, so it cannot lead to
/// another site.
fn next(fields: &Params) -> &str {
    let is_path =
        |next: &&str| next.starts_with('/') && next.bytes().all(|byte| byte.is_ascii_graphic());
    fields.get("next").filter(is_path).unwrap_or(ACCOUNT)
}

fn throttled_message(wait: Duration) -> String {
    let minutes = wait.as_secs().div_ceil(60).max(1) as usize;
    format!(
        "There have been too many attempts. Try again in {}.",
        count(minutes, "minute", "minutes")
    )
}

/// Describes a failure without details, because anyone can see this page. The log has them.
fn public_message(error: &Error) -> &str {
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

fn log(auth: &AuthorizationServer, error: Option<&SignInError>) {
    let outcome = match error {
        None => SignInOutcome::Ok,
        Some(SignInError::Refused) => SignInOutcome::Refused,
        Some(SignInError::Throttled(_)) => SignInOutcome::Throttled,
        Some(SignInError::Failed(error)) => SignInOutcome::Failed(error),
    };
    Event::SignIn { outcome }.write_to(&*auth.ports.log);
}
