//! Podcast episodes.

use serde_json::{Value, json};

use super::paging::{Page, sort_by};
use super::{Call, ok};
use crate::json::Json;
use crate::mock::exchange::{Outcome, Stop, require};
use crate::mock::state::Item;

pub(super) fn episode(call: &Call, id: &str, episode: &str) -> Outcome {
    let item = call.item(id)?;
    require(item.is_podcast(), 500)?;
    ok(Item::plain_episode(
        item.episode(episode).ok_or(Stop::status(404))?,
    ))
}

pub(super) fn newest_first<'a>(call: &'a Call, library: &'a str) -> Vec<(&'a Item, &'a Value)> {
    let episodes = call
        .visible(library)
        .flat_map(|item| item.episodes.iter().map(move |episode| (item, episode)));
    let mut episodes = episodes.collect();
    sort_by(&mut episodes, true, |(_, episode)| {
        episode["publishedAt"].clone()
    });
    episodes
}

/// Leaves out finished episodes, gives no total, and gives nothing without a limit.
pub(super) fn recent(call: &Call, library: &Value, page: Page) -> Outcome {
    require(library["mediaType"] == "podcast", 404)?;
    let mut episodes = newest_first(call, library["id"].text());
    let progress = call.user().progress_by_id();
    episodes.retain(|(_, episode)| page.limit > 0 && !progress.is_finished(episode["id"].text()));
    let episodes = page.slice(episodes).map(|(item, episode)| {
        let podcast = item.without_episodes().plain()["media"].take();
        episode
            .clone()
            .with(json!({"podcast": podcast, "libraryId": item.library()}))
    });
    ok(json!({"episodes": episodes.collect::<Value>(), "limit": page.limit, "page": page.page}))
}
