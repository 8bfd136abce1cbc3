//! The OAuth endpoints that apps call. They read no cookie, so any web page may call them too.

use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_ORIGIN, ALLOW, WWW_AUTHENTICATE,
};
use http::{Method, Request, Response, StatusCode};

use super::reply::{self, to_json, with_header};
use super::request::{MAX_FORM_BYTES, client_info};
use crate::oauth::{AuthorizationServer, ClientCredentials, OAuthError, Params, paths};
use crate::ports::Body;

#[derive(Clone, Copy)]
pub(super) enum Endpoint {
    ResourceMetadata,
    ServerMetadata,
    Register,
    Token,
    Revoke,
}

impl Endpoint {
    pub(super) fn at(path: &str) -> Option<Self> {
        Some(match path {
            paths::RESOURCE_METADATA | paths::ROOT_RESOURCE_METADATA => Self::ResourceMetadata,
            paths::SERVER_METADATA => Self::ServerMetadata,
            paths::REGISTER => Self::Register,
            paths::TOKEN => Self::Token,
            paths::REVOKE => Self::Revoke,
            _ => return None,
        })
    }

    pub(super) async fn handle(
        self,
        auth: &AuthorizationServer<'_>,
        request: Request<Body>,
    ) -> Response<Body> {
        let method = match self {
            Self::ResourceMetadata | Self::ServerMetadata => Method::GET,
            _ => Method::POST,
        };
        let response = if request.method() == Method::OPTIONS {
            with_header(
                reply::empty(StatusCode::NO_CONTENT),
                ACCESS_CONTROL_ALLOW_HEADERS,
                "*, authorization",
            )
        } else if request.method() != method
            && (request.method(), &method) != (&Method::HEAD, &Method::GET)
        {
            with_header(
                reply::empty(StatusCode::METHOD_NOT_ALLOWED),
                ALLOW,
                method.as_str(),
            )
        } else {
            let status = match self {
                Self::Register => StatusCode::CREATED,
                _ => StatusCode::OK,
            };
            let outcome = self.response_body(auth, request).await;
            outcome.map_or_else(error_response, |json| reply::json(status, json))
        };
        with_header(response, ACCESS_CONTROL_ALLOW_ORIGIN, "*")
    }

    async fn response_body(
        self,
        auth: &AuthorizationServer<'_>,
        request: Request<Body>,
    ) -> Result<String, OAuthError> {
        let (head, body) = request.into_parts();
        let body = body.collect(&head.headers, MAX_FORM_BYTES).await;
        let body = body.map_err(|_| {
            OAuthError::invalid_request("The body is over the limit of 16 KB, or was cut short.")
        })?;
        let form = Params::parse(&body);
        let client = || ClientCredentials::read(&head.headers, &form);
        Ok(match self {
            Self::ResourceMetadata => to_json(&auth.resource_metadata()),
            Self::ServerMetadata => to_json(&auth.server_metadata()),
            Self::Register => {
                let sender = client_info(auth, &head);
                to_json(&auth.clients().register(&body, &sender).await?)
            }
            Self::Token => to_json(&auth.tokens().exchange(&form, client()?).await?),
            Self::Revoke => {
                auth.tokens().revoke(&form, client()?).await?;
                "{}".into()
            }
        })
    }
}

pub(super) fn status(error: &OAuthError) -> StatusCode {
    match error.error {
        _ if error.retry_after.is_some() => StatusCode::TOO_MANY_REQUESTS,
        OAuthError::UNAVAILABLE => StatusCode::SERVICE_UNAVAILABLE,
        OAuthError::INVALID_CLIENT => StatusCode::UNAUTHORIZED,
        OAuthError::ACCESS_DENIED => StatusCode::FORBIDDEN,
        _ => StatusCode::BAD_REQUEST,
    }
}

fn error_response(error: OAuthError) -> Response<Body> {
    let response = reply::json(status(&error), to_json(&error));
    match (error.retry_after, error.error) {
        (Some(wait), _) => reply::retry_after(response, wait),
        (None, OAuthError::INVALID_CLIENT) => {
            with_header(response, WWW_AUTHENTICATE, "Basic realm=\"clients\"")
        }
        _ => response,
    }
}
