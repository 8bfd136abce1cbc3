//! From a title, or the name of a person or a label, to what the index has under it.

use std::collections::HashMap;

use super::MediaKind;
use super::names::{MAX_CANDIDATES, no_such, several};
use crate::abs::records::{Item, SearchResults};
use crate::abs::{Id, Route};
use crate::error::{Candidate, Code, Error, Result};
use crate::library::{
    Book, BookMatches, Edition, Facet, Index, Medium, NameMatch, Resolution, Title, fold,
    is_one_work, nearest, resolve, resolve_books,
};
use crate::tools::args::Reference;
use crate::tools::context::Context;

/// Each costs a request for every library.
const MAX_SEARCHED_TITLES: usize = 2;
/// No tool reports more failures than this, and thousands would fill the memory.
const MAX_FAILURES_WITH_CANDIDATES: usize = 100;
/// With no more than this many names to choose from, a refusal lists them all.
const FEW_NAMES: usize = 30;

impl Context {
    pub async fn item_id(&self, reference: &Reference, name_match: NameMatch) -> Result<Id> {
        let mut ids = self.item_ids(&[reference], None, name_match).await?;
        Ok(ids.pop().unwrap_or_default())
    }

    /// [`Self::item_id`] for a request about listening: a recording goes before its ebook.
    pub async fn audio_item_id(&self, reference: &Reference, name_match: NameMatch) -> Result<Id> {
        let mut ids = self
            .each_audio_item_id(&[reference], None, name_match)
            .await?;
        ids.remove(0)
    }

    /// An id for each reference, in order. Names are looked up in `library`, or else in all.
    pub async fn item_ids(
        &self,
        references: &[&Reference],
        library: Option<&Id>,
        name_match: NameMatch,
    ) -> Result<Vec<Id>> {
        self.each_item_id(references, library, name_match)
            .await?
            .into_iter()
            .collect()
    }

    /// [`Self::item_ids`], where one name that fails leaves the others usable.
    pub async fn each_item_id(
        &self,
        references: &[&Reference],
        library: Option<&Id>,
        name_match: NameMatch,
    ) -> Result<Vec<Result<Id>>> {
        self.resolve_items(references, library, name_match, Medium::Any)
            .await
    }

    /// [`Self::each_item_id`] for a request about listening.
    pub async fn each_audio_item_id(
        &self,
        references: &[&Reference],
        library: Option<&Id>,
        name_match: NameMatch,
    ) -> Result<Vec<Result<Id>>> {
        self.resolve_items(references, library, name_match, Medium::Audio)
            .await
    }

    async fn resolve_items(
        &self,
        references: &[&Reference],
        library: Option<&Id>,
        name_match: NameMatch,
        medium: Medium,
    ) -> Result<Vec<Result<Id>>> {
        let names = references
            .iter()
            .filter(|reference| reference.as_id().is_none());
        let names: Vec<_> = names.map(|name| name.text()).collect();
        let mut named = if names.is_empty() {
            Vec::new().into_iter()
        } else {
            let ids = self.ids_of_titles(&names, library, name_match, medium);
            self.resolve_once(&names, library, ids).await?.into_iter()
        };
        let resolve = |reference: &&Reference| reference.as_id().map(Ok).or_else(|| named.next());
        Ok(references.iter().filter_map(resolve).collect())
    }

    async fn ids_of_titles(
        &self,
        titles: &[&str],
        library: Option<&Id>,
        name_match: NameMatch,
        medium: Medium,
    ) -> Result<Vec<Result<Id>>> {
        for _ in 0..2 {
            let catalog = self.catalog_of(library, MediaKind::Anything).await?;
            let mut matches =
                resolve_books(titles, &Vec::from_iter(catalog.books()), name_match, medium);
            let failures = matches.iter_mut().filter_map(candidates_of);
            failures
                .skip(MAX_FAILURES_WITH_CANDIDATES)
                .for_each(Vec::clear);
            let candidates = matches.iter_mut().filter_map(candidates_of).flatten();
            catalog
                .check_visible(&self.abs, candidates.map(|book| *book))
                .await?;
            let libraries = if matches
                .iter()
                .all(|found| matches!(found, BookMatches::One(_)))
            {
                HashMap::new()
            } else {
                self.library_names(&catalog).await?
            };
            let pick =
                |(typed, found): (&&str, _)| one_book("library item", typed, found, &libraries);
            let picked: Vec<_> = titles.iter().zip(matches).map(pick).collect();
            let mut outdated = Vec::new();
            // The index may be minutes old, and a write must not go to a book that was renamed since.
            if name_match == NameMatch::Exact {
                let books = picked.iter().flatten();
                let live = catalog.live_items(&self.abs, books.clone().copied());
                let live: Vec<Item> = live.await?;
                let is_same = |item: &Item, book: &Book| {
                    *item.id == *book.id() && book.is_titled(&fold(item.title()))
                };
                let changed = books.filter(|book| !live.iter().any(|item| is_same(item, book)));
                outdated.extend(changed.map(|book| book.library));
                let searched = picked
                    .iter()
                    .flatten()
                    .filter(|_| titles.len() <= MAX_SEARCHED_TITLES);
                for book in searched {
                    for index in &catalog.indexes {
                        if self.has_new_namesake(index, *book).await? {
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

    /// Whether an item has been given the title of `book` since `index` was read.
    async fn has_new_namesake(&self, index: &Index, book: Book<'_>) -> Result<bool> {
        let base = Title::of(book).base;
        // Audiobookshelf exits on a NUL in a search.
        let route = Route::library(&index.library, "/search").query("q", base.replace('\0', ""));
        // Each episode that is found comes with its show's whole list of files.
        let route = route.query("limit", if index.is_podcasts { 2 } else { 12 });
        let found: SearchResults = self.abs.read(route.with_all_members()).await?;
        let hits = found.book.into_iter().chain(found.podcast).flatten();
        let is_namesake = |item: &Item| {
            fold(&Title::parse(item.title(), None, book.names(Facet::Series)).base) == fold(&base)
        };
        let is_indexed = |item: &Item| {
            index
                .books()
                .any(|known| *item.id == *known.id() && known.is_titled(&fold(item.title())))
        };
        let mut items = hits.filter_map(|hit| hit.library_item);
        Ok(items.any(|item| is_namesake(&item) && !is_indexed(&item)))
    }
}

/// For a read that any edition of a work serves: the one of `books` with this id or title.
pub fn pick_book<'a>(noun: &str, reference: &Reference, books: &[Book<'a>]) -> Result<Book<'a>> {
    let id = reference.as_id();
    let typed = id.as_deref().unwrap_or(reference.text());
    match resolve_books(&[typed], books, NameMatch::Partial, Medium::Audio).remove(0) {
        BookMatches::Several(copies, count)
            if count == copies.len() && !copies[0].is_podcast() && is_one_work(&copies) =>
        {
            Ok(copies[0])
        }
        found => one_book(noun, typed, found, &HashMap::new()),
    }
}

fn candidates_of<'a, 'b>(found: &'b mut BookMatches<'a>) -> Option<&'b mut Vec<Book<'a>>> {
    match found {
        BookMatches::One(_) => None,
        BookMatches::Several(books, _) | BookMatches::Unknown(books) => Some(books),
    }
}

fn one_book<'a>(
    noun: &str,
    typed: &str,
    found: BookMatches<'a>,
    libraries: &HashMap<Id, String>,
) -> Result<Book<'a>> {
    let (error, books) = match found {
        BookMatches::One(book) => return Ok(book),
        BookMatches::Several(books, count) => (several(noun, typed, count), books),
        BookMatches::Unknown(books) => (no_such(noun, typed), books),
    };
    let candidates = books.into_iter().map(|book| candidate(book, libraries));
    Err(error.with_candidates(candidates.collect()))
}

fn candidate(book: Book, libraries: &HashMap<Id, String>) -> Candidate {
    let mut details = Vec::from_iter(book.subtitle().map(String::from));
    details.extend(
        book.places()
            .map(|(series, sequence)| format!("{series} #{}", sequence.unwrap_or("?"))),
    );
    for (label, facet) in [("by", Facet::Authors), ("read by", Facet::Narrators)] {
        let names = crate::tools::views::non_empty(book.names(facet));
        details.extend(names.map(|names| format!("{label} {}", names.join(", "))));
    }
    details.push(
        if book.is_podcast() {
            "podcast"
        } else {
            Edition::of(book).noun()
        }
        .into(),
    );
    details.extend(libraries.get(book.library).map(|name| format!("in {name}")));
    Candidate {
        id: Some(book.id().to_owned()),
        name: book.title().to_owned(),
        detail: Some(details.join(", ")),
    }
}

/// The names in `known` that `typed` means: each spelling of one name, or each genre that it covers.
pub fn pick_name<'a>(facet: Facet, typed: &str, known: &[&'a str]) -> Result<Vec<&'a str>> {
    let (noun, all) = (facet.noun(), known.iter().copied());
    let (error, names) = match resolve(
        facet.into(),
        typed,
        all.clone(),
        |name| name,
        NameMatch::Partial,
    ) {
        Resolution::Found(names) => return Ok(names),
        Resolution::Ambiguous(names) => {
            let message = format!("{typed:?} fits more than one {noun}. Give the whole name.");
            (Error::new(Code::Ambiguous, message), names)
        }
        Resolution::Unknown => {
            let near = nearest(typed, all, |name| name, MAX_CANDIDATES);
            let message = format!(
                "No book has the {noun} {typed:?}. Use one of candidates, or a name from search_library."
            );
            let lists_all = near.is_empty() && known.len() <= FEW_NAMES;
            (
                Error::not_found(message),
                if lists_all { known.to_vec() } else { near },
            )
        }
    };
    let candidate = |name: &str| Candidate {
        id: None,
        name: name.to_owned(),
        detail: None,
    };
    Err(error.with_candidates(names.into_iter().take(FEW_NAMES).map(candidate).collect()))
}
