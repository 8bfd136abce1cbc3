//! The ways in which people write a choice of chapters.

use super::*;

const NOVEL: [&str; 8] = [
    "Preface",
    "Prologue",
    "Chapter I. The Ferry",
    "Chapter II. Salt, and Tide-Water",
    "Chapter III. The Quay",
    "Chapter IV. Fog",
    "Chapter V. Home",
    "Epilogue",
];
const IN_PARTS: [&str; 6] = [
    "Part One, Chapter 1",
    "Chapter 2",
    "Chapter 3",
    "Part Two, Chapter 1",
    "Chapter 2",
    "Chapter 3",
];

fn select(titles: &[&str], typed: &str) -> Result<(Vec<usize>, String)> {
    let contents = TableOfContents::of_document(titles.iter().copied(), false);
    let Selection { offsets, name } = Selection::new(ChapterChoice::Named(typed), contents)?;
    Ok((Vec::from_iter(offsets), name.unwrap_or_default()))
}

#[test]
fn a_range_is_read_by_the_books_numbers_however_it_is_written() {
    for typed in [
        "3-5",
        " 3 – 5 ",
        "Chapters 3 to 5",
        "chapter three through chapter five",
        "III-V",
        "5, 3 and 4",
        "3..5",
        "The Quay-Home",
        "from ３－５",
        "3\u{2011}5",
    ] {
        let expected = (vec![4, 5, 6], "chapters 3-5".into());
        assert_eq!(select(&NOVEL, typed), Ok(expected), "{typed}");
    }
}

#[test]
fn lists_titles_parts_and_open_ends_are_read() {
    let cases: [(&[&str], _, &[usize], _); 12] = [
        (&NOVEL, "1, 4-5", &[2, 5, 6], "chapters 1, 4-5"),
        (
            &NOVEL,
            "Prologue-1",
            &[1, 2],
            "chapter 1 and 1 other section",
        ),
        (&NOVEL, "5-", &[6, 7], "chapter 5 and 1 other section"),
        (&NOVEL, "Preface, Epilogue", &[0, 7], "sections 1, 8"),
        (&NOVEL, "Tide-Water to Quay", &[3, 4], "chapters 2-3"),
        (&["All at Sea", "Home"], "All", &[0, 1], ""),
        (&NOVEL, NOVEL[3], &[3], "chapter 2"),
        (
            &["Spring", "Summer", "Autumn"],
            "2-3",
            &[1, 2],
            "chapters 2-3",
        ),
        (&["Spring", "Summer"], "1-2", &[0, 1], ""),
        (
            &["Twenty", "Twenty-One", "Twenty-Two"],
            "twenty-one-twenty-two",
            &[1, 2],
            "chapters 21-22",
        ),
        (
            &IN_PARTS,
            "Part 2, Chapters 2-3",
            &[4, 5],
            "part 2, chapters 2-3",
        ),
        (&IN_PARTS, "part two", &[3, 4, 5], "part 2"),
    ];
    for (titles, typed, offsets, name) in cases {
        assert_eq!(
            select(titles, typed),
            Ok((offsets.into(), name.into())),
            "{typed}"
        );
    }
}

#[test]
fn chapters_are_chosen_in_everyday_words() {
    let arrivals = [
        "I. The Arrival",
        "II. The Last Straw",
        "III. The Arrival of Nemesis",
    ];
    let poem = [
        "I. Burial",
        "II. Chess",
        "III. Fire",
        "IV. Water",
        "V. Thunder",
    ];
    let unnumbered = [
        "Title Page",
        "Prologue",
        "The Storm",
        "The Calm",
        "Epilogue",
    ];
    let cases: &[(&[&str], _, &[usize])] = &[
        (&arrivals, "The Arrival", &[0]),
        (&arrivals, "last", &[2]),
        (&arrivals, "The Last Straw", &[1]),
        (&NOVEL, "the last chapter", &[6]),
        (&NOVEL, "last two", &[5, 6]),
        (&NOVEL, "first three", &[2, 3, 4]),
        (&NOVEL, "The first 3 chapters", &[2, 3, 4]),
        (&NOVEL, "first and last", &[2, 6]),
        (&NOVEL, "4 onwards", &[5, 6, 7]),
        (&NOVEL, "from chapter 4", &[5, 6, 7]),
        (&NOVEL, "up to 2", &[0, 1, 2, 3]),
        (&NOVEL, "from the start up to and including 1", &[0, 1, 2]),
        (&poem, "Part 2", &[1]),
        (&poem, "part III", &[2]),
        (&poem, "parts 2-3", &[1, 2]),
        (&IN_PARTS, "parts 1 and 2", &[0, 1, 2, 3, 4, 5]),
        (&IN_PARTS, "part 1-2", &[0, 1, 2, 3, 4, 5]),
        (&unnumbered, "1", &[2]),
        (&unnumbered, "last", &[3]),
        (&["Preface", "Part One", "Part Two"], "2", &[2]),
    ];
    for (titles, typed, offsets) in cases {
        let chosen = select(titles, typed).map(|(offsets, _)| offsets);
        assert_eq!(chosen, Ok(offsets.to_vec()), "{typed}");
    }
}

#[test]
fn an_unclear_choice_is_refused_with_its_cause() {
    for (titles, typed, cause) in [
        (&NOVEL[..], "4-9", "run from 1 to 5"),
        (&NOVEL, "5-3", "backwards"),
        (&NOVEL, ",", "no chapter"),
        (&NOVEL, "-3", "no chapter"),
        (&["Red Sky", "Red Sea"], "red", "more of the title"),
        (&IN_PARTS, "2-3", "Name the part"),
    ] {
        let message = select(titles, typed).unwrap_err().message;
        assert!(message.contains(cause), "{typed}: {message}");
    }
}
