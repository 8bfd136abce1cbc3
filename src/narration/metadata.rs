//! What an audiobook carries over from its source: authors, description, series and cover.

use serde::{Deserialize, Serialize};

use super::audio::Cover;
use crate::abs::records::Item;
use crate::error::Result;
use crate::ports::Ports;
use crate::strings::{clip, plain_text};
use crate::text::{self, clean};

const MAX_NAMES: usize = 20;
const MAX_NAME_CHARS: usize = 150;
const MAX_DESCRIPTION_CHARS: usize = 4000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct BookMetadata {
    pub subtitle: Option<String>,
    pub publisher: Option<String>,
    #[serde(default)]
    pub genres: Vec<String>,
    pub authors: Vec<String>,
    /// Plain text, with a line for each paragraph.
    pub description: Option<String>,
    /// Each series, with the book's place in it.
    pub series: Vec<(String, Option<String>)>,
    pub year: Option<u16>,
    pub language: Option<String>,
    /// The picture is in the same partition as the record that holds this.
    pub cover: Option<Cover>,
}

impl BookMetadata {
    /// Takes all but the cover from what a file or a page says about itself.
    pub(super) fn of_text(source: &text::Metadata) -> Self {
        let series = source.series.iter();
        Self {
            authors: names(source.authors.iter(), |author| name(author)),
            description: source.description.clone(),
            series: names(series, |series| {
                place(&series.name, series.sequence.as_deref())
            }),
            year: source.year,
            language: source.language.as_deref().and_then(name),
            ..Self::default()
        }
    }

    /// Prefers each field that the library has, because its record may have been corrected.
    pub(super) fn update_from(&mut self, item: &Item) {
        let known = &item.media.metadata;
        let authors = names(known.authors.iter(), |author| name(&author.name));
        if !authors.is_empty() {
            self.authors = authors;
        }
        let series = names(known.series.iter(), |series| {
            place(&series.name, series.sequence.as_deref())
        });
        if !series.is_empty() {
            self.series = series;
        }
        let description = known.description.as_deref().map(plain_text);
        if let Some(description) = description.filter(|text| !text.is_empty()) {
            self.description = Some(clip(&description, MAX_DESCRIPTION_CHARS));
        }
        self.subtitle = known.subtitle.as_deref().and_then(name);
        self.publisher = known.publisher.as_deref().and_then(name);
        self.genres = names(known.genres.iter(), |genre| name(genre));
        self.year = known.year().or(self.year);
        self.language = known
            .language
            .as_deref()
            .and_then(name)
            .or(self.language.take());
    }
}

pub(super) async fn store_cover(
    ports: &Ports,
    partition: &str,
    media_type: &str,
    bytes: &[u8],
) -> Result<Cover> {
    Ok(Cover {
        media_type: media_type.into(),
        blob: ports
            .store
            .put_blob(partition, ports.random.id(), bytes)
            .await?,
    })
}

fn names<S, T>(source: impl Iterator<Item = S>, read: impl Fn(S) -> Option<T>) -> Vec<T> {
    source.filter_map(read).take(MAX_NAMES).collect()
}

fn name(text: &str) -> Option<String> {
    Some(clip(&clean(text), MAX_NAME_CHARS)).filter(|name| !name.is_empty())
}

fn place(series: &str, sequence: Option<&str>) -> Option<(String, Option<String>)> {
    Some((name(series)?, sequence.and_then(name)))
}
