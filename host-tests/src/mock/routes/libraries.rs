//! Libraries and their summaries. Statistics and filter data ignore a user's tag restrictions.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::paging::sort_by;
use super::{Call, authors, ok};
use crate::json::{Json, js_number};
use crate::mock::exchange::{Outcome, require};
use crate::mock::state::{Item, now};

pub(super) fn list(call: &Call) -> Outcome {
    let visible = call
        .state
        .libraries
        .iter()
        .filter(|library| call.user().sees_library(library["id"].text()));
    ok(json!({"libraries": visible.collect::<Vec<_>>()}))
}

pub(super) fn get(call: &Call, library: &Value) -> Outcome {
    if !call.request.includes("filterdata") {
        return ok(library.clone());
    }
    ok(
        json!({"filterdata": filter_data(call, library["id"].text()), "issues": 0, "library": library}),
    )
}

/// How many of the items have each of their `genres`, `tags` or `narrators`, commonest first.
pub(super) fn tally<'a>(
    items: impl Iterator<Item = &'a Item>,
    kind: &str,
) -> Vec<(&'a str, usize)> {
    let mut counts = BTreeMap::new();
    for label in items.flat_map(|item| item.labels(kind)) {
        *counts.entry(label).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    sort_by(&mut counts, true, |(_, count)| json!(count));
    counts
}

fn distinct<'a>(items: impl Iterator<Item = &'a Item>, kind: &str) -> Value {
    tally(items, kind)
        .into_iter()
        .map(|(label, _)| label)
        .collect()
}

pub(super) fn labels(call: &Call, kind: &str) -> Outcome {
    require(call.user().is_admin(), 403)?;
    ok(json!({kind: distinct(call.state.items.iter(), kind)}))
}

pub(super) fn narrators(call: &Call, library: &str) -> Outcome {
    let counts = tally(call.state.items_in(library), "narrators").into_iter();
    let narrators = counts.map(|(name, count)| json!({"name": name, "numBooks": count}));
    ok(json!({"narrators": narrators.collect::<Value>()}))
}

pub(super) fn filter_data(call: &Call, library: &str) -> Value {
    let items = || call.state.items_in(library);
    let of_books = |key: &str| -> BTreeSet<&str> {
        items()
            .filter(|item| !item.is_podcast())
            .filter_map(|item| item.metadata()[key].as_str())
            .collect()
    };
    let named = |records: &[Value]| -> Value {
        let here = records
            .iter()
            .filter(|record| record["libraryId"] == library);
        here.map(|record| json!({"id": record["id"], "name": record["name"]}))
            .collect()
    };
    let years = of_books("publishedYear")
        .into_iter()
        .filter_map(|year| year.parse::<u32>().ok());
    let decades: BTreeSet<_> = years.map(|year| (year / 10 * 10).to_string()).collect();
    // The counts are 0 on a real server too, for as long as it serves what its first scan cached.
    json!({
        "authors": named(&call.state.authors), "series": named(&call.state.series),
        "genres": distinct(items(), "genres"), "tags": distinct(items(), "tags"),
        "narrators": distinct(items(), "narrators"), "languages": of_books("language"),
        "publishers": of_books("publisher"), "publishedDecades": decades,
        "bookCount": 0, "authorCount": 0, "seriesCount": 0, "podcastCount": 0, "numIssues": 0, "loadedAt": now(),
    })
}

pub(super) fn stats(call: &Call, library: &Value) -> Outcome {
    let id = library["id"].text();
    let items = || call.state.items_in(id);
    let size = |item: &Item| item.listed["size"].number();
    let total = |measure: fn(&Item) -> f64| js_number(items().map(measure).sum());
    let top = |key: &str, measure: fn(&Item) -> f64| {
        top_ten(items().map(|item| json!({"id": item.id(), "title": item.title(), key: js_number(measure(item))})), key)
    };
    let genres = tally(items(), "genres");
    let stats = json!({
        "largestItems": top("size", size), "longestItems": top("duration", Item::duration),
        "totalGenres": genres.len(),
        "genresWithCount": genres.iter().map(|(genre, count)| json!({"genre": genre, "count": count})).collect::<Value>(),
        "totalItems": items().count(), "totalSize": total(size), "totalDuration": total(Item::duration),
        "numAudioTracks": total(|item| item.media()["numAudioFiles"].number() + item.episodes.len() as f64),
    });
    if library["mediaType"] == "podcast" {
        return ok(stats);
    }
    let authors = authors::with_counts(call, items());
    let counted = authors.iter().map(
        |author| json!({"id": author["id"], "name": author["name"], "count": author["numBooks"]}),
    );
    ok(stats.with(
        json!({"totalAuthors": authors.len(), "authorsWithCount": top_ten(counted, "count")}),
    ))
}

fn top_ten(entries: impl Iterator<Item = Value>, key: &str) -> Vec<Value> {
    let mut entries = entries.collect();
    sort_by(&mut entries, true, |entry| entry[key].clone());
    entries.truncate(10);
    entries
}
