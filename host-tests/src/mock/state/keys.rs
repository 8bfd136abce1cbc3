//! The short names by which tests refer to the library's contents.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Group, Item, State};
use crate::ids::{Ids, Library, Podcast};
use crate::json::Json;

/// Each key with its book's folder name.
const BOOKS: [(&str, &str); 40] = [
    ("scarlet", "A Study in Scarlet"),
    ("sign", "The Sign of the Four"),
    ("adventures", "The Adventures of Sherlock Holmes"),
    ("hound", "The Hound of the Baskervilles"),
    ("lost_world", "The Lost World"),
    ("oz1", "The Wonderful Wizard of Oz"),
    ("oz2", "The Marvelous Land of Oz"),
    ("oz3", "Ozma of Oz"),
    ("oz10", "Rinkitink in Oz"),
    ("lantern1", "The Lantern Keeper"),
    ("lantern2", "Ash and Tide"),
    ("lantern2_5", "A Winter Interlude"),
    ("lantern4", "The Drowned Observatory"),
    ("lantern10", "Last Light"),
    ("lantern_extra", "Maps of the Salt Coast"),
    ("omnibus", "Salt Coast Omnibus"),
    ("leagues", "Twenty Thousand Leagues Under the Sea"),
    ("island", "The Mysterious Island"),
    ("pride", "Pride and Prejudice"),
    ("pride_duplicate", "Pride and Prejudice (second recording)"),
    ("emma", "Emma"),
    ("time_machine", "The Time Machine"),
    ("worlds", "The War of the Worlds"),
    ("frankenstein", "Frankenstein"),
    ("multi_file", "Moby-Dick"),
    ("many_chapters", "Three Hundred Fables"),
    ("gilded", "The Gilded Age"),
    ("alice", "Alice's Adventures in Wonderland"),
    ("neko", "吾輩は猫である"),
    ("ginga", "銀河鉄道の夜"),
    ("maerchen", "Kinder- und Hausmärchen"),
    ("aesthetik", "Über die ästhetische Erziehung des Menschen"),
    ("miserables", "Les Misérables"),
    ("voina", "Война и мир"),
    ("emoji", "🚀 Rocket Cats & the 100% Moon 🐈\u{200d}⬛"),
    ("injection", "The Patient Gardener"),
    ("explicit", "Midnight Ledger"),
    ("ebook_only", "Flatland"),
    ("bare", "Untitled Recording"),
    ("walden", "Walden"),
];
const PODCASTS: [(&str, &str); 2] = [
    ("science", "Small Science Hour"),
    ("radio", "深夜の読書ラジオ"),
];
const COLLECTIONS: [(&str, &str); 4] = [
    ("detective", "Detective evenings"),
    ("japanese", "日本の名作"),
    ("no_family_tag", "Long novels"),
    ("big", "Almost everything"),
];
const PLAYLISTS: [(&str, &str); 2] = [("books", "Up next"), ("episodes", "Commute")];

impl State {
    /// The book or podcast with this short name.
    pub fn keyed(&self, key: &str) -> &Item {
        let (_, folder) = BOOKS
            .iter()
            .chain(&PODCASTS)
            .find(|entry| entry.0 == key)
            .expect("a known key");
        let in_folder =
            |item: &&Item| item.listed["relPath"].text().rsplit('/').next() == Some(folder);
        self.items.iter().find(in_folder).expect("a seeded item")
    }

    pub(in crate::mock) fn ids(&self, url: String) -> Ids {
        let library = |record: &Value| Library {
            id: record["id"].text().into(),
            folder_id: record["folders"][0]["id"].text().into(),
        };
        let podcast = |item: &Item| Podcast {
            id: item.id().into(),
            episodes: item
                .episodes
                .iter()
                .map(|episode| episode["id"].text().into())
                .collect(),
        };
        let playlists = |owner: &str| {
            groups(
                &PLAYLISTS,
                self.playlists
                    .iter()
                    .filter(|list| list.record["userId"] == owner),
            )
        };
        Ids {
            url,
            server_version: self.version.name().into(),
            users: self
                .users
                .iter()
                .map(|user| (user.name().into(), user.account()))
                .collect(),
            libraries: ["books", "podcasts"]
                .map(Into::into)
                .into_iter()
                .zip(self.libraries.iter().map(library))
                .collect(),
            books: BOOKS
                .map(|(key, _)| (key.into(), self.keyed(key).id().into()))
                .into(),
            podcasts: PODCASTS
                .map(|(key, _)| (key.into(), podcast(self.keyed(key))))
                .into(),
            collections: groups(&COLLECTIONS, self.collections.iter()),
            series: by_name(&self.series),
            authors: by_name(&self.authors),
            playlists: self
                .users
                .iter()
                .map(|user| (user.name().into(), playlists(user.id())))
                .collect(),
        }
    }
}

fn by_name(records: &[Value]) -> BTreeMap<String, String> {
    records
        .iter()
        .map(|record| (record["name"].text().into(), record["id"].text().into()))
        .collect()
}

fn groups<'a>(
    keys: &[(&str, &str)],
    groups: impl Iterator<Item = &'a Group>,
) -> BTreeMap<String, String> {
    let keyed = |group: &Group| {
        let (key, _) = keys
            .iter()
            .find(|(_, name)| group.record["name"] == *name)?;
        Some((key.to_string(), group.id().into()))
    };
    groups.filter_map(keyed).collect()
}
