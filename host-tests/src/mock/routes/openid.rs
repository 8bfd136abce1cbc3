//! The OpenID flow for mobile apps, and a provider for it.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::sign_in;
use crate::json::Json;
use crate::mock::exchange::{Outcome, Stop, require, validate};
use crate::mock::state::{OpenIdFlow, State, new_id};
use crate::mock::{Reply, Request};

/// Adds the ways to sign in to the reply of `/status`.
pub(super) fn with_methods(state: &State, mut status: Value) -> Value {
    let Some(text) = &state.openid.button_text else {
        return status;
    };
    status["authFormData"]["authOpenIDButtonText"] = json!(text);
    let methods = if state.openid.is_only_method {
        json!(["openid"])
    } else {
        json!(["local", "openid"])
    };
    status.with(json!({"authMethods": methods}))
}

/// The address that the provider returns to is built from this request's `Host`.
pub(super) fn start(state: &mut State, request: &Request) -> Outcome {
    require(state.openid.button_text.is_some(), 500)?;
    let param = |name| request.param(name).unwrap_or_default();
    let is_allowed = state.openid.redirect_uris.contains(&param("redirect_uri"));
    validate(is_allowed, "Invalid redirect_uri")?;
    validate(param("response_type") == "code", "Invalid response_type")?;
    validate(param("code_challenge_method") == "S256", "Only S256")?;
    let session = format!("s%3Amock-session-{}", new_id());
    state.openid.flows.push(OpenIdFlow {
        session: session.clone(),
        state: param("state"),
        challenge: param("code_challenge"),
        redirect_uri: param("redirect_uri"),
        authorized: None,
    });
    let host = request.header("host").unwrap_or_default();
    Ok(redirect(format!("http://{host}/provider?state={}", param("state")))
        .header("set-cookie", "auth_method=openid-mobile; Max-Age=315360000; Path=/; Expires=Tue, 30 Dec 2036 12:00:00 GMT; HttpOnly")
        .header("set-cookie", format!("connect.sid={session}; Path=/; HttpOnly")))
}

/// The provider signs in the person that `user` names, and refuses if there is none.
pub(super) fn provider(state: &mut State, request: &Request) -> Outcome {
    let flow = flow_of(state, request)?;
    flow.authorized = request.param("user").map(|user| (new_id(), user));
    let outcome = match &flow.authorized {
        Some((code, _)) => format!("code={code}"),
        None => "error=access_denied".into(),
    };
    let (host, state) = (request.header("host").unwrap_or_default(), &flow.state);
    Ok(redirect(format!(
        "http://{host}/auth/openid/mobile-redirect?{outcome}&state={state}"
    )))
}

pub(super) fn mobile_redirect(state: &mut State, request: &Request) -> Outcome {
    let OpenIdFlow {
        redirect_uri,
        state,
        ..
    } = flow_of(state, request)?;
    let code = request.param("code").unwrap_or("undefined".into());
    Ok(redirect(format!(
        "{redirect_uri}?code={code}&state={state}"
    )))
}

/// The callback works once, and reports its failures by redirects.
pub(super) fn callback(state: &mut State, request: &Request) -> Outcome {
    let cookies = Vec::from_iter(request.header("cookie").unwrap_or_default().split("; "));
    let is_named = |flow: &OpenIdFlow| cookies.contains(&&*format!("connect.sid={}", flow.session));
    let index = state.openid.flows.iter().position(is_named);
    let flow = state
        .openid
        .flows
        .remove(index.ok_or(Stop::message(400, "No session"))?);
    let param = |name| request.param(name).unwrap_or_default();
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(param("code_verifier")));
    let is_valid = param("state") == flow.state && challenge == flow.challenge;
    let failure = |reason| Ok(redirect(format!("/login?error={reason}&autoLaunch=0")));
    let Some((_, name)) = flow
        .authorized
        .filter(|(code, _)| is_valid && *code == param("code"))
    else {
        return failure("Error%20in%20callback");
    };
    let mut users = state.users.iter_mut();
    let Some(user) = users.find(|user| user.name() == name && user.record["isActive"] != false)
    else {
        return failure("Unauthorized");
    };
    validate(
        cookies.contains(&"auth_method=openid-mobile"),
        "No callback or already expired",
    )?;
    sign_in::begin_session(user, true)
}

fn flow_of<'a>(state: &'a mut State, request: &Request) -> Result<&'a mut OpenIdFlow, Stop> {
    let mut flows = state.openid.flows.iter_mut();
    let flow = flows.find(|flow| request.param("state").as_ref() == Some(&flow.state));
    flow.ok_or(Stop::message(400, "State parameter mismatch"))
}

fn redirect(location: String) -> Reply {
    Reply::status(302).header("location", location)
}
