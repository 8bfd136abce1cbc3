//! Matches pasted lines such as "3. Emma – Jane Austen (1815)" to books. A false match is the worst
//! answer, so any word that stays unmatched makes a match doubtful.

mod compare;
mod coverage;
mod entry;
mod language;
mod namesakes;
mod pasted;
mod pieces;
mod related;
mod series;
mod shortlist;
mod spelling;

use std::cell::LazyCell;

pub use self::compare::Match;
use self::compare::SOME_PARTS;
use self::coverage::OTHER_AUTHOR;
use self::entry::Entry;
use self::namesakes::{Namesakes, may_name_another};
use self::pasted::PastedLine;
use self::pieces::Pieces;
use self::shortlist::{MAX_LINES, Shortlist};
use super::index::Book;
use super::title::vocabulary::is_volume;

const NO_FILES: &str = "Its files are missing.";

/// Returns, for each line, up to `limit` books that it surely means or, failing that, may mean.
pub fn match_titles<'a>(
    lines: &[&str],
    books: impl Iterator<Item = Book<'a>>,
    limit: usize,
) -> Vec<Vec<Match<'a>>> {
    let books = Vec::from_iter(books.take_while(|_| !lines.is_empty()));
    let lines = Vec::from_iter(lines.iter().map(|text| PastedLine::new(text)));
    let batches = lines.chunks(MAX_LINES);
    let mut all = Vec::from_iter(batches.flat_map(|lines| closest_books(lines, &books, limit)));
    let pieces = LazyCell::new(|| Pieces::among(&books));
    let namesakes = LazyCell::new(|| Namesakes::among(&books));
    for (pasted, matches) in lines.iter().zip(&mut all) {
        // Only the rest of the library can settle these two doubts.
        for found in matches.iter_mut() {
            if found.doubt == Some(SOME_PARTS) && pieces.has_every_part(found.book) {
                found.doubt = None;
            }
            if found.doubt.is_none()
                && may_name_another(pasted.text, found.book)
                && namesakes.is_one_named(pasted.text, found.book)
            {
                found.doubt = Some(OTHER_AUTHOR);
            }
        }
        matches.sort_by_key(Match::order);
        if let Some(&best) = matches.first().filter(|best| best.doubt.is_none()) {
            matches.retain(|found| found.doubt.is_none());
            if best.book.is_piece() && !names_a_volume(pasted, best.book) {
                add_books(matches, pieces.volumes(best.book), limit);
            }
        }
    }
    all
}

/// Returns the `limit` closest matches of each line.
fn closest_books<'a>(
    lines: &[PastedLine],
    books: &[Book<'a>],
    limit: usize,
) -> Vec<Vec<Match<'a>>> {
    let mut all = vec![Vec::<Match>::new(); lines.len()];
    let mut shortlist = Shortlist::new(lines);
    for &book in books {
        let entry = LazyCell::new(|| Entry::new(book));
        for at in shortlist.lines_for(book) {
            if let Some(mut found) = entry.compare(&lines[at]) {
                found.doubt = found.doubt.or(book.is_broken().then_some(NO_FILES));
                let place = all[at].partition_point(|other| other.order() <= found.order());
                all[at].insert(place, found);
                all[at].truncate(limit);
            }
        }
    }
    all
}

/// Returns true if the line asks for one volume of a work. Any other line means all of them.
fn names_a_volume(pasted: &PastedLine, book: Book) -> bool {
    let mut tokens = pasted.line.tokens(pasted.line.all());
    tokens.any(is_volume) || book.codes().any(|code| code == pasted.code)
}

/// Adds the `books` that are not yet among `matches`, each as close as the first match.
fn add_books<'a>(matches: &mut Vec<Match<'a>>, books: &[Book<'a>], limit: usize) {
    for &book in books.iter().take(limit) {
        if matches.len() < limit && matches.iter().all(|own| own.book.id() != book.id()) {
            matches.push(matches[0].with_book(book));
        }
    }
}

#[cfg(test)]
mod tests;
