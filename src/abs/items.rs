//! Reading many items or episodes, without the routes that are quadratic in a podcast's episodes.
//!
//! `POST /api/items/batch/get` and `GET /api/me/items-in-progress` join a podcast's list of files
//! to each of its episodes. A show of 3,000 episodes makes Audiobookshelf run out of memory there.
//! So the first route gets only ids that are known to be books, and the second is never used.

use std::borrow::Borrow;
use std::collections::{HashMap, HashSet};

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use serde_json::json;

use super::lenient::{Lenient, Object, Sourced, field};
use super::reads::expanded_item;
use super::records::{Episode, Item, Listing, SearchResults, User};
use super::{Client, Id, PARALLEL_REQUESTS, Route};
use crate::error::{Code, Result};

/// Audiobookshelf answers nobody else while it writes a reply, and a book can have hundreds of files.
const BOOKS_PER_BATCH: usize = 25;
const PARALLEL_BATCHES: usize = 2;
/// Audiobookshelf loads the whole show for each episode, so beyond this many one read is quicker.
const MAX_EPISODES_READ_SINGLY: usize = 3;

/// A podcast of which only the episodes are kept.
#[derive(Deserialize)]
#[serde(bound = "T: Lenient")]
struct Show<T> {
    #[serde(default, deserialize_with = "field")]
    media: Option<ShowMedia<T>>,
}

#[derive(Deserialize)]
#[serde(bound = "T: Lenient")]
struct ShowMedia<T> {
    #[serde(default, deserialize_with = "field")]
    episodes: Option<Vec<T>>,
}

impl<T: Lenient> Object for ShowMedia<T> {
    fn is_recognizable(&self) -> bool {
        self.episodes.is_some()
    }
}

impl<T: Lenient> Object for Show<T> {
    fn is_recognizable(&self) -> bool {
        self.media.is_some()
    }
}

impl Client {
    /// Those of the items that exist and that `user` may see, expanded and in no order. Books are
    /// read many at a time, so `is_book` must be true only of an id that is certain to be one.
    /// Any other id costs a request, unless the user's progress shows that it is a book.
    pub async fn visible_items<T: Lenient + Borrow<Item>>(
        &self,
        user: &User,
        ids: &[Id],
        is_book: impl Fn(&Id) -> bool,
    ) -> Result<Vec<T>> {
        let started = user.media_progress.iter();
        let started = started.filter(|record| record.episode_id.is_none());
        let started: HashSet<_> = started.map(|record| &record.library_item_id).collect();
        let mut ids = Vec::from_iter(ids);
        ids.sort();
        ids.dedup();
        let (books, others): (Vec<_>, Vec<_>) = ids
            .into_iter()
            .partition(|id| started.contains(id) || is_book(id));

        let batches = stream::iter(books.chunks(BOOKS_PER_BATCH)).map(|ids| self.books(ids));
        let mut items: Vec<T> = batches.buffered(PARALLEL_BATCHES).try_concat().await?;
        let others = stream::iter(others).map(|id| self.read(expanded_item(id)));
        let mut others = others.buffered(PARALLEL_REQUESTS);
        while let Some(item) = others.next().await {
            items.extend(unless_hidden_or_gone(item)?);
        }
        // Older servers do not check.
        items.retain(|item| user.can_see(item.borrow()));
        Ok(items)
    }

    /// Expanded books in one request, less any that are hidden or gone. No id may be a podcast's.
    pub async fn books<T: Lenient>(&self, ids: &[&Id]) -> Result<Vec<T>> {
        let mut items = Vec::new();
        let mut pending = vec![ids];
        while let Some(ids) = pending.pop() {
            let route = Route::post("/api/items/batch/get", json!({ "libraryItemIds": ids }));
            match self.read::<Listing<T>>(route.with_all_members()).await {
                Ok(listing) => items.extend(listing.into_entries()),
                // One hidden item makes the whole batch a 403.
                Err(error)
                    if ids.len() > 1 && matches!(error.code, Code::Forbidden | Code::TooLarge) =>
                {
                    pending.extend(ids.chunks(ids.len().div_ceil(2)));
                }
                Err(error) if error.code == Code::Forbidden => {}
                Err(error) => return Err(error),
            }
        }
        Ok(items)
    }

    /// Every episode of a podcast, or none if it is hidden or gone.
    pub async fn all_episodes<T: Lenient>(&self, podcast: &Id) -> Result<Vec<T>> {
        // The expanded form would have each audio file twice.
        let route = Route::get(format!("/api/items/{podcast}")).about("podcast", podcast);
        let show = unless_hidden_or_gone(self.read::<Show<T>>(route.with_all_members()).await)?;
        Ok(show
            .and_then(|show| show.media?.episodes)
            .unwrap_or_default())
    }

    /// Those that exist of the episodes that are `wanted` of each podcast, in no order.
    pub async fn episodes(
        &self,
        wanted: &HashMap<&Id, HashSet<&Id>>,
    ) -> Result<Vec<Sourced<Episode>>> {
        let shows = stream::iter(wanted).map(|(show, wanted)| self.episodes_of(show, wanted));
        shows.buffered(PARALLEL_BATCHES).try_concat().await
    }

    async fn episodes_of(
        &self,
        podcast: &Id,
        wanted: &HashSet<&Id>,
    ) -> Result<Vec<Sourced<Episode>>> {
        if wanted.len() > MAX_EPISODES_READ_SINGLY {
            let mut all: Vec<Sourced<Episode>> = self.all_episodes(podcast).await?;
            all.retain(|episode| wanted.contains(&episode.id));
            return Ok(all);
        }
        let mut found = Vec::new();
        for episode in wanted {
            found.extend(unless_hidden_or_gone(self.episode(podcast, episode).await)?);
        }
        Ok(found)
    }

    /// Whether Audiobookshelf's own search finds `text` in the title of an episode in `library`.
    pub async fn has_episode_titled(&self, library: &Id, text: &str) -> Result<bool> {
        let route = Route::library(library, "/search").query("q", text);
        let route = route.query("limit", 1).with_all_members();
        let found: SearchResults = self.read(route).await?;
        Ok(!found.episodes.is_empty())
    }

    /// Whether the item is there, but not for this user.
    pub async fn is_hidden(&self, id: &Id) -> Result<bool> {
        match self.item(id).await {
            Err(error) if error.code == Code::Forbidden => Ok(true),
            outcome => unless_hidden_or_gone(outcome).map(|_| false),
        }
    }
}

fn unless_hidden_or_gone<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.code, Code::Forbidden | Code::NotFound) => Ok(None),
        outcome => outcome.map(Some),
    }
}
