use crate::catalog::{Facet, Match, match_titles};
use crate::text::clip;
use crate::tools::kit::*;

const MAX_TITLES: usize = 100;
const MAX_TITLE_CHARS: usize = 300;
const MAX_MATCHES: usize = 3;
const MAX_ECHO_CHARS: usize = 100;

/// Long enough for a whole list that is pasted as one text.
#[derive(Deserialize, JsonSchema)]
#[schemars(description = "")]
struct Pasted(#[schemars(length(max = MAX_TITLES * MAX_TITLE_CHARS))] String);

#[derive(Deserialize, JsonSchema)]
pub struct CheckOwned {
    library_id: Option<Reference>,
    /// Such as "Emma by Jane Austen". An ISBN works too.
    #[schemars(length(max = MAX_TITLES))]
    titles: Vec<Pasted>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Checked {
    num_owned: usize,
    num_maybe: usize,
    num_missing: usize,
    indexed_at: Option<Iso>,
    results: Vec<Answer>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Answer {
    title: String,
    status: Ownership,
    matches: Option<Vec<Owned>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Ownership {
    Owned,
    Maybe,
    Missing,
}

/// Less than a summary, since there may be three hundred.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Owned {
    id: Id,
    title: String,
    authors: Option<Vec<String>>,
    is_finished: Option<bool>,
    doubt: Option<&'static str>,
}

pub async fn check_owned(cx: Rc<Context>, args: CheckOwned) -> Result<Checked> {
    let titles: Vec<&str> = match args.titles.as_slice() {
        [Pasted(list)] => list
            .split(['\n', '\r'])
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect(),
        each => each.iter().map(|Pasted(title)| title.as_str()).collect(),
    };
    if titles.len() > MAX_TITLES
        || titles
            .iter()
            .any(|title| title.chars().count() > MAX_TITLE_CHARS)
    {
        return Err(Error::invalid(format!(
            "titles takes at most {MAX_TITLES} titles of at most {MAX_TITLE_CHARS} characters each."
        )));
    }
    let catalog = cx.catalog(args.library_id.as_ref(), Holding::Books).await?;
    let progress = catalog.user.progress_index();
    let show = |&Match { book, doubt, .. }: &Match| Owned {
        id: book.owned_id(),
        title: clip(book.title(), MAX_ECHO_CHARS),
        authors: non_empty(
            book.names(Facet::Authors)
                .take(MAX_MATCHES)
                .map(String::from),
        ),
        is_finished: progress
            .get(book.id())
            .and_then(|progress| progress.is_finished.then_some(true)),
        doubt,
    };
    let answer = |(title, matches): (&&str, Vec<Match>)| Answer {
        title: clip(title, MAX_ECHO_CHARS),
        status: match matches.first() {
            Some(Match { doubt: None, .. }) => Ownership::Owned,
            Some(_) => Ownership::Maybe,
            None => Ownership::Missing,
        },
        matches: non_empty(matches.iter().map(show)),
    };
    let matches = match_titles(&titles, catalog.books(), MAX_MATCHES);
    catalog
        .check_visible(&cx.abs, matches.iter().flatten().map(|found| found.book))
        .await?;
    let results: Vec<_> = titles.iter().zip(matches).map(answer).collect();
    let count = |status| {
        results
            .iter()
            .filter(|answer| answer.status == status)
            .count()
    };
    Ok(Checked {
        num_owned: count(Ownership::Owned),
        num_maybe: count(Ownership::Maybe),
        num_missing: count(Ownership::Missing),
        indexed_at: catalog.indexed_at().map(Iso),
        results,
    })
}
