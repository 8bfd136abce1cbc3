//! Rebuilds the recorded server's data from its answers.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Group, Item, Member, State, User, new_id, sessions};
use crate::json::{Json, js_number};
use crate::mock::Version;
use crate::recording::recorded;

/// Expanded items that no collection holds.
const SINGLE_ITEMS: [&str; 6] = [
    "item_podcast",
    "item_no_metadata",
    "item_ebook_only",
    "item_300_chapters",
    "item_emoji",
    "item_prompt_injection",
];

impl State {
    pub(in crate::mock) fn seeded(version: Version) -> Self {
        let collections = recorded("collections")["collections"].take();
        let authors = records(&recorded("authors")["authors"], &["numBooks"]);
        let mut state = Self {
            version,
            libraries: recorded("libraries")["libraries"].list().into(),
            items: items(&collections, &authors),
            authors,
            series: records(&recorded("series_list")["results"], &["books"]),
            collections: groups(&collections, "books", |book| {
                Member::book(book["id"].text())
            }),
            playlists: groups(
                &recorded("playlists")["playlists"],
                "items",
                Member::from_entry,
            ),
            users: ["me_root", "me", "me_restricted"]
                .map(|name| User::new(recorded(name)))
                .into(),
            files: Default::default(),
            openid: super::OpenId::default(),
            cache: HashMap::new(),
            lookups: Default::default(),
        };
        // Root has the same history as `user`, but only the latter's was recorded.
        for mut playlist in state.playlists.clone() {
            playlist.record = playlist
                .record
                .with(json!({"id": new_id(), "userId": state.users[0].id()}));
            state.playlists.push(playlist);
        }
        for index in 0..2 {
            state.users[index].sessions = sessions::history(&state, state.users[index].id());
        }
        state
    }
}

fn records(list: &Value, without: &[&str]) -> Vec<Value> {
    let mut records = list.list().to_vec();
    records.iter_mut().for_each(|record| record.remove(without));
    records
}

fn groups(list: &Value, key: &str, member: fn(&Value) -> Member) -> Vec<Group> {
    let members = list
        .list()
        .iter()
        .map(|group| group[key].list().iter().map(member).collect());
    records(list, &[key])
        .into_iter()
        .zip(members)
        .map(|(record, members)| Group {
            record,
            members,
            positions: Vec::new(),
        })
        .collect()
}

fn pick(record: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|&key| (key, record[key].clone())).collect()
}

fn items(collections: &Value, authors: &[Value]) -> Vec<Item> {
    let singles = SINGLE_ITEMS.map(recorded);
    let in_collections = collections
        .list()
        .iter()
        .flat_map(|collection| collection["books"].list());
    let expanded: Vec<&Value> = in_collections.chain(&singles).collect();
    let recent = records(
        &recorded("recent_episodes")["episodes"],
        &["podcast", "libraryId"],
    );
    let mut listed = [recorded("items_all"), recorded("items_podcasts")]
        .map(|page| page["results"].list().to_vec())
        .concat();
    listed.sort_by_key(|item| item["addedAt"].as_i64());
    let build = |listed: Value| match expanded.iter().find(|item| item["id"] == listed["id"]) {
        Some(full) => from_expanded(listed, full),
        None => from_listed(listed, expanded[0], authors, &recent),
    };
    listed.into_iter().map(build).collect()
}

fn from_expanded(listed: Value, full: &Value) -> Item {
    let media = &full["media"];
    Item {
        listed,
        credits: pick(
            &media["metadata"],
            &["authors", "narrators", "series", "descriptionPlain"],
        ),
        contents: Arc::new(pick(
            media,
            &["audioFiles", "chapters", "ebookFile", "tracks"],
        )),
        scan: Arc::new(pick(full, &["lastScan", "scanVersion", "libraryFiles"])),
        episodes: media["episodes"].list().into(),
    }
}

/// Two books and a podcast were recorded only in lists. They borrow another item's files.
fn from_listed(listed: Value, lender: &Value, authors: &[Value], recent: &[Value]) -> Item {
    let mut item = from_expanded(listed, lender);
    let metadata = item.metadata();
    let author = authors
        .iter()
        .filter(|author| author["name"] == metadata["authorName"]);
    item.credits = json!({
        "authors": author.map(|author| pick(author, &["id", "name"])).collect::<Value>(),
        "narrators": metadata["narratorName"].as_str().as_slice(),
        "series": [],
        "descriptionPlain": item.title(),
    });
    item.episodes = recent
        .iter()
        .rev()
        .filter(|episode| episode["libraryItemId"] == item.id())
        .cloned()
        .collect();
    item.set_chapters(item.media()["numChapters"].number() as usize);
    item
}

impl Item {
    /// Divides the book into `count` equal chapters.
    pub fn set_chapters(&mut self, count: usize) {
        let edge = |index: usize| js_number(self.duration() * index as f64 / count as f64);
        let chapter = |n| json!({"id": n, "start": edge(n), "end": edge(n + 1), "title": format!("Chapter {}", n + 1)});
        let chapters = (0..count).map(chapter).collect();
        Arc::make_mut(&mut self.contents)["chapters"] = chapters;
        if !self.is_podcast() {
            self.listed["media"]["numChapters"] = json!(count);
        }
    }
}
