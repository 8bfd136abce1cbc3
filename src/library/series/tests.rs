use serde_json::json;

use super::*;
use crate::abs::lenient::parse;
use crate::abs::records::User;
use crate::library::index::tests::index_of;

/// Reads a series with these sequences. A `*` marks a finished book.
fn with_series<T>(sequences: &[&str], read: impl FnOnce(&SeriesProgress) -> T) -> T {
    let book = |sequence: &&str| {
        let place = format!("Saga #{}", sequence.trim_end_matches('*'));
        json!({"title": sequence, "seriesName": place.trim_end_matches(" #")})
    };
    let index = index_of(sequences.iter().map(book));
    let finished = index.books().filter(|book| book.title().ends_with('*'));
    let records: Vec<_> = finished
        .map(|book| json!({"id": "p", "libraryItemId": book.id(), "isFinished": true}))
        .collect();
    let user: User = parse(&json!({"id": "u", "mediaProgress": records}).to_string()).unwrap();
    read(&series_progress(index.books(), &user.progress_index())[0])
}

/// Returns the next book's sequence and the missing numbers.
fn outline(sequences: &[&str]) -> (Option<String>, Vec<u32>) {
    with_series(sequences, |series| {
        let next = series
            .next()
            .map(|next| next.sequence.unwrap_or("none").to_owned());
        (next, series.gaps().into_iter().flatten().collect())
    })
}

#[test]
fn a_work_counts_once_and_is_heard_in_any_copy() {
    let index = index_of([
        json!({"title": "One: A Novel", "authorName": "B. Marsh"}),
        json!({"title": "One (Unabridged)", "authorName": "Bo Marsh", "seriesName": "The Saga of Wren #1"}),
        json!({"title": "Two (Dramatized)", "authorName": "Bo Marsh", "seriesName": "Saga of Wren [Dramatized Adaptation] #2"}),
        json!({"title": "Two", "authorName": "Bo Marsh", "seriesName": "Saga of Wren #2"}),
        json!({"title": "Other", "authorName": "Cy Reed", "seriesName": "Saga of Wren Series #2"}),
    ]);
    let record = json!({"id": "p", "libraryItemId": "0", "isFinished": true});
    let user: User = parse(&json!({"id": "u", "mediaProgress": [record]}).to_string()).unwrap();
    let all_series = series_progress(index.books(), &user.progress_index());
    let outline = |series: &SeriesProgress| {
        (
            series.num_finished(),
            series.volumes.len(),
            series.next().unwrap().book.title().to_owned(),
        )
    };
    assert_eq!(
        Vec::from_iter(all_series.iter().map(outline)),
        [(0, 1, "Other".into()), (1, 2, "Two".into())]
    );
}

#[test]
fn the_next_book_and_the_gaps_follow_the_numbers() {
    for (sequences, next, missing) in [
        (
            &["10", "", "2.5", "1*", "02*", "4"][..],
            Some("2.5"),
            &[3, 5, 6, 7, 8, 9][..],
        ),
        (&["0", "0.5", "1*", "2"], Some("2"), &[]),
        (&["0.5", "1", "1.5", "2*", "3"], Some("1"), &[]),
        (&["1*", "1.5", "2*", "2.5", "3"], Some("2.5"), &[]),
        (&["0", "1*", ""], Some("0"), &[]),
        (&["1*", "2-3", "4"], Some("2-3"), &[]),
        (&["1-3*", "2", "Book 5"], Some("Book 5"), &[4]),
        (&["1*", "2*", "1-2", "1", ""], Some("none"), &[]),
        (&["1*", "3,5*"], None, &[2, 3]),
        (&["0.5", "3 of 7"], Some("0.5"), &[1, 2]),
        (&["2019", "2021", "20210405"], Some("2019"), &[2020]),
        (&["X", "II", "IX", "I*"], Some("II"), &[3, 4, 5, 6, 7, 8]),
        (&["Special 1*", "1", "2"], Some("1"), &[]),
        (&["0.5", "1a*", "1b", "2"], Some("1b"), &[]),
        (&["2", "1b", "1a*"], Some("1b"), &[]),
        (&["1a*", "1b*", "1", "2"], Some("2"), &[]),
        (&["1a*", "1b", "1*", "2"], Some("2"), &[]),
        (&["1.1*", "1.2", "2"], Some("1.2"), &[]),
        (&["1*", "1.1", "1.2", "2"], Some("1.1"), &[]),
        (&["1.1*", "1.2*", "1.5", "3"], Some("1.5"), &[2]),
        (&["1 (1 of 2)*", "2"], Some("2"), &[1]),
    ] {
        let expected = (next.map(String::from), missing.to_vec());
        assert_eq!(outline(sequences), expected, "{sequences:?}");
    }
}

#[test]
fn going_back_in_a_series_also_gives_the_way_forward() {
    for (sequences, onward) in [
        (&["1", "3", "5*", "6"][..], Some(Some("6"))),
        (&["1", "2*"], Some(None)),
        (&["1*", "2", "3"], None),
        (&["0.5", "1*", "2"], None),
        (&["1", "2"], None),
    ] {
        with_series(sequences, |series| {
            let found = series.next_from_furthest();
            let found = found.map(|copy| copy.and_then(|copy| copy.sequence));
            assert_eq!(found, onward, "{sequences:?}");
        });
    }
}

#[test]
fn a_half_heard_edition_of_a_heard_work_is_named() {
    for (sequences, begun) in [
        (&["1a*", "1b", "1*", "2"][..], &["1b"][..]),
        (&["1a", "1b", "1*", "2"], &[]),
        (&["1a*", "1b", "1", "2"], &[]),
    ] {
        with_series(sequences, |series| {
            let titles = series.also_begun().map(|copy| copy.book.title());
            assert_eq!(Vec::from_iter(titles), begun, "{sequences:?}");
        });
    }
}

#[test]
fn an_unread_ebook_of_a_heard_recording_is_finished_in_another_copy() {
    let index = index_of([
        json!({"title": "One (Unabridged)", "authorName": "Bo Marsh"}),
        json!({"title": "One: A Novel", "authorName": "B. Marsh"}),
        json!({"title": "Two", "authorName": "Bo Marsh"}),
        json!({"title": "One", "authorName": "Cy Reed"}),
    ]);
    let record = json!({"id": "p", "libraryItemId": "0", "isFinished": true});
    let user: User = parse(&json!({"id": "u", "mediaProgress": [record]}).to_string()).unwrap();
    let (shown, progress) = (Vec::from_iter(index.books()), user.progress_index());
    let heard = crate::library::finished_in_another_copy(&shown, index.books(), &progress);
    assert_eq!(heard, HashSet::from(["1"]));
}

#[test]
fn a_namesake_by_another_author_may_hold_the_missing_numbers() {
    let index = index_of([
        json!({"title": "One", "authorName": "Bo Marsh", "seriesName": "Wren #1"}),
        json!({"title": "Two", "authorName": "Bo Marsh", "seriesName": "Wren #2"}),
        json!({"title": "Four", "authorName": "Cy Reed", "seriesName": "Wren Series #4"}),
    ]);
    let user: User = parse(r#"{"id": "u"}"#).unwrap();
    let all_series = series_progress(index.books(), &user.progress_index());
    let namesakes = GapsHeldByNamesakes::new(&all_series);
    assert_eq!(namesakes.get(&all_series[0]), None);
    assert_eq!(namesakes.get(&all_series[1]), Some(&[1, 2].into()));
}

#[test]
fn a_shorter_name_is_the_same_series_unless_something_speaks_against_it() {
    let user: User = parse(r#"{"id": "u"}"#).unwrap();
    for (title, author, place, is_joined) in [
        ("Three", "Bo Marsh", "Wren #3", true),
        ("Two (Unabridged)", "B. Marsh", "The Wren Series #2", true),
        ("Three", "Bo Marsh", "Inspector Ada Wren Mysteries #3", true),
        ("Three", "Cy Reed", "Wren #3", false),
        ("Other", "Bo Marsh", "Wren #2", false),
        ("Two", "Bo Marsh", "Wren #5", false),
        ("Three", "Bo Marsh", "Ada Wren: Oxford #3", false),
        ("Three", "Bo Marsh", "Ada Wren Prequels #3", false),
    ] {
        let index = index_of([
            json!({"title": "One", "authorName": "Bo Marsh", "seriesName": "Ada Wren #1"}),
            json!({"title": "Two", "authorName": "Bo Marsh", "seriesName": "Ada Wren #2"}),
            json!({"title": title, "authorName": author, "seriesName": place}),
        ]);
        let all_series = series_progress(index.books(), &user.progress_index());
        assert_eq!(all_series.len() == 1, is_joined, "{place}");
        let names = resolve_series("ada wren", &all_series).unwrap();
        assert_eq!(names.len() == 2, is_joined, "{place}");
    }
}
