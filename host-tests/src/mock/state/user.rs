//! An account, what it may see, and what it has listened to.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Item;
use crate::ids::Account;
use crate::json::Json;

#[derive(Clone)]
pub struct User {
    /// `/api/me`, less the progress and bookmarks below.
    pub record: Value,
    pub password: String,
    /// Bearer tokens that act as this user.
    pub keys: Vec<String>,
    pub logins: Vec<Login>,
    pub progress: Vec<Value>,
    pub bookmarks: Vec<Value>,
    /// Newest first.
    pub sessions: Vec<Value>,
    /// The names of the e-readers that this user may use.
    pub ereaders: Vec<String>,
    /// The item and the e-reader of each ebook that this user has sent.
    pub emails: Vec<Value>,
}

#[derive(Clone)]
pub struct Login {
    pub refresh_token: String,
    pub previous: Option<String>,
}

impl User {
    /// From a record in the form of `/api/me`.
    pub fn new(mut record: Value) -> Self {
        let name = record["username"].text().to_owned();
        let legacy_token = format!("mock-legacy-token-of-{name}");
        record["token"] = json!(legacy_token);
        Self {
            password: format!("mock-password-of-{name}"),
            keys: vec![format!("mock-api-key-of-{name}"), legacy_token],
            progress: record["mediaProgress"].take().list().into(),
            bookmarks: record["bookmarks"].take().list().into(),
            sessions: Vec::new(),
            ereaders: vec!["Kindle".into()],
            emails: Vec::new(),
            logins: Vec::new(),
            record,
        }
    }

    pub fn id(&self) -> &str {
        self.record["id"].text()
    }

    pub fn name(&self) -> &str {
        self.record["username"].text()
    }

    pub fn me(&self) -> Value {
        self.record
            .clone()
            .with(json!({"mediaProgress": self.progress, "bookmarks": self.bookmarks}))
    }

    pub fn account(&self) -> Account {
        Account {
            id: self.id().into(),
            username: self.name().into(),
            password: self.password.clone(),
            api_key: self.keys[0].clone(),
        }
    }

    pub fn is_admin(&self) -> bool {
        matches!(self.record["type"].text(), "root" | "admin")
    }

    pub fn may(&self, permission: &str) -> bool {
        self.record["permissions"][permission].flag()
    }

    pub fn sees_library(&self, id: &str) -> bool {
        self.may("accessAllLibraries") || self.record["librariesAccessible"].texts().contains(&id)
    }

    pub fn sees(&self, item: &Item) -> bool {
        self.sees_library(item.library()) && self.allows_content(item)
    }

    /// The tag and explicit-content rules alone.
    pub fn allows_content(&self, item: &Item) -> bool {
        let selected = self.record["itemTagsSelected"].texts();
        let tagged = item.labels("tags").iter().any(|tag| selected.contains(tag));
        (self.may("accessAllTags") || tagged != self.may("selectedTagsNotAccessible"))
            && self.allows_rating(item)
    }

    /// A list does not apply a tag rule that selects no tag.
    pub fn is_listed(&self, item: &Item) -> bool {
        let has_no_tags = self.record["itemTagsSelected"].list().is_empty();
        self.allows_content(item) || (has_no_tags && self.allows_rating(item))
    }

    fn allows_rating(&self, item: &Item) -> bool {
        self.may("accessExplicitContent") || !item.metadata()["explicit"].flag()
    }

    /// With no episode, a podcast's id finds the record of whichever episode comes first.
    pub fn progress_of(&self, item: &str, episode: Option<&str>) -> Option<&Value> {
        self.progress.iter().find(|record| {
            record["libraryItemId"] == item && episode.is_none_or(|id| record["episodeId"] == id)
        })
    }

    /// Every record, by its episode's id or else its book's.
    pub(in crate::mock) fn progress_by_id(&self) -> ProgressById<'_> {
        let mut records = HashMap::new();
        for record in &self.progress {
            let id = record["episodeId"].as_str();
            records
                .entry(id.unwrap_or(record["libraryItemId"].text()))
                .or_insert(record);
        }
        ProgressById(records)
    }
}

pub(in crate::mock) struct ProgressById<'a>(HashMap<&'a str, &'a Value>);

impl ProgressById<'_> {
    /// Null if there is no record.
    pub(in crate::mock) fn get(&self, id: &str) -> &Value {
        self.0.get(id).unwrap_or(&&Value::Null)
    }

    pub(in crate::mock) fn is_finished(&self, id: &str) -> bool {
        self.get(id)["isFinished"].flag()
    }
}
