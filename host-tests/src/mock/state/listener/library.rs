//! The listener's books and podcast.

use std::sync::Arc;

use serde_json::{Value, json};

use super::words::{Words, person};
use crate::epub;
use crate::json::Json;
use crate::mock::state::{NewBook, State, new_id, now};

const GENRES: [&str; 8] = [
    "Science Fiction & Fantasy:Fantasy:Epic",
    "Fantasy",
    "Mystery, Thriller & Suspense",
    "science fiction",
    "Sci-Fi",
    "Literature & Fiction:Classics",
    "History",
    "Biographies & Memoirs",
];
const CHAPTER_SECONDS: usize = 660;
const CHAPTER_PARAGRAPHS: usize = 20;

impl State {
    /// Adds 1,000 books for each step of `scale`, and returns their ids. One in a hundred is by
    /// "Ada Fenn", in "The Salt Archive".
    pub(super) fn add_untidy_books(&mut self, words: &mut Words, scale: usize) -> Vec<String> {
        let series = Vec::from_iter((0..100 * scale).map(|_| words.title()));
        let sentences = Vec::from_iter((0..2000).map(|_| words.prose(1)));
        let mut lengths = vec![0; series.len()];
        let mut books: Vec<NewBook> = Vec::new();
        for n in 0..1000 * scale {
            let mut book = untidy_book(words, scale, &sentences);
            if n % 100 == 0 {
                book.authors = vec!["Ada Fenn".into()];
                book.series = vec![("The Salt Archive".into(), Some((n / 100 + 1).to_string()))];
            } else if words.one_in(50) {
                let original = &books[words.0.usize(..n)];
                (book.title, book.authors) = (original.title.clone(), original.authors.clone());
            } else if words.0.bool() {
                let which = words.0.usize(..series.len());
                lengths[which] += 1 + usize::from(words.one_in(10));
                let half = if words.one_in(20) { ".5" } else { "" };
                let sequence = format!("{}{half}", lengths[which]);
                if words.one_in(4) {
                    book.title += &format!(": {}, Book {sequence}", series[which]);
                }
                book.authors = vec![person(which)];
                book.series = vec![(series[which].clone(), Some(sequence))];
            }
            books.push(book);
        }
        let first = self.items.len();
        let ids = self.add_books(books);
        for item in &mut self.items[first..] {
            let media = &mut item.listed["media"];
            media["duration"] = json!(words.0.u32(7200..100_000));
            media["tags"] = json!([format!("shelf-{}", words.skewed(20 * scale))]);
        }
        ids
    }

    /// Adds "The Long Voyage", with 30 chapters of audio and EPUB for each step of `scale`, and
    /// returns its id.
    pub(super) fn add_long_book(&mut self, words: &mut Words, scale: usize) -> String {
        let titles =
            Vec::from_iter((1..=30 * scale).map(|n| format!("Chapter {n}: {}", words.title())));
        let chapter = |(n, title)| {
            let text = (0..CHAPTER_PARAGRAPHS).map(|_| format!("<p>{}</p>", words.prose(430)));
            let text = String::from_iter(text);
            format!("<h1>{title}</h1>{text}<p>Captain Hollis counted {n} lanterns on the quay.</p>")
        };
        let ebook = epub::of(&Vec::from_iter((1..).zip(&titles).map(chapter)), 0);
        let metadata = json!({"ext": ".epub", "size": ebook.len(), "mtimeMs": 1});
        let file = json!({"ino": "77", "ebookFormat": "epub", "metadata": metadata});

        let id = self
            .add_books([NewBook::titled("The Long Voyage")])
            .remove(0);
        self.files.insert(id.clone(), ebook.into());
        let book = self.item_mut(&id);
        book.set_audio((titles.len() * CHAPTER_SECONDS) as f64, &titles);
        book.listed["media"]["ebookFormat"] = json!("epub");
        Arc::make_mut(&mut book.scan)["libraryFiles"] = json!([file]);
        Arc::make_mut(&mut book.contents)["ebookFile"] = file;
        id
    }

    /// Adds "Harbour Hour", with 300 daily episodes for each step of `scale`, and returns its id.
    pub(super) fn add_long_podcast(&mut self, words: &mut Words, scale: usize) -> String {
        let (id, count) = (new_id(), 300 * scale);
        let mut show = self.keyed("science").clone();
        let episode = |n: usize| {
            show.episodes[0].clone().with(json!({
                "id": new_id(), "libraryItemId": id, "episode": n.to_string(), "pubDate": null,
                "title": format!("#{n} - {} (with {})", words.title(), person(words.skewed(count))),
                "description": format!("<p>{}</p>", words.prose(500)),
                "publishedAt": now() - (count - n) as i64 * 86_400_000,
            }))
        };
        show.episodes = (1..=count).map(episode).collect();
        let files = &mut Arc::make_mut(&mut show.scan)["libraryFiles"];
        *files = Value::from(vec![files[0].clone(); count]);
        show.listed = show
            .listed
            .with(json!({"id": id, "relPath": id, "addedAt": now()}));
        show.listed["media"]["id"] = json!(new_id());
        show.listed["media"]["numEpisodes"] = json!(count);
        show.listed["media"]["metadata"]["title"] = json!("Harbour Hour");
        self.items.push(show);
        id
    }
}

fn untidy_book(words: &mut Words, scale: usize, sentences: &[String]) -> NewBook {
    let title = words.title();
    let title = match words.0.usize(..20) {
        0..4 => format!("{title} (Unabridged)"),
        4 => format!("{title} [Dramatized Adaptation]"),
        5 => format!("{}_64kbps", title.to_lowercase().replace(' ', "_")),
        6..10 => format!("The {title}"),
        _ => title,
    };
    let mut authors = vec![person(words.skewed(400 * scale))];
    if words.one_in(12) {
        authors.push(format!(
            "{} - translator",
            person(words.skewed(400 * scale))
        ));
    }
    let description = (0..words.0.usize(..20)).map(|_| &*sentences[words.skewed(sentences.len())]);
    let description = format!("<p>{}</p>", String::from_iter(description));
    NewBook {
        title,
        authors,
        narrators: vec![person(20_000 + words.skewed(150 * scale))],
        series: Vec::new(),
        metadata: json!({
            "subtitle": words.one_in(5).then_some("A Novel"),
            "genres": [GENRES[words.skewed(GENRES.len())], format!("Topic {}", words.skewed(30 * scale))],
            "publishedYear": (!words.one_in(10)).then(|| (2025 - words.skewed(150)).to_string()),
            "description": description,
        }),
    }
}
