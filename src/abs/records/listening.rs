//! Listening sessions and the statistics that Audiobookshelf derives from them.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;

use super::item::Named;
use super::library::RankedItem;
use super::macros::recognized_by_id;
use crate::abs::id::Id;
use crate::abs::lenient::{Lenient, Object, Pairs, field, parse};

recognized_by_id!(
    ListeningSession: |session| session.started_at.is_some(),
    ListenedItem,
);
impl Object for Device {}
impl Object for Month {}
impl Object for SessionMetadata {}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ListeningSession {
    pub id: Id,
    pub library_item_id: Option<Id>,
    pub episode_id: Option<Id>,
    pub media_metadata: SessionMetadata,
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

/// An item's title and people, as they were when a session began.
#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "AppMetadata")]
pub struct SessionMetadata {
    pub title: Option<String>,
    pub authors: Vec<String>,
    pub narrators: Vec<String>,
    /// True if Audiobookshelf would exit while it reviews the year of this session.
    pub breaks_year_stats: bool,
}

/// Audiobookshelf stores the metadata that an offline app sends without checking its form.
#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default)]
struct AppMetadata {
    title: Option<String>,
    authors: Option<Box<RawValue>>,
    narrators: Option<Box<RawValue>>,
    genres: Option<Box<RawValue>>,
}

impl From<AppMetadata> for SessionMetadata {
    fn from(sent: AppMetadata) -> Self {
        fn entries<T: Lenient>(json: Option<&RawValue>) -> Vec<T> {
            json.and_then(|json| parse(json.get())).unwrap_or_default()
        }
        fn strict_list<T: DeserializeOwned>(json: Option<&RawValue>) -> Option<Vec<Option<T>>> {
            let list: Option<_> = serde_json::from_str(json.map_or("null", RawValue::get)).ok()?;
            Some(list.unwrap_or_default())
        }
        let (authors, narrators) = (sent.authors.as_deref(), sent.narrators.as_deref());
        let has_expected_lists = strict_list::<IgnoredAny>(authors)
            .is_some_and(|authors| authors.iter().all(Option::is_some))
            && strict_list::<IgnoredAny>(narrators).is_some()
            && strict_list::<String>(sent.genres.as_deref()).is_some();
        let authors = entries::<Named>(authors).into_iter();
        Self {
            title: sent.title,
            authors: authors.map(|author| author.name).collect(),
            narrators: entries(narrators),
            breaks_year_stats: !has_expected_lists,
        }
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
    pub media_metadata: SessionMetadata,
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
