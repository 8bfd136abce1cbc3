//! The server, the user, and libraries with their summaries.

use host_tests::harness::Abs;
use host_tests::ids::UNKNOWN;
use host_tests::json::Json;
use serde_json::json;

use crate::sorted;

#[tokio::test]
async fn the_server_and_the_user_are_described() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let status = client.call("get_server_status", json!({})).await;
    assert_eq!(
        json!([status["serverVersion"], status["isInit"]]),
        json!([abs.ids.server_version, true])
    );

    let me = client.call("get_me", json!({})).await;
    assert_eq!(
        json!([
            me["username"],
            me["type"],
            me["numMediaProgresses"],
            me["numBookmarks"]
        ]),
        json!(["user", "user", 13, 3])
    );
    assert_eq!(
        json!([me["permissions"]["update"], me["permissions"]["delete"]]),
        json!([true, false])
    );

    // The harness also looks for the token's value.
    let full = client.call("get_me", json!({"detail": "full"})).await;
    assert_eq!(
        (full.get("token"), full["mediaProgress"].list().len()),
        (None, 13)
    );
}

#[tokio::test]
async fn a_user_gets_only_their_own_libraries() {
    let abs = Abs::start().await;
    let podcasts = json!({"library_id": abs.ids.library("podcasts")});
    let user = abs.client_of("user").await;
    let listed = user.call("list_libraries", json!({})).await;
    assert_eq!(
        listed["libraries"].each("name")[..2],
        ["Audiobooks", "Podcasts"]
    );
    assert_eq!(
        user.call("get_library", podcasts.clone()).await["mediaType"],
        "podcast"
    );
    assert_eq!(
        user.refused("get_library", json!({"library_id": UNKNOWN}))
            .await
            .code,
        "not_found"
    );

    let restricted = abs.client_of("restricted").await;
    assert_eq!(
        restricted.call("list_libraries", json!({})).await["libraries"].each("name"),
        ["Audiobooks"]
    );
    assert_eq!(
        restricted.refused("get_library", podcasts).await.code,
        "forbidden"
    );
}

#[tokio::test]
async fn statistics_and_filter_data_count_the_library() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let library = json!({"library_id": abs.ids.library("books")});
    let stats = client.call("get_library_stats", library.clone()).await;
    let totals = [
        "totalItems",
        "totalAuthors",
        "totalGenres",
        "totalDuration",
        "numAudioTracks",
    ]
    .map(|key| stats[key].number());
    assert_eq!(totals, [40.0, 24.0, 18.0, 450.0 * 3600.0, 46.0]);
    assert_eq!(stats["longestItems"][0]["title"], "Война и мир");

    let data = client.call("get_library_filter_data", library).await;
    assert_eq!(
        ["bookCount", "authorCount", "seriesCount"].map(|key| data[key].number()),
        [40.0, 24.0, 7.0]
    );
    assert_eq!(
        data["series"].entry("name", "Oz")["id"],
        abs.ids.series["Oz"]
    );
    assert_eq!(
        sorted(data["publishers"].texts()),
        ["Public Domain Audio", "Tern & Finch"]
    );
}

#[tokio::test]
async fn tags_and_genres_work_for_a_non_admin() {
    let abs = Abs::start().await;
    let (client, admin) = (abs.client_of("user").await, abs.api(abs.account("root")));
    for kind in ["tags", "genres"] {
        let listed = client.call(&format!("list_{kind}"), json!({})).await;
        assert_eq!(
            sorted(listed[kind].texts()),
            sorted(admin.get(&format!("/api/{kind}")).await[kind].texts())
        );
    }
}

#[tokio::test]
async fn summaries_show_only_what_a_restricted_user_can_see() {
    let abs = Abs::start().await;
    let client = abs.client_of("restricted").await;
    let tags = client.call("list_tags", json!({})).await;
    assert_eq!(
        sorted(tags["tags"].texts()),
        ["classic", "family", "名作", "🌙 bedtime"]
    );
    let genres = client.call("list_genres", json!({})).await;
    let visible = [
        "Children's",
        "Fables",
        "Fantasy",
        "Fiction > Sea Tales",
        "Mystery",
        "Märchen",
        "Science Fiction",
        "Whodunit?",
        "日本文学",
    ];
    assert_eq!(sorted(genres["genres"].texts()), visible);

    let library = json!({"library_id": abs.ids.library("books")});
    assert_eq!(
        client.call("get_library_stats", library.clone()).await["totalItems"],
        10
    );
    for (tool, arguments) in [
        ("get_library_stats", json!({})),
        ("get_library_filter_data", json!({})),
        ("get_personalized_shelves", json!({"limit": 50})),
        ("list_authors", json!({})),
        ("list_series", json!({})),
        ("list_collections", json!({})),
        ("search_library", json!({"q": "e", "limit": 100})),
    ] {
        let text = client
            .call(tool, library.clone().with(arguments))
            .await
            .to_string();
        for hidden in [
            "Moby-Dick",
            "Midnight Ledger",
            "Jane Austen",
            "Lantern Cycle",
            "Romance",
            "novella",
            "Éloïse",
        ] {
            assert!(!text.contains(hidden), "{tool} shows {hidden}");
        }
    }
}

#[tokio::test]
async fn a_restricted_users_podcasts_have_their_lengths() {
    let abs = Abs::start().await;
    let library = json!({"library_id": abs.ids.library("podcasts")});
    let mut totals = Vec::new();
    for may_see_explicit in [true, false] {
        let account = abs
            .new_user_with(json!({"accessExplicitContent": may_see_explicit}))
            .await;
        let client = abs.launch(&account).connect().await;
        let stats = client.call("get_library_stats", library.clone()).await;
        totals.push(json!([
            stats["totalDuration"],
            stats["longestItems"][0]["durationSeconds"],
            stats["longestItems"].each("id")
        ]));
    }
    assert_eq!(totals[0][0], 14520);
    assert_eq!(totals[0], totals[1]);
}
