//! The user, with their permissions, progress records and bookmarks.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::item::Item;
use super::macros::recognized_by_id;
use super::progress::Progress;
use crate::abs::id::Id;
use crate::abs::lenient::{Object, Pairs, Sourced, field};

recognized_by_id!(
    User: |user| !user.username.is_empty(),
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
    /// The members of the JSON that this record reads. The others include a credential.
    pub const FIELDS: [&str; 12] = [
        "id",
        "username",
        "type",
        "isActive",
        "isLocked",
        "createdAt",
        "permissions",
        "librariesAccessible",
        "itemTagsSelected",
        "mediaProgress",
        "bookmarks",
        "seriesHideFromContinueListening",
    ];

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
        self.can_open(&item.library_id) && self.is_allowed(item)
    }

    /// Returns a text that two users share only if the same items are allowed to both.
    pub fn access_rule(&self) -> String {
        let tags = BTreeSet::from_iter(&self.item_tags_selected);
        let tags =
            (!self.may("accessAllTags")).then(|| (tags, self.may("selectedTagsNotAccessible")));
        // 2.26.0 lists fewer items to a user who has been switched off.
        json!([self.is_active, self.may("accessExplicitContent"), tags]).to_string()
    }

    /// True unless the item's tags or its explicit flag hide it from this user.
    pub fn is_allowed(&self, item: &Item) -> bool {
        let mut tags = item.media.tags.iter();
        let has_selected_tag = tags.any(|tag| self.item_tags_selected.contains(tag));
        (self.may("accessExplicitContent") || !item.media.metadata.explicit)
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
