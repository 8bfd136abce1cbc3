//! Listening sessions and the statistics that Audiobookshelf derives from them.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Deserialize;

use super::item::{Metadata, Named};
use super::library::RankedItem;
use super::macros::recognized_by_id;
use crate::abs::id::Id;
use crate::abs::lenient::{Object, Pairs, field};

recognized_by_id!(
    ListeningSession: |session| session.started_at.is_some(),
    ListenedItem,
);
impl Object for Device {}
impl Object for Month {}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ListeningSession {
    pub id: Id,
    pub library_item_id: Option<Id>,
    pub episode_id: Option<Id>,
    pub media_metadata: Metadata,
    pub display_title: Option<String>,
    pub display_author: Option<String>,
    pub device_info: Device,
    pub time_listening: f64,
    pub start_time: Option<f64>,
    pub current_time: Option<f64>,
    pub started_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub date: Option<String>,
}

impl ListeningSession {
    /// The day that Audiobookshelf counts the session for, in the zone of the server or of the app.
    pub fn recorded_day(&self) -> Option<Date> {
        self.date.as_ref()?.parse().ok()
    }

    /// The times at which the session began and last reported listening.
    pub fn span(&self) -> Option<(Timestamp, Timestamp)> {
        let start = self.started_at.or(self.updated_at)?;
        Some((start, self.updated_at.unwrap_or(start).max(start)))
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Device {
    pub device_name: Option<String>,
    pub client_name: Option<String>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ListeningStats {
    pub total_time: Option<f64>,
    pub recent_sessions: Vec<ListeningSession>,
    pub items: Pairs<ListenedItem>,
    /// Seconds by date, in the server's time zone.
    pub days: Pairs<f64>,
}

impl Object for ListeningStats {
    fn is_recognizable(&self) -> bool {
        self.total_time.is_some()
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ListenedItem {
    pub id: Id,
    pub time_listening: f64,
    pub media_metadata: Metadata,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct YearStats {
    pub total_listening_sessions: Option<u64>,
    pub total_listening_time: f64,
    pub total_book_listening_time: f64,
    pub total_podcast_listening_time: f64,
    pub top_authors: Vec<Named>,
    pub top_genres: Vec<Named>,
    pub most_listened_narrator: Option<Named>,
    pub most_listened_month: Option<Month>,
    pub num_books_finished: u64,
    pub num_books_listened: u64,
    pub longest_audiobook_finished: Option<RankedItem>,
    pub books_with_covers: Vec<Id>,
    pub finished_books_with_covers: Vec<Id>,
}

impl Object for YearStats {
    fn is_recognizable(&self) -> bool {
        self.total_listening_sessions.is_some()
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Month {
    /// The number of the month, where January is 0.
    pub month: u64,
    pub time: f64,
}
