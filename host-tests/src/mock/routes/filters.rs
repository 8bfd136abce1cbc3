//! The `filter` parameter of a library's items. What it does not understand matches everything.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::json::Json;
use crate::mock::exchange::Stop;
use crate::mock::state::{Item, ProgressById, now};

const GROUPS_WITH_VALUES: [&str; 12] = [
    "genres",
    "tags",
    "series",
    "authors",
    "progress",
    "narrators",
    "publishers",
    "publishedDecades",
    "missing",
    "languages",
    "tracks",
    "ebooks",
];
const RECENT_MS: i64 = 60 * 24 * 3600 * 1000;

pub(super) struct Filter {
    pub group: String,
    pub value: String,
}

impl Filter {
    pub(super) fn parse(parameter: &str) -> Result<Self, Stop> {
        // The server percent-decodes the value a second time, and that can throw.
        let escape = |rest: &str| {
            rest.get(..2)
                .is_some_and(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()))
        };
        if !parameter.split('%').skip(1).all(escape) {
            return Err(Stop::Exit("the filter has a stray %"));
        }
        let known = parameter
            .split_once('.')
            .filter(|(group, _)| GROUPS_WITH_VALUES.contains(group));
        let (group, encoded) = known.unwrap_or((parameter, ""));
        let bytes = BASE64_STANDARD
            .decode(percent_decode_str(encoded).collect::<Vec<_>>())
            .unwrap_or_default();
        let value = String::from_utf8_lossy(&bytes).into_owned();
        if group == "publishedDecades" && !value.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(Stop::Exit("the decade is not a number"));
        }
        Ok(Self {
            group: group.into(),
            value,
        })
    }

    /// The series that the list is limited to.
    pub(super) fn series(&self) -> Option<&str> {
        (self.group == "series" && self.value != "no-series").then_some(&self.value)
    }

    pub(super) fn matches(&self, item: &Item, progress: &ProgressById) -> bool {
        let (group, value) = (self.group.as_str(), self.value.as_str());
        let metadata = item.metadata();
        match group {
            "genres" | "tags" => item.labels(group).contains(&value),
            "languages" => metadata["language"] == value,
            "explicit" => metadata[group].flag(),
            "issues" => item.listed["isMissing"].flag() || item.listed["isInvalid"].flag(),
            "feed-open" => false,
            "recent" => item.listed["addedAt"].as_i64() > Some(now() - RECENT_MS),
            _ if item.is_podcast() => true,
            "share-open" => false,
            "abridged" => metadata[group].flag(),
            "narrators" => item.labels(group).contains(&value),
            "series" if value == "no-series" => item.credits[group].list().is_empty(),
            "series" | "authors" => item.credit(group, value).is_some(),
            "publishers" => metadata["publisher"] == value,
            "publishedDecades" => {
                let years = metadata["publishedYear"]
                    .text()
                    .parse::<i64>()
                    .ok()
                    .zip(value.parse::<i64>().ok());
                years.is_some_and(|(year, first)| year >= first && year - first < 10)
            }
            "tracks" => match (value, item.media()["numAudioFiles"].number() as usize) {
                ("none", files) => files == 0,
                ("multi", files) => files > 1,
                (_, files) => files == 1,
            },
            "ebooks" => match value {
                "ebook" | "no-ebook" => {
                    item.contents["ebookFile"].is_null() == (value == "no-ebook")
                }
                other => other != "supplementary",
            },
            "missing" => lacks(item, value),
            "progress" => has_progress(progress.get(item.id()), value),
            _ => true,
        }
    }
}

fn lacks(item: &Item, field: &str) -> bool {
    match field {
        "asin" | "isbn" | "subtitle" | "publishedYear" | "description" | "publisher"
        | "language" => item.metadata()[field].text().is_empty(),
        "cover" => item.media()["coverPath"].is_null(),
        "genres" | "tags" | "narrators" => item.labels(field).is_empty(),
        "authors" | "series" => item.credits[field].list().is_empty(),
        "chapters" => item.contents[field].list().is_empty(),
        _ => true,
    }
}

pub(super) fn has_progress(record: &Value, kind: &str) -> bool {
    let finished = record["isFinished"].flag();
    let (heard, read) = (
        record["currentTime"].number() > 0.0,
        record["ebookProgress"].number() > 0.0,
    );
    match kind {
        "finished" => finished,
        "not-finished" => !finished,
        "not-started" => !finished && !heard,
        "in-progress" => !finished && (heard || read),
        "audio-in-progress" => !finished && heard,
        "ebook-in-progress" => !finished && read,
        _ => true,
    }
}
