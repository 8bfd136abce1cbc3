//! The sign-in page, and signing out.

use std::time::Duration;

use askama::Template;
use http::request::Parts;
use http::{Request, Response, StatusCode};
use url::Position;

use crate::abs::api::auth::SignInMethods;
use crate::config::{Secret, unquote};
use crate::error::{Code, Error};
use crate::oauth::{AuthorizationServer, Cookies, Params, SignInError, UserCredentials, paths};
use crate::ports::Body;
use crate::strings::count;
use crate::web::log::{Event, SignInOutcome};
use crate::web::page::{self, Notice, PageResult};
use crate::web::paths::SIGN_IN;
use crate::web::{cookie, form, reply, request, user};

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    form: &'a Form<'a>,
    csrf: String,
    /// Audiobookshelf's host and port.
    server: &'a str,
    methods: SignInMethods,
    app_name: Option<String>,
    signed_in_as: Option<String>,
    problem: Option<&'a str>,
}

/// The sign-in form, with what the user has entered so far.
pub(super) struct Form<'a> {
    auth: &'a AuthorizationServer<'a>,
    head: &'a Parts,
    pub next: &'a str,
    username: &'a str,
    uses_key: bool,
}

impl<'a> Form<'a> {
    pub(super) fn blank(auth: &'a AuthorizationServer<'a>, head: &'a Parts, next: &'a str) -> Self {
        Self {
            auth,
            head,
            next,
            username: "",
            uses_key: false,
        }
    }

    fn filled(auth: &'a AuthorizationServer<'a>, head: &'a Parts, fields: &'a Params) -> Self {
        Self {
            username: fields.get("username").unwrap_or_default(),
            uses_key: fields.get("api_key").is_some(),
            ..Self::blank(auth, head, form::next(fields))
        }
    }

    pub(super) async fn show(&self, status: StatusCode, problem: Option<&str>) -> PageResult {
        let Self { auth, head, .. } = *self;
        let existing = cookie::FORM
            .read(auth, head)
            .filter(|value| hex::decode(value).is_ok_and(|bytes| bytes.len() == 16));
        let nonce = existing.map_or_else(|| auth.ports.random.id(), Into::into);
        let methods = auth.authenticator().methods().await.ok();
        let outage = "Audiobookshelf is not answering, so some ways to sign in may be missing. \
                      Reload this page in a moment.";
        let page = SignIn {
            form: self,
            csrf: auth.browsers().csrf_token(&nonce),
            server: auth.config.upstream.as_ref().map_or("", |upstream| {
                &upstream.public_url[Position::BeforeHost..Position::AfterPort]
            }),
            problem: problem.or(methods.is_none().then_some(outage)),
            methods: methods.unwrap_or(SignInMethods {
                has_passwords: true,
                openid_label: None,
            }),
            app_name: self.app_name().await,
            signed_in_as: user::signed_in_despite_outage(auth, head)
                .await?
                .map(|user| user.browser.username),
        };
        Ok(cookie::FORM.set(auth, &nonce, page::show(status, &page)))
    }

    /// Logs a failed sign-in, and shows the form again. `refusal` explains `SignInError::Refused`.
    pub(super) async fn show_error(&self, error: SignInError, refusal: &str) -> PageResult {
        log(self.auth, Some(&error));
        let (status, problem) = match &error {
            SignInError::Refused => (StatusCode::FORBIDDEN, refusal),
            SignInError::Throttled(wait) => {
                (StatusCode::TOO_MANY_REQUESTS, &*throttled_message(*wait))
            }
            SignInError::Failed(error) => (StatusCode::SERVICE_UNAVAILABLE, public_message(error)),
        };
        let response = self.show(status, Some(problem)).await?;
        Ok(match error {
            SignInError::Throttled(wait) => reply::retry_after(response, wait),
            _ => response,
        })
    }

    /// Returns the name of the app whose approval page comes next.
    async fn app_name(&self) -> Option<String> {
        let query = self.next.strip_prefix(paths::AUTHORIZE)?.split_once('?')?.1;
        let params = Params::parse(query.as_bytes());
        let client_info = request::client_info(self.auth, self.head);
        let request = self
            .auth
            .authorization()
            .validate(&params, &client_info)
            .await;
        Some(request.ok()?.app.name)
    }
}

pub(crate) async fn show(auth: &AuthorizationServer<'_>, head: &Parts) -> PageResult {
    let query = request::query(head);
    Form::filled(auth, head, &query)
        .show(StatusCode::OK, None)
        .await
}

pub(crate) async fn submit(auth: &AuthorizationServer<'_>, request: Request<Body>) -> PageResult {
    let (head, body) = request.into_parts();
    let fields = form::read_with_csrf_check(auth, &head, body, cookie::FORM).await?;
    let form = Form::filled(auth, &head, &fields);
    let Some(credentials) = read_credentials(&fields) else {
        let problem = "Enter your username and password, or an API key.";
        return form.show(StatusCode::BAD_REQUEST, Some(problem)).await;
    };
    let refusal = match credentials {
        UserCredentials::Password { .. } => {
            "Audiobookshelf did not accept that username and password."
        }
        UserCredentials::ApiKey(_) => "Audiobookshelf did not accept that API key.",
    };
    let client_info = request::client_info(auth, &head);
    match auth
        .authenticator()
        .sign_in(credentials, &client_info)
        .await
    {
        Ok(cookies) => complete(auth, &head, &cookies, form.next).await,
        Err(error) => form.show_error(error, refusal).await,
    }
}

/// Gives the browser its new session in place of any earlier one, and sends it on to `next`.
pub(super) async fn complete(
    auth: &AuthorizationServer<'_>,
    head: &Parts,
    cookies: &Cookies,
    next: &str,
) -> PageResult {
    log(auth, None);
    if let Some(previous) = user::by_cookie(auth, head).await? {
        auth.browsers().sign_out(&previous.browser).await?;
    }
    let response = cookie::SESSION.set(auth, &cookies.session, page::see_other(&auth.url(next)));
    Ok(cookie::DEVICE.set(auth, &cookies.device, response))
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
            "Audiobookshelf could not sign you in. Try again; this server's log has the cause."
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
