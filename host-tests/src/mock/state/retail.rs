//! Two libraries, "Store" and "Household", with metadata in the shapes that Audible, Libation and
//! Calibre write. The titles and people are made up.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::{Item, NewBook, State, new_id, now};
use crate::json::{Json, js_number};

const EPIC: &str = "Science Fiction & Fantasy:Fantasy:Epic";
const SPACE: &str = "Science Fiction & Fantasy:Science Fiction:Space Opera";
const BROAD: &str = "Science Fiction & Fantasy";
const COZY: &str = "Mystery, Thriller & Suspense:Mystery:Cozy";
const THRILLER: &str = "Mystery, Thriller & Suspense";
const PSYCHOLOGICAL: &str = "Mystery, Thriller & Suspense:Thriller & Suspense:Psychological";
const CLASSICS: &str = "Literature & Fiction:Classics";
const SELF_HELP: &str = "Relationships, Parenting & Personal Development";

/// Key, title, authors, hours (0 for an ebook), genres, series and style of chapters.
/// A `;` separates names.
#[rustfmt::skip]
const BOOKS: [(&str, &str, &str, f64, &str, &str, Chapters); 24] = {
    use Chapters::*;
    [
        ("salt1", "The Salt Road (Unabridged)", "Ada Fenn", 30.0, EPIC, "The Salt Archive #1", Titled),
        ("salt2", "Words of Brine (Unabridged)", "Ada Fenn", 34.0, EPIC, "The Salt Archive #2", Titled),
        ("salt3", "Keelbreaker", "Ada Fenn", 36.0, EPIC, "The Salt Archive #3", Titled),
        ("salt4", "Rhythm of Oars", "Ada Fenn", 38.0, EPIC, "The Salt Archive #4", Titled),
        ("wren1", "Wren Hollow and the Copper Bell, Book 1", "Bo Marsh", 8.0, BROAD, "Wren Hollow #1", Words),
        ("wren2", "Wren Hollow and the Glass Stair, Book 2", "Bo Marsh", 9.0, BROAD, "Wren Hollow #2", Words),
        ("helm1a", "Deep Helm (1 of 2) [Dramatized Adaptation]", "Cy Reed", 6.0, BROAD, "Helms #1", Tracks),
        ("helm1b", "Deep Helm (2 of 2) [Dramatized Adaptation]", "Cy Reed", 6.0, BROAD, "Helms #1", Tracks),
        ("helm2", "High Helm", "Cy Reed", 12.0, BROAD, "Helms #2", Tracks),
        ("tide_special", "A Tide at Midwinter", "Bo Marsh", 1.0, COZY, "Tides #Special 1", Credits),
        ("tide1", "First Tide", "Bo Marsh", 10.0, COZY, "Tides #1", Credits),
        ("tide2", "Second Tide", "Bo Marsh", 10.0, COZY, "Tides #2", Credits),
        ("count1", "The Long Count, Part 1", "Cy Reed", 26.0, CLASSICS, "", Tracks),
        ("count2", "The Long Count, Part 2", "Cy Reed", 26.0, CLASSICS, "", Tracks),
        ("orbit", "Last Orbit (Unabridged)", "Ada Fenn", 16.0, SPACE, "", Credits),
        ("dust", "Dust Harbour", "Cy Reed", 21.0, SPACE, "", Credits),
        ("dust_ebook", "Dust Harbour", "Cy Reed", 0.0, "Fiction;Science Fiction", "", Credits),
        ("burrow", "The Burrow", "Bo Marsh", 10.5, EPIC, "", Credits),
        ("burrow_drama", "The Burrow (Dramatized)", "Bo Marsh", 3.5, BROAD, "", Tracks),
        ("gone", "Gone by Morning (Unabridged)", "Ada Fenn", 19.0, THRILLER, "", Credits),
        ("quiet", "The Quiet Ward", "Cy Reed", 8.5, PSYCHOLOGICAL, "", Credits),
        ("suns", "Three Suns", "Dee Lamb - translator;Eli Shore", 13.0, SPACE, "", Restarting),
        ("habits", "Small Habits", "Marsh, Bo", 5.5, SELF_HELP, "", Dotted),
        ("rip", "cy_reed-night_ferry_64kbps", "", 11.0, "", "", Tracks),
    ]
};
const SUBTITLES: [(&str, &str); 4] = [
    ("salt1", "The Salt Archive, Book 1"),
    ("salt2", "The Salt Archive, Book 2"),
    ("dust_ebook", "A Novel"),
    ("gone", "A Novel"),
];
const IN_HOUSEHOLD: [&str; 3] = ["salt3", "wren1", "dust_ebook"];
const FINISHED_BY_USER: [&str; 5] = ["salt1", "salt2", "wren1", "helm1a", "tide_special"];

#[derive(Clone, Copy)]
enum Chapters {
    Credits,
    Titled,
    Words,
    Dotted,
    Restarting,
    Tracks,
}

impl Chapters {
    fn titles(self) -> Vec<String> {
        let letter = |n: u8| char::from(b'A' + n - 1);
        let twelve = |title: &dyn Fn(u8) -> String| Vec::from_iter((1..=12).map(title)).join(";");
        let titles = match self {
            Self::Credits => format!(
                "Opening Credits;Dedication;Prologue;{};Epilogue;End Credits",
                twelve(&|n| format!("Chapter {n}"))
            ),
            Self::Titled => format!(
                "Opening Credits;Prelude;Part One: Low Water;{}",
                twelve(&|n| format!("Chapter {n}: Tide {}", letter(n)))
                    .replace("Chapter 7", "Interlude I-1;Part Two: High Water;Chapter 7")
            ),
            Self::Words => format!(
                "Opening Credits{};End Credits",
                " One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve"
                    .replace(' ', ";Chapter ")
            ),
            Self::Dotted => format!(
                "Introduction;{}",
                twelve(&|n| format!("{n}. Lesson {}", letter(n)))
            ),
            Self::Restarting => {
                let of_book = |book| (1..=4).map(move |n| format!("Book {book}, Chapter {n}"));
                return ["I", "II"].into_iter().flat_map(of_book).collect();
            }
            Self::Tracks => twelve(&|n| format!("Track {n:02}")),
        };
        split(&titles)
    }
}

fn split(list: &str) -> Vec<String> {
    list.split_terminator(';').map(String::from).collect()
}

impl State {
    /// Adds both libraries, and returns the ids of their books by key.
    pub fn add_retail(&mut self) -> BTreeMap<&'static str, String> {
        let [store, household] = ["Store", "Household"].map(|name| self.add_library(name));
        let mut ids = BTreeMap::new();
        for (key, title, authors, hours, genres, series, chapters) in BOOKS {
            let mut model = self
                .keyed(if hours > 0.0 { "worlds" } else { "ebook_only" })
                .clone();
            let is_shared = IN_HOUSEHOLD.contains(&key);
            model.listed["libraryId"] = json!(if is_shared { &household } else { &store });
            model.listed["media"]["tags"] = json!([]);
            if hours > 0.0 {
                model.set_audio(hours * 3600.0, &chapters.titles());
            }
            let subtitle = SUBTITLES
                .iter()
                .find(|entry| entry.0 == key)
                .map(|entry| entry.1);
            let place = series.split_once(" #");
            let book = NewBook {
                authors: split(authors),
                series: Vec::from_iter(place.map(|(name, at)| (name.into(), Some(at.into())))),
                metadata: json!({
                    "subtitle": subtitle, "genres": split(genres),
                    "publishedYear": null, "publisher": null, "language": null,
                }),
                ..NewBook::titled(title)
            };
            ids.insert(key, self.add_books_like(&model, [book]).remove(0));
        }
        for key in FINISHED_BY_USER {
            let media = self.item_mut(&ids[key]).media()["id"].clone();
            let progress = &mut self.user_mut("user").progress;
            progress.push(progress[0].clone().with(json!({
                "id": new_id(), "libraryItemId": ids[key], "mediaItemId": media,
                "duration": 0, "currentTime": 0, "progress": 1, "isFinished": true,
                "startedAt": now(), "lastUpdate": now(), "finishedAt": now(),
            })));
        }
        ids
    }

    fn add_library(&mut self, name: &str) -> String {
        let (id, order) = (new_id(), self.libraries.len() + 1);
        let folder = json!({"id": new_id(), "fullPath": format!("/{name}"), "libraryId": id});
        let fields = json!({"id": id, "name": name, "displayOrder": order, "folders": [folder]});
        self.libraries.push(self.libraries[0].clone().with(fields));
        id
    }
}

impl Item {
    /// Gives the book this length, in chapters that are equally long.
    pub(super) fn set_audio(&mut self, seconds: f64, titles: &[String]) {
        self.listed["media"]["duration"] = js_number(seconds);
        self.set_chapters(titles.len());
        let contents = Arc::make_mut(&mut self.contents);
        for (at, title) in titles.iter().enumerate() {
            contents["chapters"][at]["title"] = Value::from(title.as_str());
        }
        for files in ["audioFiles", "tracks"] {
            contents[files][0]["duration"] = js_number(seconds);
        }
    }
}
