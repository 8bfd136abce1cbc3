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
    match_titles(&lines, catalog.books(), MAX_MATCHES)
}
