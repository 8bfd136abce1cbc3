//! The two administrative routes with which a test makes a user of its own.

use serde_json::json;

use super::{Call, ok};
use crate::json::Json;
use crate::mock::exchange::{Outcome, Stop, require};
use crate::mock::state::{User, new_id, now};
use crate::recording::recorded;

pub(super) fn create_user(call: &mut Call) -> Outcome {
    require(call.user().is_admin(), 403)?;
    let body = &call.request.body;
    let mut permissions = body["permissions"].clone();
    let lists = json!({
        "librariesAccessible": permissions["librariesAccessible"].list(),
        "itemTagsSelected": permissions["itemTagsSelected"].list(),
    });
    permissions.remove(&["librariesAccessible", "itemTagsSelected"]);
    let blank = recorded("me_restricted");
    let defaults = blank["permissions"]
        .clone()
        .with(json!({"accessAllLibraries": true, "accessAllTags": true}));
    let mut user = User::new(blank.with(lists).with(json!({
        "id": new_id(), "username": body["username"], "type": body["type"], "createdAt": now(),
        "permissions": defaults.with(permissions),
    })));
    user.password = body["password"].text().into();
    let created = user.me();
    call.state.users.push(user);
    ok(json!({"user": created}))
}

pub(super) fn delete_user(call: &mut Call, id: &str) -> Outcome {
    require(call.user().is_admin(), 403)?;
    call.state.users.retain(|user| user.id() != id);
    ok(json!({"success": true}))
}

pub(super) fn create_key(call: &mut Call) -> Outcome {
    require(call.user().is_admin(), 403)?;
    let body = &call.request.body;
    let owner = call
        .state
        .users
        .iter_mut()
        .find(|user| body["userId"] == user.id());
    let owner = owner.ok_or(Stop::status(400))?;
    let key = format!("mock-api-key-{}", new_id());
    if body["isActive"].flag() {
        owner.keys.push(key.clone());
    }
    ok(json!({"apiKey": body.clone().with(json!({"id": new_id(), "apiKey": key}))}))
}
