//! Podcast episodes.

use std::collections::{HashMap, HashSet};

use futures_util::{StreamExt, TryStreamExt, stream, try_join};
use serde::Deserialize;

use super::{PARALLEL_BATCHES, PARALLEL_REQUESTS, unless_hidden_or_gone};
use crate::abs::client::Client;
use crate::abs::conditional::Fingerprinted;
use crate::abs::id::Id;
use crate::abs::lenient::{Lenient, Object, Sourced, field};
use crate::abs::page::Page;
use crate::abs::records::{Episode, Item, Listing};
use crate::abs::route::Route;
use crate::error::{Code, Error, Result};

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
    pub async fn episode(&self, item: &Id, episode: &Id) -> Result<Sourced<Episode>> {
        let route = Route::get(format!("/api/podcasts/{item}/episode/{episode}"));
        let subject = format!("{episode} of podcast {item}");
        match self.read(route.about("episode", &subject)).await {
            // Audiobookshelf answers a bare 500 if the item is a book.
            Err(error) if error.code == Code::UpstreamError => match self.item(item).await {
                Ok(found) if !found.is_podcast() => Err(Error::invalid(format!(
                    "Library item {item} is a book, so it has no episodes. Leave out episode_id."
                ))),
                _ => Err(error),
            },
            outcome => outcome,
        }
    }

    /// Reads every episode of a podcast, or none if it is hidden or gone.
    pub async fn all_episodes<T: Lenient>(&self, podcast: &Id) -> Result<Vec<T>> {
        let read = self.episodes_if_changed(podcast, None).await?;
        Ok(read.unwrap_or_default().record)
    }

    /// Works like [`Self::all_episodes`], unless the podcast's fingerprint is still `known`.
    pub async fn episodes_if_changed<T: Lenient>(
        &self,
        podcast: &Id,
        known: Option<&str>,
    ) -> Result<Option<Fingerprinted<Vec<T>>>> {
        // The expanded form would have each audio file twice.
        let route = Route::get(format!("/api/items/{podcast}")).about("podcast", podcast);
        let mut route = route.with_all_members();
        let Some(reply) = unless_hidden_or_gone(self.reply_if_changed(&mut route, known).await)?
        else {
            return Ok(Some(Fingerprinted::default()));
        };
        let episodes = |reply: Fingerprinted<_>| {
            let show: Show<T> = self.record_of(&route, &reply.record)?;
            Ok(Fingerprinted {
                record: show
                    .media
                    .and_then(|media| media.episodes)
                    .unwrap_or_default(),
                fingerprint: reply.fingerprint,
            })
        };
        reply.map(episodes).transpose()
    }

    /// Reads every episode of a podcast that must exist, or returns `None` if the item is a book.
    pub async fn episodes_of_podcast(&self, id: &Id) -> Result<Option<Vec<Episode>>> {
        let route = Route::get(format!("/api/items/{id}")).about("library item", id);
        let item: Item = self.read(route.with_all_members()).await?;
        Ok(item.is_podcast().then_some(item.media.episodes))
    }

    /// Reads the `wanted` episodes of each podcast, in no order, skipping any that do not exist.
    pub async fn episodes(
        &self,
        wanted: &HashMap<&Id, HashSet<&Id>>,
    ) -> Result<Vec<Sourced<Episode>>> {
        let (whole, singly): (Vec<_>, Vec<_>) = wanted
            .iter()
            .partition(|(_, episodes)| episodes.len() > MAX_EPISODES_READ_SINGLY);
        let whole = stream::iter(whole).map(async |(show, wanted)| {
            let mut all: Vec<Sourced<Episode>> = self.all_episodes(show).await?;
            all.retain(|episode| wanted.contains(&episode.id));
            Ok::<_, Error>(all)
        });
        let singly = singly
            .into_iter()
            .flat_map(|(show, wanted)| wanted.iter().map(move |id| (show, id)));
        let singly = stream::iter(singly).map(async |(show, id)| {
            unless_hidden_or_gone(self.episode(show, id).await).map(Vec::from_iter)
        });
        let (mut found, more) = try_join!(
            whole.buffered(PARALLEL_BATCHES).try_concat(),
            singly.buffered(PARALLEL_REQUESTS).try_concat()
        )?;
        found.extend(more);
        Ok(found)
    }

    /// Reads a page of the newest unfinished episodes, and says whether more follow. A deep page
    /// must be checked against [`crate::abs::ShowSizes`].
    pub async fn recent_episodes(
        &self,
        library: &Id,
        page: Page,
    ) -> Result<(Vec<Sourced<Episode>>, bool)> {
        let read = async |page: Page| {
            let route = Route::library(library, "/recent-episodes").page(page);
            self.read(route.fresh()).await.map(Listing::into_entries)
        };
        // The route gives no total, so the episode after this page is read too.
        let next = Page {
            page: page.end(),
            limit: 1,
        };
        match try_join!(read(page), read(next)) {
            Ok((episodes, next)) => Ok((episodes, !next.is_empty())),
            // The route answers 404 for a book library, as it does for a missing one.
            Err(error) if error.code == Code::NotFound => {
                self.library(library).await?;
                Err(Error::invalid(
                    "This library holds books. Name a podcast library from list_libraries.",
                ))
            }
            Err(error) => Err(error),
        }
    }
}
