//! Series. One by itself has no books, and a list has totals only when sorted by them.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::paging::{Page, sort_by};
use super::{Call, ok};
use crate::json::{Json, js_number};
use crate::mock::exchange::{Outcome, Stop, require};
use crate::mock::state::{Item, new_id};

fn in_order<'a>(items: impl Iterator<Item = &'a Item>, series: &str) -> Vec<&'a Item> {
    let mut books = items
        .filter(|item| item.credit("series", series).is_some())
        .collect();
    sort_by(&mut books, false, |book| json!(book.sequence(series)));
    books
}

/// The library's series of which the caller can see a book, each with those books.
pub(super) fn visible<'a>(call: &'a Call, library: &'a str) -> Vec<(&'a Value, Vec<&'a Item>)> {
    of_items(call, call.visible(library))
}

/// The series of these items, each with those of its books in order.
pub(super) fn of_items<'a>(
    call: &'a Call,
    items: impl Iterator<Item = &'a Item>,
) -> Vec<(&'a Value, Vec<&'a Item>)> {
    let mut books: HashMap<&str, Vec<&Item>> = HashMap::new();
    for item in items {
        for id in item.credits["series"].each("id") {
            books.entry(id).or_default().push(item);
        }
    }
    let with_books = |record: &'a Value| {
        let id = record["id"].text();
        let mut books = books.remove(id)?;
        // A book can name a series twice.
        books.dedup_by_key(|book| book.id());
        Some((record, in_order(books.into_iter(), id)))
    };
    call.state.series.iter().filter_map(with_books).collect()
}

pub(super) fn with_books(record: &Value, books: &[&Item]) -> Value {
    record
        .clone()
        .with(json!({"books": books.iter().map(|book| &book.listed).collect::<Vec<_>>()}))
}

pub(super) fn list(call: &Call, library: &str, page: Page) -> Outcome {
    let sort = call.request.param("sort").unwrap_or_default();
    let duration = |books: &[&Item]| js_number(books.iter().map(|book| book.duration()).sum());
    let latest = |books: &[&Item], key: &str| {
        json!(books.iter().map(|book| book.listed[key].as_i64()).max())
    };
    let mut all = visible(call, library);
    sort_by(
        &mut all,
        call.request.is_on("desc"),
        |(record, books)| match sort.as_str() {
            "name" | "addedAt" => record[&sort].clone(),
            "numBooks" => json!(books.len()),
            "totalDuration" => duration(books),
            "lastBookAdded" => latest(books, "addedAt"),
            "lastBookUpdated" => latest(books, "updatedAt"),
            "random" => json!(new_id()),
            _ => Value::Null,
        },
    );
    let total = all.len();
    all.retain(|_| page.limit > 0);
    let results = page.slice(all).map(|(record, books)| match sort.as_str() {
        "totalDuration" => {
            with_books(record, &books).with(json!({"totalDuration": duration(&books)}))
        }
        _ => with_books(record, &books),
    });
    ok(page
        .sorted(call.request, Vec::new())
        .with(json!({"results": results.collect::<Value>(), "total": total})))
}

pub(super) fn get(call: &Call, id: &str) -> Outcome {
    let mut record = call
        .state
        .series
        .iter()
        .find(|record| record["id"] == id)
        .ok_or(Stop::status(404))?
        .clone();
    let books = in_order(
        call.state
            .items
            .iter()
            .filter(|item| call.user().allows_content(item)),
        id,
    );
    require(!books.is_empty(), 404)?;
    if call.request.includes("progress") {
        let ids: Vec<_> = books.iter().map(|book| book.id()).collect();
        let progress = call.user().progress_by_id();
        let finished = Vec::from_iter(ids.iter().filter(|id| progress.is_finished(id)));
        record["progress"] = json!({
            "libraryItemIds": ids, "libraryItemIdsFinished": finished, "isFinished": finished.len() == ids.len(),
        });
    }
    ok(record)
}

/// The route does not check access to the series, and answers with the user and their token.
pub(super) fn hide(call: &mut Call, id: &str, is_hidden: bool) -> Outcome {
    require(
        call.state.series.iter().any(|series| series["id"] == id),
        404,
    )?;
    let stored = &mut call.user_mut().record["seriesHideFromContinueListening"];
    let mut ids = stored.texts();
    ids.retain(|other| *other != id);
    ids.extend(is_hidden.then_some(id));
    *stored = json!(ids);
    ok(call.user().me())
}
