use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::order::{Directed, first};
use super::{Between, Hours, Status};
use crate::abs::Id;
use crate::abs::records::ProgressIndex;
use crate::error::{Code, Result};
use crate::library::{
    Book, Catalog, Facet, Form, Terms, describe, filter_data, fold, genres_left_out, is_alike,
    person_key, resolve_series, runs,
};
use crate::tools::args::{Days, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::lookup::{MediaKind, pick_name};
use crate::tools::views::{Iso, ListedBook};

const MAX_LEFT_OUT: usize = 10;

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(description = "")]
struct Names(#[schemars(length(max = 20))] Vec<String>);

#[derive(Deserialize, JsonSchema)]
pub struct FindBooks {
    library_id: Option<Reference>,
    /// Words that must all be in the title, description or other details.
    text: Option<String>,
    authors: Option<Names>,
    narrators: Option<Names>,
    series: Option<Names>,
    genres: Option<Names>,
    tags: Option<Names>,
    languages: Option<Names>,
    exclude_text: Option<String>,
    exclude_authors: Option<Names>,
    exclude_narrators: Option<Names>,
    exclude_series: Option<Names>,
    exclude_genres: Option<Names>,
    exclude_tags: Option<Names>,
    exclude_languages: Option<Names>,
    status: Option<Status>,
    #[serde(flatten)]
    hours: Hours,
    /// Of publication.
    min_year: Option<u16>,
    max_year: Option<u16>,
    /// YYYY-MM-DD, inclusive.
    added_from: Option<Days>,
    added_to: Option<Days>,
    sort: Option<Sort>,
    #[serde(default)]
    descending: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Sort {
    Title,
    Author,
    Series,
    Duration,
    Year,
    Added,
    Finished,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    #[serde(flatten)]
    page: PageInfo,
    /// What each name was taken for, where that is not just what was typed.
    understood: Option<BTreeMap<String, String>>,
    indexed_at: Option<Iso>,
    books: Vec<ListedBook>,
}

struct Condition<'a> {
    facet: Facet,
    names: HashSet<&'a str>,
    /// Genres that only suggest fiction or non-fiction, as "History" does.
    suggestive: HashSet<&'a str>,
    /// Genres that state the opposite, and overrule those.
    contrary: HashSet<&'a str>,
    is_wanted: bool,
}

impl Condition<'_> {
    fn holds(&self, book: Book) -> bool {
        let has_any = |names: &HashSet<&str>| {
            !names.is_empty() && book.credited(self.facet).any(|name| names.contains(name))
        };
        (has_any(&self.names) || (has_any(&self.suggestive) && !has_any(&self.contrary)))
            == self.is_wanted
    }
}

pub async fn find_books(cx: Rc<Context>, mut args: FindBooks) -> Result<Found> {
    let length = args.hours.in_seconds()?;
    let years = Between::new(("min_year", args.min_year), ("max_year", args.max_year))?;
    let added = Between::new(
        ("added_from", args.added_from.map(|days| days.first)),
        ("added_to", args.added_to.map(|days| days.last)),
    )?;
    let catalog = cx
        .catalog(args.library_id.as_ref(), MediaKind::Books)
        .await?;
    replace_ids(&cx, &catalog, &mut args).await?;
    let mut understood = BTreeMap::new();
    let conditions = conditions(&catalog, &args, &mut understood)?;

    let [wanted, unwanted] =
        [&args.text, &args.exclude_text].map(|text| text.as_deref().map(Terms::new));
    let mut books = if wanted.is_none() && unwanted.is_none() {
        catalog.books().collect()
    } else {
        let fits = |words: &str| {
            wanted.as_ref().is_none_or(|terms| terms.are_in(words))
                && !unwanted.as_ref().is_some_and(|terms| terms.are_in(words))
        };
        catalog.books_whose_words(fits).await?
    };
    let (progress, zone) = (catalog.user.progress_index(), cx.time_zone());
    books.retain(|book| {
        conditions.iter().all(|condition| condition.holds(*book))
            && args
                .status
                .is_none_or(|status| status.fits(progress.get(book.id())))
            && length.holds(|| book.duration())
            && years.holds(|| book.year())
            && added.holds(|| Some(zone.to_datetime(book.added_at()?).date()))
    });

    let by_series = conditions
        .iter()
        .find(|condition| condition.facet == Facet::Series && condition.is_wanted);
    let sort = args.sort.or(by_series.map(|_| Sort::Series));
    let order = Order {
        sort: sort.unwrap_or(Sort::Title),
        descending: args.descending,
        series: by_series.map(|condition| &condition.names),
        title_terms: wanted.filter(|_| sort.is_none()),
    };
    let (window, total) = (args.paging.window(20), books.len());
    let books = order.first(&books, window.end(), &progress);
    catalog
        .check_visible(&cx.abs, window.of(&books).iter().copied())
        .await?;
    let libraries = cx.library_names(&catalog).await?;
    let show = |book: &Book| ListedBook {
        added_at: book
            .added_at()
            .filter(|_| sort == Some(Sort::Added) || added.is_set())
            .map(Iso),
        ..ListedBook::new(*book, &progress).in_library(book.library, &libraries)
    };
    Ok(Found {
        page: window.info(total),
        understood: Some(understood).filter(|names| !names.is_empty()),
        indexed_at: catalog.indexed_at().map(Iso),
        books: window.of(&books).iter().map(show).collect(),
    })
}

/// Other tools give authors and series with ids, and the index knows only their names.
async fn replace_ids(cx: &Context, catalog: &Catalog, args: &mut FindBooks) -> Result<()> {
    let lists = [
        &mut args.authors,
        &mut args.exclude_authors,
        &mut args.series,
        &mut args.exclude_series,
    ];
    let typed = lists.into_iter().flatten().flat_map(|Names(names)| names);
    let mut ids: Vec<_> = typed
        .filter(|typed| Id::parse_uuid(typed).is_some())
        .collect();
    if ids.is_empty() {
        return Ok(());
    }
    for index in &catalog.indexes {
        let data = filter_data(&cx.indexer(), &catalog.user, &index.library).await?;
        for typed in &mut ids {
            let (id, mut known) = (
                Id::parse_uuid(typed),
                data.authors.iter().chain(&data.series),
            );
            if let Some(known) = known.find(|known| id.is_some() && known.id == id) {
                typed.clone_from(&known.name);
            }
        }
    }
    Ok(())
}

fn conditions<'a>(
    catalog: &'a Catalog,
    args: &FindBooks,
    understood: &mut BTreeMap<String, String>,
) -> Result<Vec<Condition<'a>>> {
    let mut conditions = Vec::new();
    for (facet, wanted, unwanted) in [
        (Facet::Authors, &args.authors, &args.exclude_authors),
        (Facet::Narrators, &args.narrators, &args.exclude_narrators),
        (Facet::Series, &args.series, &args.exclude_series),
        (Facet::Genres, &args.genres, &args.exclude_genres),
        (Facet::Tags, &args.tags, &args.exclude_tags),
        (Facet::Languages, &args.languages, &args.exclude_languages),
    ] {
        for (typed, is_wanted) in [(wanted, true), (unwanted, false)] {
            let Some(Names(typed)) = typed else { continue };
            let known = BTreeSet::from_iter(catalog.books().flat_map(|book| book.credited(facet)));
            let known = Vec::from_iter(known);
            let [mut names, mut suggestive, mut contrary] = [(); 3].map(|()| HashSet::new());
            let series = (facet == Facet::Series)
                .then(|| runs(catalog.books(), &catalog.user.progress_index()));
            for typed in typed {
                let joined = series.as_ref().and_then(|runs| resolve_series(typed, runs));
                let meaning = match joined.map_or_else(|| pick_name(facet, typed, &known), Ok) {
                    Err(error) if !is_wanted && error.code == Code::NotFound => {
                        Some(nothing_excluded(facet, typed, &known))
                    }
                    picked => {
                        let picked = picked?;
                        if let Some(form) = Form::typed(typed).filter(|_| facet == Facet::Genres) {
                            let is_stated = |name: &&&str| Form::stated_in(name) == Some(form);
                            let is_opposite =
                                |name: &&&str| Form::stated_in(name).is_some_and(|own| own != form);
                            names.extend(picked.iter().filter(is_stated));
                            suggestive.extend(&picked);
                            contrary.extend(known.iter().filter(is_opposite));
                        } else {
                            names.extend(&picked);
                        }
                        meaning_of(facet, typed, &picked, &known)
                    }
                };
                understood.extend(meaning.map(|meaning| (typed.clone(), meaning)));
            }
            conditions.push(Condition {
                facet,
                names,
                suggestive,
                contrary,
                is_wanted,
            });
        }
    }
    Ok(conditions)
}

/// What `typed` was taken for, and the similar genres that it was not taken for.
fn meaning_of(facet: Facet, typed: &str, picked: &[&str], known: &[&str]) -> Option<String> {
    let taken = describe(facet.into(), typed, picked);
    let left_out = match facet {
        Facet::Genres => genres_left_out(typed, known, picked),
        _ => Vec::new(),
    };
    if left_out.is_empty() {
        return taken;
    }
    let (listed, rest) = left_out.split_at(left_out.len().min(MAX_LEFT_OUT));
    let more = (!rest.is_empty()).then(|| format!("; and {} more", rest.len()));
    Some(format!(
        "{}. Not taken: {}{}",
        taken.as_deref().unwrap_or(typed),
        listed.join("; "),
        more.unwrap_or_default()
    ))
}

/// The near miss shows when the name was only mistyped.
fn nothing_excluded(facet: Facet, typed: &str, known: &[&str]) -> String {
    let key = fold(typed);
    let near = known.iter().find(|name| is_alike(&key, &fold(name)));
    let hint = near
        .map(|name| format!(" The nearest is {name:?}."))
        .unwrap_or_default();
    format!(
        "No book has this {}, so it excludes nothing.{hint}",
        facet.noun()
    )
}

struct Order<'a> {
    sort: Sort,
    descending: bool,
    /// The series that were asked for.
    series: Option<&'a HashSet<&'a str>>,
    /// Books with these in their title come first.
    title_terms: Option<Terms>,
}

impl Order<'_> {
    /// Equals stay in the order of their titles.
    fn first<'a>(
        &self,
        books: &[Book<'a>],
        count: usize,
        progress: &ProgressIndex<'a>,
    ) -> Vec<Book<'a>> {
        let in_milliseconds = |moment: Option<Timestamp>| moment.map(Timestamp::as_millisecond);
        let number = |book: Book| match self.sort {
            Sort::Duration => book.duration().map(|seconds| (seconds * 1000.0) as i64),
            Sort::Year => book.year().map(i64::from),
            Sort::Added => in_milliseconds(book.added_at()),
            _ => in_milliseconds(progress.get(book.id())?.finished_at),
        };
        match self.sort {
            Sort::Title => first(books, count, |book| {
                let (title, terms) = (book.title_words(), self.title_terms.as_ref());
                let is_elsewhere = terms.is_some_and(|terms| !terms.are_in(title));
                (is_elsewhere, Directed::new(Some(title), self.descending))
            }),
            Sort::Author => self.first_by(books, count, |book| {
                book.names(Facet::Authors).next().map(person_key)
            }),
            Sort::Series => {
                let by_title = first(books, books.len(), |book| book.title_words());
                let mut runs = runs(by_title.into_iter(), progress);
                runs.retain(|run| {
                    self.series.is_none_or(|series| {
                        run.sources.iter().any(|(name, _)| series.contains(name))
                    })
                });
                let mut places = BTreeMap::new();
                for (place, copy) in runs.iter().flat_map(|run| run.copies()).enumerate() {
                    places.entry(copy.book.id()).or_insert(place);
                }
                self.first_by(books, count, |book| places.get(book.id()))
            }
            _ => self.first_by(books, count, number),
        }
    }

    fn first_by<'a, K: Ord>(
        &self,
        books: &[Book<'a>],
        count: usize,
        key: impl Fn(Book<'a>) -> Option<K>,
    ) -> Vec<Book<'a>> {
        first(books, count, |book| {
            (
                Directed::new(key(book), self.descending),
                book.title_words(),
            )
        })
    }
}
