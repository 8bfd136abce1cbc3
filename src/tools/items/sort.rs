//! The orders that Audiobookshelf really applies. It ignores any other, yet echoes it.

use super::filter::Filter;
use crate::error::{Error, Result};
use crate::tools::args::choose;
use crate::tools::context::Context;
use crate::tools::lookup::MediaKind;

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
    pub async fn checked(
        cx: &Context,
        given: Option<&str>,
        filter: Option<&Filter>,
    ) -> Result<Self> {
        let is_one_series = filter.is_some_and(Filter::is_one_series);
        let Some(given) = given else {
            return Ok(if is_one_series { SEQUENCE } else { TITLE });
        };
        let found = SORTS.iter().find(|sort| {
            let last_part = sort.key.rsplit('.').next().unwrap_or_default();
            choose("sort", given, &[sort.key, sort.short_name, last_part]).is_ok()
        });
        let sort = *found.ok_or_else(|| refusal(given, |_| true))?;
        // With the filter `no-series`, this order makes Audiobookshelf exit.
        if sort == SEQUENCE && !is_one_series {
            return Err(Error::invalid(
                "sort=sequence needs filter_group=series with one series.",
            ));
        }
        let works_everywhere = sort.key == "progress" && filter.is_some_and(Filter::is_by_progress);
        if sort.is_by_progress() && !works_everywhere && !cx.abs.status().await?.is_at_least(2, 29)
        {
            return Err(Error::invalid(format!(
                "sort={} needs Audiobookshelf 2.29 or later. Use sort=progress with filter_group=progress.",
                sort.short_name
            )));
        }
        Ok(sort)
    }

    /// This order under the key that a book or a podcast library has for it.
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
        found.copied().ok_or_else(|| refusal(self.short_name, fits))
    }

    pub fn is_by_progress(self) -> bool {
        self.key.starts_with("progress")
    }
}

fn refusal(given: &str, fits: impl Fn(&Sort) -> bool) -> Error {
    let fitting = SORTS.iter().filter(|sort| fits(sort));
    let mut valid: Vec<_> = fitting.map(|sort| sort.short_name).collect();
    valid.dedup();
    Error::invalid(format!(
        "sort cannot be {given:?} here. Use one of: {}.",
        valid.join(", ")
    ))
}
