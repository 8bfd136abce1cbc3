//! `list_library_items`: pages, orders and filters.

use host_tests::harness::{Abs, Client};
use host_tests::ids::UNKNOWN;
use host_tests::json::Json;
use serde_json::{Value, json};

use crate::{mock_or_skip, sorted};

const TOOL: &str = "list_library_items";

fn in_books(abs: &Abs, arguments: Value) -> Value {
    json!({"library_id": abs.ids.library("books")}).with(arguments)
}

async fn list(abs: &Abs, client: &Client, arguments: Value) -> Value {
    client.call(TOOL, in_books(abs, arguments)).await
}

#[tokio::test]
async fn a_listed_book_has_just_the_fields_of_a_list() {
    let abs = Abs::start().await;
    let page = list(&abs, &abs.client_of("user").await, json!({"limit": 100})).await;
    let mut book = page["results"]
        .entry("id", abs.ids.book("lantern4"))
        .clone();
    assert_eq!(
        sorted(book["authors"].texts()),
        ["Marisol Quill", "Tobias Renn"]
    );
    assert_eq!(
        book["series"].entry("name", "The Lantern Cycle")["sequence"],
        "4"
    );
    assert_eq!(
        book["series"].entry("name", "Salt Coast Universe")["sequence"],
        "1"
    );
    book.remove(&["id", "authors", "series"]);
    let rest = json!({
        "title": "The Drowned Observatory", "narrators": ["Clara Nyström", "Ben Okafor"], "genres": ["Fantasy"],
        "publishedYear": 2020, "durationSeconds": 14 * 3600,
    });
    assert_eq!(book, rest);
    let bare =
        json!({"id": abs.ids.book("bare"), "title": "Untitled Recording", "durationSeconds": 900});
    assert_eq!(page["results"].entry("id", abs.ids.book("bare")), &bare);
}

#[tokio::test]
async fn pages_start_at_0_and_reach_every_book_once() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let mut seen = Vec::new();
    for (page, count) in [15, 15, 10, 0].into_iter().enumerate() {
        let listed = list(&abs, &client, json!({"page": page, "limit": 15})).await;
        assert_eq!(
            json!([listed["total"], listed["page"], listed["numReturned"]]),
            json!([40, page, count])
        );
        assert_eq!(
            listed["note"].is_string(),
            page != 2,
            "only the last page needs no note"
        );
        seen.extend_from_slice(listed["results"].list());
    }
    assert_eq!(
        sorted(json!(seen).each("id")),
        sorted(abs.ids.books.values().map(String::as_str).collect())
    );
    assert_eq!(
        list(&abs, &abs.client_of("restricted").await, json!({})).await["total"],
        10
    );
}

#[tokio::test]
async fn a_sort_is_applied_or_refused() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    for (sort, descending, first) in [
        (
            "media.metadata.title",
            false,
            ["A Study in Scarlet", "A Winter Interlude"],
        ),
        ("title", false, ["A Study in Scarlet", "A Winter Interlude"]),
        ("media.duration", true, ["Война и мир", "Les Misérables"]),
        (
            "media.metadata.publishedYear",
            true,
            ["Last Light", "Salt Coast Omnibus"],
        ),
    ] {
        let page = list(
            &abs,
            &client,
            json!({"sort": sort, "descending": descending, "limit": 2}),
        )
        .await;
        assert_eq!(page["results"].each("title"), first, "{sort}");
    }
    let failure = client
        .refused(TOOL, in_books(&abs, json!({"sort": "popularity"})))
        .await;
    failure.mentions(&["popularity", "one of: title, author, authorLastName, year"]);
    assert!(!failure.message.contains("media."), "{failure:?}");
    client
        .refused(
            TOOL,
            json!({"library_id": abs.ids.library("podcasts"), "sort": "media.duration"}),
        )
        .await;

    let by_finish = in_books(&abs, json!({"sort": "progress.finishedAt", "limit": 2}));
    if abs.is_old() {
        client.refused(TOOL, by_finish).await.mentions(&["2.29"]);
    } else {
        assert_eq!(
            client.call(TOOL, by_finish).await["results"].each("id"),
            abs.ids.books(&["scarlet", "oz1"])
        );
    }
}

#[tokio::test]
async fn each_filter_finds_its_books() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    for (group, value, books) in [
        // The base64 of these two has "+", "=" and "/".
        (
            "genres",
            "Fiction > Sea Tales",
            "lantern2 leagues island multi_file",
        ),
        ("genres", "Whodunit?", "scarlet sign adventures hound"),
        ("genres", "romance", "pride pride_duplicate emma"),
        ("tags", "名作", "neko ginga"),
        ("narrators", "Jürgen Weiß", "maerchen aesthetik"),
        (
            "authors",
            &abs.ids.authors["Tobias Renn"],
            "lantern4 omnibus explicit",
        ),
        ("series", &abs.ids.series["Captain Nemo"], "leagues island"),
        ("authors", "Renn, Tobias", "lantern4 omnibus explicit"),
        ("series", "nemo", "leagues island"),
        ("languages", "Français", "miserables"),
        ("publishedDecades", "1790", "aesthetik"),
        (
            "progress",
            "finished",
            "scarlet oz1 lantern1 lantern2 pride",
        ),
        (
            "progress",
            "In-Progress",
            "multi_file neko sign many_chapters walden ebook_only",
        ),
        ("missing", "authors", "bare"),
        ("tracks", "multi", "multi_file"),
        ("ebooks", "ebook", "ebook_only"),
        ("issues", "", ""),
    ] {
        let page = list(
            &abs,
            &client,
            json!({"filter_group": group, "filter_value": value}),
        )
        .await;
        let expected = abs.ids.books(&books.split_whitespace().collect::<Vec<_>>());
        assert_eq!(
            sorted(page["results"].each("id")),
            sorted(expected),
            "{group} {value}"
        );
    }
}

#[tokio::test]
async fn a_begun_ebook_is_not_among_the_unstarted() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let filter = json!({"filter_group": "progress", "filter_value": "not-started", "limit": 12});
    let mut seen = Vec::new();
    for page in 0..3 {
        let listed = list(&abs, &client, filter.clone().with(json!({"page": page}))).await;
        assert_eq!(listed["total"], 29);
        seen.extend_from_slice(listed["results"].list());
    }
    let unstarted = in_books(&abs, json!({"status": "not_started", "limit": 100}));
    let unstarted = client.call("find_books", unstarted).await;
    let seen = json!(seen);
    assert_eq!(
        sorted(seen.each("id")),
        sorted(unstarted["books"].each("id"))
    );
    assert!(!seen.each("id").contains(&abs.ids.book("ebook_only")));
}

#[tokio::test]
async fn a_filter_that_would_be_ignored_is_refused_with_the_valid_values() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    for (arguments, hint) in [
        (
            json!({"filter_group": "moods", "filter_value": "cosy"}),
            "publishedDecades",
        ),
        (
            json!({"filter_group": "progress", "filter_value": "done"}),
            "not-started",
        ),
        (json!({"filter_group": "progress"}), "in-progress"),
        (json!({"filter_group": "genres"}), "filter_value"),
        (json!({"filter_value": "Fantasy"}), "filter_group"),
        (
            json!({"filter_group": "missing", "filter_value": "plot"}),
            "narrators",
        ),
        (
            json!({"filter_group": "genres", "filter_value": "Fantasie"}),
            "Science Fiction",
        ),
        (
            json!({"filter_group": "authors", "filter_value": UNKNOWN}),
            "Jules Verne",
        ),
        (
            json!({"library_id": abs.ids.library("podcasts"), "filter_group": "progress", "filter_value": "finished"}),
            "genres",
        ),
    ] {
        let result = client
            .call_unchecked(TOOL, in_books(&abs, arguments.clone()))
            .await
            .unwrap();
        assert!(
            result["isError"].flag() && result["structuredContent"].to_string().contains(hint),
            "{arguments}: {result}"
        );
    }
}

#[tokio::test]
async fn a_collapsed_series_is_one_entry() {
    let abs = Abs::start().await;
    let page = list(
        &abs,
        &abs.client_of("user").await,
        json!({"collapse_series": true, "limit": 100}),
    )
    .await;
    assert_eq!(page["total"], 29);
    let oz = &page["results"].entry("id", abs.ids.book("oz1"))["collapsedSeries"];
    assert_eq!(json!([oz["name"], oz["count"]]), json!(["Oz", 4]));
}

#[tokio::test]
async fn series_collapse_beside_any_filter_and_for_any_user() {
    let abs = Abs::start().await;
    let filter = |group, value| json!({"filter_group": group, "filter_value": value});
    for (user, filter) in [
        ("user", filter("genres", "Fantasy")),
        ("user", filter("tags", "family")),
        ("user", filter("narrators", "Ada Whitlock")),
        ("user", filter("publishedDecades", "1900")),
        ("restricted", filter("progress", "not-started")),
        ("restricted", json!({})),
    ] {
        let client = abs.client_of(user).await;
        let ask = async |more| list(&abs, &client, filter.clone().with(more)).await;
        let all = ask(json!({"limit": 100})).await;
        let in_oz = |book: &&Value| {
            book["series"]
                .list()
                .iter()
                .any(|series| series["name"] == "Oz")
        };
        let of_oz: Vec<_> = all["results"].list().iter().filter(in_oz).collect();
        assert!(of_oz.len() > 1, "{filter}");

        let page = ask(json!({"collapse_series": true, "limit": 100})).await;
        let entries = page["results"].list();
        assert_eq!(page["total"], entries.len());
        let [oz] = Vec::from_iter(entries.iter().filter(in_oz))[..] else {
            panic!("{filter}: {page}");
        };
        assert_eq!(
            json!([oz["id"], oz["collapsedSeries"]]),
            json!([abs.ids.book("oz1"), {"id": abs.ids.series["Oz"], "name": "Oz", "sequence": "1", "count": of_oz.len()}])
        );
        let place = entries.iter().position(|entry| entry == oz);
        let raw =
            ask(json!({"collapse_series": true, "limit": 1, "page": place, "detail": "full"}))
                .await;
        assert_eq!(
            raw["results"][0]["collapsedSeries"]["numBooks"],
            of_oz.len()
        );
    }
}

#[tokio::test]
async fn a_name_with_a_comma_stays_one_name() {
    let abs = mock_or_skip!();
    let (name, emma) = ("Martin Luther King, Jr.", abs.ids.book("emma"));
    abs.mock().edit(|state| {
        let author = state.authors[0]
            .clone()
            .with(json!({"id": UNKNOWN, "name": name}));
        state.authors.push(author);
        let book = state.item_mut(emma);
        book.credits["authors"] =
            json!([book.credits["authors"][0], {"id": UNKNOWN, "name": name}]);
        let metadata = &mut book.listed["media"]["metadata"];
        metadata["authorName"] = json!(format!("Jane Austen, {name}"));
        metadata["authorNameLF"] = json!("Austen, Jane, King, Martin Luther");
    });
    let page = list(&abs, &abs.client_of("user").await, json!({})).await;
    assert_eq!(
        page["results"].entry("id", emma)["authors"].texts(),
        ["Jane Austen", name]
    );
}
