//! The routes that exist only where people can sign in.

use http::{Method, Request, Response};

use super::oauth::Endpoint;
use super::{account, approval, narration, sign_in};
use crate::oauth::{AuthorizationServer, paths};
use crate::ports::Body;

/// `None` if nothing is at the request's address.
pub async fn handle(
    authority: &AuthorizationServer<'_>,
    request: Request<Body>,
) -> Option<Response<Body>> {
    let path = request.uri().path().trim_end_matches('/');
    if let Some(endpoint) = Endpoint::at(path) {
        return Some(endpoint.handle(authority, request).await);
    }
    let outcome = match (request.method(), path) {
        (&Method::GET, paths::AUTHORIZE) => {
            approval::show(authority, &request.into_parts().0).await
        }
        (&Method::POST, paths::AUTHORIZE) => approval::decide(authority, request).await,
        (&Method::GET, sign_in::PATH) => sign_in::show(authority, &request.into_parts().0).await,
        (&Method::POST, sign_in::PATH) => sign_in::submit(authority, request).await,
        (&Method::POST, "/sign-out") => sign_in::sign_out(authority, request).await,
        (&Method::POST, "/sign-out-everywhere") => {
            sign_in::sign_out_everywhere(authority, request).await
        }
        (&Method::GET, account::PATH) => account::show(authority, &request.into_parts().0).await,
        (&Method::POST, "/account/disconnect") => account::disconnect(authority, request).await,
        _ => narration::handle(authority, request).await?,
    };
    Some(outcome.unwrap_or_else(Into::into))
}
