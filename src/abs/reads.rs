//! Reads of the user's progress and listening sessions.

use super::lenient::{Lenient, Sourced};
use super::records::{Listing, Progress};
use super::{Client, Id, Route};
use crate::error::{Code, Result};

impl Client {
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
