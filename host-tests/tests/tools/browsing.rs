//! Search, shelves, series and authors.

use host_tests::harness::Abs;
use host_tests::ids::UNKNOWN;
use host_tests::json::Json;
use serde_json::json;

use crate::sorted;

#[tokio::test]
async fn search_keeps_every_kind_of_hit() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    for (library, q, kind, key, found) in [
        ("books", "lantern", "book", "title", "The Lantern Keeper"),
        ("books", "猫", "book", "title", "吾輩は猫である"),
        (
            "books",
            "Cats & the 100%",
            "book",
            "id",
            abs.ids.book("emoji"),
        ),
        ("books", "lantern", "series", "name", "The Lantern Cycle"),
        ("books", "doyle", "authors", "name", "Arthur Conan Doyle"),
        ("books", "okafor", "narrators", "name", "Ben Okafor"),
        ("books", "favourite", "tags", "name", "favourite"),
        ("books", "fantasy", "genres", "name", "Fantasy"),
        (
            "podcasts",
            "science",
            "podcast",
            "title",
            "Small Science Hour",
        ),
    ] {
        let hits = client
            .call(
                "search_library",
                json!({"library_id": abs.ids.library(library), "q": q}),
            )
            .await;
        assert_eq!(hits[kind].each(key).first(), Some(&found), "{q}: {hits}");
    }
    let hits = client
        .call(
            "search_library",
            json!({"library_id": abs.ids.library("podcasts"), "q": "moss"}),
        )
        .await;
    let (podcast, episode) = abs.ids.episode("science", 3);
    assert_eq!(
        json!([
            hits["episodes"][0]["id"],
            hits["episodes"][0]["episode"]["id"]
        ]),
        json!([podcast, episode])
    );
}

#[tokio::test]
async fn a_podcast_hit_does_not_claim_to_have_no_episodes() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let hits = client
        .call(
            "search_library",
            json!({"library_id": abs.ids.library("podcasts"), "q": "science"}),
        )
        .await;
    let playlist = client
        .call(
            "get_playlist",
            json!({"playlist_id": abs.ids.playlists["user"]["episodes"]}),
        )
        .await;
    for podcast in [&hits["podcast"][0], &playlist["items"][0]] {
        assert_eq!(podcast["title"], "Small Science Hour");
        assert!(
            podcast.get("numEpisodes").is_none_or(|count| count == 5),
            "{podcast}"
        );
    }
}

#[tokio::test]
async fn a_search_that_is_cut_short_says_so_and_goes_on() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let search = json!({"library_id": abs.ids.library("books"), "q": "of Oz", "limit": 2});
    let first = client.call("search_library", search.clone()).await;
    let second = client
        .call(
            "search_library",
            search.with(json!({"page": first["nextPage"]})),
        )
        .await;
    let found = [first["book"].each("id"), second["book"].each("id")].concat();
    assert!(
        abs.ids
            .books(&["oz1", "oz2", "oz3"])
            .iter()
            .all(|id| found.contains(id)),
        "{first} {second}"
    );
}

#[tokio::test]
async fn shelves_hold_books_series_authors_and_episodes() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let shelves = async |library: &str| {
        client
            .call(
                "get_personalized_shelves",
                json!({"library_id": abs.ids.library(library)}),
            )
            .await["items"]
            .take()
    };
    let books = shelves("books").await;
    let continuing = &books.entry("id", "continue-listening")["entities"];
    assert_eq!(
        continuing.each("id"),
        abs.ids
            .books(&["many_chapters", "sign", "neko", "multi_file"])
    );
    assert!(
        abs.ids
            .series
            .contains_key(books.entry("id", "recent-series")["entities"][0]["name"].text())
    );
    assert!(
        abs.ids
            .authors
            .contains_key(books.entry("id", "newest-authors")["entities"][0]["name"].text())
    );
    let podcasts = shelves("podcasts").await;
    assert_eq!(
        podcasts.entry("id", "continue-listening")["entities"][0]["episode"]["title"],
        "Tides, Explained"
    );
}

#[tokio::test]
async fn a_series_has_its_books_in_order() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let series = client
        .call(
            "get_series",
            json!({"series_id": abs.ids.series["The Lantern Cycle"]}),
        )
        .await;
    let order = [
        "lantern1",
        "lantern2",
        "lantern2_5",
        "lantern4",
        "lantern10",
        "lantern_extra",
    ];
    assert_eq!(series["books"].each("id"), abs.ids.books(&order));
    assert_eq!(
        json!([
            series["name"],
            series["numBooks"],
            series["totalDurationSeconds"]
        ]),
        json!(["The Lantern Cycle", 6, 200_700])
    );
    assert_eq!(
        client
            .refused("get_series", json!({"series_id": UNKNOWN}))
            .await
            .code,
        "not_found"
    );

    let oz = abs
        .client_of("restricted")
        .await
        .call("get_series", json!({"series_id": abs.ids.series["Oz"]}))
        .await;
    assert_eq!(
        oz["books"].each("id"),
        abs.ids.books(&["oz1", "oz2", "oz3"])
    );
}

#[tokio::test]
async fn series_are_listed_with_their_totals_in_any_order() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let library = json!({"library_id": abs.ids.library("books")});
    let all = client.call("list_series", library.clone()).await;
    assert_eq!(
        all["results"].each("name"),
        abs.ids.series.keys().collect::<Vec<_>>()
    );
    let oz = all["results"].entry("name", "Oz");
    assert_eq!(
        json!([all["total"], oz["numBooks"], oz["totalDurationSeconds"]]),
        json!([7, 4, 63_000])
    );
    let longest = client
        .call(
            "list_series",
            library
                .clone()
                .with(json!({"sort": "totalDuration", "descending": true, "limit": 1})),
        )
        .await;
    assert_eq!(longest["results"].each("name"), ["The Lantern Cycle"]);
    client
        .refused("list_series", library.with(json!({"sort": "popularity"})))
        .await
        .mentions(&["numBooks", "addedAt"]);
}

#[tokio::test]
async fn authors_are_listed_whole_or_by_page() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let library = json!({"library_id": abs.ids.library("books")});
    let all = client.call("list_authors", library.clone()).await;
    assert_eq!(
        sorted(all["authors"].each("name")),
        abs.ids.authors.keys().collect::<Vec<_>>()
    );
    assert_eq!(
        all["authors"].entry("name", "Arthur Conan Doyle")["numBooks"],
        5
    );
    let page = client
        .call("list_authors", library.with(json!({"page": 1, "limit": 5})))
        .await;
    assert_eq!(
        (page["authors"].list(), &page["numAuthors"]),
        (&all["authors"].list()[5..10], &json!(24))
    );
}

#[tokio::test]
async fn an_author_comes_with_books_on_request() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let verne = json!({"author_id": abs.ids.authors["Jules Verne"]});
    let author = client.call("get_author", verne.clone()).await;
    assert_eq!(
        json!([author["name"], author["numBooks"], author["libraryItems"]]),
        json!(["Jules Verne", 2, null])
    );
    let with_books = verne.with(json!({"include_items": true}));
    let author = client.call("get_author", with_books.clone()).await;
    assert_eq!(
        sorted(author["libraryItems"].each("id")),
        sorted(abs.ids.books(&["leagues", "island"]))
    );
    let author = abs
        .client_of("restricted")
        .await
        .call("get_author", with_books)
        .await;
    assert_eq!(
        author["libraryItems"].each("id"),
        abs.ids.books(&["leagues"])
    );
}
