//! Listening sessions, statistics, and the time zone in which the server counts days.

use jiff::tz::TimeZone;
use serde_json::json;

use super::unless_hidden_or_gone;
use crate::abs::client::Client;
use crate::abs::lenient::Sourced;
use crate::abs::page::Page;
use crate::abs::records::{
    Authorization, ListeningSession, ListeningStats, Listing, Progress, YearStats,
};
use crate::abs::route::Route;
use crate::error::Result;

/// A page of this size is about 10 MB. Pages are large because the server loads all of a user's
/// sessions for each one.
const SESSIONS_PER_PAGE: usize = 4000;

impl Client {
    /// A page of listening sessions, most recently updated first, and the number on all pages.
    pub async fn sessions(&self, page: Page) -> Result<(Vec<Sourced<ListeningSession>>, usize)> {
        let route = Route::get("/api/me/listening-sessions")
            .query("itemsPerPage", page.limit)
            .query("page", page.page);
        self.read(route).await.map(Listing::into_page)
    }

    /// The latest sessions in the book or episode of `record`, or `None` if it is hidden or gone.
    /// The server loads only that one's sessions.
    pub async fn sessions_of(
        &self,
        record: &Progress,
        limit: usize,
    ) -> Result<Option<Vec<ListeningSession>>> {
        let (item, episode) = (&record.library_item_id, record.episode_id.as_ref());
        let episode = episode.map(|id| format!("/{id}")).unwrap_or_default();
        let route = Route::get(format!("/api/me/item/listening-sessions/{item}{episode}"));
        let listing = self.read(route.query("itemsPerPage", limit)).await;
        unless_hidden_or_gone(listing.map(Listing::into_entries))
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

    /// The server's totals. They cover all time, by the day that each session recorded.
    pub async fn listening_stats(&self) -> Result<Sourced<ListeningStats>> {
        self.read(Route::get("/api/me/listening-stats").with_all_members())
            .await
    }

    /// The server's review of a year. It includes items that the user may no longer see.
    pub async fn year_stats(&self, year: i16) -> Result<YearStats> {
        self.read(Route::get(format!("/api/me/stats/year/{year}")))
            .await
    }

    /// The time zone of the machine that runs Audiobookshelf. Versions before 2.36 do not give it.
    pub async fn server_time_zone(&self) -> Result<Option<TimeZone>> {
        let route = Route::post("/api/authorize", json!({})).with_all_members();
        let reply: Authorization = self.read(route).await?;
        let name = reply.server_settings.and_then(|server| server.time_zone);
        Ok(name.and_then(|name| TimeZone::get(&name).ok()))
    }
}
