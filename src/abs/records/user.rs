//! The user, with their permissions, progress records and bookmarks.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Deserialize;

use super::item::Item;
use super::recognized_by_id;
use crate::abs::Id;
use crate::abs::lenient::{Object, Pairs, Sourced, field};

recognized_by_id!(
    User: |user| !user.username.is_empty(),
    Progress: |progress| progress.started_at.is_some(),
);

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct User {
    pub id: Id,
    pub username: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub is_active: bool,
    pub is_locked: bool,
    pub created_at: Option<Timestamp>,
    pub permissions: Pairs<bool>,
    pub libraries_accessible: Vec<Id>,
    pub item_tags_selected: Vec<String>,
    pub media_progress: Vec<Progress>,
    pub bookmarks: Vec<Sourced<Bookmark>>,
    pub series_hide_from_continue_listening: Vec<Id>,
}

impl User {
    /// True if the user has the permission of this name, such as `update` or `accessAllTags`.
    pub fn may(&self, permission: &str) -> bool {
        let Pairs(permissions) = &self.permissions;
        permissions
            .iter()
            .any(|(name, is_granted)| *is_granted && name == permission)
    }

    /// Whether tags or the explicit flag can hide items of a library from this user.
    pub fn is_restricted(&self) -> bool {
        !self.may("accessAllTags") || !self.may("accessExplicitContent")
    }

    pub fn sees_everything(&self) -> bool {
        !self.is_restricted() && self.may("accessAllLibraries")
    }

    /// True if the user is limited to an empty list of tags. Audiobookshelf lists every item to such
    /// a user, and lets them open none.
    pub fn is_allowed_no_tag(&self) -> bool {
        !self.may("accessAllTags")
            && !self.may("selectedTagsNotAccessible")
            && self.item_tags_selected.is_empty()
    }

    pub fn can_open(&self, library: &Id) -> bool {
        self.may("accessAllLibraries") || self.libraries_accessible.contains(library)
    }

    /// Applies Audiobookshelf's access rule, which some of its routes omit.
    pub fn can_see(&self, item: &Item) -> bool {
        let mut tags = item.media.tags.iter();
        let has_selected_tag = tags.any(|tag| self.item_tags_selected.contains(tag));
        self.can_open(&item.library_id)
            && (self.may("accessExplicitContent") || !item.media.metadata.explicit)
            && (self.may("accessAllTags")
                || has_selected_tag != self.may("selectedTagsNotAccessible"))
    }

    pub fn bookmarks_in(&self, book: &Id) -> impl Iterator<Item = &Bookmark> {
        let bookmarks = self.bookmarks.iter().map(|bookmark| &bookmark.record);
        bookmarks.filter(move |bookmark| bookmark.library_item_id == *book)
    }

    pub fn progress_index(&self) -> ProgressIndex<'_> {
        let records = self.media_progress.iter();
        ProgressIndex(records.map(|record| (record.media_id(), record)).collect())
    }
}

/// A user's progress records by book or episode.
pub struct ProgressIndex<'a>(HashMap<&'a str, &'a Progress>);

impl<'a> ProgressIndex<'a> {
    /// Finds a record by a book's library item id, or by an episode's id.
    pub fn get(&self, id: &str) -> Option<&'a Progress> {
        self.0.get(id).copied()
    }
}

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

impl Progress {
    /// The id of the episode, or else of the book.
    fn media_id(&self) -> &str {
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

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Bookmark {
    pub library_item_id: Id,
    /// The position in seconds. Together with the item, it identifies the bookmark.
    pub time: f64,
    pub title: Option<String>,
    pub created_at: Option<Timestamp>,
}

impl Object for Bookmark {
    fn is_recognizable(&self) -> bool {
        !self.library_item_id.is_empty()
    }
}
