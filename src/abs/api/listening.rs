//! Listening sessions, statistics, and the time zone in which the server counts days.

use std::cell::RefCell;
use std::ops::{ControlFlow, RangeInclusive};
use std::rc::Rc;

use jiff::tz::TimeZone;
use serde_json::json;

use super::unless_hidden_or_gone;
use crate::abs::client::Client;
use crate::abs::lenient::Sourced;
use crate::abs::list_stream::take_entries;
use crate::abs::page::Page;
use crate::abs::records::{
    Authorization, ListeningSession, ListeningStats, Listing, Progress, YearStats,
};
use crate::abs::route::Route;
use crate::error::Result;
use crate::outbound::Kind;

/// The server loads all of a user's sessions for each page, so one page should hold them all. It
/// exits if a reply has over 512 million characters, which leaves over 5,000 for each of these.
pub const SESSIONS_PER_PAGE: usize = 100_000;
/// The years that the server can review.
pub const REVIEWED_YEARS: RangeInclusive<i16> = 2000..=9999;

/// A route that costs the server the user's whole history, however little it sends.
fn history_route(path: &str) -> Route {
    Route {
        kind: Kind::AudiobookshelfHistory,
        ..Route::get(path)
    }
}

fn sessions_route(page: Page) -> Route {
    history_route("/api/me/listening-sessions")
        .query("itemsPerPage", page.limit)
        .query("page", page.page)
}

impl Client {
    /// A page of listening sessions, most recently updated first, and the number on all pages.
    pub async fn sessions(&self, page: Page) -> Result<(Vec<Sourced<ListeningSession>>, usize)> {
        self.read(sessions_route(page))
            .await
            .map(Listing::into_page)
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

    /// Gives `visit` each session of a page as it arrives, most recently updated first, until it
    /// breaks. Returns true if this page is the last.
    pub async fn stream_sessions(
        &self,
        page: usize,
        visit: impl FnMut(ListeningSession) -> ControlFlow<()> + 'static,
    ) -> Result<bool> {
        let (limit, visit) = (SESSIONS_PER_PAGE, Rc::new(RefCell::new(visit)));
        let mut route = sessions_route(Page { page, limit });
        route.body_filter = Some(Box::new(move |chunks| {
            let visit = visit.clone();
            take_entries(chunks, move |session| visit.borrow_mut()(session))
        }));
        let rest: Listing<ListeningSession> = self.read(route).await?;
        Ok(rest.into_page().1.div_ceil(limit) <= page + 1)
    }

    /// The server's totals. They cover all time, by the day that each session recorded.
    pub async fn listening_stats(&self) -> Result<Sourced<ListeningStats>> {
        self.read(history_route("/api/me/listening-stats")).await
    }

    /// The server's review of a year. It includes items that the user may no longer see.
    /// The server loads only the sessions that began in that year, in its own time zone.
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
