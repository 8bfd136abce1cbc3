//! Sessions: logging in, rotating a refresh token, and logging out.

use serde_json::json;

use super::ok;
use crate::json::Json;
use crate::mock::exchange::{Outcome, Stop, require};
use crate::mock::state::{Login, State, User, new_id};
use crate::mock::{Reply, Request};

pub(super) fn log_in(state: &mut State, request: &Request) -> Outcome {
    require(!state.openid.is_only_method, 500)?;
    let name = request.body["username"].text().to_lowercase();
    let matches =
        |user: &&mut User| user.name() == name && request.body["password"] == user.password;
    let Some(user) = state.users.iter_mut().find(matches) else {
        return Ok(Reply {
            headers: Vec::new(),
            ..Reply::status(401)
        });
    };
    begin_session(user, request.header("x-return-tokens") == Some("true"))
}

pub(super) fn begin_session(user: &mut User, returns_refresh_token: bool) -> Outcome {
    let refresh_token = new_token("refresh");
    user.logins.push(Login {
        refresh_token: refresh_token.clone(),
        previous: None,
    });
    issue(user, returns_refresh_token.then_some(refresh_token))
}

/// After 2.26.0, the token before the current one still works, and gets the current one.
pub(super) fn refresh(state: &mut State, request: &Request) -> Outcome {
    let (token, has_grace) = (
        request.header("x-refresh-token").unwrap_or_default(),
        !state.is_old(),
    );
    for user in &mut state.users {
        let holds = |login: &&mut Login| {
            login.refresh_token == token || (has_grace && login.previous.as_deref() == Some(token))
        };
        if let Some(login) = user.logins.iter_mut().find(holds) {
            if login.refresh_token == token {
                *login = Login {
                    refresh_token: new_token("refresh"),
                    previous: Some(token.into()),
                };
            }
            let current = login.refresh_token.clone();
            return issue(user, Some(current));
        }
    }
    Err(Stop::Reply(Reply {
        status: 401,
        ..Reply::json(json!({"error": "Invalid refresh token"}))
    }))
}

/// Access tokens outlive their session, as on a real server.
pub(super) fn log_out(state: &mut State, request: &Request) -> Outcome {
    for user in &mut state.users {
        user.logins
            .retain(|login| Some(&*login.refresh_token) != request.header("x-refresh-token"));
    }
    ok(json!({"redirect_url": null}))
}

fn issue(user: &mut User, refresh_token: Option<String>) -> Outcome {
    let access_token = new_token("access");
    user.keys.push(access_token.clone());
    ok(
        json!({"user": user.me().with(json!({"accessToken": access_token, "refreshToken": refresh_token}))}),
    )
}

fn new_token(kind: &str) -> String {
    format!("mock-{kind}-token-{}", new_id())
}
