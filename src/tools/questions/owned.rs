//! Whether the library has the books of a pasted list.

use std::collections::HashSet;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::error::{Error, Result};
use crate::library::{
    Book, Catalog, Edition, Facet, ListedTitle, Match, match_titles, read_export,
};
use crate::strings::clip;
use crate::tools::args::{Days, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::lookup::MediaKind;
use crate::tools::views::{Iso, non_empty};

const MAX_TITLES: usize = 2000;
/// An export has the reviews too.
const MAX_PASTED_CHARS: usize = 1_000_000;
const MAX_TITLE_CHARS: usize = 300;
const MAX_MATCHES: usize = 3;
const MAX_ECHO_CHARS: usize = 100;

/// Long enough for a whole list that is pasted as one text.
#[derive(Deserialize, JsonSchema)]
#[schemars(description = "")]
struct Pasted(#[schemars(length(max = MAX_PASTED_CHARS))] String);

#[derive(Deserialize, JsonSchema)]
pub struct CheckOwned {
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
pub struct Checked {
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

pub async fn check_owned(cx: Rc<Context>, args: CheckOwned) -> Result<Checked> {
    let titles = listed(&args.titles)?;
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
    let matches = find(&titles, &catalog);
    let window = args.paging.window_or_all();
    let shown = window.of(&matches).iter().flatten();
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
        page: window.info(titles.len()),
        indexed_at: catalog.indexed_at().map(Iso),
        results: window
            .of(&titles)
            .iter()
            .zip(window.of(&matches))
            .map(answer)
            .collect(),
    })
}

/// The books of an export, whole or a row in each entry; or else a book for each entry or line.
fn listed(entries: &[Pasted]) -> Result<Vec<ListedTitle>> {
    let entries = Vec::from_iter(entries.iter().map(|Pasted(text)| text.as_str()));
    let whole = entries.join("\n");
    let titles: Box<dyn Iterator<Item = _>> = match (read_export(&whole), entries.len()) {
        (Some(rows), _) => Box::new(rows),
        (None, 1) => {
            let lines = whole.split(['\n', '\r']).map(str::trim);
            Box::new(
                lines
                    .filter(|line| !line.is_empty())
                    .map(ListedTitle::typed),
            )
        }
        (None, _) => Box::new(entries.into_iter().map(ListedTitle::typed)),
    };
    let titles = Vec::from_iter(titles.take(MAX_TITLES + 1));
    if titles.len() > MAX_TITLES {
        let message = format!("titles takes at most {MAX_TITLES} books. Send the list in parts.");
        return Err(Error::invalid(message));
    }
    Ok(titles)
}

/// A row's ISBN decides where the library has it. Usually it is that of a printed edition.
fn find<'a>(titles: &[ListedTitle], catalog: &'a Catalog) -> Vec<Vec<Match<'a>>> {
    let codes = catalog.books().flat_map(Book::codes);
    let has_isbns = titles.iter().any(|title| !title.isbns.is_empty());
    let codes: HashSet<_> = codes.take_while(|_| has_isbns).collect();
    let line = |title: &ListedTitle| {
        let known = title
            .isbns
            .iter()
            .find(|isbn| codes.contains(&*Book::code(isbn)));
        clip(known.unwrap_or(&title.text), MAX_TITLE_CHARS)
    };
    let lines = Vec::from_iter(titles.iter().map(line));
    let lines = Vec::from_iter(lines.iter().map(String::as_str));
    match_titles(&lines, catalog.books(), MAX_MATCHES)
}

/// A date read as YYYY-MM-DD, or why it is not one day.
fn day(written: &str) -> Result<String, String> {
    let written = clip(written, MAX_ECHO_CHARS);
    match Days::try_from(written.clone()) {
        Ok(days) if days.first == days.last => Ok(days.first.to_string()),
        Ok(_) => Err(format!("The date read {written:?} is not one day.")),
        Err(problem) => Err(format!("The date read {problem}.")),
    }
}
