//! The OAuth endpoints that apps call. They read no cookie, so any web page may call them too.

use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_ORIGIN, ALLOW, WWW_AUTHENTICATE,
};
use http::{Method, Request, Response, StatusCode};
use serde_json::{Value, json};

use super::headers;
use super::reply::{self, with_header};
use super::visitor::{self, MAX_FORM_BYTES};
use crate::oauth::{AuthorizationServer, ClientAuth, Params, Refusal, paths};
use crate::ports::Body;

#[derive(Clone, Copy)]
pub enum Endpoint {
    ResourceMetadata,
    ServerMetadata,
    Register,
    Token,
    Revoke,
}

impl Endpoint {
    pub fn at(path: &str) -> Option<Self> {
        Some(match path {
            paths::RESOURCE_METADATA | paths::ROOT_RESOURCE_METADATA => Self::ResourceMetadata,
            paths::SERVER_METADATA => Self::ServerMetadata,
            paths::REGISTER => Self::Register,
            paths::TOKEN => Self::Token,
            paths::REVOKE => Self::Revoke,
            _ => return None,
        })
    }

    pub async fn handle(
        self,
        authority: &AuthorizationServer<'_>,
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
            let outcome = self.answer(authority, request).await;
            outcome.map_or_else(refuse, |json| reply::json(status, json.to_string()))
        };
        with_header(response, ACCESS_CONTROL_ALLOW_ORIGIN, "*")
    }

    async fn answer(
        self,
        authority: &AuthorizationServer<'_>,
        request: Request<Body>,
    ) -> Result<Value, Refusal> {
        let (head, body) = request.into_parts();
        let body = body.collect(&head.headers, MAX_FORM_BYTES).await;
        let body = body.map_err(|_| {
            Refusal::invalid_request("The body is over the limit of 16 KB, or was cut short.")
        })?;
        let form = Params::parse(&body);
        let client = || ClientAuth::read(headers::credentials(&head.headers, "basic"), &form);
        match self {
            Self::ResourceMetadata => Ok(authority.resource_metadata()),
            Self::ServerMetadata => Ok(authority.server_metadata()),
            Self::Register => {
                authority
                    .register(&body, &visitor::stranger(authority, &head))
                    .await
            }
            Self::Token => authority.exchange(&form, client()?).await,
            Self::Revoke => authority.revoke(&form, client()?).await.map(|()| json!({})),
        }
    }
}

pub fn status(refusal: &Refusal) -> StatusCode {
    match refusal.error {
        _ if refusal.retry_after.is_some() => StatusCode::TOO_MANY_REQUESTS,
        Refusal::UNAVAILABLE => StatusCode::SERVICE_UNAVAILABLE,
        Refusal::INVALID_CLIENT => StatusCode::UNAUTHORIZED,
        Refusal::ACCESS_DENIED => StatusCode::FORBIDDEN,
        _ => StatusCode::BAD_REQUEST,
    }
}

fn refuse(refusal: Refusal) -> Response<Body> {
    let json = json!({"error": refusal.error, "error_description": refusal.description});
    let response = reply::json(status(&refusal), json.to_string());
    match (refusal.retry_after, refusal.error) {
        (Some(wait), _) => reply::retry_after(response, wait),
        (None, Refusal::INVALID_CLIENT) => {
            with_header(response, WWW_AUTHENTICATE, "Basic realm=\"clients\"")
        }
        _ => response,
    }
}
