//! The server's status, and libraries with their filter data, totals, search results and shelves.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::item::{Item, Named};
use super::macros::recognized_by_id;
use crate::abs::id::Id;
use crate::abs::lenient::{Object, Sourced, field};

recognized_by_id!(
    Library: |library| !library.name.is_empty() && !library.media_type.is_empty(),
    RankedItem,
);
impl Object for AuthFormData {}
impl Object for Folder {}
impl Object for FinishRule {}
impl Object for ServerSettings {}
impl Object for SearchHit {}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerStatus {
    pub app: Option<String>,
    pub server_version: String,
    pub is_init: bool,
    pub language: Option<String>,
    pub auth_methods: Vec<String>,
    pub auth_form_data: AuthFormData,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct AuthFormData {
    #[serde(rename = "authOpenIDButtonText", deserialize_with = "field")]
    pub openid_button_text: String,
}

impl ServerStatus {
    pub fn is_at_least(&self, major: u32, minor: u32) -> bool {
        let mut numbers = self.server_version.split('.').map(str::parse);
        let mut next = || numbers.next().and_then(Result::ok).unwrap_or(0);
        (next(), next()) >= (major, minor)
    }
}

impl Object for ServerStatus {
    fn is_recognizable(&self) -> bool {
        !self.server_version.is_empty()
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Library {
    pub id: Id,
    pub name: String,
    pub media_type: String,
    pub provider: Option<String>,
    pub display_order: Option<u64>,
    pub folders: Vec<Folder>,
    pub settings: FinishRule,
}

impl Library {
    pub fn is_podcasts(&self) -> bool {
        self.media_type == "podcast"
    }
}

/// The kind of media that a library must hold to fit a request.
#[derive(Clone, Copy, PartialEq)]
pub enum MediaKind {
    Books,
    Podcasts,
    Anything,
}

impl MediaKind {
    pub fn fits(self, library: &Library) -> bool {
        match self {
            Self::Books => !library.is_podcasts(),
            Self::Podcasts => library.is_podcasts(),
            Self::Anything => true,
        }
    }
}

/// The settings of a library that say when its players mark something as finished.
#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FinishRule {
    mark_as_finished_percent_complete: Option<f64>,
    mark_as_finished_time_remaining: Option<f64>,
}

impl FinishRule {
    const DEFAULT_SECONDS_LEFT: f64 = 10.0;

    pub fn is_met(self, position: f64, length: f64) -> bool {
        let seconds_left = self.mark_as_finished_time_remaining;
        match self.mark_as_finished_percent_complete {
            _ if position >= length => true,
            Some(percent) if percent > 0.0 => position / length > percent / 100.0,
            _ => length - position < seconds_left.unwrap_or(Self::DEFAULT_SECONDS_LEFT),
        }
    }
}

/// The reply of `/api/authorize`.
#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Authorization {
    pub server_settings: Option<ServerSettings>,
}

impl Object for Authorization {
    fn is_recognizable(&self) -> bool {
        self.server_settings.is_some()
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServerSettings {
    pub time_zone: Option<String>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Folder {
    pub id: Id,
    pub full_path: Option<String>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FilterData {
    pub authors: Vec<Named>,
    pub series: Vec<Named>,
    pub genres: Option<Vec<String>>,
    pub tags: Vec<String>,
    pub narrators: Vec<String>,
    pub languages: Vec<String>,
    pub publishers: Vec<String>,
    pub published_decades: Vec<String>,
    pub num_issues: u64,
    pub loaded_at: Option<Timestamp>,
}

impl Object for FilterData {
    fn is_recognizable(&self) -> bool {
        self.genres.is_some()
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LibraryStats {
    pub total_items: Option<u64>,
    pub total_authors: Option<u64>,
    pub total_size: u64,
    pub total_duration: f64,
    pub num_audio_tracks: u64,
    pub authors_with_count: Vec<Named>,
    pub genres_with_count: Vec<Named>,
    pub largest_items: Vec<RankedItem>,
    pub longest_items: Vec<RankedItem>,
}

impl Object for LibraryStats {
    fn is_recognizable(&self) -> bool {
        self.total_items.is_some()
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RankedItem {
    pub id: Id,
    pub title: Option<String>,
    pub size: Option<u64>,
    pub duration: Option<f64>,
    pub finished_at: Option<Timestamp>,
}

/// A book library has `book`, `series`, `authors` and `narrators`; a podcast library has `podcast`
/// and `episodes`.
#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SearchResults {
    pub book: Option<Vec<SearchHit>>,
    pub podcast: Option<Vec<SearchHit>>,
    pub episodes: Vec<SearchHit>,
}

impl Object for SearchResults {
    fn is_recognizable(&self) -> bool {
        self.book.is_some() || self.podcast.is_some()
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SearchHit {
    pub library_item: Option<Sourced<Item>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Shelf {
    #[serde(deserialize_with = "field")]
    pub id: Id,
    #[serde(deserialize_with = "field")]
    pub label: Option<String>,
    /// `book`, `podcast`, `episode`, `series` or `authors`.
    #[serde(deserialize_with = "field", rename = "type")]
    pub kind: String,
    #[serde(deserialize_with = "field")]
    pub total: u64,
    /// The entries stay as JSON, because `kind` decides their type.
    #[serde(deserialize_with = "field")]
    pub entities: Vec<Box<RawValue>>,
}

impl Object for Shelf {
    fn is_recognizable(&self) -> bool {
        !self.id.is_empty() && !self.kind.is_empty()
    }
}
