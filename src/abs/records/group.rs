use jiff::Timestamp;
use serde::Deserialize;

use super::{Episode, Item};
use crate::abs::Id;
use crate::abs::lenient::{Lenient, Object, Sourced, field};

pub type Collection = Group<Item>;
pub type Playlist = Group<PlaylistEntry>;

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
