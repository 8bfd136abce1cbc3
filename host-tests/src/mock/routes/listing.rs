//! A library's items: always minified, and an unknown sort is ignored.

use serde_json::{Value, json};

use super::filters::Filter;
use super::paging::{Page, sort_by};
use super::{Call, ok, series};
use crate::json::Json;
use crate::mock::exchange::{Outcome, Stop};
use crate::mock::state::{Item, new_id};

/// An item, and the series that it stands for when series are collapsed.
type Row<'a> = (&'a Item, Option<Value>);

pub(super) fn items(call: &Call, library: &Value, page: Page) -> Outcome {
    let request = call.request;
    let filter = Filter::parse(&request.param("filter").unwrap_or_default())?;
    let sort = request.param("sort").unwrap_or_default();
    if filter.group == "series" && filter.series().is_none() && sort == "sequence" {
        return Err(Stop::Exit(
            "books in no series cannot be sorted by sequence",
        ));
    }
    let matching: Vec<_> = call
        .visible(library["id"].text())
        .filter(|item| filter.matches(item, call.user()))
        .collect();
    let collapses = request.is_on("collapseseries") && filter.group != "series";
    if collapses && filter.group == "publishedDecades" && call.state.is_old() {
        return Err(Stop::Exit("a decade's series cannot be collapsed"));
    }
    // The query that finds the series is not given these values, and finds none.
    let finds_series = !["genres", "tags", "narrators"].contains(&&*filter.group)
        && (call.user().may("accessAllTags") || filter.group == "progress");
    let mut rows: Vec<Row> = if collapses && finds_series {
        collapse(call, &matching)
    } else {
        matching.into_iter().map(|item| (item, None)).collect()
    };
    sort_by(&mut rows, request.is_on("desc"), |row| {
        sort_key(call, &filter, &sort, row)
    });
    let total = rows.len();
    let results: Value = page.slice(rows).map(|row| listed(row, &filter)).collect();
    ok(page.sorted(request, Vec::new()).with(json!({
        "results": results, "total": total, "mediaType": library["mediaType"],
        "collapseseries": request.is_on("collapseseries"), "offset": page.page * page.limit,
    })))
}

fn listed((item, collapsed): Row, filter: &Filter) -> Value {
    let mut listed = item.listed.clone();
    if let Some(entry) = filter.series().and_then(|id| item.credit("series", id)) {
        listed["media"]["metadata"]["series"] = entry.clone();
    }
    if let Some(collapsed) = collapsed {
        listed["collapsedSeries"] = collapsed;
    }
    listed
}

/// Each series is represented by its first book that no other series has taken.
fn collapse<'a>(call: &Call, items: &[&'a Item]) -> Vec<Row<'a>> {
    let standalone = items
        .iter()
        .filter(|item| item.credits["series"].list().is_empty());
    let mut rows: Vec<Row> = standalone.map(|&item| (item, None)).collect();
    for record in &call.state.series {
        let id = record["id"].text();
        let books = series::in_order(items.iter().copied(), id);
        if let Some(&first) = books
            .iter()
            .find(|book| rows.iter().all(|(taken, _)| taken.id() != book.id()))
        {
            let summary = json!({
                "nameIgnorePrefix": record["nameIgnorePrefix"], "numBooks": books.len(),
                "libraryItemIds": books.iter().map(|book| book.id()).collect::<Value>(),
            });
            rows.push((
                first,
                first
                    .credit("series", id)
                    .map(|entry| entry.clone().with(summary)),
            ));
        }
    }
    rows
}

fn sort_key(call: &Call, filter: &Filter, sort: &str, (item, collapsed): &Row) -> Value {
    let title = || {
        collapsed
            .as_ref()
            .map_or(json!(item.title()), |series| series["name"].clone())
    };
    let progress = |key: &str| {
        call.user()
            .progress_of(item.id(), None)
            .map(|record| record[key].clone())
            .unwrap_or_default()
    };
    let old = call.state.is_old();
    match sort {
        "addedAt" | "size" | "birthtimeMs" | "mtimeMs" => item.listed[sort].clone(),
        "media.metadata.title" => title(),
        "random" => json!(new_id()),
        "media.metadata.author" if item.is_podcast() => item.metadata()["author"].clone(),
        "media.numTracks" if item.is_podcast() => json!(item.episodes.len()),
        _ if item.is_podcast() => Value::Null,
        "media.duration" => json!(item.duration()),
        "media.metadata.publishedYear" => {
            json!(item.metadata()["publishedYear"].text().parse().unwrap_or(0))
        }
        "media.metadata.authorName" | "media.metadata.authorNameLF" => {
            let author = &item.metadata()[sort.trim_start_matches("media.metadata.")];
            json!(format!("{}\0{}", author.text(), item.title()))
        }
        "sequence" => filter
            .series()
            .map_or_else(title, |id| json!(item.sequence(id))),
        "progress" if old && filter.group != "progress" => title(),
        "progress" => progress("lastUpdate"),
        "progress.createdAt" if !old => progress("startedAt"),
        "progress.finishedAt" if !old => progress("finishedAt"),
        _ => Value::Null,
    }
}
