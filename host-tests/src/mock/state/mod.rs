//! What the mock stores. Records keep Audiobookshelf's own JSON form wherever routes only pass them on.

mod audio;
mod generated;
mod item;
mod keys;
mod listener;
mod lookups;
mod openid;
mod retail;
mod seed;
mod sessions;
mod user;

use std::collections::{BTreeMap, HashMap};

use bytes::Bytes;
use serde_json::{Value, json};

pub use generated::NewBook;
pub use item::Item;
pub use openid::{OpenId, OpenIdFlow};
pub(super) use user::ProgressById;
pub use user::{Login, User};

use super::{Reply, Version};
use crate::json::Json;

#[derive(Clone)]
pub struct State {
    pub version: Version,
    pub libraries: Vec<Value>,
    /// In the order they were added.
    pub items: Vec<Item>,
    pub authors: Vec<Value>,
    pub series: Vec<Value>,
    pub collections: Vec<Group>,
    pub playlists: Vec<Group>,
    pub users: Vec<User>,
    pub openid: OpenId,
    /// Uploads by their path inside the library's folder, ebooks by their item's id, and audio by its inode.
    pub files: BTreeMap<String, Bytes>,
    /// Answers to `GET /api/libraries/…`, by user and URL.
    pub(super) cache: HashMap<(usize, String), Reply>,
    lookups: lookups::Lookups,
}

/// A collection or a playlist.
#[derive(Clone)]
pub struct Group {
    /// Every field but the members.
    pub record: Value,
    pub members: Vec<Member>,
    /// The members' stored positions, from 1, once a removal has left gaps in them.
    pub positions: Vec<usize>,
}

#[derive(Clone, PartialEq)]
pub struct Member {
    pub item: String,
    pub episode: Option<String>,
}

impl Member {
    pub fn book(id: &str) -> Self {
        Self {
            item: id.into(),
            episode: None,
        }
    }

    /// From a playlist entry as it is sent and received.
    pub fn from_entry(entry: &Value) -> Self {
        let episode = entry["episodeId"].as_str().filter(|id| !id.is_empty());
        Self {
            item: entry["libraryItemId"].text().into(),
            episode: episode.map(Into::into),
        }
    }
}

impl Group {
    pub fn new(library: &str, name: &str, members: Vec<Member>) -> Self {
        let record = json!({
            "id": new_id(), "libraryId": library, "name": name, "description": null,
            "lastUpdate": now(), "createdAt": now(),
        });
        Self {
            record,
            members,
            positions: Vec::new(),
        }
    }

    pub fn id(&self) -> &str {
        self.record["id"].text()
    }

    pub fn library(&self) -> &str {
        self.record["libraryId"].text()
    }

    /// Sorts by place in `order`. A member that it leaves out moves to the front.
    pub(super) fn reorder(&mut self, order: &[Member]) {
        self.members
            .sort_by_cached_key(|member| order.iter().position(|entry| entry == member));
        self.positions.clear();
    }

    /// Gives each new member the position after the count of members, gaps or not, and sorts by position.
    pub(super) fn settle(&mut self) {
        let positions = self
            .positions
            .iter()
            .copied()
            .chain(self.positions.len() + 1..);
        let mut placed: Vec<_> = positions.zip(self.members.drain(..)).collect();
        placed.sort_by_key(|(position, _)| *position);
        (self.positions, self.members) = placed.into_iter().unzip();
    }
}

impl State {
    pub fn is_old(&self) -> bool {
        self.version == Version::V2_26
    }

    pub fn item(&self, id: &str) -> Option<&Item> {
        Some(&self.items[self.place_of(id)?])
    }

    pub fn item_mut(&mut self, id: &str) -> &mut Item {
        let place = self.place_of(id).expect("a known item");
        &mut self.items[place]
    }

    pub fn user_mut(&mut self, name: &str) -> &mut User {
        self.users
            .iter_mut()
            .find(|user| user.name() == name)
            .expect("a known user")
    }

    pub fn items_in<'a>(&'a self, library: &'a str) -> impl Iterator<Item = &'a Item> {
        self.items
            .iter()
            .filter(move |item| item.library() == library)
    }

    /// Adds `count` copies of a book, titled `Copy 00001` and so on, and returns their ids.
    pub fn add_copies(&mut self, id: &str, count: usize) -> Vec<String> {
        let original = self.item(id).expect("a known item").clone();
        let copies = (1..=count).map(|number| {
            let mut copy = original.clone();
            copy.listed["id"] = json!(new_id());
            copy.listed["addedAt"] = json!(now() + number as i64);
            copy.listed["media"]["id"] = json!(new_id());
            copy.listed["media"]["metadata"]["title"] = json!(format!("Copy {number:05}"));
            copy
        });
        let first = self.items.len();
        self.items.extend(copies);
        self.items[first..]
            .iter()
            .map(|item| item.id().into())
            .collect()
    }
}

pub fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// Milliseconds since 1970.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
