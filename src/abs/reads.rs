//! Reads that several tools share.

use super::lenient::{Lenient, Sourced};
use super::records::{Episode, FilterData, Item, Library, Listing, Progress, ServerStatus, User};
use super::{Client, Id, Route};
use crate::error::{Code, Error, Result};

/// A Worker may hold six connections.
pub const PARALLEL_REQUESTS: usize = 4;

impl Client {
    pub async fn status(&self) -> Result<ServerStatus> {
        self.read(Route::get("/status")).await
    }

    /// The user, with every progress record and bookmark. It is never cached.
    pub async fn me(&self) -> Result<User> {
        self.me_as().await
    }

    /// [`Self::me`], with or without its JSON.
    pub async fn me_as<T: Lenient>(&self) -> Result<T> {
        self.read(Route::get("/api/me").with_all_members()).await
    }

    pub async fn libraries(&self) -> Result<Vec<Sourced<Library>>> {
        let listing: Listing<_> = self.read(Route::get("/api/libraries")).await?;
        Ok(listing.into_entries())
    }

    /// The values in a library, those of items that the user may not see included.
    pub async fn filter_data(&self, library: &Id) -> Result<FilterData> {
        self.read(Route::library(library, "/filterdata")).await
    }

    /// An expanded item. For a podcast, its `user_media_progress` is that of an arbitrary episode.
    pub async fn item(&self, id: &Id) -> Result<Item> {
        self.read(expanded_item(id)).await
    }

    pub async fn sourced_item(&self, id: &Id) -> Result<Sourced<Item>> {
        self.read(expanded_item(id)).await
    }

    pub async fn episode(&self, item: &Id, episode: &Id) -> Result<Sourced<Episode>> {
        let route = Route::get(format!("/api/podcasts/{item}/episode/{episode}"));
        let subject = format!("{episode} of podcast {item}");
        match self.read(route.about("episode", &subject)).await {
            // Asking a book for an episode is a bare 500.
            Err(error) if error.code == Code::UpstreamError => match self.item(item).await {
                Ok(found) if !found.is_podcast() => Err(Error::invalid(format!(
                    "Library item {item} is a book, so it has no episodes. Leave out episode_id."
                ))),
                _ => Err(error),
            },
            outcome => outcome,
        }
    }

    /// `None` if it has not been started.
    pub async fn progress(
        &self,
        item: &Id,
        episode: Option<&Id>,
    ) -> Result<Option<Sourced<Progress>>> {
        match self.read(Route::get(Progress::path(item, episode))).await {
            Err(error) if error.code == Code::NotFound => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// A page of listening sessions, most recently updated first, and the number on all pages.
    pub async fn sessions<T: Lenient>(&self, page: usize, limit: usize) -> Result<(Vec<T>, usize)> {
        let route = Route::get("/api/me/listening-sessions")
            .query("itemsPerPage", limit)
            .query("page", page);
        self.read(route).await.map(Listing::into_page)
    }
}

pub(super) fn expanded_item(id: &Id) -> Route {
    let route = Route::get(format!("/api/items/{id}")).about("library item", id);
    let route = route.query("expanded", 1).query("include", "progress");
    route.with_all_members()
}
