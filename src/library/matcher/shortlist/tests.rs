//! The shortlist against a comparison of every line with every book.

use serde_json::json;

use super::*;
use crate::library::Index;
use crate::library::index::tests::index_of;
use crate::library::matcher::entry::Entry;
use crate::library::matcher::tests::{LIBRARY, TUNING, library, records};

/// Fails if a match is not on the shortlist. Returns how many pairs match, and how many are on it.
fn matched_and_listed(index: &Index, lines: &[&str]) -> (usize, usize) {
    let lines = Vec::from_iter(lines.iter().map(|text| PastedLine::new(text)));
    let (mut matched, mut listed) = (0, 0);
    for lines in lines.chunks(MAX_LINES) {
        let mut shortlist = Shortlist::new(lines);
        for book in index.books() {
            let (entry, kept) = (Entry::new(book), Vec::from_iter(shortlist.lines_for(book)));
            for at in (0..lines.len()).filter(|at| entry.compare(&lines[*at]).is_some()) {
                assert!(
                    kept.contains(&at),
                    "{:?} {:?}",
                    lines[at].text,
                    book.title()
                );
                matched += 1;
            }
            listed += kept.len();
        }
    }
    (matched, listed)
}

#[test]
fn it_has_every_match_of_the_tuning_lines_and_few_others() {
    let lines = Vec::from_iter(records(TUNING).map(|fields| fields[1]));
    let (matched, listed) = matched_and_listed(&library(LIBRARY), &lines);
    assert!(matched > 100 && listed < 2 * matched, "{matched} {listed}");
}

#[test]
fn it_has_every_match_among_names_that_are_nearly_the_same() {
    let words = "the of by Book 1 2 12 two Li Lis Marsh Marshes Alighieri Alighieir Dune Dnue Dunes \
        une Complete Saga Unabridged der https война войан 猫 の 🌙 Stormlight Storm Light";
    let words = Vec::from_iter(words.split(' '));
    let gaps = [
        " ", " ", " ", " ", " ", " ", "", ", ", ": ", " - ", " (", ") ",
    ];
    let mut random = fastrand::Rng::with_seed(20);
    let mut text = |most: usize| {
        let pieces = (0..random.usize(1..=most)).flat_map(|_| {
            [
                words[random.usize(..words.len())],
                gaps[random.usize(..gaps.len())],
            ]
        });
        String::from_iter(pieces)
    };
    let index = index_of(Vec::from_iter((0..120).map(|n| {
        let series = (n % 2 == 0).then(|| text(2) + [" #1", " #2", " #1-3", ""][n / 2 % 4]);
        let language = [None, Some("English"), Some("German")][n % 3];
        json!({"title": text(5), "subtitle": text(2), "authorName": text(2), "seriesName": series, "language": language})
    })));
    let lines = Vec::from_iter((0..200).map(|_| text(7)));
    let (matched, _) =
        matched_and_listed(&index, &Vec::from_iter(lines.iter().map(String::as_str)));
    assert!(matched > 1000, "{matched}");
}
