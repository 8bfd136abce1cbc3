//! Arguments as models really send them.

use host_tests::harness::{Abs, Outcome, Scene};
use host_tests::json::Json;
use serde_json::{Value, json};

use crate::mock_or_skip;

#[tokio::test]
async fn whatever_has_one_meaning_is_accepted() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    let library = abs.ids.library("books");
    let clean = json!({"library_id": library, "limit": 3, "page": 1, "sort": "media.duration", "descending": true, "detail": "compact"});
    let expected = client.call("list_library_items", clean.clone()).await;
    for loose in [
        json!({"limit": "3", "page": " 1 ", "descending": "true"}),
        json!({"limit": 3.0, "detail": "Compact"}),
        json!({"library_id": format!(" {} ", library.to_uppercase())}),
    ] {
        assert_eq!(
            client
                .call("list_library_items", clean.clone().with(loose.clone()))
                .await,
            expected,
            "{loose}"
        );
    }

    let items = scene.entries(&["emma"]).to_string();
    client
        .call(
            "add_items_to_playlist",
            json!({"playlist_id": scene.playlist, "items": items}),
        )
        .await;
    let playlist = scene
        .api
        .get(&format!("/api/playlists/{}", scene.playlist))
        .await;
    assert_eq!(
        playlist["items"].each("libraryItemId"),
        abs.ids.books(&["oz1", "oz2", "oz3", "emma"])
    );

    let year = client
        .call(
            "search_library",
            json!({"library_id": library, "q": 9_780_000_000_019_u64}),
        )
        .await;
    assert_eq!(year["book"].each("title"), ["A Study in Scarlet"]);
}

#[tokio::test]
async fn an_empty_or_null_optional_argument_is_absent() {
    let abs = mock_or_skip!();
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    let updates = [
        (
            "update_collection",
            json!({"collection_id": scene.collection, "name": "Renamed"}),
        ),
        (
            "update_playlist",
            json!({"playlist_id": scene.playlist, "name": "Renamed"}),
        ),
    ];
    for (tool, arguments) in scene.reads().into_iter().chain(updates) {
        let mut expected = client.call(tool, arguments.clone()).await;
        expected.remove(&["loadedAt", "lastUpdate", "previous"]);
        for filler in [json!(""), Value::Null] {
            let declared = client.tools.entry("name", tool)["inputSchema"]["properties"]
                .as_object()
                .into_iter()
                .flatten();
            let filled = Value::from_iter(declared.map(|(name, _)| (name, filler.clone())))
                .with(arguments.clone());
            let mut result = client.call(tool, filled).await;
            result.remove(&["loadedAt", "lastUpdate", "previous"]);
            assert_eq!(result, expected, "{tool} with {filler}");
        }
    }
    let collection = scene
        .api
        .get(&format!("/api/collections/{}", scene.collection))
        .await;
    assert_eq!(collection["description"], "As first written.");
}

#[tokio::test]
async fn a_misspelt_argument_is_refused_with_the_valid_ones() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let (client, before) = (abs.client(&scene.account).await, scene.snapshot().await);
    for (tool, arguments) in scene.all_calls(&client.tools) {
        let valid = client.tools.entry("name", tool)["inputSchema"]["properties"]
            .as_object()
            .into_iter()
            .flatten();
        let failure = client
            .refused(tool, arguments.with(json!({"limmit": 5})))
            .await;
        failure
            .mentions(&["limmit"])
            .mentions(&valid.map(|(name, _)| name.as_str()).collect::<Vec<_>>());
    }
    let nested = json!([{"library_item_id": abs.ids.book("emma"), "episod_id": "x"}]);
    let failure = client
        .refused(
            "add_items_to_playlist",
            json!({"playlist_id": scene.playlist, "items": nested}),
        )
        .await;
    failure.mentions(&["episod_id", "episode_id"]);
    assert_eq!(scene.snapshot().await, before);
}

#[tokio::test]
async fn a_missing_or_impossible_value_is_refused_by_name() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    client
        .refused("get_library_item", json!({}))
        .await
        .mentions(&["library_item_id"]);
    client
        .refused("get_year_stats", json!({"year": 1999}))
        .await
        .mentions(&["year"]);
    for (name, value) in [
        ("limit", json!(101)),
        ("limit", json!(0)),
        ("limit", json!(-1)),
        ("limit", json!(2.5)),
        ("limit", json!("many")),
        ("page", json!(-1)),
        ("descending", json!("sideways")),
        ("detail", json!("verbose")),
    ] {
        let failure = client
            .refused(
                "list_library_items",
                json!({"library_id": abs.ids.library("books"), name: value}),
            )
            .await;
        assert_eq!(failure.mentions(&[name]).code, "invalid_argument");
    }
}

#[tokio::test]
async fn an_id_cannot_change_the_path_that_it_enters() {
    let abs = mock_or_skip!();
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    abs.mock().take_requests();
    for (tool, arguments) in scene.all_calls(&client.tools) {
        for name in arguments
            .as_object()
            .unwrap()
            .keys()
            .filter(|name| name.ends_with("_id"))
        {
            let id = arguments[name].text();
            for odd in [
                "..".into(),
                "../stray".into(),
                format!("{id}/stray"),
                format!("{id}?stray=1"),
                format!("{id}&stray=1"),
                "%2e%2e%2fstray".into(),
            ] {
                client
                    .refused(tool, arguments.clone().with(json!({name: odd})))
                    .await;
            }
        }
    }
    for request in abs.mock().take_requests() {
        // An unknown name is searched for, and must stay inside that one value.
        let query = request
            .query
            .split('&')
            .filter(|pair| !pair.starts_with("q="));
        let target = format!("{}?{}", request.path, Vec::from_iter(query).join("&"));
        assert!(
            !request.is_write() && !target.contains("stray") && !target.contains(".."),
            "{target}"
        );
    }
}

#[tokio::test]
async fn no_arguments_make_audiobookshelf_exit() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let huge = [
        json!(u32::MAX),
        json!(i64::MAX),
        json!(u64::MAX),
        json!(1e300),
        json!("99999999999999999999"),
    ];
    let mut attempts = vec![
        json!({"filter_group": "genres", "filter_value": "100%"}),
        json!({"filter_group": "genres.%", "filter_value": "%"}),
        json!({"filter_group": "publishedDecades", "filter_value": "the nineties"}),
        json!({"filter_group": "publishedDecades", "filter_value": "9".repeat(400)}),
        json!({"filter_group": "series", "filter_value": "no-series", "sort": "sequence"}),
        json!({"filter_group": "series", "filter_value": "No-Series", "sort": "sequence", "collapse_series": true}),
        json!({"filter_group": "missing", "filter_value": "series", "sort": "sequence"}),
        json!({"sort": "progress", "collapse_series": true}),
    ];
    attempts.extend(huge.iter().map(|page| json!({"page": page, "limit": 100})));
    for library in ["books", "podcasts"].map(|key| json!({"library_id": abs.ids.library(key)})) {
        for attempt in &attempts {
            client
                .outcome("list_library_items", library.clone().with(attempt.clone()))
                .await;
        }
        for tool in [
            "list_series",
            "list_authors",
            "list_recent_episodes",
            "list_collections",
            "list_playlists",
        ] {
            for page in &huge {
                client
                    .outcome(
                        tool,
                        library.clone().with(json!({"page": page, "limit": 100})),
                    )
                    .await;
            }
        }
        for q in [
            "%",
            "'",
            "\\",
            "a\0b",
            "?",
            ":limit",
            "\\' :unknown $unknown",
            "$1",
            &"long ".repeat(5000),
        ] {
            client
                .outcome("search_library", library.clone().with(json!({"q": q})))
                .await;
        }
    }
    let scene = Scene::set(&abs).await;
    let writer = abs.client(&scene.account).await;
    let odd = "a\0b \\' :unknown $unknown";
    for (tool, arguments) in [
        (
            "update_collection",
            json!({"collection_id": scene.collection, "name": odd, "description": odd}),
        ),
        (
            "update_playlist",
            json!({"playlist_id": scene.playlist, "name": odd, "description": odd}),
        ),
        (
            "create_playlist",
            json!({"library_id": abs.ids.library("books"), "name": odd, "description": odd}),
        ),
        (
            "create_bookmark",
            json!({"library_item_id": abs.ids.book("emma"), "time": 1, "title": odd}),
        ),
    ] {
        writer.outcome(tool, arguments).await;
    }
    let alive = client.outcome("get_server_status", json!({})).await;
    assert!(matches!(alive, Outcome::Done(_)), "{alive:?}");
}
