//! Single items.

use serde_json::{Value, json};

use super::{Call, ok};
use crate::json::Json;
use crate::mock::exchange::{Outcome, Reply, Stop, require};
use crate::mock::state::State;

pub(super) fn get(call: &Call, id: &str) -> Outcome {
    let item = call.item(id)?;
    if !call.request.is_on("expanded") {
        return ok(item.plain());
    }
    let mut expanded = item.expanded(call.state.version);
    if call.request.includes("progress") {
        let episode = call.request.param("episode");
        expanded["userMediaProgress"] = json!(call.user().progress_of(id, episode.as_deref()));
    }
    ok(expanded)
}

/// Needs no key. Every item that has a cover has the same one.
pub(super) fn cover(state: &State, id: &str) -> Outcome {
    let item = state.item(id).ok_or(Stop::status(404))?;
    require(item.plain()["media"]["coverPath"].is_string(), 404)?;
    Ok(Reply::new(
        200,
        "image/jpeg",
        &include_bytes!("cover.jpg")[..],
    ))
}

/// Drops unknown ids and loses the order.
pub(super) fn batch(call: &Call) -> Outcome {
    let ids = call.request.body["libraryItemIds"].texts();
    if ids.is_empty() {
        return Err(Stop::message(403, "Invalid payload"));
    }
    let found = || call.state.items_among(ids.iter().copied());
    require(
        call.state.is_old() || found().all(|item| call.user().sees(item)),
        403,
    )?;
    ok(
        json!({"libraryItems": found().map(|item| item.expanded(call.state.version)).collect::<Value>()}),
    )
}
