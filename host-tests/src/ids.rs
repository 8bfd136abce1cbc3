//! The accounts and ids of an Audiobookshelf that holds the test library, mock or real.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A well-formed id that nothing has.
pub const UNKNOWN: &str = "00000000-0000-4000-8000-000000000000";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ids {
    pub url: String,
    pub server_version: String,
    /// `root`, `user` (may update, may not delete) and `restricted` (sees ten `family` books).
    pub users: BTreeMap<String, Account>,
    /// `books` and `podcasts`.
    pub libraries: BTreeMap<String, Library>,
    /// By the short keys listed in `mock/state/keys.rs`, as are podcasts and collections.
    pub books: BTreeMap<String, String>,
    pub podcasts: BTreeMap<String, Podcast>,
    pub collections: BTreeMap<String, String>,
    /// By name.
    pub series: BTreeMap<String, String>,
    /// By name.
    pub authors: BTreeMap<String, String>,
    /// By owner, then `books` or `episodes`.
    pub playlists: BTreeMap<String, BTreeMap<String, String>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub id: String,
    pub username: String,
    pub password: String,
    pub api_key: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Library {
    pub id: String,
    pub folder_id: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Podcast {
    pub id: String,
    /// Oldest first.
    pub episodes: Vec<String>,
}

impl Ids {
    pub fn library(&self, key: &str) -> &str {
        &self.libraries[key].id
    }

    pub fn book(&self, key: &str) -> &str {
        &self.books[key]
    }

    pub fn books(&self, keys: &[&str]) -> Vec<&str> {
        keys.iter().map(|key| self.book(key)).collect()
    }

    /// The ids of a podcast and of its episode `number`, counted from 1.
    pub fn episode(&self, podcast: &str, number: usize) -> (&str, &str) {
        let podcast = &self.podcasts[podcast];
        (&podcast.id, &podcast.episodes[number - 1])
    }
}
