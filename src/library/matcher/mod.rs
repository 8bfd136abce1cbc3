//! Matches pasted lines such as "3. Emma – Jane Austen (1815)" to books. A false match is the worst
//! answer, so any word that stays unmatched makes a match doubtful.

mod compare;
mod coverage;
mod entry;
mod language;
mod line;
mod namesakes;
mod pasted;
mod related;
mod series;
mod spelling;
mod vocabulary;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

pub use self::compare::Match;
use self::compare::SOME_PARTS;
use self::entry::Entry;
use self::line::{Line, Separator};
use self::namesakes::{Namesakes, may_name_another};
use self::pasted::PastedLine;
use self::vocabulary::{self as known, is_in, is_volume};
use super::index::{Book, Facet};
use super::marks::Part;
use super::normalize::fold;
use super::title::Title;
use super::works::creators;

const NO_FILES: &str = "Its files are missing.";

/// Returns, for each line, up to `limit` books that it surely means or, failing that, may mean.
pub fn match_titles<'a>(
    lines: &[&str],
    books: impl Iterator<Item = Book<'a>>,
    limit: usize,
) -> Vec<Vec<Match<'a>>> {
    let lines: Vec<_> = lines.iter().map(|text| PastedLine::new(text)).collect();
    let mut all = vec![Vec::<Match>::new(); lines.len()];
    let mut parts = HashMap::<_, Vec<Part>>::new();
    let mut volumes = HashMap::<_, Vec<Book>>::new();
    let mut authors = HashSet::new();
    for book in books.take_while(|_| !lines.is_empty()) {
        authors.extend(book.names(Facet::Authors));
        let title = Title::without_subtitle(book);
        if let Some(part) = title.marks.part.filter(|_| !book.is_broken()) {
            parts.entry(identity(&title)).or_default().push(part);
        }
        if let Some(work) = work_in_volumes(book, &title) {
            volumes.entry(work).or_default().push(book);
        }
        let entry = Entry::new(book, &title);
        for (pasted, matches) in lines.iter().zip(&mut all) {
            if let Some(mut found) = entry.compare(pasted) {
                found.doubt = found.doubt.or(book.is_broken().then_some(NO_FILES));
                let place = matches.partition_point(|other| other.order() <= found.order());
                matches.insert(place, found);
                matches.truncate(limit);
            }
        }
    }
    let namesakes = OnceCell::new();
    for (pasted, matches) in lines.iter().zip(&mut all) {
        for found in matches
            .iter_mut()
            .filter(|found| found.doubt == Some(SOME_PARTS))
        {
            let owned = parts.get(&identity(&Title::without_subtitle(found.book)));
            if owned.is_some_and(|owned| Part::are_all(owned)) {
                found.doubt = None;
            }
        }
        for found in matches.iter_mut().filter(|found| found.doubt.is_none()) {
            if may_name_another(pasted.text, found.book)
                && namesakes
                    .get_or_init(|| Namesakes::new(&authors))
                    .is_one_named(pasted.text, found.book)
            {
                found.doubt = Some(coverage::OTHER_AUTHOR);
            }
        }
        matches.sort_by_key(Match::order);
        if matches.first().is_some_and(|best| best.doubt.is_none()) {
            matches.retain(|found| found.doubt.is_none());
            let best = matches[0];
            let work = work_in_volumes(best.book, &Title::without_subtitle(best.book));
            let names_a_volume = || {
                let mut tokens = pasted.line.tokens(pasted.line.all());
                tokens.any(is_volume) || best.book.codes().any(|code| code == pasted.code)
            };
            if let Some(work) = work.filter(|_| !names_a_volume()) {
                let others = volumes[&work].iter().take(limit);
                let others =
                    others.filter(|book| matches.iter().all(|own| own.book.id() != book.id()));
                let others = Vec::from_iter(others.map(|&book| best.with_book(book)));
                matches.extend(others);
                matches.truncate(limit);
            }
        }
    }
    all
}

/// Returns the title and author of a book such as "War and Peace, Volume 2", which is in no series.
/// A line that names no volume means all of them.
fn work_in_volumes(book: Book, title: &Title) -> Option<(String, String)> {
    let is_volume = title.marks.volume.is_some() && book.places().next().is_none();
    if !is_volume || book.is_broken() {
        return None;
    }
    Some((fold(&title.base), creators(book).next()?))
}

/// Returns the keys that stay the same from one copy to another: the title with any volume number,
/// and the subtitle, which a copy may lack. Neither has articles or formats.
pub(super) fn identity(title: &Title) -> (String, String) {
    let (mut main, mut subtitle) = (String::new(), String::new());
    for (text, is_title) in [(&*title.base, true), (title.subtitle, false)] {
        let line = Line::of_title(text);
        for part in &line.parts {
            let tokens = line
                .tokens(part.tokens.clone())
                .filter(|token| !is_in(known::FORMAT, token));
            if is_volume(line.token(part.tokens.start))
                || (is_title && !part.is_description && part.separator != Separator::Bracket)
            {
                main.extend(tokens);
            } else if part.separator != Separator::Bracket {
                subtitle.extend(tokens.filter(|token| !is_in(known::FILLER, token)));
            }
        }
    }
    (main, subtitle)
}

#[cfg(test)]
mod tests;
