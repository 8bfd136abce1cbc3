//! Finds the books of a pasted list in a catalog.

use std::collections::HashSet;

use crate::error::{Error, Result};
use crate::library::export::{ListedTitle, read_export};
use crate::library::index::{Book, Catalog};
use crate::library::matcher::{Match, match_titles};
use crate::strings::clip;

pub const MAX_TITLES: usize = 2000;
/// Only this many characters of a title are compared.
pub const MAX_TITLE_CHARS: usize = 300;
pub const MAX_MATCHES: usize = 3;
const BY_SERIES: &str = "The title fits only together with the row's series.";

/// Reads the books of an export, which comes whole or with a row in each entry. Other input has a
/// book in each entry or line.
pub fn read_list(entries: &[&str]) -> Result<Vec<ListedTitle>> {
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
        (None, _) => Box::new(entries.iter().copied().map(ListedTitle::typed)),
    };
    let titles = Vec::from_iter(titles.take(MAX_TITLES + 1));
    if titles.len() > MAX_TITLES {
        let message = format!("titles takes at most {MAX_TITLES} books. Send the list in parts.");
        return Err(Error::invalid(message));
    }
    Ok(titles)
}

/// Matches each title to books. A row's ISBN is used only if the library has it, because it is
/// usually that of a printed edition.
pub fn find_owned<'a>(titles: &[ListedTitle], catalog: &'a Catalog) -> Vec<Vec<Match<'a>>> {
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
    let mut all = match_titles(&lines, catalog.books(), MAX_MATCHES);
    add_doubts_by_series(titles, &mut all, catalog.books());
    all
}

/// Adds, for each row without a sure match, the books that its series and number point to.
fn add_doubts_by_series<'a>(
    titles: &[ListedTitle],
    all: &mut [Vec<Match<'a>>],
    books: impl Iterator<Item = Book<'a>>,
) {
    let (mut lines, mut open) = (Vec::new(), Vec::new());
    for (title, matches) in titles.iter().zip(all) {
        if let Some(text) = &title.text_with_series
            && matches.iter().all(|found| found.doubt.is_some())
        {
            lines.push(clip(text, MAX_TITLE_CHARS));
            open.push(matches);
        }
    }
    let lines = Vec::from_iter(lines.iter().map(String::as_str));
    for (matches, mut more) in open
        .into_iter()
        .zip(match_titles(&lines, books, MAX_MATCHES))
    {
        matches.retain(|found| more.iter().all(|other| other.book.id() != found.book.id()));
        more.iter_mut()
            .for_each(|found| found.doubt = found.doubt.or(Some(BY_SERIES)));
        more.append(matches);
        more.truncate(MAX_MATCHES);
        *matches = more;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::library::index::tests::index_of;

    #[test]
    fn a_row_under_another_title_is_a_doubt_by_its_series_and_number() {
        let index = index_of([
            json!({"title": "Northern Lights", "authorName": "Philip Pullman", "seriesName": "His Dark Materials #1"}),
        ]);
        let titles = read_list(&[
            "Title,Author",
            "\"The Golden Compass (His Dark Materials, #1)\",Philip Pullman",
            "\"The Subtle Knife (His Dark Materials, #2)\",Philip Pullman",
        ])
        .unwrap();
        let mut all = [Vec::new(), Vec::new()];
        add_doubts_by_series(&titles, &mut all, index.books());
        assert!(all[0][0].doubt.is_some() && all[1].is_empty());
    }
}
