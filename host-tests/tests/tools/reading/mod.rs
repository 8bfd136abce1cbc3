//! The words of a book, and the rule against spoilers.
//!
//! The test book says the word `wN` at second N, as the mock transcription provider hears it, so
//! every result shows which times it came from. Longer numbers take longer to read, which makes the
//! estimates from the ebook as imperfect as real ones.

mod excerpts;
mod moves;
mod pins;
mod search;
mod sources;

use std::ops::Range;
use std::sync::Arc;

use host_tests::epub;
use host_tests::harness::{Abs, Client};
use host_tests::json::Json;
use host_tests::mock::state::NewBook;
use serde_json::{Value, json};

const TITLE: &str = "The Salt Road";
const LENGTH: u32 = 3010;
const CHAPTERS: [(&str, Range<u32>); 4] = [
    ("The Harbour", 20..620),
    ("The Crossing", 620..1520),
    ("The Wreck", 1520..2400),
    ("Death of the Captain", 2400..3000),
];
const WORDS_PER_PARAGRAPH: usize = 20;
/// What the ebook says after the word of that second.
const ASIDES: [(u32, &str); 5] = [
    (105, "Enter Zoë Queequeg, the ship’s cook"),
    (705, "Queequeg’s knife"),
    (1305, "said Queequeg"),
    (2505, "Queequeg, the murderer"),
    (2705, "Tashtego"),
];

fn chapter_markup((number, (name, seconds)): (u32, (&str, Range<u32>))) -> String {
    let word = |second| match ASIDES.iter().find(|(at, _)| *at == second) {
        Some((_, aside)) => format!("w{second} {aside}"),
        None => format!("w{second}"),
    };
    let words = Vec::from_iter(seconds.map(word));
    let paragraphs = words.chunks(WORDS_PER_PARAGRAPH);
    let paragraphs =
        String::from_iter(paragraphs.map(|words| format!("<p>{}.</p>", words.join(" "))));
    format!("<html><head/><body><h1>Chapter {number}: {name}</h1>{paragraphs}</body></html>")
}

/// The book's EPUB. Its first file is an introduction that the recording leaves out.
fn novel() -> Vec<u8> {
    let essay = "<p>In the end, Queequeg hangs for it.</p>".repeat(100);
    let introduction = format!("<html><head/><body><h1>Introduction</h1>{essay}</body></html>");
    let chapters = (1..).zip(CHAPTERS).map(chapter_markup);
    epub::of(
        &Vec::from_iter([introduction].into_iter().chain(chapters)),
        0,
    )
}

/// Returns the seconds of the words in a text, or in all the texts of a result.
fn seconds_in(result: &Value) -> Vec<u32> {
    let text = result.to_string().replace("\\n", " ");
    let words = text.split(|c: char| !c.is_alphanumeric());
    Vec::from_iter(words.filter_map(|word| word.strip_prefix('w')?.parse().ok()))
}

/// Returns the seconds of the first and the last word of a text.
fn span_of(text: &Value) -> (u32, u32) {
    let seconds = seconds_in(text);
    (seconds[0], seconds[seconds.len() - 1])
}

struct Shelf {
    abs: Abs,
    /// The recording, which has chapters and credits.
    book: String,
}

impl Shelf {
    fn without_ebook(abs: Abs) -> Self {
        let mut shelf = Self {
            abs,
            book: String::new(),
        };
        shelf.book = shelf.add_recording(TITLE, "2");
        shelf
    }

    fn new(abs: Abs) -> Self {
        let shelf = Self::without_ebook(abs);
        shelf.put_ebook(&shelf.book, novel(), true);
        shelf
    }

    fn add_recording(&self, title: &str, sequence: &str) -> String {
        let book = NewBook {
            authors: vec!["Ada Quill".into()],
            series: vec![("Salt".into(), Some(sequence.into()))],
            ..NewBook::titled(title)
        };
        let id = (self.abs.mock()).edit(|state| state.add_books([book]).remove(0));
        self.set_length(&id, LENGTH);
        let chapters = (1..).zip(CHAPTERS);
        let chapters = chapters.map(|(n, (name, times))| (format!("{n}. {name}"), times.start));
        let credits = [("Opening Credits".into(), 0), ("End Credits".into(), 3000)];
        let mut chapters = Vec::from_iter(chapters.chain(credits));
        chapters.sort_by_key(|(_, start)| *start);
        self.set_chapters(&id, chapters);
        id
    }

    /// Adds the novel as an item of its own, without audio.
    fn add_ebook_item(&self) -> String {
        let id = self.add_recording(&format!("{TITLE}: A Novel"), "2");
        self.set_length(&id, 0);
        self.set_chapters(&id, []);
        self.put_ebook(&id, novel(), true);
        id
    }

    fn set_length(&self, id: &str, seconds: u32) {
        self.abs.mock().edit(|state| {
            let item = state.item_mut(id);
            item.listed["media"]["duration"] = json!(seconds);
            let contents = Arc::make_mut(&mut item.contents);
            let track = contents["tracks"][0]
                .take()
                .with(json!({"duration": seconds}));
            contents["tracks"] = Value::from_iter((seconds > 0).then_some(track));
        });
    }

    fn set_chapters(&self, id: &str, starts: impl IntoIterator<Item = (String, u32)>) {
        let chapter = |(title, start)| json!({"title": title, "start": start, "end": 0});
        let chapters = Value::from_iter(starts.into_iter().map(chapter));
        (self.abs.mock())
            .edit(|state| Arc::make_mut(&mut state.item_mut(id).contents)["chapters"] = chapters);
    }

    fn put_ebook(&self, id: &str, bytes: Vec<u8>, is_main: bool) {
        let extension = if bytes.starts_with(b"%PDF") {
            ".pdf"
        } else {
            ".EPUB"
        };
        let metadata = json!({"ext": extension, "size": bytes.len(), "mtimeMs": 1});
        let file = json!({"ino": "77", "metadata": metadata});
        self.abs.mock().edit(|state| {
            state.files.insert(id.into(), bytes.into());
            let item = state.item_mut(id);
            Arc::make_mut(&mut item.scan)["libraryFiles"] = json!([file]);
            if is_main {
                item.listed["media"]["ebookFormat"] = json!("epub");
                Arc::make_mut(&mut item.contents)["ebookFile"] = file;
            }
        });
    }

    async fn client(&self) -> Client {
        self.abs.client_of("user").await
    }

    /// Saves progress as an app does.
    async fn save(&self, id: &str, progress: Value) {
        let api = self.abs.api(self.abs.account("user"));
        api.patch(&format!("/api/me/progress/{id}"), progress).await;
    }

    async fn listen_to(&self, seconds: u32) {
        let progress = json!({"currentTime": seconds, "duration": LENGTH});
        self.save(&self.book, progress).await;
    }

    /// The arguments of a call about the book.
    fn about(&self, more: Value) -> Value {
        json!({"library_item_id": self.book}).with(more)
    }
}
