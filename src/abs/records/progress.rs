//! A user's progress in one book or episode.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::macros::recognized_by_id;
use crate::abs::id::Id;
use crate::abs::lenient::{Object, Sourced, field, parse};

recognized_by_id!(Progress: |progress| progress.started_at.is_some());

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Progress {
    pub id: Id,
    pub library_item_id: Id,
    pub episode_id: Option<Id>,
    pub duration: f64,
    pub current_time: f64,
    /// The stored fraction, which is often stale. Use [`Progress::fraction`].
    pub progress: f64,
    pub ebook_progress: f64,
    /// An EPUB CFI, or a page number.
    pub ebook_location: Option<String>,
    pub is_finished: bool,
    pub hide_from_continue_listening: bool,
    pub started_at: Option<Timestamp>,
    pub last_update: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
}

/// Only a record that is read by itself needs its user's id.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Owner {
    #[serde(default, deserialize_with = "field")]
    user_id: Option<Id>,
}

impl Object for Owner {}

impl Sourced<Progress> {
    pub fn user_id(&self) -> Option<Id> {
        parse::<Owner>(self.json.get())?.user_id
    }
}

/// What an undo compares and restores. Undo records store it, so its field names are a format.
///
/// It leaves out the record's id, which changes when a deleted record is made again, and the time of
/// the last update, by which apps decide whether their own copy is newer.
#[skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProgressState {
    pub duration: f64,
    pub position: f64,
    pub fraction: f64,
    pub ebook_progress: f64,
    pub ebook_location: Option<String>,
    pub is_finished: bool,
    pub is_hidden: bool,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
}

impl ProgressState {
    /// The same record with nothing heard or read, which counts as not started.
    pub fn emptied(&self) -> Self {
        Self {
            duration: self.duration,
            started_at: self.started_at,
            ..Self::default()
        }
    }
}

impl Progress {
    pub fn state(&self) -> ProgressState {
        ProgressState {
            duration: self.duration,
            position: self.current_time,
            fraction: self.progress,
            ebook_progress: self.ebook_progress,
            ebook_location: self.ebook_location.clone(),
            is_finished: self.is_finished,
            is_hidden: self.hide_from_continue_listening,
            started_at: self.started_at,
            finished_at: self.finished_at,
        }
    }

    /// The id of the episode, or else of the book.
    pub(super) fn media_id(&self) -> &str {
        self.episode_id.as_ref().unwrap_or(&self.library_item_id)
    }

    pub fn is_in_progress(&self) -> bool {
        !self.is_finished && (self.current_time > 0.0 || self.ebook_progress > 0.0)
    }

    /// The audio's own length if it is known, else the one that a player last reported.
    pub fn length(&self, audio_length: Option<f64>) -> Option<f64> {
        let mut lengths = audio_length.into_iter().chain([self.duration]);
        lengths.find(|length| *length > 0.0)
    }

    /// The seconds that are left of audio of this `length`.
    pub fn remaining_seconds(&self, length: f64) -> f64 {
        if self.is_finished {
            return 0.0;
        }
        (length - self.current_time).max(0.0)
    }

    /// How much is done, from 0 to 1.
    pub fn fraction(&self, audio_length: Option<f64>) -> f64 {
        let fraction = match self.length(audio_length) {
            _ if self.is_finished => 1.0,
            _ if self.current_time <= 0.0 && self.ebook_progress > 0.0 => self.ebook_progress,
            Some(length) => self.current_time / length,
            None => self.progress,
        };
        fraction.clamp(0.0, 1.0)
    }
}
