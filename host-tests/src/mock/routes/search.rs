//! Search is SQL's LIKE on titles and names: `%` and `_` are wildcards, and only ASCII case is folded.

use serde_json::{Value, json};

use super::{Call, authors, libraries, ok, podcasts, series};
use crate::json::Json;
use crate::mock::exchange::{Outcome, Stop, validate};
use crate::mock::state::Item;

fn like(text: &str, query: &str) -> bool {
    let text: Vec<char> = text.chars().collect();
    let mut rest = text.as_slice();
    query
        .split('%')
        .filter(|part| !part.is_empty())
        .all(|part| {
            let length = part.chars().count();
            let fits = |window: &[char]| {
                part.chars()
                    .zip(window)
                    .all(|(a, b)| a == '_' || a.eq_ignore_ascii_case(b))
            };
            rest.windows(length)
                .position(fits)
                .map(|at| rest = &rest[at + length..])
                .is_some()
        })
}

/// The books of a series hit come without their authors and series.
fn uncredited(book: &Item) -> Value {
    let mut plain = book.plain();
    plain["media"]["metadata"]["authors"] = json!([]);
    plain["media"]["metadata"]["series"] = json!([]);
    plain
}

pub(super) fn search(call: &Call, library: &Value) -> Outcome {
    let query = call.request.param("q").unwrap_or_default();
    validate(
        !query.is_empty(),
        "Invalid request. Query param \"q\" must be a string",
    )?;
    if query.contains('\0') {
        return Err(Stop::Exit("a NUL ends the SQL statement early"));
    }
    let (id, limit, version) = (
        library["id"].text(),
        call.request.count("limit", 12),
        call.state.version,
    );
    let hit = |field: &Value| field.as_str().is_some_and(|text| like(text, &query));
    // These hits and the authors come from every item, hidden ones included.
    let labels = |kind: &str, count: &str| -> Value {
        let found = libraries::tally(call.state.items_in(id), kind)
            .into_iter()
            .filter(|(name, _)| like(name, &query));
        found
            .take(limit)
            .map(|(name, total)| json!({"name": name, count: total}))
            .collect()
    };
    let items = call.visible(id).filter(|item| {
        ["title", "subtitle", "asin", "isbn", "author"]
            .iter()
            .any(|key| hit(&item.metadata()[key]))
    });
    let found = json!({
        library["mediaType"].text(): items.take(limit).map(|item| json!({"libraryItem": item.without_episodes().expanded(version)})).collect::<Value>(),
        "tags": labels("tags", "numItems"),
        "genres": labels("genres", "numItems"),
    });
    if library["mediaType"] == "podcast" {
        let episodes = podcasts::newest_first(call, id)
            .into_iter()
            .filter(|(_, episode)| hit(&episode["title"]));
        let episodes = episodes.take(limit).map(|(item, episode)| {
            json!({"libraryItem": item.without_episodes().expanded(version).with(json!({"recentEpisode": episode}))})
        });
        return ok(found.with(json!({"episodes": episodes.collect::<Value>()})));
    }
    let series = series::visible(call, id).into_iter().filter(|(record, _)| hit(&record["name"])).map(|(record, books)| {
        json!({"series": record, "books": books.iter().map(|book| uncredited(book)).collect::<Value>()})
    });
    let authors = authors::with_counts(call, call.state.items_in(id))
        .into_iter()
        .filter(|author| hit(&author["name"]));
    ok(found.with(json!({
        "narrators": labels("narrators", "numBooks"),
        "series": series.take(limit).collect::<Value>(),
        "authors": authors.take(limit).map(authors::unlisted).collect::<Value>(),
    })))
}
