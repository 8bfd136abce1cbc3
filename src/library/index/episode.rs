//! An episode as a row of the index.

use jiff::Timestamp;

use super::table::{Row, Table, Writer};
use crate::abs::records::{Episode, Item};
use crate::library::normalize::words;
use crate::strings::plain_text;

pub(super) const COLUMNS: usize = Column::Words as usize + 1;
/// A table of notes has each episode's id, and the words of its title, subtitle and show notes.
pub(super) const NOTES_COLUMNS: usize = 2;

enum Column {
    Show,
    Id,
    Title,
    Season,
    Number,
    PublishedAt,
    Duration,
    Words,
}

pub(super) fn table(shows: &[Item], episodes: &[Vec<Episode>]) -> Table {
    let mut writer = Writer::default();
    for (show, episodes) in shows.iter().zip(episodes) {
        for episode in episodes {
            writer
                .text(&show.id)
                .text(&episode.id)
                .optional(episode.title.as_ref())
                .optional(episode.season.as_ref())
                .optional(episode.episode.as_ref())
                .number(episode.published().map(Timestamp::as_millisecond))
                .number(episode.duration())
                .optional(episode.title.as_deref().map(words).as_ref());
        }
    }
    writer.finish(COLUMNS)
}

/// Consumes the episodes, so that the notes are freed as the table grows.
pub(super) fn notes_table(episodes: Vec<Vec<Episode>>) -> Table {
    let mut writer = Writer::default();
    for episode in episodes.into_iter().flatten() {
        let notes = [episode.subtitle, episode.description]
            .into_iter()
            .flatten();
        let texts = episode
            .title
            .into_iter()
            .chain(notes.map(|html| plain_text(&html)));
        writer
            .text(&episode.id)
            .text(&words(&Vec::from_iter(texts).join(" ")));
    }
    writer.finish(NOTES_COLUMNS)
}

#[derive(Clone, Copy)]
pub struct IndexedEpisode<'a>(pub(super) Row<'a>);

impl<'a> IndexedEpisode<'a> {
    /// Returns the library item id of the episode's podcast.
    pub fn show(self) -> &'a str {
        self.0.text(Column::Show as usize)
    }

    pub fn id(self) -> &'a str {
        self.0.text(Column::Id as usize)
    }

    pub fn title(self) -> Option<&'a str> {
        self.0.optional(Column::Title as usize)
    }

    pub fn season(self) -> Option<&'a str> {
        self.0.optional(Column::Season as usize)
    }

    pub fn number(self) -> Option<&'a str> {
        self.0.optional(Column::Number as usize)
    }

    pub fn published_at(self) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.0.number(Column::PublishedAt as usize)?).ok()
    }

    pub fn duration(self) -> Option<f64> {
        self.0.number(Column::Duration as usize)
    }

    pub fn title_words(self) -> &'a str {
        self.0.text(Column::Words as usize)
    }
}
