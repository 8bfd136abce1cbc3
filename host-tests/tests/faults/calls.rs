//! The calls that are put through faults, and the library that they start from.

use std::collections::HashSet;

use host_tests::epub::epub;
use host_tests::harness::{Abs, Scene};
use host_tests::ids::Account;
use host_tests::json::Json;
use host_tests::mock::Options;
use host_tests::mock::state::State;
use serde_json::{Value, json};

pub(crate) struct World {
    pub state: State,
    pub account: Account,
    pub calls: Vec<Call>,
    /// Every id that a call can find and has not made.
    pub ids: HashSet<String>,
    /// True answers of `/api/me`, an item, the list of libraries and a list of items.
    pub samples: [Value; 4],
}

pub(crate) struct Call {
    pub tool: &'static str,
    pub arguments: Value,
    pub needs: Needs,
}

/// What must have happened before a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Needs {
    Nothing,
    /// The same call, so that what it caches is there.
    Rehearsal,
    /// It takes a `document_id`.
    Document,
    /// It takes the `audiobook_id` of a book that has been uploaded, and not yet looked for.
    Upload,
    /// It takes the `undo_token` of a progress change.
    Change,
}

impl World {
    pub(crate) async fn new() -> Self {
        let abs = Abs::mocked(Options::default()).await;
        let (scene, ids) = (Scene::set(&abs).await, &abs.ids);
        let state = abs.mock().edit(|state| {
            state.user_mut(&scene.account.username).record["permissions"]["upload"] = json!(true);
            let ebook = epub("<h1>Of the Nature</h1><p>I call our world flat.</p>");
            state
                .files
                .insert(ids.book("ebook_only").into(), ebook.into());
            state.clone()
        });
        let mut rehearsed = scene.questions();
        rehearsed.retain(|(tool, _)| *tool != "mark_finished");
        let mut calls = scene.all_calls(&every_tool(&abs, &scene).await);
        // The lane supplies these ids, once it has made a document, an audiobook or a change.
        let mut take_calls_with = |argument: &str| {
            let taken = calls.extract_if(.., |(_, arguments)| {
                arguments
                    .as_object_mut()
                    .unwrap()
                    .remove(argument)
                    .is_some()
            });
            Vec::from_iter(taken)
        };
        let mut on_document = take_calls_with("document_id");
        let on_change = take_calls_with("undo_token");
        let on_upload = take_calls_with("audiobook_id");
        for (tool, arguments) in calls.iter_mut().chain(&mut on_document) {
            match *tool {
                "add_document" => arguments["library_item_id"] = json!(ids.book("ebook_only")),
                "create_audiobook" => arguments["add_to_library"] = json!(true),
                _ => {}
            }
        }
        let groups = [
            (Needs::Nothing, calls),
            (Needs::Nothing, further_calls(&abs, &scene)),
            (Needs::Rehearsal, rehearsed),
            (Needs::Document, on_document),
            (Needs::Upload, on_upload),
            (Needs::Change, on_change),
        ];
        let calls = groups.into_iter().flat_map(|(needs, calls)| {
            calls.into_iter().map(move |(tool, arguments)| Call {
                tool,
                arguments,
                needs,
            })
        });
        let samples = [
            scene.api.get("/api/me").await,
            scene
                .api
                .get(&format!("/api/items/{}", ids.book("walden")))
                .await,
            scene.api.get("/api/libraries").await,
            scene
                .api
                .get(&format!(
                    "/api/libraries/{}/items?limit=2",
                    ids.library("books")
                ))
                .await,
        ];
        Self {
            ids: ids_in(&state),
            state,
            calls: calls.collect(),
            samples,
            account: scene.account,
        }
    }
}

/// The tool list of a server that has narration too.
async fn every_tool(abs: &Abs, scene: &Scene) -> Value {
    let launch = abs
        .launch(&scene.account)
        .set("SPEECH_PROVIDERS", "mock")
        .set("SPEECH_MOCK_URL", &format!("{}/v1", abs.ids.url))
        .set("SPEECH_MOCK_MODELS", "small")
        .set("SPEECH_MOCK_VOICES", "ann");
    launch.connect().await.tools
}

/// Calls whose arguments make a tool send requests that its call in [`Scene`] does not.
fn further_calls(abs: &Abs, scene: &Scene) -> Vec<(&'static str, Value)> {
    let ids = &abs.ids;
    let library = || json!({"library_id": ids.library("books")});
    let (podcast, episode) = ids.episode("science", 2);
    vec![
        ("get_library_item", json!({"library_item_id": "Emma"})),
        ("get_series", json!({"series_id": "Oz"})),
        ("get_author", json!({"author_id": "Jules Verne"})),
        ("get_playlist", json!({"playlist_id": Scene::NAME})),
        (
            "list_library_items",
            library().with(json!({"filter_group": "authors", "filter_value": "Jules Verne"})),
        ),
        ("get_listening_stats", json!({"from": "2025-01-01"})),
        (
            "set_media_progress",
            json!({"library_item_id": ids.book("emma"), "current_time": 100, "is_finished": true}),
        ),
        (
            "set_media_progress",
            json!({"library_item_id": podcast, "episode_id": episode, "current_time": 5}),
        ),
        (
            "add_books_to_collection",
            json!({"collection_id": scene.collection, "library_item_ids": ids.books(&["walden", "emma"])}),
        ),
    ]
}

fn ids_in(state: &State) -> HashSet<String> {
    let items = state
        .items
        .iter()
        .flat_map(|item| item.episodes.iter().chain([&item.listed]));
    let groups = state.collections.iter().chain(&state.playlists);
    let records = [&state.libraries, &state.authors, &state.series]
        .into_iter()
        .flatten();
    let records = records
        .chain(items)
        .chain(groups.map(|group| &group.record));
    let progress = state.users.iter().flat_map(|user| &user.progress);
    records
        .chain(progress)
        .map(|record| record["id"].text().into())
        .collect()
}
