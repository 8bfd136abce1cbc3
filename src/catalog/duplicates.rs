//! Books that are likely the same work.

use std::collections::{BTreeMap, HashMap};

use super::series::span;
use super::titles::identity;
use super::{Book, Facet, words};

/// What two copies have in common.
#[derive(PartialEq, Eq, Hash)]
enum Evidence<'a> {
    Code(&'a str),
    TitleAndAuthor(String, String),
    TitleAndSeconds(String, u64),
}

/// Groups of two or more, each in the order of `books`.
pub fn duplicates<'a>(books: &[Book<'a>]) -> Vec<Vec<Book<'a>>> {
    let titles: Vec<_> = books.iter().map(|book| identity(*book).0).collect();
    let mut uses = HashMap::<&str, usize>::new();
    titles
        .iter()
        .for_each(|title| *uses.entry(title).or_default() += 1);

    // A union-find: each book points to an earlier copy, or to itself.
    let mut earlier: Vec<_> = (0..books.len()).collect();
    let mut first_with = HashMap::new();
    for (at, (book, title)) in books.iter().zip(&titles).enumerate() {
        let mut evidence: Vec<_> = book.codes().map(Evidence::Code).collect();
        if !title.is_empty() && uses[title.as_str()] > 1 {
            let authors = book.names(Facet::Authors);
            evidence
                .extend(authors.map(|name| Evidence::TitleAndAuthor(title.clone(), person(name))));
            let seconds = book.duration().map(|seconds| seconds.round() as u64);
            evidence
                .extend(seconds.map(|seconds| Evidence::TitleAndSeconds(title.clone(), seconds)));
        }
        for evidence in evidence {
            let other = *first_with.entry(evidence).or_insert(at);
            let (a, b) = (
                first_copy(&mut earlier, at),
                first_copy(&mut earlier, other),
            );
            earlier[a.max(b)] = a.min(b);
        }
    }
    let mut groups = BTreeMap::<usize, Vec<Book>>::new();
    for (at, book) in books.iter().enumerate() {
        let first = first_copy(&mut earlier, at);
        if first != at {
            groups
                .entry(first)
                .or_insert_with(|| vec![books[first]])
                .push(*book);
        }
    }
    let groups = groups
        .into_values()
        .flat_map(by_volume)
        .flat_map(by_subtitle);
    groups.filter(|group| group.len() > 1).collect()
}

fn first_copy(earlier: &mut [usize], mut at: usize) -> usize {
    while earlier[at] != at {
        earlier[at] = earlier[earlier[at]];
        at = earlier[at];
    }
    at
}

/// The same for "Wells, H. G." and "HG Wells".
fn person(name: &str) -> String {
    let mut letters: Vec<_> = words(name).chars().filter(|c| *c != ' ').collect();
    letters.sort_unstable();
    letters.into_iter().collect()
}

/// Volumes of one series can share a title, and are not copies.
fn by_volume(group: Vec<Book>) -> Vec<Vec<Book>> {
    let Some((series, _)) = group.iter().find_map(|book| book.places().next()) else {
        return vec![group];
    };
    split(group, |book| {
        let (_, sequence) = book.places().find(|place| place.0 == series)?;
        let sequence = sequence?;
        Some(
            span(sequence)
                .map(|(first, last)| (first.to_bits(), last.to_bits()))
                .ok_or(sequence),
        )
    })
}

/// So can volumes that only their subtitles tell apart.
fn by_subtitle(group: Vec<Book>) -> Vec<Vec<Book>> {
    let is_in_all = |code| group.iter().all(|book| book.codes().any(|own| own == code));
    if group[0].codes().any(is_in_all) {
        return vec![group];
    }
    split(group, |book| {
        Some(identity(book).1).filter(|subtitle| !subtitle.is_empty())
    })
}

/// Keeps the group whole unless two of its books have different marks.
fn split<'a, K: Ord>(
    group: Vec<Book<'a>>,
    mark: impl Fn(Book<'a>) -> Option<K>,
) -> Vec<Vec<Book<'a>>> {
    let mut marked = BTreeMap::<_, Vec<_>>::new();
    for book in &group {
        marked.entry(mark(*book)).or_default().push(*book);
    }
    if marked.keys().flatten().count() > 1 {
        marked.into_values().collect()
    } else {
        vec![group]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::catalog::index::tests::index_of;

    #[test]
    fn copies_are_grouped_and_namesakes_and_volumes_are_not() {
        let index = index_of([
            json!({"title": "The Time Machine", "authorName": "H. G. Wells"}),
            json!({"title": "Time Machine (Unabridged)", "authorName": "HG Wells"}),
            json!({"title": "The Time Machine", "authorName": "Ann Other"}),
            json!({"title": "Saga", "authorName": "B", "seriesName": "Saga #1"}),
            json!({"title": "Saga", "authorName": "B", "seriesName": "Saga #2"}),
            json!({"title": "Diary", "subtitle": "Volume 1", "authorName": "C", "isbn": "0"}),
            json!({"title": "Diary", "subtitle": "Volume 2", "authorName": "C", "isbn": "0"}),
            json!({"title": "Northern Lights", "isbn": "978-0-00-000001-9"}),
            json!({"title": "The Golden Compass", "isbn": "9780000000019"}),
            json!({"title": "Radiance (1 of 5)", "authorName": "D"}),
            json!({"title": "Radiance (2 of 5)", "authorName": "D"}),
            json!({"title": "Mistborn", "subtitle": "The Final Empire", "authorName": "D"}),
            json!({"title": "Mistborn", "subtitle": "The Well of Ascension", "authorName": "D"}),
            json!({"title": "Saga", "authorName": "B", "seriesName": "Saga #Book 2.0"}),
        ]);
        let groups = duplicates(&Vec::from_iter(index.books()));
        let ids: Vec<Vec<_>> = groups
            .iter()
            .map(|group| group.iter().map(|book| book.id()).collect())
            .collect();
        assert_eq!(ids, [["0", "1"], ["4", "13"], ["7", "8"]]);
    }
}
