//! Signs a user in through Audiobookshelf's OpenID provider, by the flow that its mobile apps use.

use http::StatusCode;
use http::header::{COOKIE, LOCATION, SET_COOKIE};
use url::Url;

use super::client::{AuthClient, CHECK_DEADLINE, UserIdentity, blame_proxy, with_kind};
use super::session::Session;
use crate::abs::route::Route;
use crate::config::Secret;
use crate::error::{Code, Error, Result};
use crate::outbound::{self, Kind, header_text};

/// Audiobookshelf finds the flow by the first cookie, and replies with JSON because of the second.
const FLOW_COOKIES: [&str; 2] = ["connect.sid=", "auth_method="];

/// The ways to sign in that Audiobookshelf offers, apart from API keys, which always work.
pub struct SignInMethods {
    pub has_passwords: bool,
    /// The label of the button for the OpenID provider, if there is one.
    pub openid_label: Option<String>,
}

pub struct OpenIdStart {
    pub provider_url: Url,
    /// The cookies that [`AuthClient::finish_openid`] needs.
    pub cookies: Secret,
}

impl AuthClient {
    pub async fn sign_in_methods(&self) -> Result<SignInMethods> {
        let client = self.anonymous_client();
        let status = self.ports.clock.timeout(CHECK_DEADLINE, client.status());
        let too_slow = |_| Error::new(Code::Timeout, "Audiobookshelf did not give its status.");
        let status = status.await.map_err(too_slow)??;
        let offers = |method| status.auth_methods.iter().any(|name| name == method);
        let label = match status.auth_form_data.openid_button_text.trim() {
            "" => "Sign in with OpenID",
            label => label,
        };
        Ok(SignInMethods {
            has_passwords: offers("local"),
            openid_label: offers("openid").then(|| label.into()),
        })
    }

    /// Begins a sign-in. Returns `None` if `callback` is not an allowed mobile redirect URI.
    pub async fn start_openid(
        &self,
        callback: &str,
        state: &str,
        challenge: &str,
    ) -> Result<Option<OpenIdStart>> {
        let route = Route::get("/auth/openid")
            .query("response_type", "code")
            .query("redirect_uri", callback)
            .query("state", state)
            .query("code_challenge", challenge)
            .query("code_challenge_method", "S256");
        let route = with_kind(Kind::AudiobookshelfSession, route);
        let public = self.at_public_address();
        let client = public.anonymous_client();
        let reply = public
            .send(&client, &route, ("cache-control", "no-store"))
            .await?;
        let (status, headers) = (reply.head.status, &reply.head.headers);
        if status == StatusCode::BAD_REQUEST && reply.body.as_deref() == Ok(b"Invalid redirect_uri")
        {
            return Ok(None);
        }
        let cookies = FLOW_COOKIES.iter().map(|name| {
            let values = headers.get_all(SET_COOKIE).into_iter();
            let mut pairs = values.filter_map(|value| value.to_str().ok()?.split(';').next());
            pairs.find(|pair| pair.starts_with(name))
        });
        let provider_url = header_text(headers, LOCATION)
            .and_then(|location| Url::parse(location).ok())
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        // An access proxy redirects too, but it does not set these cookies.
        match provider_url.zip(cookies.collect::<Option<Vec<_>>>()) {
            Some((provider_url, cookies)) => Ok(Some(OpenIdStart {
                provider_url,
                cookies: Secret::new(cookies.join("; ")),
            })),
            None if status.is_success() => Err(client.diagnosis(&route).unexpected(&reply)),
            None => Err(blame_proxy(client.diagnosis(&route).refusal(&reply))),
        }
    }

    /// Exchanges the provider's code for a session, which works only once. Returns `None` if
    /// Audiobookshelf has no active user for the person.
    pub async fn finish_openid(
        &self,
        state: &str,
        code: &str,
        verifier: &Secret,
        cookies: &Secret,
    ) -> Result<Option<(UserIdentity, Session)>> {
        let route = Route::get("/auth/openid/callback")
            .query("state", state)
            .query("code", code)
            .query("code_verifier", verifier.expose());
        let route = with_kind(Kind::AudiobookshelfSession, route);
        let client = self.anonymous_client();
        client.keep_out_of_messages(verifier);
        for (_, value) in cookies
            .expose()
            .split("; ")
            .filter_map(|pair| pair.split_once('='))
        {
            client.keep_out_of_messages(&Secret::new(value));
        }
        let mut request = client.request_with(&route, (COOKIE.as_str(), cookies.expose()))?;
        // A cookie in `AUDIOBOOKSHELF_HEADERS` has replaced ours, and both are needed.
        if let Some(configured) = header_text(&self.upstream.headers, COOKIE)
            && let Ok(both) = format!("{configured}; {}", cookies.expose()).parse()
        {
            request.headers_mut().insert(COOKIE, both);
        }
        let reply = outbound::exchange(&self.ports, route.kind, self.ports.clock.now(), request)
            .await
            .map_err(|failure| client.diagnosis(&route).failure(&failure))?;
        let location = header_text(&reply.head.headers, LOCATION).unwrap_or_default();
        match location.split_once("/login?error=") {
            Some((_, reason)) if reason.starts_with("Unauthorized") => Ok(None),
            Some(_) => Err(Error::new(
                Code::UpstreamError,
                "Audiobookshelf could not complete the sign-in with its OpenID provider. Its log says why.",
            )),
            None => self.read_tokens(&client, &route, &reply).map(Some),
        }
    }

    /// Audiobookshelf tells the provider to return the browser to the host that the first request
    /// named, so that request goes to the address that browsers use. The configured headers are
    /// credentials for `AUDIOBOOKSHELF_URL`, and go to no other origin.
    fn at_public_address(&self) -> Self {
        let mut public = self.clone();
        if self.upstream.public_url.origin() != self.upstream.url.origin() {
            public.upstream.url = self.upstream.public_url.clone();
            public.upstream.headers.clear();
        }
        public
    }
}
