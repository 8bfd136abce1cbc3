//! The home page's shelves. Their entries have the real forms; the choice of them is simpler.

use serde_json::{Value, json};

use super::filters::has_progress;
use super::{Call, authors, ok, podcasts, progress, series};
use crate::json::Json;
use crate::mock::exchange::Outcome;
use crate::mock::state::{Item, ProgressById};

pub(super) fn shelves(call: &Call, library: &Value) -> Outcome {
    let id = library["id"].text();
    let mut newest: Vec<_> = call.visible(id).map(|item| item.listed.clone()).collect();
    newest.reverse();
    let with_progress = |kind: &str| -> Vec<Value> {
        let shown = |record: &Value| {
            has_progress(record, kind) && !record["hideFromContinueListening"].flag()
        };
        let entries = progress::latest_first(call, shown)
            .into_iter()
            .map(|(_, entry)| entry);
        entries.filter(|entry| entry["libraryId"] == id).collect()
    };
    let shelves = if library["mediaType"] == "podcast" {
        let episodes = podcasts::newest_first(call, id)
            .into_iter()
            .map(|(item, episode)| item.listed_with(episode));
        vec![
            (
                "Continue Listening",
                "episode",
                with_progress("audio-in-progress"),
            ),
            ("Newest Episodes", "episode", episodes.collect()),
            ("Recently Added", "podcast", newest),
            ("Listen Again", "episode", with_progress("finished")),
        ]
    } else {
        let series = series::visible(call, id);
        let records = call.user().progress_by_id();
        let unstarted = call
            .visible(id)
            .filter(|item| records.get(item.id()).is_null());
        let authors = authors::with_counts(call, call.visible(id));
        vec![
            (
                "Continue Listening",
                "book",
                with_progress("audio-in-progress"),
            ),
            (
                "Continue Reading",
                "book",
                with_progress("ebook-in-progress"),
            ),
            (
                "Continue Series",
                "book",
                series
                    .iter()
                    .filter_map(|(record, books)| next_up(&records, record, books))
                    .collect(),
            ),
            ("Recently Added", "book", newest),
            (
                "Recent Series",
                "series",
                series
                    .iter()
                    .map(|(record, books)| series::with_books(record, books))
                    .collect(),
            ),
            (
                "Discover",
                "book",
                unstarted.map(|item| item.listed.clone()).collect(),
            ),
            ("Listen Again", "book", with_progress("finished")),
            (
                "Newest Authors",
                "authors",
                authors.into_iter().map(authors::unlisted).collect(),
            ),
        ]
    };
    let filled = shelves
        .into_iter()
        .filter(|(_, _, entities)| !entities.is_empty());
    ok(filled
        .map(|(label, kind, mut entities)| {
            let total = entities.len();
            // The real server gives five series whatever the limit.
            entities.truncate(if kind == "series" {
                5
            } else {
                call.request.count("limit", 10)
            });
            json!({
                "id": label.to_lowercase().replace(' ', "-"), "label": label,
                "labelStringKey": format!("Label{}", label.replace(' ', "")),
                "type": kind, "entities": entities, "total": total,
            })
        })
        .collect())
}

/// The next book of a series that has a finished book and none under way.
fn next_up(progress: &ProgressById, series: &Value, books: &[&Item]) -> Option<Value> {
    let any = |kind: &str| {
        books
            .iter()
            .map(|book| progress.get(book.id()))
            .any(|record| has_progress(record, kind))
    };
    let next = books.iter().find(|book| !progress.is_finished(book.id()))?;
    let mut listed = next.listed.clone();
    listed["media"]["metadata"]["series"] = next.credit("series", series["id"].text())?.clone();
    (any("finished") && !any("in-progress")).then_some(listed)
}
