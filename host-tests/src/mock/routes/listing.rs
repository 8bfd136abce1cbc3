//! A library's items: always minified, and an unknown sort is ignored.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::filters::Filter;
use super::paging::{Page, sort_by};
use super::{Call, ok, series};
use crate::json::Json;
use crate::mock::exchange::{Outcome, Stop};
use crate::mock::state::{Item, ProgressById, new_id};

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
    let collapses = request.is_on("collapseseries") && filter.group != "series";
    if collapses && filter.group == "publishedDecades" && call.state.is_old() {
        return Err(Stop::Exit("a decade's series cannot be collapsed"));
    }
    let rows = || sorted_rows(call, library["id"].text(), &filter, &sort, collapses);
    let (total, results): (usize, Value) =
        if filter.group.is_empty() && !collapses && sort == "addedAt" {
            // The index reads every page of this list, so sorting for each would be quadratic.
            let key = format!(
                "{} {} {}",
                call.caller,
                library["id"],
                request.is_on("desc")
            );
            let order = call
                .state
                .order(key, || rows().iter().map(|row| row.0.id().into()).collect());
            let items = page.slice(&*order).filter_map(|id| call.state.item(id));
            (order.len(), items.map(|item| item.listed.clone()).collect())
        } else {
            let rows = rows();
            (
                rows.len(),
                page.slice(rows).map(|row| listed(row, &filter)).collect(),
            )
        };
    let mut answer = page.sorted(request, Vec::new());
    answer["results"] = results;
    ok(answer.with(json!({
        "total": total, "mediaType": library["mediaType"],
        "collapseseries": request.is_on("collapseseries"), "offset": page.page * page.limit,
    })))
}

fn sorted_rows<'a>(
    call: &'a Call,
    library: &'a str,
    filter: &Filter,
    sort: &str,
    collapses: bool,
) -> Vec<Row<'a>> {
    let progress = call.user().progress_by_id();
    let matching: Vec<_> = call
        .visible(library)
        .filter(|item| filter.matches(item, &progress))
        .collect();
    // The query that finds the series is not given these values, and finds none.
    let finds_series = !["genres", "tags", "narrators"].contains(&&*filter.group)
        && (call.user().may("accessAllTags") || filter.group == "progress");
    let mut rows: Vec<Row> = if collapses && finds_series {
        collapse(call, &matching)
    } else {
        matching.into_iter().map(|item| (item, None)).collect()
    };
    sort_by(&mut rows, call.request.is_on("desc"), |row| {
        sort_key(call, &progress, filter, sort, row)
    });
    rows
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
fn collapse<'a>(call: &'a Call, items: &[&'a Item]) -> Vec<Row<'a>> {
    let standalone = items
        .iter()
        .filter(|item| item.credits["series"].list().is_empty());
    let mut rows: Vec<Row> = standalone.map(|&item| (item, None)).collect();
    let mut taken = HashSet::new();
    for (record, books) in series::of_items(call, items.iter().copied()) {
        let id = record["id"].text();
        if let Some(&first) = books.iter().find(|book| taken.insert(book.id())) {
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

fn sort_key(
    call: &Call,
    progress: &ProgressById,
    filter: &Filter,
    sort: &str,
    (item, collapsed): &Row,
) -> Value {
    let title = || {
        collapsed
            .as_ref()
            .map_or(json!(item.title()), |series| series["name"].clone())
    };
    let progress = |key: &str| progress.get(item.id())[key].clone();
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
