//! Books beyond the recorded ones: single ones that a test describes, and whole libraries.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Item, State, new_id, now};
use crate::json::Json;

const WORDS: [&str; 23] = [
    "Amber", "Barrow", "Copper", "Dusk", "Ember", "Fathom", "Granite", "Heron", "Indigo",
    "Juniper", "Kestrel", "Lichen", "Meadow", "Nettle", "Orchard", "Pewter", "Quarry", "Rowan",
    "Sorrel", "Thistle", "Upland", "Vesper", "Willow",
];

#[derive(Default)]
pub struct NewBook {
    pub title: String,
    pub authors: Vec<String>,
    pub narrators: Vec<String>,
    /// Names and sequences.
    pub series: Vec<(String, Option<String>)>,
    /// Other fields of `media.metadata`.
    pub metadata: Value,
}

impl NewBook {
    pub fn titled(title: &str) -> Self {
        Self {
            title: title.into(),
            ..Self::default()
        }
    }

    /// Book `n` of a generated library, from 0. Each five have an author, and in each ten the first
    /// five are a series numbered from 1. Every seventh series lacks its third and has a sixth.
    pub fn generated(n: usize) -> Self {
        let word = |n: usize| WORDS[n % WORDS.len()];
        let (series, place) = (n / 10, n % 10 + 1);
        let sequence = if series % 7 == 0 && place == 3 {
            6
        } else {
            place
        };
        let description: Vec<_> = (0..130).map(|at| word(n + at * at)).collect();
        Self {
            title: format!("The {} of {} {n}", word(n), word(n / WORDS.len())),
            authors: vec![format!("{} Writer {}", word(n / 5), n / 5)],
            narrators: vec![format!("Reader {}", n % 200)],
            series: Vec::from_iter(
                (place <= 5).then(|| (format!("Sequence {series}"), Some(sequence.to_string()))),
            ),
            metadata: json!({
                "genres": [format!("Genre {}", n % 40)],
                "publishedYear": (1950 + n % 70).to_string(),
                "description": format!("<p>{} mark{n}end.</p>", description.join(" ")),
            }),
        }
    }
}

impl State {
    /// Adds them to the book library, with the files and tags of `worlds`, and returns their ids.
    pub fn add_books(&mut self, books: impl IntoIterator<Item = NewBook>) -> Vec<String> {
        let model = self.keyed("worlds").clone();
        self.add_books_like(&model, books)
    }

    /// Adds them to the library of `model`, with its files and tags, and returns their ids.
    pub(super) fn add_books_like(
        &mut self,
        model: &Item,
        books: impl IntoIterator<Item = NewBook>,
    ) -> Vec<String> {
        let mut authors = Records::of(&mut self.authors, model.library());
        let mut series = Records::of(&mut self.series, model.library());
        let newest = self
            .items
            .last()
            .and_then(|item| item.listed["addedAt"].as_i64());
        let mut ids = Vec::new();
        for (book, added_at) in books.into_iter().zip(now().max(newest.unwrap_or(0)) + 1..) {
            let id = new_id();
            let mut item = model.clone();
            let place = |(name, sequence): &(String, Option<String>)| match sequence {
                Some(sequence) => format!("{name} #{sequence}"),
                None => name.clone(),
            };
            let metadata = item.listed["media"]["metadata"].take().with(json!({
                "title": book.title, "titleIgnorePrefix": book.title, "description": null,
                "authorName": book.authors.join(", "), "authorNameLF": book.authors.join(", "),
                "narratorName": book.narrators.join(", "),
                "seriesName": Vec::from_iter(book.series.iter().map(place)).join(", "),
            }));
            item.listed["media"]["metadata"] = metadata.with(book.metadata);
            item.listed["media"]["id"] = json!(new_id());
            item.listed = item
                .listed
                .with(json!({"id": id, "relPath": id, "addedAt": added_at}));
            let places = book.series.iter();
            item.credits = json!({
                "authors": Value::from_iter(book.authors.iter().map(|name| authors.mention(name))),
                "series": Value::from_iter(places.map(|(name, sequence)| series.mention(name).with(json!({"sequence": sequence})))),
                "narrators": book.narrators, "descriptionPlain": null,
            });
            self.items.push(item);
            ids.push(id);
        }
        ids
    }
}

/// One library's authors or series, which grow as books name new ones.
struct Records<'a> {
    all: &'a mut Vec<Value>,
    library: &'a str,
    ids: HashMap<String, Value>,
}

impl<'a> Records<'a> {
    fn of(all: &'a mut Vec<Value>, library: &'a str) -> Self {
        let ids = all
            .iter()
            .filter(|record| record["libraryId"] == library)
            .map(|record| (record["name"].text().into(), record["id"].clone()));
        Self {
            ids: ids.collect(),
            all,
            library,
        }
    }

    fn mention(&mut self, name: &str) -> Value {
        let id = self.ids.entry(name.into()).or_insert_with(|| {
            let id = json!(new_id());
            self.all.push(
                self.all[0]
                    .clone()
                    .with(json!({"id": id, "name": name, "libraryId": self.library})),
            );
            id
        });
        json!({"id": id, "name": name})
    }
}
