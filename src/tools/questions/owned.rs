//! Whether the library has the books of a pasted list.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::records::MediaKind;
use crate::error::Result;
use crate::library::query::{MAX_MATCHES, MAX_TITLE_CHARS, MAX_TITLES, find_owned, read_list};
use crate::library::{Edition, Facet, ListedTitle, Match};
use crate::strings::clip;
use crate::tools::args::{Days, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Iso, non_empty};

/// The limit is high because an export includes the reviews.
const MAX_PASTED_CHARS: usize = 1_000_000;
const MAX_ECHO_CHARS: usize = 100;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "check_owned",
            "Check what is owned",
            "Says whether each title is owned, maybe (judge its matches, or ask) or missing. \
             Titles may be as pasted, typos and all.",
        )
        .reads(check_owned)
        .paged(&["results"])
        .in_presets(&[Preset::Listener]),
    ]
}

/// Long enough for a whole list that is pasted as one text.
#[derive(Deserialize, JsonSchema)]
#[schemars(description = "")]
struct Pasted(#[schemars(length(max = MAX_PASTED_CHARS))] String);

#[derive(Deserialize, JsonSchema)]
struct CheckOwned {
    library_id: Option<Reference>,
    /// Such as "Emma by Jane Austen". An ISBN works too, or a whole Goodreads or StoryGraph CSV export.
    #[schemars(length(max = MAX_TITLES))]
    titles: Vec<Pasted>,
    #[serde(flatten)]
    paging: Paging,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Checked {
    num_owned: usize,
    num_maybe: usize,
    num_missing: usize,
    #[serde(flatten)]
    page: PageInfo,
    indexed_at: Option<Iso>,
    results: Vec<Answer>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Answer {
    title: String,
    status: Ownership,
    /// For mark_finished's finished_at.
    date_read: Option<String>,
    shelf: Option<String>,
    note: Option<String>,
    matches: Option<Vec<Owned>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Ownership {
    Owned,
    Maybe,
    Missing,
}

impl Ownership {
    fn of(matches: &[Match]) -> Self {
        match matches.first() {
            Some(Match { doubt: None, .. }) => Self::Owned,
            Some(_) => Self::Maybe,
            None => Self::Missing,
        }
    }
}

/// Less than a summary, since there may be hundreds.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Owned {
    id: Id,
    title: String,
    authors: Option<Vec<String>>,
    edition: Option<Edition>,
    library: Option<String>,
    is_finished: Option<bool>,
    doubt: Option<&'static str>,
}

async fn check_owned(cx: Rc<Context>, args: CheckOwned) -> Result<Checked> {
    let entries = Vec::from_iter(args.titles.iter().map(|Pasted(text)| text.as_str()));
    let titles = read_list(&entries)?;
    let catalog = cx
        .catalog(args.library_id.as_ref(), MediaKind::Books)
        .await?;
    let libraries = cx.library_names(&catalog).await?;
    let progress = catalog.user.progress_index();
    let show = |&Match { book, doubt, .. }: &Match| Owned {
        id: book.owned_id(),
        title: clip(book.title(), MAX_ECHO_CHARS),
        authors: non_empty(
            book.names(Facet::Authors)
                .take(MAX_MATCHES)
                .map(String::from),
        ),
        edition: Edition::of(book).if_unusual(),
        library: libraries.get(book.library).cloned(),
        is_finished: progress
            .get(book.id())
            .and_then(|progress| progress.is_finished.then_some(true)),
        doubt,
    };
    let matches = find_owned(&titles, &catalog);
    let requested = args.paging.page_or_all();
    let shown = requested.of(&matches).iter().flatten();
    catalog
        .check_visible(&cx.abs, shown.map(|found| found.book))
        .await?;
    let answer = |(title, matches): (&ListedTitle, &Vec<Match>)| {
        let (date_read, problem) = match title.date_read.as_deref().map(day) {
            Some(Ok(day)) => (Some(day), None),
            other => (None, other.and_then(Result::err)),
        };
        let is_cut = title.text.chars().nth(MAX_TITLE_CHARS).is_some();
        let cut =
            is_cut.then(|| format!("Only the first {MAX_TITLE_CHARS} characters were compared."));
        Answer {
            title: clip(&title.text, MAX_ECHO_CHARS),
            status: Ownership::of(matches),
            date_read,
            shelf: title
                .shelf
                .as_deref()
                .map(|shelf| clip(shelf, MAX_ECHO_CHARS)),
            note: cut.or(problem),
            matches: non_empty(matches.iter().map(show)),
        }
    };
    let count = |status| {
        matches
            .iter()
            .filter(|found| Ownership::of(found) == status)
            .count()
    };
    Ok(Checked {
        num_owned: count(Ownership::Owned),
        num_maybe: count(Ownership::Maybe),
        num_missing: count(Ownership::Missing),
        page: requested.info(titles.len()),
        indexed_at: catalog.indexed_at().map(Iso),
        results: requested
            .of(&titles)
            .iter()
            .zip(requested.of(&matches))
            .map(answer)
            .collect(),
    })
}

/// Formats the date on which a book was read as YYYY-MM-DD, or says why it is not one day.
fn day(written: &str) -> Result<String, String> {
    let written = clip(written, MAX_ECHO_CHARS);
    match Days::try_from(written.clone()) {
        Ok(days) if days.first == days.last => Ok(days.first.to_string()),
        Ok(_) => Err(format!("The date read {written:?} is not one day.")),
        Err(problem) => Err(format!("The date read {problem}.")),
    }
}
