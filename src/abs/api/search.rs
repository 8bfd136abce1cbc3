//! Audiobookshelf's own search. It gives no totals and forgives neither typos nor accents, so it
//! only checks what the index says.

use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::lenient::Sourced;
use crate::abs::records::{Item, SearchResults};
use crate::abs::route::Route;
use crate::error::Result;

impl Client {
    /// Returns true if an episode in `library` has `text` in its title.
    pub async fn has_episode_titled(&self, library: &Id, text: &str) -> Result<bool> {
        Ok(!self.search(library, text, 1).await?.episodes.is_empty())
    }

    /// Returns the first few books or podcasts that match `text`.
    pub async fn search_items(
        &self,
        library: &Id,
        is_podcasts: bool,
        text: &str,
    ) -> Result<Vec<Sourced<Item>>> {
        // Each episode that is found comes with its show's whole list of files.
        let limit = if is_podcasts { 2 } else { 12 };
        let found = self.search(library, text, limit).await?;
        let hits = found.book.into_iter().chain(found.podcast).flatten();
        Ok(hits.filter_map(|hit| hit.library_item).collect())
    }

    async fn search(&self, library: &Id, text: &str, limit: usize) -> Result<SearchResults> {
        // Audiobookshelf exits on a NUL in a search.
        let route = Route::library(library, "/search").query("q", text.replace('\0', ""));
        self.read(route.query("limit", limit).with_all_members())
            .await
    }
}
