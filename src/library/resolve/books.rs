//! Resolves a typed title to a book.

use std::collections::BTreeMap;

use super::names::NameMatch;
use crate::library::edition::Edition;
use crate::library::index::{Book, Facet};
use crate::library::matcher::match_titles;
use crate::library::normalize::{fold, has_each, without_article, words};
use crate::library::sequence::Sequence;
use crate::library::title::Title;
use crate::library::works::{WorkCopy, creators};

/// A result holds at most this many books, because thousands of titles may each fit the whole
/// library.
const MAX_BOOKS: usize = 10;
/// Only so many titles are compared as pasted lines. No tool reports more failures than this.
const MAX_MATCHED_LOOSELY: usize = 100;

/// Which copy to take where a title names both a recording and its ebook.
#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    Any,
    Audio,
    /// The recording and, of several editions or parts, the only one that is in progress.
    Playing,
}

pub enum BookMatches<'a> {
    One(Book<'a>),
    /// The first few books that match, and the total number.
    Several(Vec<Book<'a>>, usize),
    /// No book matches, and these are the closest.
    Unknown(Vec<Book<'a>>),
}

/// Returns what each of `titles` means. The first rule that finds a book decides:
///
/// 1. The id, ISBN, ASIN or whole title, with or without edition marks.
/// 2. For a read, words that only one title has.
/// 3. A line without typos that `check_owned` is sure of, such as "Emma by Jane Austen".
pub fn resolve_books<'a>(
    titles: &[&str],
    books: &[Book<'a>],
    name_match: NameMatch,
    medium: Medium,
) -> Vec<BookMatches<'a>> {
    let named = books_by_key(titles, books);
    let decide = |mut found: Vec<Book<'a>>| {
        let count = found.len();
        found.truncate(MAX_BOOKS);
        // Thousands of titles can each match thousands of books.
        found.shrink_to_fit();
        match found[..] {
            [] => BookMatches::Unknown(found),
            [only] => BookMatches::One(only),
            _ => BookMatches::Several(found, count),
        }
    };
    let mut open = Vec::new();
    let mut results = Vec::new();
    for (at, typed) in titles.iter().enumerate() {
        let whole = whole_matches(typed, &named, medium);
        if !whole.is_empty() {
            results.push(decide(whole));
            continue;
        }
        let result = match decide(narrow(partial_matches(typed, books), medium)) {
            BookMatches::One(book) if name_match == NameMatch::Exact => {
                BookMatches::Unknown(vec![book])
            }
            BookMatches::Several(books, _) if name_match == NameMatch::Exact => {
                BookMatches::Unknown(books)
            }
            result => result,
        };
        if !matches!(result, BookMatches::One(_)) && open.len() < MAX_MATCHED_LOOSELY {
            open.push(at);
        }
        results.push(result);
    }
    let lines: Vec<_> = open.iter().map(|at| titles[*at]).collect();
    for (at, matches) in
        open.into_iter()
            .zip(match_titles(&lines, books.iter().copied(), MAX_BOOKS))
    {
        let sure = matches
            .iter()
            .filter(|found| found.doubt.is_none() && !found.has_typos)
            .map(|found| found.book);
        let sure = sure.filter(|book| fits_marks(&Title::typed(titles[at]), *book));
        let sure = narrow(sure.collect(), medium);
        match &mut results[at] {
            // "Mistborn" is surely the first book to `check_owned`, but a write must not guess.
            BookMatches::Unknown(near)
                if near.iter().any(|book| is_rival(titles[at], *book, &sure)) => {}
            result if !sure.is_empty() => *result = decide(sure),
            BookMatches::Unknown(near) if near.is_empty() => {
                near.extend(matches.iter().map(|found| found.book))
            }
            _ => {}
        }
    }
    results
}

/// Returns the keys under which a book that `typed` names may be filed. Whether "Salt Archive" in
/// "Brine: Salt Archive" is a series depends on the book, so each side of a colon or dash is one.
fn keys(typed: &str) -> Vec<String> {
    let title = Title::typed(typed);
    let base = &title.base;
    let sides = base.split([':', '(']).flat_map(|side| side.split(" - "));
    let sides = sides.take(4).map(|side| fold(&Title::typed(side).base));
    let mut keys = vec![typed.to_owned(), Book::code(typed), fold(typed), fold(base)];
    keys.extend(sides.chain(numbered_key(&title)));
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// Returns the key of the title with its volume number, because "Dungeon Diver, Book 2" may be
/// titled "Dungeon Diver 2".
fn numbered_key(title: &Title) -> Option<String> {
    Some(format!("{}{}", fold(&title.base), title.marks.volume?))
}

/// Groups the books by the keys that `titles` have, in one pass over the library.
fn books_by_key<'a>(titles: &[&str], books: &[Book<'a>]) -> BTreeMap<String, Vec<Book<'a>>> {
    let keys = titles.iter().flat_map(|typed| keys(typed));
    let mut named: BTreeMap<_, Vec<Book>> = keys.map(|key| (key, Vec::new())).collect();
    let mut key = String::new();
    for &book in books {
        let mut file_under = |key: &str| {
            if let Some(books) = named.get_mut(key)
                && books.last().is_none_or(|last| last.id() != book.id())
            {
                books.push(book);
            }
        };
        book.codes().chain([book.id()]).for_each(&mut file_under);
        let subtitle = book.subtitle().map(fold);
        for title in book.base_words().into_iter().chain([book.title_words()]) {
            key.clear();
            key.extend(title.split(' '));
            file_under(&key);
            if let Some(subtitle) = &subtitle {
                key.push_str(subtitle);
                file_under(&key);
            }
        }
    }
    named
}

fn whole_matches<'a>(
    typed: &str,
    named: &BTreeMap<String, Vec<Book<'a>>>,
    medium: Medium,
) -> Vec<Book<'a>> {
    let (key, code) = (fold(typed), Book::code(typed));
    let mut books: Vec<_> = keys(typed)
        .iter()
        .filter_map(|key| named.get(key))
        .flatten()
        .copied()
        .collect();
    books.sort_by_key(|book| (book.title_words(), book.id()));
    books.dedup_by_key(|book| book.id());
    if let Some(book) = books.iter().find(|book| book.id() == typed) {
        return vec![*book];
    }
    let is_exact = |book: &Book| book.is_named(&key) || book.codes().any(|own| own == code);
    books.retain(|book| {
        let (own, typed) = (
            Title::of(*book),
            Title::parse(typed, None, book.names(Facet::Series)),
        );
        let (base, typed_base) = (fold(&own.base), fold(&typed.base));
        let with_subtitles = [book.subtitle().unwrap_or_default(), own.subtitle]
            .map(|subtitle| base.clone() + &fold(subtitle));
        let is_titled = typed_base == base
            || with_subtitles
                .iter()
                .any(|title| *title == typed_base || *title == key)
            || numbered_key(&typed) == Some(base);
        is_exact(book) || (is_titled && fits_marks(&typed, *book))
    });
    let mut books = narrow(books, medium);
    // "The Burrow" is not "The Burrow (Dramatized)" where the library has both. It may be another
    // author's "The Burrow (Unabridged)", though.
    let exact: Vec<_> = books
        .iter()
        .copied()
        .filter(is_exact)
        .take(MAX_BOOKS)
        .collect();
    if !exact.is_empty() {
        books.retain(|book| {
            is_exact(book) || !exact.iter().any(|exact| share_an_author(*exact, *book))
        });
    }
    books
}

/// Returns true if `book` is the part, volume and edition that the typed marks ask for.
fn fits_marks(typed: &Title, book: Book) -> bool {
    let wanted = typed.marks;
    let is_volume = |volume: f64| {
        let sequences = book
            .places()
            .filter_map(|(_, sequence)| Sequence::parse(sequence?));
        let mut numbers = sequences
            .map(|sequence| sequence.span.0)
            .chain(Title::of(book).marks.volume)
            .peekable();
        if numbers.peek().is_none() {
            volume == 1.0
        } else {
            numbers.any(|number| number == volume)
        }
    };
    let copy = WorkCopy::of(book, None);
    wanted
        .part
        .is_none_or(|part| copy.part.is_some_and(|own| own.number == part.number))
        && wanted.volume.is_none_or(is_volume)
        && (!wanted.is_dramatized || copy.edition == Edition::Dramatized)
        && (!wanted.is_abridged || copy.edition == Edition::Abridged)
        && (!wanted.is_unabridged || copy.edition == Edition::Unabridged)
}

fn partial_matches<'a>(typed: &str, books: &[Book<'a>]) -> Vec<Book<'a>> {
    let words = words(typed);
    let has_words = |book: &Book| has_each(book.title_words(), without_article(&words));
    books.iter().copied().filter(has_words).collect()
}

/// For a request about listening, leaves out each ebook whose recording is among `books` too.
fn narrow(mut books: Vec<Book>, medium: Medium) -> Vec<Book> {
    if medium != Medium::Any {
        let recordings = books
            .iter()
            .copied()
            .filter(|book| book.duration().is_some());
        let recordings: Vec<_> = recordings.take(MAX_BOOKS).collect();
        let base = |book: Book| without_article(&words(&Title::of(book).base)).to_owned();
        let is_titled_alike =
            |a: Book, b: Book| a.title_words() == b.title_words() || base(a) == base(b);
        let is_recorded = |book: Book| {
            recordings
                .iter()
                .any(|other| is_titled_alike(*other, book) && share_an_author(*other, book))
        };
        books.retain(|book| book.duration().is_some() || book.is_podcast() || !is_recorded(*book));
    }
    books
}

/// Returns true if the books have an author in common, or if one of them names no author.
fn share_an_author(a: Book, b: Book) -> bool {
    let [a, b] = [a, b].map(|book| Vec::from_iter(creators(book)));
    a.is_empty() || b.is_empty() || a.iter().any(|author| b.contains(author))
}

/// Returns true if `book` is not among the `sure` ones, although its title begins the same.
fn is_rival(typed: &str, book: Book, sure: &[Book]) -> bool {
    let main = book.title().split(':').next().unwrap_or_default();
    fold(main) == fold(typed) && sure.iter().all(|other| other.id() != book.id())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::abs::records::User;
    use crate::library::index::tests::index_of;
    use crate::library::{recommend, series_progress};

    #[test]
    fn a_write_takes_a_title_that_is_unique_without_its_marks() {
        let index = index_of([
            json!({"title": "Last Orbit (Unabridged)", "authorName": "Ada Fenn", "isbn": "9780306406157"}),
            json!({"title": "The Burrow"}),
            json!({"title": "The Burrow (Dramatized)"}),
            json!({"title": "Deep Helm (1 of 2)"}),
            json!({"title": "Deep Helm (2 of 2)"}),
            json!({"title": "My Diary: Book 1"}),
            json!({"title": "Brine: The Salt Archive, Book 2", "seriesName": "Salt Archive #2"}),
            json!({"title": "Small Habits: How to Build a Better Day"}),
            json!({"title": "Emma", "authorName": "Jane Austen"}),
            json!({"title": "Emma: A Novel", "authorName": "Ann Other"}),
            json!({"title": "Thrawn: Alliances"}),
            json!({"title": "Doomsday: Dungeon Crawler, Book 2"}),
            json!({"title": "Diver 2: A LitRPG Adventure", "seriesName": "Diver #2"}),
            json!({"title": "The Butcher's Masque", "seriesName": "Cradle #3"}),
            json!({"title": "Tower II: The Drawing", "authorName": "Cy Reed", "seriesName": "The Tower #II"}),
            json!({"title": "The Long Promise"}),
            json!({"title": "A Long Promise"}),
        ]);
        let books = Vec::from_iter(index.books());
        for (typed, expected) in [
            ("last orbit", "0"),
            ("Last Orbit: A Novel", "0"),
            ("Last Orbit by Ada Fenn", "0"),
            ("0306406152", "0"),
            ("Last Orbit (Dramatized)", "unknown"),
            ("Last Orbit, Book 2", "unknown"),
            ("Last Orbti", "unknown"),
            ("Orbit", "unknown"),
            ("The Burrow", "1"),
            ("The Burrow (Unabridged)", "1"),
            ("The Burrow - Dramatised", "2"),
            ("Deep Helm", "several"),
            ("Deep Helm, Part Two", "4"),
            ("My Diary, Book 2", "unknown"),
            ("Brine", "6"),
            ("Brine (The Salt Archive #2)", "6"),
            ("The Salt Archive: Brine", "6"),
            ("Small Habits", "7"),
            ("Emma", "several"),
            ("Emma - Jane Austen", "8"),
            ("Thrawn", "unknown"),
            ("Doomsday", "11"),
            ("Doomsday: Other Series, Book 2", "unknown"),
            ("Diver, Book 2", "12"),
            ("Diver", "unknown"),
            ("Butchers Masque", "13"),
            ("Cradle book 3", "13"),
            ("Cradle book 4", "unknown"),
            ("Cradle", "unknown"),
            ("The Drawing by Cy Reed", "14"),
            ("The Drawing by Ann Other", "unknown"),
            ("Long Promise", "several"),
        ] {
            let found = match resolve_books(&[typed], &books, NameMatch::Exact, Medium::Any)[0] {
                BookMatches::One(book) => book.id(),
                BookMatches::Several(..) => "several",
                BookMatches::Unknown(_) => "unknown",
            };
            assert_eq!(found, expected, "{typed}");
        }
    }

    #[test]
    fn no_text_causes_a_panic_and_a_title_always_finds_its_book() {
        let pieces = [
            "a ",
            "Novel",
            ", Book ",
            " Part ",
            " of ",
            "2",
            "0",
            "1.",
            "iv",
            "b",
            "4294967296",
            "猫",
            "é",
            "½",
            " ",
            ", ",
            ": ",
            " - ",
            "–",
            "(",
            ")",
            "[",
            "]",
            " #",
            "/",
            ".",
            "The",
            "Dune",
        ];
        let mut random = fastrand::Rng::with_seed(14);
        let mut text = || {
            String::from_iter((0..random.usize(..7)).map(|_| pieces[random.usize(..pieces.len())]))
        };
        let index = index_of(Vec::from_iter((0..300).map(|_| {
            let series = format!("Dune #{}", text());
            json!({"title": format!("Dune{}", text()), "subtitle": text(), "authorName": text(), "seriesName": series, "genres": [text()]})
        })));
        let books = Vec::from_iter(index.books());
        let titles = Vec::from_iter(books.iter().map(|book| book.title()).take(60));
        let found = resolve_books(&titles, &books, NameMatch::Exact, Medium::Audio);
        assert!(
            found
                .iter()
                .all(|found| !matches!(found, BookMatches::Unknown(_)))
        );
        let user = User::default();
        let progress = user.progress_index();
        assert!(
            series_progress(index.books(), &progress)
                .iter()
                .all(|run| run.next().is_some() && run.gaps().iter().all(|gap| !gap.is_empty()))
        );
        assert!(recommend(&books, &progress, Some(books[0]), |_| true).len() < books.len());
    }
}
