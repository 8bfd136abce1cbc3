//! The routes that exist only where people can sign in.

use http::{Method, Request, Response};

use super::narration;
use super::oauth::Endpoint;
use super::pages::{account, approval, openid, sign_in};
use super::paths::{ACCOUNT, SIGN_IN};
use crate::oauth::{AuthorizationServer, paths};
use crate::ports::Body;

/// Returns `None` if no route matches the request.
pub(super) async fn handle(
    auth: &AuthorizationServer<'_>,
    request: Request<Body>,
) -> Option<Response<Body>> {
    let path = request.uri().path().trim_end_matches('/');
    if let Some(endpoint) = Endpoint::at(path) {
        return Some(endpoint.handle(auth, request).await);
    }
    let outcome = match (request.method(), path) {
        (&Method::GET, paths::AUTHORIZE) => approval::show(auth, &request.into_parts().0).await,
        (&Method::POST, paths::AUTHORIZE) => approval::decide(auth, request).await,
        (&Method::GET, SIGN_IN) => sign_in::show(auth, &request.into_parts().0).await,
        (&Method::POST, SIGN_IN) => sign_in::submit(auth, request).await,
        (&Method::POST, "/sign-in/openid") => openid::start(auth, request).await,
        (&Method::GET, paths::OPENID_CALLBACK) => {
            openid::finish(auth, &request.into_parts().0).await
        }
        (&Method::POST, "/sign-out") => sign_in::sign_out(auth, request).await,
        (&Method::POST, "/sign-out-everywhere") => {
            sign_in::sign_out_everywhere(auth, request).await
        }
        (&Method::GET, ACCOUNT) => account::show(auth, &request.into_parts().0).await,
        (&Method::POST, "/account/disconnect") => account::disconnect(auth, request).await,
        _ => narration::handle(auth, request).await?,
    };
    Some(outcome.unwrap_or_else(Into::into))
}
