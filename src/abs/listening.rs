//! Reads about listening: sessions, the finishing rule and the server's time zone.

use jiff::tz::TimeZone;
use serde_json::json;

use super::records::{Authorization, FinishRule, ListeningSession, Listing};
use super::{Client, Id, Route};
use crate::error::Result;

/// About 10 MB. The server loads all of a user's sessions for each page, so pages are few and large.
const SESSIONS_PER_PAGE: usize = 4000;

impl Client {
    /// The last session of one book or episode. The server loads only that one's sessions.
    pub async fn latest_session(
        &self,
        item: &Id,
        episode: Option<&Id>,
    ) -> Result<Option<ListeningSession>> {
        let episode = episode.map(|id| format!("/{id}")).unwrap_or_default();
        let route = Route::get(format!("/api/me/item/listening-sessions/{item}{episode}"));
        let listing: Listing<_> = self.read(route.query("itemsPerPage", 1)).await?;
        Ok(listing.into_entries().into_iter().next())
    }

    /// A page of the user's sessions, most recently updated first, and whether it is the last.
    pub async fn session_history(&self, page: usize) -> Result<(Vec<ListeningSession>, bool)> {
        let route = Route::get("/api/me/listening-sessions").with_all_members();
        let route = route.query("itemsPerPage", SESSIONS_PER_PAGE);
        let listing: Listing<_> = self.read(route.query("page", page)).await?;
        let (sessions, total) = listing.into_page();
        let is_last =
            sessions.len() < SESSIONS_PER_PAGE || total.div_ceil(SESSIONS_PER_PAGE) <= page + 1;
        Ok((sessions, is_last))
    }

    /// The rule of the library that holds `item`. `library` is `None` for a podcast, because an
    /// episode does not name its library.
    pub async fn finish_rule(&self, item: &Id, library: Option<&Id>) -> Result<FinishRule> {
        let mut libraries = self.libraries().await?;
        libraries.retain(|one| library.map_or(one.is_podcasts(), |id| one.id == *id));
        // The whole show is read only if podcast libraries differ in their rules.
        if libraries
            .windows(2)
            .any(|pair| pair[0].settings != pair[1].settings)
        {
            let library = self.item(item).await?.library_id;
            libraries.retain(|one| one.id == library);
        }
        Ok(libraries
            .first()
            .map(|one| one.settings)
            .unwrap_or_default())
    }

    /// The zone of the machine that runs Audiobookshelf. Versions before 2.36 do not give it.
    pub async fn server_time_zone(&self) -> Result<Option<TimeZone>> {
        let route = Route::post("/api/authorize", json!({})).with_all_members();
        let reply: Authorization = self.read(route).await?;
        let name = reply.server_settings.and_then(|server| server.time_zone);
        Ok(name.and_then(|name| TimeZone::get(&name).ok()))
    }
}
