//! Finding, recommending and comparing books. The answers are worked out from the recorded library.

use host_tests::harness::{Abs, Client};
use host_tests::json::Json;
use host_tests::mock::state::NewBook;
use serde_json::{Value, json};

use crate::{assert_has, mock_or_skip, sorted};

async fn ask(abs: &Abs, client: &Client, tool: &str, arguments: Value) -> Value {
    let library = json!({"library_id": abs.ids.library("books")});
    client.call(tool, library.with(arguments)).await
}

#[tokio::test]
async fn conditions_combine_and_names_are_typed_freely() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    for (arguments, expected) in [
        (
            json!({"authors": ["doyle"], "status": "not_started", "max_hours": 8}),
            "hound lost_world",
        ),
        (
            json!({"authors": ["HG Wells", "Austen, Jane"], "exclude_narrators": "ada whitlock", "min_hours": 6.5, "sort": "duration"}),
            "worlds pride_duplicate",
        ),
        (
            json!({"narrators": ["jurgen weiss"], "sort": "year", "descending": true}),
            "maerchen aesthetik",
        ),
        (
            json!({"series": ["lantern cycle"]}),
            "lantern1 lantern2 lantern2_5 lantern4 lantern10 lantern_extra",
        ),
        (
            json!({"series": "Captain Nemo", "descending": true}),
            "island leagues",
        ),
        (
            json!({"genres": ["fantasy"], "tags": ["family"], "exclude_series": ["oz"], "exclude_languages": ["日本語"]}),
            "alice",
        ),
        (
            json!({"genres": ["science fiction"], "exclude_authors": ["wells"], "exclude_tags": ["family"]}),
            "frankenstein",
        ),
        (
            json!({"languages": ["francais", "русский"], "exclude_genres": ["классика"]}),
            "miserables",
        ),
        (
            json!({"min_year": 1895, "max_year": 1900, "sort": "year"}),
            "time_machine worlds oz1",
        ),
        (
            json!({"status": "in progress", "min_hours": 11, "sort": "author"}),
            "walden multi_file neko",
        ),
        (
            json!({"status": "finished", "exclude_genres": ["romance"], "sort": "finished"}),
            "scarlet oz1 lantern1 lantern2",
        ),
        (json!({"text": "practical GUIDE"}), "injection"),
        (json!({"text": "名前"}), "neko"),
        (
            json!({"text": "salt coast", "exclude_text": "omnibus"}),
            "lantern_extra lantern4 lantern1",
        ),
        (json!({"added_to": "2020"}), ""),
    ] {
        let found = ask(&abs, &client, "find_books", arguments.clone()).await;
        let expected = abs.ids.books(&Vec::from_iter(expected.split_whitespace()));
        assert_eq!(found["books"].each("id"), expected, "{arguments}: {found}");
        assert_eq!(found["total"], expected.len());
    }
}

#[tokio::test]
async fn a_found_book_has_its_credits_and_progress_and_pages_cover_all() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let found = ask(
        &abs,
        &client,
        "find_books",
        json!({"text": "sign four", "authors": "Doyle"}),
    )
    .await;
    assert_eq!(found["understood"], json!({"Doyle": "Arthur Conan Doyle"}));
    assert!(found["indexedAt"].text().parse::<jiff::Timestamp>().is_ok());
    assert_has(
        &found["books"][0],
        json!({
            "title": "The Sign of the Four", "authors": ["Arthur Conan Doyle"], "durationSeconds": 15300,
            "series": [{"name": "Sherlock Holmes", "sequence": "2"}],
            "progress": {"isFinished": false, "progressPercent": 50, "currentTimeSeconds": 7650},
        }),
    );
    let first = ask(
        &abs,
        &client,
        "find_books",
        json!({"added_from": "2020-01-01"}),
    )
    .await;
    let second = ask(
        &abs,
        &client,
        "find_books",
        json!({"page": first["nextPage"]}),
    )
    .await;
    assert_has(&second, json!({"total": 40, "nextPage": null}));
    assert_eq!(
        sorted([first["books"].each("id"), second["books"].each("id")].concat()),
        sorted(abs.ids.books.values().map(String::as_str).collect())
    );
}

#[tokio::test]
async fn a_name_that_fits_nothing_is_an_error_with_near_misses() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let library = json!({"library_id": abs.ids.library("books")});
    for (arguments, code, candidate) in [
        (
            json!({"authors": ["Jane Austin"]}),
            "not_found",
            "Jane Austen",
        ),
        (json!({"genres": ["Fantsy"]}), "not_found", "Fantasy"),
        (json!({"languages": ["Swahili"]}), "not_found", "Deutsch"),
        (json!({"authors": ["Grimm"]}), "ambiguous", "Wilhelm Grimm"),
    ] {
        let failure = client
            .refused("find_books", library.clone().with(arguments))
            .await;
        assert_eq!(failure.code, code);
        assert!(
            failure.candidates.each("name").contains(&candidate),
            "{failure:?}"
        );
    }
    let backwards = json!({"min_hours": 9, "max_hours": 2});
    client
        .refused("find_books", backwards)
        .await
        .mentions(&["min_hours", "max_hours"]);
    client
        .refused("find_books", json!({"library_id": "podcasts"}))
        .await
        .mentions(&["book library"]);
}

#[tokio::test]
async fn pasted_titles_are_owned_maybe_or_missing_in_their_order() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let cases = [
        (
            "1. The Hound of the Baskerviles - A. Conan Doyle",
            "owned",
            "hound",
        ),
        ("The Valley of Fear by Arthur Conan Doyle", "missing", ""),
        ("moby dick", "owned", "multi_file"),
        ("The Lost World by Michael Crichton", "maybe", "lost_world"),
        (
            "20,000 Leagues Under the Sea (Captain Nemo #1)",
            "owned",
            "leagues",
        ),
        ("Pride and Prejudice and Zombies", "missing", ""),
        ("Last Night", "maybe", "lantern10"),
        ("夏目漱石『吾輩は猫である』", "owned", "neko"),
        ("978-0-00-000001-9", "owned", "scarlet"),
        ("Small Science Hour", "missing", ""),
    ];
    let titles = cases.map(|(title, ..)| title);
    for titles in [json!(titles), json!(titles.join("\r\n"))] {
        let checked = ask(&abs, &client, "check_owned", json!({"titles": titles})).await;
        assert_has(
            &checked,
            json!({"numOwned": 5, "numMaybe": 2, "numMissing": 3}),
        );
        for (answer, (title, status, key)) in checked["results"].list().iter().zip(cases) {
            assert_has(answer, json!({"title": title, "status": status}));
            assert_eq!(
                answer["matches"].each("id"),
                abs.ids.books(&Vec::from_iter(key.split_whitespace()))
            );
        }
    }
}

#[tokio::test]
async fn each_series_has_its_next_book_and_its_gaps() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let all = ask(&abs, &client, "get_series_progress", json!({})).await;
    assert_eq!(all["total"], 7);
    for (name, finished, total, next, missing) in [
        (
            "The Lantern Cycle",
            2,
            6,
            "lantern2_5",
            json!([3, 5, 6, 7, 8, 9]),
        ),
        ("Sherlock Holmes", 1, 4, "sign", json!([4])),
        ("Oz", 1, 4, "oz2", json!([4, 5, 6, 7, 8, 9])),
        ("Salt Coast Universe", 0, 2, "lantern4", json!(null)),
        (
            "Voyages extraordinaires",
            0,
            2,
            "leagues",
            json!([1, 2, 3, 4, 5, 7, 8, 9, 10, 11]),
        ),
    ] {
        let series = all["series"].entry("name", name);
        assert_has(
            series,
            json!({"finished": finished, "total": total, "missing": missing}),
        );
        assert_eq!(series["next"]["id"], abs.ids.book(next), "{name}");
    }
    for (arguments, names) in [
        (
            json!({"only_started": true}),
            &["Sherlock Holmes", "The Lantern Cycle", "Oz"][..],
        ),
        (
            json!({"only_with_gaps": true, "page": 1, "limit": 3}),
            &["Voyages extraordinaires"],
        ),
        (json!({"series": "lantern"}), &["The Lantern Cycle"]),
        (json!({"series": abs.ids.series["Oz"]}), &["Oz"]),
    ] {
        let chosen = ask(&abs, &client, "get_series_progress", arguments).await;
        assert_eq!(chosen["series"].each("name"), names);
    }
}

#[tokio::test]
async fn recommendations_continue_series_and_never_enter_one_in_the_middle() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let all = ask(&abs, &client, "recommend_books", json!({"limit": 100})).await;
    let ids = all["books"].each("id");
    assert_eq!(
        sorted(ids[..2].into()),
        sorted(abs.ids.books(&["lantern2_5", "oz2"]))
    );
    // Those in no series that are unstarted in every copy, and the one series that begins at 1 alone.
    let others = "emma time_machine worlds frankenstein gilded alice ginga maerchen aesthetik \
                  miserables voina emoji injection explicit bare lost_world";
    assert_eq!(
        sorted(ids[2..].into()),
        sorted(abs.ids.books(&Vec::from_iter(others.split(' '))))
    );
    let reason = |key| all["books"].entry("id", abs.ids.book(key))["reason"].text();
    assert!(reason("oz2").contains("The Wonderful Wizard of Oz"));
    assert!(
        reason("emma").contains("author Jane Austen")
            && reason("emma").contains("Pride and Prejudice")
    );

    let like = ask(
        &abs,
        &client,
        "recommend_books",
        json!({"like": "time machine"}),
    )
    .await;
    assert_eq!(like["books"][0]["id"], abs.ids.book("worlds"));
    assert!(
        !like["books"]
            .each("id")
            .contains(&abs.ids.book("time_machine"))
    );
    let short = ask(
        &abs,
        &client,
        "recommend_books",
        json!({"like": "time machine", "max_hours": 1}),
    )
    .await;
    assert_eq!(short["books"].each("id"), [abs.ids.book("emoji")]);
}

#[tokio::test]
async fn duplicates_come_with_what_differs() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let found = ask(&abs, &client, "find_duplicates", json!({})).await;
    assert_eq!(found["total"], 1);
    let group = &found["groups"][0];
    assert_eq!(
        sorted(group["books"].each("id")),
        sorted(abs.ids.books(&["pride", "pride_duplicate"]))
    );
    let differences = group["differences"].texts();
    for (field, differs) in [
        ("narrators", true),
        ("durationSeconds", true),
        ("progress", true),
        ("title", false),
        ("authors", false),
    ] {
        assert_eq!(differences.contains(&field), differs, "{field}");
    }
}

#[tokio::test]
async fn a_name_with_a_comma_stays_one_name() {
    let abs = mock_or_skip!();
    let book = NewBook {
        authors: vec!["Alexandre Dumas, fils".into(), "Jules Verne".into()],
        narrators: vec!["Sam Reed, Jr.".into()],
        series: vec![("Sun, Moon".into(), Some("2".into())), ("Oz".into(), None)],
        ..NewBook::titled("Camille")
    };
    abs.mock().edit(|state| state.add_books([book]));
    let client = abs.client_of("user").await;
    let found = client
        .call("find_books", json!({"authors": ["alexandre dumas, fils"]}))
        .await;
    assert_has(
        &found["books"][0],
        json!({
            "authors": ["Alexandre Dumas, fils", "Jules Verne"], "narrators": ["Sam Reed, Jr."],
            "series": [{"name": "Sun, Moon", "sequence": "2"}, {"name": "Oz"}],
        }),
    );
}
