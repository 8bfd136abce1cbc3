//! Playlists, which only their owner can reach.

use serde_json::{Value, json};

use super::{Call, done, no_route, ok};
use crate::json::Json;
use crate::mock::exchange::{Outcome, Stop, require, validate};
use crate::mock::state::{Group, Item, Member, now};

fn expanded(call: &Call, playlist: &Group) -> Result<Value, Stop> {
    let entry = |member: &Member| {
        let item = call.state.item(&member.item)?;
        let Some(id) = &member.episode else {
            let book = json!({"libraryItemId": item.id(), "libraryItem": item.expanded(call.state.version)});
            return (!item.is_podcast()).then_some(book);
        };
        Some(
            json!({"episodeId": id, "episode": item.episode(id)?, "libraryItemId": item.id(), "libraryItem": item.without_episodes().listed}),
        )
    };
    let items: Option<Vec<Value>> = playlist.members.iter().map(entry).collect();
    let items = items.ok_or(Stop::Exit(
        "a playlist entry is a whole podcast or an unknown episode",
    ))?;
    Ok(playlist
        .record
        .clone()
        .with(Value::from_iter([("items", items)])))
}

pub(super) fn list(call: &Call, library: Option<&str>) -> Result<Vec<Value>, Stop> {
    let owned = call
        .state
        .playlists
        .iter()
        .filter(|group| group.record["userId"] == call.user().id());
    let wanted = |group: &&Group| {
        call.reaches(group.library()) && library.is_none_or(|id| id == group.library())
    };
    let mut playlists: Vec<_> = owned.filter(wanted).collect();
    playlists.sort_by_key(|group| group.record["name"].text());
    playlists
        .into_iter()
        .map(|playlist| expanded(call, playlist))
        .collect()
}

fn sent(call: &Call) -> Vec<Member> {
    call.request.body["items"]
        .list()
        .iter()
        .map(Member::from_entry)
        .collect()
}

fn all_known(call: &Call, members: &[Member]) -> bool {
    members
        .iter()
        .all(|member| call.state.item(&member.item).is_some())
}

pub(super) fn create(call: &mut Call) -> Outcome {
    let body = &call.request.body;
    let (library, name, members) = (body["libraryId"].text(), call.name(), sent(call));
    validate(
        !name.is_empty() && !library.is_empty(),
        "Invalid playlist data",
    )?;
    require(call.reaches(library), 403)?;
    let of_episodes = members.iter().any(|member| member.episode.is_some());
    validate(
        members
            .iter()
            .all(|member| member.episode.is_some() == of_episodes),
        "Invalid playlist item episodeId",
    )?;
    let fits = |item: &Item| item.library() == library && item.is_podcast() == of_episodes;
    validate(
        members
            .iter()
            .all(|member| call.state.item(&member.item).is_some_and(fits)),
        "Invalid playlist data. Invalid items",
    )?;
    let episodes = call.state.items.iter().flat_map(|item| &item.episodes);
    let found = episodes.filter(|episode| {
        members
            .iter()
            .any(|member| member.episode.as_deref() == episode["id"].as_str())
    });
    validate(
        !of_episodes || found.count() == members.len(),
        "Invalid playlist data. Invalid podcast episodes",
    )?;
    if call
        .state
        .libraries
        .iter()
        .all(|known| known["id"] != library)
    {
        return Err(Stop::message(500, "Failed to create playlist"));
    }
    let mut playlist = Group::new(library, &name, members);
    playlist.record["userId"] = json!(call.user().id());
    playlist.record["description"] =
        json!(body["description"].as_str().filter(|text| !text.is_empty()));
    let answer = expanded(call, &playlist)?;
    call.state.playlists.push(playlist);
    ok(answer)
}

pub(super) fn one(call: &mut Call, id: &str, route: &[&str]) -> Outcome {
    let request = call.request;
    let place = call
        .state
        .playlists
        .iter()
        .position(|group| group.id() == id && call.reaches(group.library()));
    let place = place.ok_or(Stop::message(404, "Playlist not found"))?;
    let mut playlist = call.state.playlists[place].clone();
    require(playlist.record["userId"] == call.user().id(), 403)?;
    let sent = sent(call);
    let outcome = match (request.method.as_str(), route) {
        ("GET", []) => Ok(()),
        ("DELETE", []) => {
            call.state.playlists.remove(place);
            return done();
        }
        ("PATCH", []) => update(call, &mut playlist, &sent),
        ("POST", ["item"]) => add_one(call, &mut playlist),
        // Takes repeated ids and other libraries' items.
        ("POST", ["batch", "add"]) => {
            validate(
                !sent.is_empty() && all_known(call, &sent),
                "Invalid request body items",
            )?;
            let new: Vec<_> = sent
                .into_iter()
                .filter(|member| !playlist.members.contains(member))
                .collect();
            playlist.members.extend(new);
            Ok(())
        }
        ("POST", ["batch", "remove"]) => {
            validate(!sent.is_empty(), "Invalid request body items")?;
            if remove(&mut playlist, &sent) && playlist.members.is_empty() {
                call.state.playlists.remove(place);
                return ok(expanded(call, &playlist)?);
            }
            Ok(())
        }
        _ => return no_route(request),
    };
    let answer = expanded(call, &playlist)?;
    // The answer shows new entries last, wherever they end up.
    playlist.settle();
    call.state.playlists[place] = playlist;
    outcome.and(ok(answer))
}

/// Removes the first match of each entry, and says whether there was any.
fn remove(playlist: &mut Group, leaving: &[Member]) -> bool {
    let before = playlist.members.len();
    playlist.settle();
    for entry in leaving {
        if let Some(at) = playlist.members.iter().position(|member| member == entry) {
            playlist.members.remove(at);
            playlist.positions.remove(at);
        }
    }
    playlist.members.len() < before
}

/// An empty name or description is ignored, and both are saved even if the order is refused.
fn update(call: &Call, playlist: &mut Group, order: &[Member]) -> Result<(), Stop> {
    for (key, text) in [
        ("name", call.name().as_str()),
        ("description", call.request.body["description"].text()),
    ] {
        if !text.is_empty() {
            playlist.record[key] = json!(text);
            playlist.record["lastUpdate"] = json!(now());
        }
    }
    if !order.is_empty() {
        validate(
            all_known(call, order),
            "Invalid playlist items. Items not found",
        )?;
        validate(
            order.len() == playlist.members.len(),
            "Invalid playlist items. Length mismatch",
        )?;
        playlist.reorder(order);
    }
    Ok(())
}

fn add_one(call: &Call, playlist: &mut Group) -> Result<(), Stop> {
    let member = Member::from_entry(&call.request.body);
    let item = call
        .state
        .item(&member.item)
        .ok_or(Stop::message(400, "Library item not found"))?;
    validate(
        item.library() == playlist.library(),
        "Library item in different library",
    )?;
    validate(
        item.is_podcast() == member.episode.is_some(),
        "Invalid item to add for this library type",
    )?;
    validate(
        member
            .episode
            .as_ref()
            .is_none_or(|id| item.episode(id).is_some()),
        "Episode not found in library item",
    )?;
    validate(
        !playlist.members.contains(&member),
        "Item already in playlist",
    )?;
    playlist.members.push(member);
    Ok(())
}
