//! A listener's untidy library and history for the benchmark, in which everything grows with one
//! factor. The text comes from a fixed seed, and the dates count back from today.

mod library;
mod words;

use jiff::Timestamp;
use serde_json::{Value, json};

use self::words::Words;
use super::{Group, Item, Member, State, new_id, now, sessions};
use crate::json::Json;

const HOUR_MS: i64 = 3_600_000;

impl State {
    /// Gives `root`, for each step of `scale`, 1,000 books, 300 progress records, 1,000 sessions,
    /// 50 bookmarks, 50 books in the collection "Favourites" and 30 in the playlist "Queue", and 5
    /// small collections.
    pub(in crate::mock) fn add_listener(&mut self, scale: usize) {
        let words = &mut Words(fastrand::Rng::with_seed(20));
        let mut books = self.add_untidy_books(words, scale);
        // "The Salt Archive" stays unheard, so that a benchmark can finish it.
        books = books
            .chunks(100)
            .flat_map(|hundred| hundred[1..].to_vec())
            .collect();
        words.0.shuffle(&mut books);
        let long_book = self.add_long_book(words, scale);
        let podcast = self.add_long_podcast(words, scale);
        let item = |id: &str| self.item(id).expect("an item that was just added");
        let (root, heard) = (&self.users[0], &books[..250 * scale]);

        let mut progress = vec![progress_of(item(&long_book), None, 0.9, now())];
        let episodes = item(&podcast).episodes.iter().rev().take(50 * scale);
        let episodes = episodes.map(|episode| (item(&podcast), Some(episode)));
        for (item, episode) in heard.iter().map(|id| (item(id), None)).chain(episodes) {
            let share = if words.one_in(12) { words.0.f64() } else { 1.0 };
            let time = now() - words.0.i64(1..30_000) * HOUR_MS;
            progress.push(progress_of(item, episode, share, time));
        }
        let progress = progress
            .into_iter()
            .map(|own| root.progress[0].clone().with(own));
        let progress = Vec::from_iter(progress);

        let mut history = Vec::new();
        for id in heard {
            let model = root.sessions[0].clone().with(sessions::subject(item(id)));
            for _ in 0..4 {
                let began = now() - (history.len() as i64 + 1) * 10 * HOUR_MS / scale as i64;
                let began = Timestamp::from_millisecond(began).expect("a recent time");
                let length = f64::from(words.0.u32(30..3600));
                let session = model.clone().with(sessions::timing(began, 0.0, length));
                history.push(session.with(json!({"id": new_id()})));
            }
        }

        let bookmark = |n: usize| {
            let id = if n.is_multiple_of(5) {
                &long_book
            } else {
                &heard[words.skewed(heard.len())]
            };
            json!({"libraryItemId": id, "time": 7 * n + 1, "title": words.title(), "createdAt": now()})
        };
        let bookmarks = Vec::from_iter((0..50 * scale).map(bookmark));

        let group = |name, count| {
            let members = books
                .iter()
                .rev()
                .take(count * scale)
                .map(|id| Member::book(id));
            Group::new(item(&long_book).library(), name, members.collect())
        };
        let (collection, mut playlist) = (group("Favourites", 50), group("Queue", 30));
        playlist.record["userId"] = json!(root.id());

        let small = heard.chunks(3).take(5 * scale).map(|ids| {
            let members = ids.iter().map(|id| Member::book(id));
            Group::new(collection.library(), &words.title(), members.collect())
        });
        let small = Vec::from_iter(small);

        self.collections.extend(small);
        self.collections.push(collection);
        self.playlists.push(playlist);
        let root = &mut self.users[0];
        root.progress.extend(progress);
        root.bookmarks.extend(bookmarks);
        root.sessions = history;
    }
}

fn progress_of(item: &Item, episode: Option<&Value>, share: f64, time: i64) -> Value {
    let media = episode.unwrap_or(item.media());
    let (duration, is_finished) = (media["duration"].number(), share == 1.0);
    json!({
        "id": new_id(), "libraryItemId": item.id(), "mediaItemId": media["id"],
        "episodeId": episode.map(|episode| &episode["id"]),
        "mediaItemType": if episode.is_some() { "podcastEpisode" } else { "book" },
        "duration": duration, "currentTime": (duration * share).floor(), "progress": share,
        "isFinished": is_finished, "finishedAt": is_finished.then_some(time),
        "startedAt": time - 100 * HOUR_MS, "lastUpdate": time,
    })
}
