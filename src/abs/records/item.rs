//! Library items, episodes, authors and series.

use jiff::Timestamp;
use serde::Deserialize;

use super::library_file::{FileDetails, LibraryFile};
use super::macros::recognized_by_id;
use super::progress::Progress;
use crate::abs::id::Id;
use crate::abs::lenient::{Object, Sourced, field};

recognized_by_id!(
    Item: |item| !item.library_id.is_empty() && !item.media_type.is_empty(),
    Episode: |episode| episode.podcast_id.is_some(),
    Series: |series| !series.name.is_empty() && series.added_at.is_some(),
    Author: |author| !author.name.is_empty() && author.added_at.is_some(),
);
impl Object for Media {}
impl Object for Metadata {}
impl Object for Chapter {}
impl Object for AudioFile {}
impl Object for EbookFile {}

/// A book or a podcast. Lists give it minified: without chapters or episodes, and with people and
/// series as joined strings.
#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Item {
    pub id: Id,
    pub library_id: Id,
    pub rel_path: String,
    pub media_type: String,
    pub media: Media,
    pub size: Option<u64>,
    /// Only an expanded item has them.
    pub library_files: Vec<LibraryFile>,
    pub added_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub is_missing: bool,
    pub is_invalid: bool,
    pub user_media_progress: Option<Progress>,
    /// The episode that this entry is about, on a home page shelf or among search hits.
    pub recent_episode: Option<Episode>,
    pub collapsed_series: Option<Named>,
}

impl Item {
    pub fn is_podcast(&self) -> bool {
        self.media_type == "podcast"
    }

    /// Returns the length in seconds. A podcast, or a book that is only an ebook, has none.
    pub fn audio_length(&self) -> Option<f64> {
        self.media.duration.filter(|seconds| *seconds > 0.0)
    }

    pub fn title(&self) -> &str {
        self.media.metadata.title.as_deref().unwrap_or_default()
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Media {
    pub metadata: Metadata,
    pub tags: Vec<String>,
    pub duration: Option<f64>,
    pub cover_path: Option<String>,
    pub num_tracks: Option<u64>,
    pub num_episodes: Option<u64>,
    pub tracks: Vec<AudioFile>,
    pub chapters: Vec<Chapter>,
    pub episodes: Vec<Episode>,
    pub ebook_format: Option<String>,
    pub ebook_file: Option<EbookFile>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub title: Option<String>,
    pub subtitle: Option<String>,
    pub authors: Vec<Named>,
    pub narrators: Vec<String>,
    pub series: Vec<Named>,
    /// A podcast's one author.
    pub author: Option<String>,
    pub author_name: String,
    pub narrator_name: String,
    pub series_name: String,
    pub genres: Vec<String>,
    pub published_year: Option<String>,
    pub publisher: Option<String>,
    pub language: Option<String>,
    pub description: Option<String>,
    pub isbn: Option<String>,
    pub asin: Option<String>,
    pub explicit: bool,
    pub abridged: bool,
}

impl Metadata {
    /// Returns the year of publication. The field may also hold a whole date.
    pub fn year(&self) -> Option<u16> {
        let text = self.published_year.as_deref()?;
        text.split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    }
}

/// A mention of an author, series, narrator, genre or tag.
#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Named {
    pub id: Option<Id>,
    #[serde(alias = "genre")]
    pub name: String,
    pub sequence: Option<String>,
    #[serde(alias = "numBooks", alias = "numItems")]
    pub count: Option<u64>,
    /// Seconds listened, in statistics.
    pub time: Option<f64>,
}

impl Object for Named {
    fn is_recognizable(&self) -> bool {
        !self.name.is_empty()
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Chapter {
    pub title: Option<String>,
    pub start: f64,
    pub end: f64,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AudioFile {
    /// The file's id within its item.
    pub ino: Id,
    pub metadata: FileDetails,
    /// FFmpeg's name for the codec, such as `aac`.
    pub codec: Id,
    pub duration: Option<f64>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EbookFile {
    pub ino: Option<String>,
    pub ebook_format: Option<String>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Episode {
    pub id: Id,
    pub library_item_id: Id,
    pub podcast_id: Option<Id>,
    pub title: Option<String>,
    pub subtitle: Option<String>,
    pub description: Option<String>,
    pub season: Option<String>,
    pub episode: Option<String>,
    pub episode_type: Option<String>,
    pub published_at: Option<Timestamp>,
    /// The date as the feed spelled it.
    pub_date: Option<String>,
    pub chapters: Vec<Chapter>,
    duration: Option<f64>,
    pub audio_file: Option<AudioFile>,
    /// Only the list of recent episodes includes the podcast.
    pub podcast: Option<PodcastMention>,
}

impl Episode {
    /// Returns when it was published. A date without a time is midnight UTC of that day.
    pub fn published(&self) -> Option<Timestamp> {
        let moment = self.published_at?;
        if self.pub_date.as_ref().is_none_or(|date| date.contains(':')) {
            return Some(moment);
        }
        // Audiobookshelf read it as midnight in its own zone, which is up to 13 hours ahead of UTC.
        let day = (moment.as_second() + 13 * 3600).div_euclid(86_400);
        Timestamp::from_second(day * 86_400).ok()
    }

    pub fn duration(&self) -> Option<f64> {
        self.duration.or_else(|| self.audio_file.as_ref()?.duration)
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodcastMention {
    pub metadata: Metadata,
}

impl Object for PodcastMention {}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Series {
    pub id: Id,
    pub library_id: Id,
    pub name: String,
    pub description: Option<String>,
    pub added_at: Option<Timestamp>,
    /// Only a list of series includes the books.
    pub books: Vec<Item>,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Author {
    pub id: Id,
    pub library_id: Id,
    pub name: String,
    pub description: Option<String>,
    pub added_at: Option<Timestamp>,
    pub num_books: Option<u64>,
    pub library_items: Vec<Sourced<Item>>,
}
