//! What holds on every runtime (`TEST_RUNTIME`) and every Audiobookshelf (`TEST_AUDIOBOOKSHELF`).

mod arguments;
mod bookmarks;
mod browsing;
mod cancelled_writes;
mod chapters;
mod collections;
mod confirmation;
mod find_books;
mod find_episodes;
mod finish_by_rule;
mod hide_series;
mod index;
mod index_edits;
mod index_sharing;
mod installations;
mod items;
mod libraries;
mod listening;
mod listing;
mod long_podcasts;
mod mark_finished;
mod moves;
mod names;
mod parallel_writes;
mod playlists;
mod positions;
mod previous;
mod progress;
mod progress_records;
mod reading;
mod reading_lists;
mod registry;
mod resources;
mod retail;
mod revisions;
mod round_trips;
mod send_ebook;
mod settings;
mod size;
mod totals;
mod transcription;
mod undo;
mod upstream_reads;
mod upstream_writes;

/// Starts a test that needs the mock, and ends it, saying so, in a run against a real server.
macro_rules! mock_or_skip {
    () => {
        match host_tests::harness::Abs::mock_or_skip().await {
            Some(abs) => abs,
            None => return,
        }
    };
}
use mock_or_skip;

fn sorted(mut texts: Vec<&str>) -> Vec<&str> {
    texts.sort_unstable();
    texts
}

/// Asserts that `actual` has each field of `expected`. A null stands for an absent field.
#[track_caller]
fn assert_has(actual: &serde_json::Value, expected: serde_json::Value) {
    for (key, value) in expected.as_object().expect("an object") {
        assert_eq!(&actual[key], value, "{key} of {actual}");
    }
}
