//! From a title, or the name of a person or a label, to what the index has under it.

use super::resolve::{MAX_CANDIDATES, no_such, several};
use super::{Context, Holding, Intent, Reference};
use crate::abs::records::{Item, SearchResults};
use crate::abs::{Id, Route};
use crate::catalog::{Book, Facet, fold, has_each, match_titles, named, nearest, words};
use crate::error::{Candidate, Code, Error, Result};

/// Each costs a request for every library.
const MAX_SEARCHED_TITLES: usize = 2;
/// Only so many unknown titles get near misses. No tool reports more failures than this.
const MAX_MATCHED_LOOSELY: usize = 100;
/// With no more than this many names to choose from, a refusal lists them all.
const FEW_NAMES: usize = 30;

impl Context {
    pub async fn item_id(&self, reference: &Reference, intent: Intent) -> Result<Id> {
        let mut ids = self.item_ids(&[reference], None, intent).await?;
        Ok(ids.pop().unwrap_or_default())
    }

    /// [`Self::item_id`] for a request about listening: a recording goes before its ebook.
    pub async fn audio_item_id(&self, reference: &Reference, intent: Intent) -> Result<Id> {
        let mut ids = self.each_audio_item_id(&[reference], None, intent).await?;
        ids.remove(0)
    }

    /// An id for each reference, in order. Names are looked up in `library`, or else in all.
    pub async fn item_ids(
        &self,
        references: &[&Reference],
        library: Option<&Id>,
        intent: Intent,
    ) -> Result<Vec<Id>> {
        self.each_item_id(references, library, intent)
            .await?
            .into_iter()
            .collect()
    }

    /// [`Self::item_ids`], where one name that fails leaves the others usable.
    pub async fn each_item_id(
        &self,
        references: &[&Reference],
        library: Option<&Id>,
        intent: Intent,
    ) -> Result<Vec<Result<Id>>> {
        self.resolve_items(references, library, intent, false).await
    }

    /// [`Self::each_item_id`] for a request about listening.
    pub async fn each_audio_item_id(
        &self,
        references: &[&Reference],
        library: Option<&Id>,
        intent: Intent,
    ) -> Result<Vec<Result<Id>>> {
        self.resolve_items(references, library, intent, true).await
    }

    async fn resolve_items(
        &self,
        references: &[&Reference],
        library: Option<&Id>,
        intent: Intent,
        prefers_audio: bool,
    ) -> Result<Vec<Result<Id>>> {
        let names = references
            .iter()
            .filter(|reference| reference.as_id().is_none());
        let names: Vec<_> = names.map(|name| name.text()).collect();
        let mut named = if names.is_empty() {
            Vec::new().into_iter()
        } else {
            self.ids_of_titles(&names, library, intent, prefers_audio)
                .await?
                .into_iter()
        };
        let resolve = |reference: &&Reference| reference.as_id().map(Ok).or_else(|| named.next());
        Ok(references.iter().filter_map(resolve).collect())
    }

    async fn ids_of_titles(
        &self,
        titles: &[&str],
        library: Option<&Id>,
        intent: Intent,
        prefers_audio: bool,
    ) -> Result<Vec<Result<Id>>> {
        for _ in 0..2 {
            let catalog = self.catalog_of(library, Holding::Anything).await?;
            let picked = pick_books(
                "library item",
                titles,
                &Vec::from_iter(catalog.books()),
                intent,
                prefers_audio,
            );
            let mut outdated = Vec::new();
            // The index may be minutes old, and a write must not go to a book that was renamed since.
            if intent == Intent::Write {
                let books = picked.iter().flatten();
                let ids: Vec<_> = books.clone().map(|book| book.owned_id()).collect();
                let live = self.abs.visible_items(&catalog.user, &ids).await?;
                let is_same = |item: &Item, book: &Book| {
                    *item.id == *book.id() && book.is_titled(&fold(item.title()))
                };
                let changed = books.filter(|book| !live.iter().any(|item| is_same(item, book)));
                outdated.extend(changed.map(|book| book.library));
                let named = titles
                    .iter()
                    .zip(&picked)
                    .filter(|_| titles.len() <= MAX_SEARCHED_TITLES);
                for (typed, book) in
                    named.filter_map(|(typed, book)| Some((typed, *book.as_ref().ok()?)))
                {
                    for index in &catalog.indexes {
                        if self.has_namesake(&index.library, typed, book).await? {
                            outdated.push(&index.library);
                        }
                    }
                }
                outdated.dedup();
            }
            if outdated.is_empty() {
                return Ok(picked
                    .into_iter()
                    .map(|book| Ok(book?.owned_id()))
                    .collect());
            }
            for library in outdated {
                catalog.discard(library).await;
            }
        }
        let message = "The library is being edited, so a name is not safe. Nothing was changed. Call again with ids.";
        Err(Error::new(Code::Conflict, message))
    }

    /// Whether another item has been given the name that only `book` has in the index.
    async fn has_namesake(&self, library: &Id, typed: &str, book: Book<'_>) -> Result<bool> {
        // Audiobookshelf exits on a NUL in a search.
        let route = Route::library(library, "/search").query("q", book.title().replace('\0', ""));
        let found: SearchResults = self.abs.read(route.with_all_members()).await?;
        let hits = found.book.into_iter().chain(found.podcast).flatten();
        let mut items = hits.filter_map(|hit| hit.library_item);
        Ok(items.any(|item| *item.id != *book.id() && fold(item.title()) == fold(typed)))
    }
}

/// For a read: the one of `books` with this id or title.
pub fn pick_book<'a>(noun: &str, reference: &Reference, books: &[Book<'a>]) -> Result<Book<'a>> {
    let id = reference.as_id();
    let typed = id.as_deref().unwrap_or(reference.text());
    pick_books(noun, &[typed], books, Intent::Read, true).remove(0)
}

fn pick_books<'a>(
    noun: &str,
    titles: &[&str],
    books: &[Book<'a>],
    intent: Intent,
    prefers_audio: bool,
) -> Vec<Result<Book<'a>>> {
    // The first few and their number: thousands of titles may each fit the whole library.
    let those = |fits: &dyn Fn(&Book) -> bool| {
        let mut fitting = books.iter().copied().filter(fits).fuse();
        let first = Vec::from_iter(fitting.by_ref().take(MAX_CANDIDATES));
        (first.len() + fitting.count(), first)
    };
    let find = |typed: &&str| {
        let (key, words) = (fold(typed), words(typed));
        let mut whole = those(&|book| book.is_named(&key) || book.id() == *typed);
        if prefers_audio && whole.1.iter().any(|book| book.duration().is_some()) {
            whole = those(&|book| book.is_named(&key) && book.duration().is_some());
        }
        if whole.0 == 0 {
            (false, those(&|book| has_each(book.title_words(), &words)))
        } else {
            (true, whole)
        }
    };
    let found: Vec<_> = titles.iter().map(find).collect();
    let unknown = titles
        .iter()
        .zip(&found)
        .filter(|(_, (_, (count, _)))| *count == 0)
        .take(MAX_MATCHED_LOOSELY);
    let unknown: Vec<_> = unknown.map(|(typed, _)| *typed).collect();
    let mut alike = match_titles(&unknown, books.iter().copied(), MAX_CANDIDATES).into_iter();
    let decide =
        |(typed, (is_whole, (count, mut books))): (&&str, (bool, (usize, Vec<Book<'a>>)))| {
            let error = match books.as_slice() {
                [] => {
                    books.extend(alike.next().into_iter().flatten().map(|found| found.book));
                    no_such(noun, typed)
                }
                _ if !is_whole && intent == Intent::Write => no_such(noun, typed),
                [only] => return Ok(*only),
                _ => several(noun, typed, count),
            };
            Err(error.with_candidates(books.into_iter().map(candidate).collect()))
        };
    titles.iter().zip(found).map(decide).collect()
}

fn candidate(book: Book) -> Candidate {
    let credit = |(label, facet)| {
        let names = non_empty_join(book.names(facet))?;
        Some(format!("{label} {names}"))
    };
    let credits = [("by", Facet::Authors), ("read by", Facet::Narrators)].map(credit);
    let places = book
        .places()
        .map(|(series, sequence)| format!("{series} #{}", sequence.unwrap_or("?")));
    let details: Vec<_> = book
        .subtitle()
        .map(String::from)
        .into_iter()
        .chain(places)
        .chain(credits.into_iter().flatten())
        .collect();
    Candidate {
        id: Some(book.id().to_owned()),
        name: book.title().to_owned(),
        detail: non_empty_join(details.iter().map(String::as_str)),
    }
}

fn non_empty_join<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    super::non_empty(texts).map(|texts| texts.join(", "))
}

/// The spellings in `known` of the one name that `typed` is, or is a part of.
pub fn pick_name<'a>(noun: &str, typed: &str, known: &[&'a str]) -> Result<Vec<&'a str>> {
    let mut names = named(typed, known);
    let error = match names.first().map(|name| fold(name)) {
        Some(first) if names.iter().all(|name| fold(name) == first) => return Ok(names),
        Some(_) => {
            let message = format!("{typed:?} fits more than one {noun}. Give the whole name.");
            Error::new(Code::Ambiguous, message)
        }
        None => {
            names = nearest(typed, known.iter().copied(), |name| name, MAX_CANDIDATES);
            if names.is_empty() && known.len() <= FEW_NAMES {
                names = known.to_vec();
            }
            Error::not_found(format!(
                "No book has the {noun} {typed:?}. Use one of candidates, or a name from search_library."
            ))
        }
    };
    let candidate = |name: &str| Candidate {
        id: None,
        name: name.to_owned(),
        detail: None,
    };
    Err(error.with_candidates(names.into_iter().take(FEW_NAMES).map(candidate).collect()))
}
