//! The filters and sort orders of a list of items.
//!
//! Given a filter value that it does not know, Audiobookshelf matches nothing, matches everything,
//! or exits. It ignores a sort key that it does not know, but still echoes it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::records::{MediaKind, Progress, User};
use crate::abs::route::Route;
use crate::error::{Error, Result};

/// The value of the series filter that selects books in no series.
pub const NO_SERIES: &str = "no-series";

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FilterGroup {
    Genres,
    Tags,
    Series,
    Authors,
    Progress,
    Narrators,
    Publishers,
    #[serde(rename = "publishedDecades")]
    PublishedDecades,
    Missing,
    Languages,
    Tracks,
    Ebooks,
    Issues,
    FeedOpen,
    ShareOpen,
    Recent,
}

impl FilterGroup {
    pub fn media_kind(self) -> MediaKind {
        match self {
            Self::Genres
            | Self::Tags
            | Self::Languages
            | Self::Issues
            | Self::FeedOpen
            | Self::Recent => MediaKind::Anything,
            _ => MediaKind::Books,
        }
    }

    pub fn not_for_podcasts() -> Error {
        Error::invalid(
            "For a podcast library, filter_group is one of: genres, tags, languages, issues, feed-open, recent.",
        )
    }

    /// Returns the valid values, for a group that has the same ones in every library.
    pub fn fixed_values(self) -> Option<&'static [&'static str]> {
        Some(match self {
            Self::Progress => &["finished", "in-progress", "not-started", "not-finished"],
            Self::Tracks => &["none", "single", "multi"],
            Self::Ebooks => &["ebook", "no-ebook", "supplementary", "no-supplementary"],
            Self::Missing => &[
                "asin",
                "isbn",
                "subtitle",
                "authors",
                "publishedYear",
                "series",
                "description",
                "genres",
                "tags",
                "narrators",
                "publisher",
                "language",
                "cover",
                "chapters",
            ],
            _ => return None,
        })
    }

    pub fn takes_no_value(self) -> bool {
        matches!(
            self,
            Self::Issues | Self::FeedOpen | Self::ShareOpen | Self::Recent
        )
    }
}

impl fmt::Display for FilterGroup {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A filter as Audiobookshelf takes it: one group and at most one value.
pub struct ItemFilter {
    pub group: FilterGroup,
    /// One of [`FilterGroup::fixed_values`], or a name or id that the library has.
    pub value: Option<String>,
}

impl ItemFilter {
    pub fn is_one_series(&self) -> bool {
        self.group == FilterGroup::Series && self.value.as_deref() != Some(NO_SERIES)
    }

    pub fn is_not_started(&self) -> bool {
        self.is_by_progress() && self.value.as_deref() == Some("not-started")
    }

    fn is_by_progress(&self) -> bool {
        self.group == FilterGroup::Progress
    }
}

/// Returns true if the `not-started` filter is wrong for `user`: it lists a begun ebook too.
pub fn is_not_started_filter_wrong(user: &User) -> bool {
    let is_only_read = |record: &Progress| record.is_in_progress() && record.current_time <= 0.0;
    user.media_progress.iter().any(is_only_read)
}

/// A sort order that Audiobookshelf applies.
#[derive(Clone, Copy, PartialEq)]
pub struct Sort {
    pub key: &'static str,
    short_name: &'static str,
    media_kind: MediaKind,
}

const fn sort(key: &'static str, short_name: &'static str, media_kind: MediaKind) -> Sort {
    Sort {
        key,
        short_name,
        media_kind,
    }
}

pub const TITLE: Sort = sort("media.metadata.title", "title", MediaKind::Anything);
pub const SEQUENCE: Sort = sort("sequence", "sequence", MediaKind::Books);
const SORTS: &[Sort] = &[
    TITLE,
    sort("media.metadata.authorName", "author", MediaKind::Books),
    sort("media.metadata.author", "author", MediaKind::Podcasts),
    sort(
        "media.metadata.authorNameLF",
        "authorLastName",
        MediaKind::Books,
    ),
    sort("media.metadata.publishedYear", "year", MediaKind::Books),
    sort("media.duration", "duration", MediaKind::Books),
    sort("media.numTracks", "numEpisodes", MediaKind::Podcasts),
    sort("addedAt", "added", MediaKind::Anything),
    sort("size", "size", MediaKind::Anything),
    sort("birthtimeMs", "fileCreated", MediaKind::Anything),
    sort("mtimeMs", "fileModified", MediaKind::Anything),
    sort("progress", "progress", MediaKind::Books),
    sort("progress.createdAt", "startedAt", MediaKind::Books),
    sort("progress.finishedAt", "finishedAt", MediaKind::Books),
    SEQUENCE,
    sort("random", "random", MediaKind::Anything),
];

impl Sort {
    /// Returns the order that was `given`, if the server can apply it beside `filter`.
    pub async fn checked(
        abs: &Client,
        given: Option<&str>,
        filter: Option<&ItemFilter>,
    ) -> Result<Self> {
        let is_one_series = filter.is_some_and(ItemFilter::is_one_series);
        let Some(given) = given else {
            return Ok(if is_one_series { SEQUENCE } else { TITLE });
        };
        let letters = |text: &str| text.replace(['-', '_', ' '], "").to_lowercase();
        let found = SORTS.iter().find(|sort| {
            let last_part = sort.key.rsplit('.').next().unwrap_or_default();
            [sort.key, sort.short_name, last_part]
                .iter()
                .any(|name| letters(name) == letters(given))
        });
        let sort = *found.ok_or_else(|| unknown_sort(given, |_| true))?;
        // With the filter `no-series`, this order makes Audiobookshelf exit.
        if sort == SEQUENCE && !is_one_series {
            return Err(Error::invalid(
                "sort=sequence needs filter_group=series with one series.",
            ));
        }
        let works_everywhere =
            sort.key == "progress" && filter.is_some_and(ItemFilter::is_by_progress);
        if sort.is_by_progress() && !works_everywhere && !abs.status().await?.is_at_least(2, 29) {
            return Err(Error::invalid(format!(
                "sort={} needs Audiobookshelf 2.29 or later. Use sort=progress with filter_group=progress.",
                sort.short_name
            )));
        }
        Ok(sort)
    }

    /// Returns this order under the key that a book or a podcast library has for it.
    pub fn for_library(self, is_podcasts: bool) -> Result<Self> {
        let other = if is_podcasts {
            MediaKind::Books
        } else {
            MediaKind::Podcasts
        };
        let fits = |sort: &Sort| sort.media_kind != other;
        let found = SORTS
            .iter()
            .find(|sort| sort.short_name == self.short_name && fits(sort));
        found
            .copied()
            .ok_or_else(|| unknown_sort(self.short_name, fits))
    }

    fn is_by_progress(self) -> bool {
        self.key.starts_with("progress")
    }
}

fn unknown_sort(given: &str, fits: impl Fn(&Sort) -> bool) -> Error {
    let fitting = SORTS.iter().filter(|sort| fits(sort));
    let mut valid: Vec<_> = fitting.map(|sort| sort.short_name).collect();
    valid.dedup();
    Error::invalid(format!(
        "sort cannot be {given:?} here. Use one of: {}.",
        valid.join(", ")
    ))
}

/// A request for a library's items, minified.
#[derive(Clone, Copy)]
pub struct ItemQuery<'a> {
    pub library: &'a Id,
    pub filter: Option<&'a ItemFilter>,
    /// [`SEQUENCE`] is sent as [`TITLE`], and the caller sorts the series: Audiobookshelf would
    /// sort a sequence such as `IV` or `Special 1` as 0.
    pub sort: Sort,
    pub descending: bool,
}

impl ItemQuery<'_> {
    /// Returns true if Audiobookshelf cannot collapse the series of this list.
    ///
    /// Its query lacks the values of a list filter and of the user's tags, and so collapses nothing.
    /// Beside a progress or missing filter it ignores restrictions, and a hidden book then removes
    /// its whole series. Beside a decade it makes 2.26.0 exit.
    pub fn needs_local_collapse(&self, user: &User) -> bool {
        use FilterGroup::{Genres, Missing, Narrators, Progress, PublishedDecades, Tags};
        match self.filter.map(|filter| filter.group) {
            Some(Genres | Tags | Narrators | PublishedDecades) => true,
            Some(Progress | Missing) => user.is_restricted(),
            _ => !user.may("accessAllTags"),
        }
    }

    pub(super) fn route(&self) -> Route {
        let sort = if self.sort == SEQUENCE {
            TITLE
        } else {
            self.sort
        };
        let mut route = Route::library(self.library, "/items")
            .query("minified", 1)
            .query("sort", sort.key)
            .query("desc", u8::from(self.descending));
        if let Some(filter) = self.filter {
            route = route.filter(filter.group, filter.value.as_deref());
        }
        if sort.is_by_progress() || self.filter.is_some_and(ItemFilter::is_by_progress) {
            route = route.fresh();
        }
        route
    }
}
