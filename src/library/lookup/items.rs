//! Finds library items by title.

use std::collections::HashMap;

use futures_util::{StreamExt, TryStreamExt, stream, try_join};

use super::candidates::{MAX_FAILURES_WITH_CANDIDATES, ambiguous, not_found};
use super::libraries::{catalog, library_names};
use crate::abs::records::{Item, MediaKind, ProgressIndex};
use crate::abs::{Client, Id, PARALLEL_REQUESTS};
use crate::error::{Candidate, Code, Error, Result};
use crate::library::edition::Edition;
use crate::library::index::{Book, Catalog, Facet, Index, Indexer};
use crate::library::normalize::fold;
use crate::library::resolve::books::{BookMatches, Medium, resolve_books};
use crate::library::resolve::names::NameMatch;
use crate::library::title::Title;
use crate::library::works::is_one_work;

/// Up to this many titles are also searched for live, which costs a request for every library.
const MAX_SEARCHED_TITLES: usize = 2;

/// Returns an id or an error for each title, in order. It looks in `library`, or else in all.
pub async fn ids_of_titles(
    indexer: &Indexer<'_>,
    titles: &[&str],
    library: Option<&Id>,
    name_match: NameMatch,
    medium: Medium,
) -> Result<Vec<Result<Id>>> {
    let abs = indexer.abs;
    for _ in 0..2 {
        let catalog = catalog(indexer, library, MediaKind::Anything).await?;
        let mut matches =
            resolve_books(titles, &Vec::from_iter(catalog.books()), name_match, medium);
        let failures = matches.iter_mut().filter_map(candidates_of);
        failures
            .skip(MAX_FAILURES_WITH_CANDIDATES)
            .for_each(Vec::clear);
        let candidates = matches.iter_mut().filter_map(candidates_of).flatten();
        catalog
            .check_visible(abs, candidates.map(|book| *book))
            .await?;
        let progress = catalog.user.progress_index();
        if medium == Medium::Playing {
            for found in &mut matches {
                if let Some(book) = only_copy_in_progress(found, &progress) {
                    *found = BookMatches::One(book);
                }
            }
        }
        let libraries = if matches
            .iter()
            .all(|found| matches!(found, BookMatches::One(_)))
        {
            HashMap::new()
        } else {
            library_names(abs, &catalog).await?
        };
        let pick = |(typed, found): (&&str, _)| {
            one_book("library item", typed, found, &libraries, Some(&progress))
        };
        let picked: Vec<_> = titles.iter().zip(matches).map(pick).collect();
        // The index may be minutes old, and a write must not go to a book that was renamed since.
        let outdated = match name_match {
            NameMatch::Exact => outdated_libraries(abs, &catalog, &picked).await?,
            NameMatch::Partial => Vec::new(),
        };
        if outdated.is_empty() {
            return Ok(picked
                .into_iter()
                .map(|book| Ok(book?.owned_id()))
                .collect());
        }
        for library in outdated {
            catalog.expire(library).await;
        }
    }
    let message = "The library is being edited, so a name is not safe. Nothing was changed. Call again with ids.";
    Err(Error::new(Code::Conflict, message))
}

/// Returns the one copy that is in progress, if all that were `found` are copies of one work.
fn only_copy_in_progress<'a>(
    found: &BookMatches<'a>,
    progress: &ProgressIndex,
) -> Option<Book<'a>> {
    let BookMatches::Several(copies, count) = found else {
        return None;
    };
    let mut begun = copies.iter().filter(|book| {
        progress
            .get(book.id())
            .is_some_and(|record| record.is_in_progress())
    });
    let book = *begun.next()?;
    (begun.next().is_none() && *count == copies.len() && is_one_work(copies)).then_some(book)
}

/// Returns the libraries in which a picked book has been renamed, or another has taken its title.
async fn outdated_libraries<'a>(
    abs: &Client,
    catalog: &'a Catalog,
    picked: &[Result<Book<'a>>],
) -> Result<Vec<&'a Id>> {
    let books = picked.iter().flatten();
    let searched = books
        .clone()
        .filter(|_| picked.len() <= MAX_SEARCHED_TITLES);
    let searches = searched.flat_map(|book| catalog.indexes.iter().map(move |index| (index, book)));
    let searches = stream::iter(searches).map(async |(index, book)| {
        let is_reused = is_title_reused(abs, index, *book).await?;
        Ok(Vec::from_iter(is_reused.then_some(&index.library)))
    });
    let (live, mut outdated): (Vec<Item>, _) = try_join!(
        catalog.live_items(abs, books.clone().copied()),
        searches.buffered(PARALLEL_REQUESTS).try_concat()
    )?;
    let live: HashMap<_, _> = live.iter().map(|item| (&*item.id, item.title())).collect();
    let is_same = |book: &Book| {
        live.get(book.id())
            .is_some_and(|title| book.is_titled(&fold(title)))
    };
    outdated.extend(books.filter(|book| !is_same(book)).map(|book| book.library));
    outdated.sort();
    outdated.dedup();
    Ok(outdated)
}

/// Returns true if an item has been given the title of `book` since `index` was read.
async fn is_title_reused(abs: &Client, index: &Index, book: Book<'_>) -> Result<bool> {
    let base = Title::of(book).base;
    let hits = abs
        .search_items(&index.library, index.is_podcasts, &base)
        .await?;
    let has_title = |item: &Item| {
        fold(&Title::parse(item.title(), None, book.names(Facet::Series)).base) == fold(&base)
    };
    let is_indexed = |item: &Item| {
        index
            .books()
            .any(|known| *item.id == *known.id() && known.is_titled(&fold(item.title())))
    };
    Ok(hits.iter().any(|item| has_title(item) && !is_indexed(item)))
}

/// Returns the one of `books` with this id or title. Of several editions of a work, any will do.
pub fn pick_book<'a>(noun: &str, typed: &str, books: &[Book<'a>]) -> Result<Book<'a>> {
    let id = Id::parse_uuid(typed);
    let typed = id.as_deref().unwrap_or(typed);
    match resolve_books(&[typed], books, NameMatch::Partial, Medium::Audio).remove(0) {
        BookMatches::Several(copies, count)
            if count == copies.len() && !copies[0].is_podcast() && is_one_work(&copies) =>
        {
            Ok(copies[0])
        }
        found => one_book(noun, typed, found, &HashMap::new(), None),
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
    progress: Option<&ProgressIndex>,
) -> Result<Book<'a>> {
    let (error, books) = match found {
        BookMatches::One(book) => return Ok(book),
        BookMatches::Several(books, count) => (ambiguous(noun, typed, count), books),
        BookMatches::Unknown(books) => (not_found(noun, typed), books),
    };
    let candidates = books
        .into_iter()
        .map(|book| candidate(book, libraries, progress));
    Err(error.with_candidates(candidates.collect()))
}

fn candidate(
    book: Book,
    libraries: &HashMap<Id, String>,
    progress: Option<&ProgressIndex>,
) -> Candidate {
    let mut details = Vec::from_iter(book.subtitle().map(String::from));
    details.extend(
        book.places()
            .map(|(series, sequence)| format!("{series} #{}", sequence.unwrap_or("?"))),
    );
    for (label, facet) in [("by", Facet::Authors), ("read by", Facet::Narrators)] {
        let names = Vec::from_iter(book.names(facet));
        if !names.is_empty() {
            details.push(format!("{label} {}", names.join(", ")));
        }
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
    match progress.and_then(|progress| progress.get(book.id())) {
        Some(record) if record.is_finished => details.push("finished".into()),
        Some(record) if record.is_in_progress() => details.push("in progress".into()),
        _ => {}
    }
    Candidate {
        id: Some(book.id().to_owned()),
        name: book.title().to_owned(),
        detail: Some(details.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::abs::lenient::parse;
    use crate::abs::records::User;
    use crate::library::index::tests::index_of;

    #[test]
    fn the_only_copy_in_progress_is_taken_among_copies_of_one_work() {
        let index = index_of(
            ["Bram Stoker", "Bram Stoker", "Ann Other"]
                .map(|author| json!({"title": "Dracula", "authorName": author})),
        );
        let record = json!({"id": "p", "libraryItemId": "1", "currentTime": 60});
        let user: User = parse(&json!({"id": "u", "mediaProgress": [record]}).to_string()).unwrap();
        let (books, progress) = (Vec::from_iter(index.books()), user.progress_index());
        let among = |count: usize| {
            only_copy_in_progress(
                &BookMatches::Several(books[..count].to_vec(), count),
                &progress,
            )
            .map(|book| book.id())
        };
        assert_eq!([among(2), among(3)], [Some("1"), None]);
        let detail = candidate(books[1], &HashMap::new(), Some(&progress)).detail;
        assert!(detail.unwrap().ends_with("in progress"));
    }
}
