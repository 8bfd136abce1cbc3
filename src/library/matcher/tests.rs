//! Matching, measured on the model-labelled lines in `tests/matching/`.

use serde_json::json;

use super::related::SIMILAR;
use super::*;
use crate::library::Index;
use crate::library::index::tests::index_of;
use crate::library::title::{Title, identity};

pub(super) const LIBRARY: &str = include_str!("../../../tests/matching/library.txt");
pub(super) const TUNING: &str = include_str!("../../../tests/matching/tuning.txt");

pub(super) fn records(file: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = file
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("//"));
    lines.map(|line| line.split(" ¦").map(str::trim).collect())
}

pub(super) fn library(file: &str) -> Index {
    index_of(records(file).map(|fields| {
        json!({"title": fields[1], "authorName": fields[2], "subtitle": fields.get(3), "seriesName": fields.get(4)})
    }))
}

#[derive(Debug, Default)]
struct Score {
    owned_lines: usize,
    other_lines: usize,
    rightly_owned: usize,
    wrongly_owned: usize,
    owned_as_maybe: usize,
    others_as_maybe: usize,
    mistakes: Vec<String>,
}

/// Each record has the keys of the copies that are meant, or `-` if none is owned, and a line.
fn score(books: &str, file: &str) -> Score {
    let (index, mut score) = (library(books), Score::default());
    let keys: Vec<_> = records(books).map(|fields| fields[0]).collect();
    let (labels, lines): (Vec<_>, Vec<_>) =
        records(file).map(|fields| (fields[0], fields[1])).unzip();
    let answers = match_titles(&lines, index.books(), 3);
    for ((label, line), matches) in labels.into_iter().zip(&lines).zip(answers) {
        let meant = Vec::from_iter(label.split(' ').filter(|key| *key != "-"));
        assert!(
            meant.iter().all(|key| keys.contains(key)),
            "no book {label}"
        );
        let key = |found: &Match| keys[found.book.id().parse::<usize>().unwrap()];
        let is_owned = matches.first().is_some_and(|best| best.doubt.is_none());
        let is_right = is_owned && matches.iter().all(|found| meant.contains(&key(found)));
        score.owned_lines += usize::from(label != "-");
        score.other_lines += usize::from(label == "-");
        score.rightly_owned += usize::from(is_right);
        score.wrongly_owned += usize::from(is_owned && !is_right);
        score.owned_as_maybe +=
            usize::from(!is_owned && matches.iter().any(|found| meant.contains(&key(found))));
        score.others_as_maybe += usize::from(!is_owned && label == "-" && !matches.is_empty());
        if !is_right && (is_owned || label != "-") {
            let matches: Vec<_> = matches
                .iter()
                .map(|found| (key(found), found.doubt))
                .collect();
            score.mistakes.push(format!("{line} => {matches:?}"));
        }
    }
    score
}

fn assert_owned_is_right(score: &Score) {
    println!("{score:#?}");
    assert!(score.rightly_owned * 100 >= 99 * (score.rightly_owned + score.wrongly_owned));
}

#[test]
fn the_lines_that_the_rules_were_tuned_on() {
    let score = score(LIBRARY, TUNING);
    assert_owned_is_right(&score);
    assert!(score.rightly_owned * 100 >= 95 * score.owned_lines);
}

#[test]
fn the_held_out_lines() {
    let score = score(
        include_str!("../../../tests/matching/held-out-library.txt"),
        include_str!("../../../tests/matching/held-out.txt"),
    );
    assert!(score.owned_lines >= 100 && score.other_lines >= score.owned_lines);
    assert_owned_is_right(&score);
    assert!((score.rightly_owned + score.owned_as_maybe) * 100 >= 95 * score.owned_lines);
}

#[test]
fn a_book_titled_by_its_place_in_a_series_is_found_by_its_subtitle() {
    let index = index_of([json!({
        "title": "Dark Tower II",
        "subtitle": "The Drawing of the Three",
        "authorName": "Stephen King",
        "seriesName": "The Dark Tower #II",
    })]);
    let lines = [
        "The Drawing of the Three",
        "The Drawing of the Three by Stephen King",
        "Dark Tower II",
    ];
    for (line, matches) in lines.iter().zip(match_titles(&lines, index.books(), 1)) {
        assert_eq!(matches[0].doubt, None, "{line}");
    }
}

#[test]
fn a_work_in_volumes_gives_each_unless_the_line_names_one() {
    let index = index_of([1, 2].map(
        |n| json!({"title": format!("War and Peace, Volume {n}"), "authorName": "Leo Tolstoy"}),
    ));
    let lines = ["War and Peace by Leo Tolstoy", "War and Peace Volume 2"];
    let answers = match_titles(&lines, index.books(), 3);
    let ids = |at: usize| Vec::from_iter(answers[at].iter().map(|found| found.book.id()));
    assert_eq!((ids(0), ids(1)), (vec!["0", "1"], vec!["1"]));
}

#[test]
fn an_authors_degree_need_not_be_typed() {
    let index = index_of([
        json!({"title": "The Gene", "authorName": "Siddhartha Mukherjee MD"}),
        json!({"title": "Why We Sleep", "authorName": "Matthew Walker Ph.D."}),
    ]);
    let lines = [
        "The Gene by Siddhartha Mukherjee",
        "The Gene by Siddhartha Mukherjee, MD",
        "Why We Sleep - Matthew Walker",
    ];
    for matches in match_titles(&lines, index.books(), 1) {
        assert_eq!(matches[0].doubt, None);
    }
}

#[test]
fn part_of_a_title_or_another_author_is_a_maybe() {
    let index = library(LIBRARY);
    let lines = [
        "Wizard of Oz",
        "Alice in Wonderland",
        "Emma by Alexander McCall Smith",
        "Dune Messiah",
    ];
    let answers = match_titles(&lines, index.books(), 1);
    let doubts: Vec<_> = answers
        .iter()
        .map(|matches| matches.first().map(|best| best.doubt.unwrap()))
        .collect();
    assert_eq!(
        doubts,
        [Some(SIMILAR), Some(SIMILAR), Some(OTHER_AUTHOR), None]
    );
}

#[test]
fn no_text_makes_it_panic_and_a_title_always_finds_itself() {
    let pieces = [
        "a", "by", "read", "or", "The", "2", "0", "twenty", "vol", "猫", "é", "\u{301}", "ก้", "🌙",
        " ", " ", ",", ":", " - ", "(", ")", "#", "+", ".", "&", "\"", "、", "Dune", "ß", "1. ",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    let mut text =
        || String::from_iter((0..random.usize(..9)).map(|_| pieces[random.usize(..pieces.len())]));
    let index = index_of(Vec::from_iter((0..150).map(|_| {
        json!({"title": text() + "x", "subtitle": text(), "authorName": text(), "seriesName": text()})
    })));
    let noise: Vec<_> = (0..150).map(|_| text()).collect();
    let lines: Vec<_> = index
        .books()
        .map(Book::title)
        .chain(noise.iter().map(String::as_str))
        .collect();
    let answers = match_titles(&lines, index.books(), 1);
    assert!(
        answers[..150]
            .iter()
            .all(|matches| matches[0].doubt.is_none())
    );
    index
        .books()
        .for_each(|book| drop(identity(&Title::of(book))));
}

#[test]
fn edition_marks_do_not_count_and_a_book_in_parts_needs_them_all() {
    let index = index_of([
        json!({"title": "Wren and the Stair, Book 2", "seriesName": "Wren #2"}),
        json!({"title": "Dungeon Diver: A LitRPG Adventure"}),
        json!({"title": "Gone by Morning", "isbn": "0-306-40615-2"}),
        json!({"title": "Deep Helm (1 of 2) [Dramatized Adaptation]"}),
        json!({"title": "Deep Helm (2 of 2) [Dramatized Adaptation]"}),
        json!({"title": "High Helm (1 of 2)"}),
        json!({"title": "Diary, Volume 2"}),
        json!({"title": "Doomsday: Dungeon Crawler, Book 2"}),
        json!({"title": "Three Suns", "authorName": "Dee Lamb - translator, Eli Shore"}),
    ]);
    for (line, is_owned) in [
        ("Wren and the Stair", true),
        ("Wren and the Stair, Book 3", false),
        ("Dungeon Diver", true),
        ("Dungeon Diver 2: A LitRPG Adventure", false),
        ("Gone by Morning: A Psychological Thriller", true),
        ("Gone by Morning: A Graphic Novel", false),
        ("978-0-306-40615-7", true),
        ("Deep Helm", true),
        ("High Helm", false),
        ("High Helm (1 of 2)", true),
        ("Diary", false),
        ("Doomsday", true),
        ("Three Suns by Eli Shore, Dee Lamb", true),
    ] {
        let matches = &match_titles(&[line], index.books(), 3)[0];
        let is_sure = matches.first().is_some_and(|best| best.doubt.is_none());
        assert_eq!(is_sure, is_owned, "{line}");
    }
}

#[test]
fn a_series_alone_is_a_maybe_and_another_volume_part_or_author_is_missing() {
    let index = index_of([
        json!({"title": "The Last Empire", "authorName": "Bo Marsh", "seriesName": "The Fogborn Saga #1"}),
        json!({"title": "Deep Diver: A LitRPG Adventure", "seriesName": "Deep Diver #1"}),
        json!({"title": "Deep Diver 3: A LitRPG Adventure", "seriesName": "Deep Diver #3"}),
        json!({"title": "High Helm (1 of 3)"}),
        json!({"title": "Sword Storm, Part 1: Steel", "authorName": "Cy Reed"}),
        json!({"title": "Sword Storm, Part 2: Gold", "authorName": "Cy Reed"}),
        json!({"title": "Leviathan Wakes", "authorName": "Eli Shore"}),
    ]);
    for (line, expected) in [
        ("Fogborn by Bo Marsh", "maybe"),
        ("The Fogborn Trilogy", "maybe"),
        ("Fogborn: Secret History", "maybe"),
        ("Fogborn 2: The Last Empire", "maybe"),
        ("Fogborn by Ann Other", "missing"),
        ("Fogborn, Book 2", "missing"),
        ("Deep Diver 3", "owned"),
        ("Deep Diver 4: A LitRPG Adventure", "missing"),
        ("Deep Diver, Book Five", "missing"),
        ("Deep Diver, Part 2", "maybe"),
        ("High Helm (2 of 3)", "missing"),
        ("Sword Storm by Cy Reed", "owned"),
        ("Sword Storm by Cy Peter Reed", "owned"),
        ("The Last Empire by Bo Peter Marsh", "owned"),
        ("The Last Empire by Marsh, Bo Peter", "owned"),
        ("The Last Empire by Al Peter Marsh", "maybe"),
        ("Leviathan by Eli Shore", "maybe"),
        ("Leviathan by Ann Other", "missing"),
    ] {
        let status = match match_titles(&[line], index.books(), 3)[0].first() {
            Some(Match { doubt: None, .. }) => "owned",
            Some(_) => "maybe",
            None => "missing",
        };
        assert_eq!(status, expected, "{line}");
    }
}

#[test]
fn an_unsure_line_is_a_maybe_with_its_reason() {
    use super::related::{OMNIBUS, SAME_PLACE, TITLE_AND_AUTHOR, TRANSLATION};
    let index = index_of([
        json!({"title": "Cover Her Face", "authorName": "P.D. James"}),
        json!({"title": "Dead Simple", "authorName": "Peter James"}),
        json!({"title": "Carrie", "authorName": "Stephen King"}),
        json!({"title": "Good Deeds", "authorName": "Stephen Kind"}),
        json!({"title": "Inferno", "authorName": "Dante Alighieri"}),
        json!({"title": "Der Process", "authorName": "Franz Kafka", "language": "Deutsch"}),
        json!({"title": "The Stranger", "authorName": "Albert Camus", "language": "English"}),
        json!({"title": "Harry Potter and the Philosopher's Stone", "authorName": "J.K. Rowling"}),
        json!({"title": "The Lightning Thief", "seriesName": "Percy Jackson and the Olympians #1"}),
        json!({"title": "Northern Lights", "seriesName": "His Dark Materials #1"}),
        json!({"title": "Magic Tree House: Books 1-8", "authorName": "Mary Pope Osborne", "seriesName": "Magic Tree House #1-8"}),
    ]);
    for (line, expected) in [
        ("Cover Her Face by Peter James", Some(OTHER_AUTHOR)),
        ("Dead Simple by P.D. James", Some(OTHER_AUTHOR)),
        ("Carrie by Stephen Kind", Some(OTHER_AUTHOR)),
        (
            "Inferno by Dante Alighieri, John Ciardi",
            Some(coverage::OTHER_WORDS),
        ),
        ("Dante's Inferno", Some(TITLE_AND_AUTHOR)),
        (
            "Percy Jackson and the Lightning Thief",
            Some(related::TITLE_AMONG_WORDS),
        ),
        (
            "https://books.example/book/show/4012-good-deeds",
            Some(related::TITLE_AMONG_WORDS),
        ),
        ("King S Carrie Doubleday 1974", Some(TITLE_AND_AUTHOR)),
        ("Harry Potter and the Sorcerer's Stone", Some(SIMILAR)),
        (
            "The Golden Compass (His Dark Materials, #1)",
            Some(SAME_PLACE),
        ),
        ("The Knight at Dawn (Magic Tree House #2)", Some(OMNIBUS)),
        ("The Knight at Dawn by Mary Pope Osborne", Some(OMNIBUS)),
        ("The Trial by Franz Kafka", Some(TRANSLATION)),
        ("Der Fremde von Albert Camus", Some(TRANSLATION)),
        (
            "Ghost Town (Magic Tree House #10) by Mary Pope Osborne",
            None,
        ),
        ("The Plague by Albert Camus", None),
    ] {
        let matches = &match_titles(&[line], index.books(), 3)[0];
        let doubt = matches.first().map(|best| best.doubt);
        assert_eq!(doubt, expected.map(Some), "{line}");
    }
}

#[test]
fn a_short_series_name_is_a_doubt_and_an_imprint_or_a_degree_is_none() {
    use super::compare::ONLY_SERIES;
    use super::related::SHORT_SERIES_NAME;
    let index = index_of([
        json!({"title": "Sovereign", "authorName": "C.J. Sansom", "seriesName": "The Matthew Shardlake Series #03"}),
        json!({"title": "Hamnet", "authorName": "Maggie O'Farrell"}),
        json!({"title": "The Stand (The Complete & Uncut Edition)", "authorName": "Stephen King"}),
    ]);
    for (line, expected) in [
        ("Shardlake book 3", Some(Some(SHORT_SERIES_NAME))),
        ("Shardlake #3", Some(Some(SHORT_SERIES_NAME))),
        (
            "Book 3 of the Shardlake series",
            Some(Some(SHORT_SERIES_NAME)),
        ),
        ("Shardlake", Some(Some(ONLY_SERIES))),
        ("Shardlake book 4", None),
        (
            "Hamnet by Maggie O'Farrell (Women's Prize 2020)",
            Some(None),
        ),
        ("Hamnet, Maggie O'Farrell (Tinder, 2020)", Some(None)),
        ("Hamnet by Maggie O'Farrell, MD", Some(None)),
        ("Carrie by Stephen King", None),
    ] {
        let matches = &match_titles(&[line], index.books(), 3)[0];
        assert_eq!(matches.first().map(|best| best.doubt), expected, "{line}");
    }
}
