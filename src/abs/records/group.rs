//! Collections and playlists, which are both called groups here.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::item::{Episode, Item};
use crate::abs::id::Id;
use crate::abs::lenient::{Lenient, Object, Sourced, field};

/// A collection or a playlist: a named, ordered list of `Member`.
#[serde_with::apply(_ => #[serde(default, deserialize_with = "field")])]
#[derive(Deserialize)]
#[serde(bound = "Member: Lenient", rename_all = "camelCase")]
pub struct Group<Member> {
    pub id: Id,
    pub library_id: Id,
    pub user_id: Option<Id>,
    pub name: String,
    pub description: Option<String>,
    pub created_at: Option<Timestamp>,
    pub last_update: Option<Timestamp>,
    #[serde(alias = "books", alias = "items")]
    pub members: Vec<Sourced<Member>>,
}

impl<Member: Lenient> Object for Group<Member> {
    fn is_recognizable(&self) -> bool {
        !self.id.is_empty() && !self.library_id.is_empty()
    }

    fn has_own_fields(&self) -> bool {
        self.last_update.is_some()
    }
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PlaylistEntry {
    pub library_item_id: Id,
    pub library_item: Item,
    pub episode_id: Option<Id>,
    pub episode: Option<Episode>,
}

impl Object for PlaylistEntry {
    fn is_recognizable(&self) -> bool {
        !self.library_item_id.is_empty()
    }
}

/// Identifies a member of a group: a book, or one episode of a podcast.
#[skip_serializing_none]
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MemberId {
    pub library_item_id: Id,
    pub episode_id: Option<Id>,
}

impl MemberId {
    pub fn book(id: Id) -> Self {
        Self {
            library_item_id: id,
            episode_id: None,
        }
    }
}

impl fmt::Display for MemberId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.library_item_id)?;
        self.episode_id
            .iter()
            .try_for_each(|episode| write!(formatter, " episode {episode}"))
    }
}
