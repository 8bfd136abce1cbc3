//! Authors.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::paging::{Page, sort_by};
use super::{Call, ok};
use crate::json::Json;
use crate::mock::exchange::{Outcome, Stop};
use crate::mock::state::Item;

/// The authors of these items, each with `numBooks`.
pub(super) fn with_counts<'a>(call: &Call, items: impl Iterator<Item = &'a Item>) -> Vec<Value> {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for id in items.flat_map(|item| item.credits["authors"].each("id")) {
        *counts.entry(id).or_default() += 1;
    }
    let counted = |author: &Value| {
        Some(
            author
                .clone()
                .with(json!({"numBooks": counts.get(author["id"].text())?})),
        )
    };
    call.state.authors.iter().filter_map(counted).collect()
}

/// Only the list of a library's authors has `lastFirst`.
pub(super) fn unlisted(mut author: Value) -> Value {
    author.remove(&["lastFirst"]);
    author
}

/// Pages only when given both `limit` and `page`, and then answers under another key.
pub(super) fn list(call: &Call, library: &str, page: Page) -> Outcome {
    let request = call.request;
    let mut authors = with_counts(call, call.visible(library));
    let sort = request.param("sort").unwrap_or_default();
    sort_by(&mut authors, request.is_on("desc"), |author| {
        author[&sort].clone()
    });
    if page.limit == 0 || request.param("page").is_none() {
        return ok(json!({"authors": authors}));
    }
    let mut paged = page.sorted(request, authors);
    paged.remove(&["include"]);
    ok(paged)
}

pub(super) fn get(call: &Call, id: &str) -> Outcome {
    let author = call
        .state
        .authors
        .iter()
        .find(|author| author["id"] == id)
        .ok_or(Stop::status(404))?;
    let mut answer = unlisted(author.clone());
    if call.request.includes("items") {
        let books = call
            .visible(author["libraryId"].text())
            .filter(|item| item.credit("authors", id).is_some());
        answer["libraryItems"] = books.map(|book| book.listed.clone()).collect();
    }
    ok(answer)
}
