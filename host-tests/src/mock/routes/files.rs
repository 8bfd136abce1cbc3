//! Ebooks and uploads.

use serde_json::{Value, json};

use super::{Call, done, ok};
use crate::json::Json;
use crate::mock::Reply;
use crate::mock::exchange::{Outcome, Stop, require};
use crate::mock::multipart::form;
use crate::mock::state::{new_id, now};

/// The file is the one that a test has put under the item's id. Otherwise an item with an ebook
/// has one that holds only its title, as the recorded library does.
pub(super) fn ebook(call: &Call, id: &str) -> Outcome {
    let item = call.item(id)?;
    let recorded = || crate::epub::epub(&format!("<h1>{}</h1>", item.title())).into();
    let file = call.state.files.get(item.id()).cloned();
    let file = file.or_else(|| item.contents["ebookFile"].is_object().then(recorded));
    let file = file.ok_or(Stop::status(404))?;
    Ok(Reply::new(200, "application/epub+zip", file))
}

pub(super) fn path_exists(call: &Call) -> Outcome {
    require(call.user().may("upload"), 403)?;
    let body = &call.request.body;
    let mut folders = call
        .state
        .libraries
        .iter()
        .flat_map(|library| library["folders"].each("fullPath"));
    require(folders.any(|path| body["folderPath"] == path), 404)?;
    let prefix = format!("{}/", body["directory"].text());
    ok(json!({"exists": call.state.files.keys().any(|path| path.starts_with(&prefix))}))
}

/// Overwrites silently. The item appears at once, where a real server's watcher takes some seconds.
pub(super) fn upload(call: &mut Call) -> Outcome {
    require(call.user().may("upload"), 403)?;
    let mut parts = form(call.request).ok_or(Stop::status(400))?;
    let (name, content) = parts.remove("file").ok_or(Stop::status(400))?;
    let field = |name| {
        parts
            .get(name)
            .map(|(_, value)| String::from_utf8_lossy(value))
            .ok_or(Stop::status(400))
    };
    let (library, folder, directory) = (field("library")?, field("folder")?, field("title")?);
    let known = call
        .state
        .libraries
        .iter()
        .find(|known| known["id"] == *library);
    require(
        known.is_some_and(|known| known["folders"].each("id").contains(&&*folder)),
        404,
    )?;

    let state = &mut *call.state;
    state.files.insert(format!("{directory}/{name}"), content);
    let is_track =
        |path: &&String| path.starts_with(&format!("{directory}/")) && path.ends_with(".mp3");
    let tracks = state.files.keys().filter(is_track).count();
    if let Some(item) = state
        .items
        .iter_mut()
        .find(|item| item.listed["relPath"] == *directory)
    {
        item.listed["media"]["numTracks"] = json!(tracks);
    } else if tracks > 0 {
        let mut item = state
            .items_in(&library)
            .next()
            .ok_or(Stop::status(500))?
            .clone();
        item.listed = item
            .listed
            .with(json!({"id": new_id(), "relPath": directory, "addedAt": now()}));
        let description = state.files.get(&format!("{directory}/metadata.json"));
        let description: Value = description
            .and_then(|file| serde_json::from_slice(file).ok())
            .unwrap_or_default();
        let media = &mut item.listed["media"];
        media["numTracks"] = json!(tracks);
        media["tags"] = json!(description["tags"].list());
        media["metadata"]["explicit"] = json!(description["explicit"].flag());
        state.items.push(item);
    }
    state.forget_orders();
    done()
}
