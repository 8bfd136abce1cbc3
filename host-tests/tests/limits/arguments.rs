//! The bounds on tools' arguments.

use host_tests::harness::modern;
use host_tests::json::Json;
use host_tests::mock::state::NewBook;
use serde_json::{Value, json};

use super::*;

/// A value that the schema allows.
fn allowed(schema: &Value) -> Value {
    match schema["type"].text() {
        "array" => json!([allowed(&schema["items"])]),
        "object" => {
            let required = schema["required"].texts().into_iter();
            Value::from_iter(required.map(|name| (name, allowed(&schema["properties"][name]))))
        }
        "integer" | "number" => json!(schema["minimum"].number()),
        "boolean" => json!(true),
        _ => json!(schema["enum"][0].as_str().unwrap_or("a")),
    }
}

/// For each upper bound in the schema, a value that is just past it and the bound.
fn just_past(schema: &Value) -> Vec<(Value, u64)> {
    let bound = |name: &str| schema[name].as_f64().map(|bound| bound as u64);
    let mut cases = Vec::new();
    match schema["type"].text() {
        "array" => {
            let most = bound("maxItems").unwrap_or_else(|| panic!("no bound on {schema}"));
            let entries = vec![allowed(&schema["items"]); most as usize + 1];
            cases.push((json!(entries), most));
            let inner = just_past(&schema["items"]).into_iter();
            cases.extend(inner.map(|(entry, bound)| (json!([entry]), bound)));
        }
        "object" => {
            for (name, field) in schema["properties"].as_object().into_iter().flatten() {
                let within = |(value, bound)| (allowed(schema).with(json!({name: value})), bound);
                cases.extend(just_past(field).into_iter().map(within));
            }
        }
        "string" => {
            // A longer text cannot be sent: the limit on a message comes first.
            let most = Some(bound("maxLength").unwrap_or(1000)).filter(|most| *most < 4_000_000);
            cases.extend(most.map(|most| (json!("é".repeat(most as usize + 1)), most)));
        }
        _ => cases.extend(bound("maximum").map(|most| (json!(most + 1), most))),
    }
    cases
}

#[tokio::test]
async fn every_bound_in_every_schema_holds_and_is_in_the_table() {
    let abs = mocked().await;
    let client = documents::with_speech(&abs, &abs.ids.url).connect().await;
    abs.mock().take_requests();
    let reference = include_str!("../../../docs/guide/tools.md");
    let (introduction, _) = reference.split_once("\n|").unwrap();
    for tool in client.tools.list() {
        let name = tool["name"].text();
        let (_, section) = reference.split_once(&format!("\n## {name}\n")).unwrap();
        let (section, _) = section.split_once("\nResult: ").unwrap();
        let figures = [introduction, section].map(|text| text.split(|c: char| !c.is_ascii_digit()));
        let figures = Vec::from_iter(figures.into_iter().flatten());
        for (arguments, bound) in just_past(&tool["inputSchema"]) {
            let failure = client.refused(name, arguments).await;
            assert_eq!(failure.code, "invalid_argument", "{name}");
            failure.mentions(&[&format!(" {bound}")]);
            assert!(
                figures.contains(&&*bound.to_string()),
                "docs/guide/tools.md lacks the bound {bound} of {name}"
            );
        }
    }
    assert!(abs.mock().take_requests().is_empty());
}

#[tokio::test]
async fn the_longest_lists_of_the_longest_names_are_answered() {
    let abs = mocked().await;
    let books = (0..2000).map(|n| NewBook::titled(&format!("The Common Book of {n}")));
    abs.mock().edit(|state| state.add_books(books));
    let client = capped(&abs).connect().await;
    let name = |n: usize, length: usize| {
        let words = (0..length).map(|word| format!("{n}the{word} of - (a) "));
        words.collect::<String>()[..length - 1].to_owned() + "x"
    };
    let names = |count, length| Value::from_iter((0..count).map(|n| name(n, length)));
    let checked = client.call("check_owned", json!({"titles": names(2000, 300)}));
    assert_eq!(checked.await["numMissing"], 2000);

    let found = client.call("search_library", json!({"q": name(0, 1000)}));
    assert_eq!(found.await["total"], 0);
    let marked = client.call("mark_finished", json!({"items": names(100, 1000)}));
    assert_eq!(marked.await["numFailed"], 100);
    let collection = &abs.ids.collections["detective"];
    for (tool, arguments) in [
        ("find_books", json!({"authors": names(20, 1000)})),
        (
            "add_books_to_collection",
            json!({"collection_id": collection, "library_item_ids": names(500, 1000)}),
        ),
        (
            "update_collection",
            json!({"collection_id": collection, "library_item_ids": names(5000, 800)}),
        ),
        (
            "update_collection",
            json!({"collection_id": collection, "library_item_ids": vec!["common"; 5000]}),
        ),
    ] {
        let failure = client.refused(tool, arguments).await;
        assert_eq!(failure.code, "not_found", "{failure:?}");
    }
}

#[tokio::test]
async fn a_prompt_takes_1000_characters() {
    let abs = mocked().await;
    let mut stdio = capped(&abs).start().await.stdio();
    let prompts = stdio.ask(&modern(1, "prompts/list", json!({}))).await;
    let mut prompts = prompts["result"]["prompts"].list().iter();
    let prompt = prompts.find(|prompt| prompt["arguments"][0]["name"] == "book");
    for (length, is_taken) in [(1000, true), (1001, false)] {
        let get =
            json!({"name": prompt.unwrap()["name"], "arguments": {"book": "é".repeat(length)}});
        let answer = stdio.ask(&modern(2, "prompts/get", get)).await;
        assert_eq!(answer["result"].is_object(), is_taken, "{answer}");
    }
}

#[tokio::test]
async fn four_ids_that_the_index_lacks_are_tried() {
    let abs = mocked().await;
    let copies_of = |book, count| {
        abs.mock()
            .edit(|state| state.add_copies(abs.ids.book(book), count))
    };
    let (hidden, shown) = (copies_of("island", 5), copies_of("leagues", 6));
    // In a smaller library, every page is checked.
    copies_of("oz1", 2000);
    let key = &abs.account("restricted").api_key;
    let launch = capped(&abs).secret("AUDIOBOOKSHELF_API_KEY", key);
    let client = launch.connect().await;
    client.call("find_books", json!({})).await;
    abs.mock().edit(|state| {
        // As many of one author are hidden as revealed, so that the index sees no change.
        for (id, other) in hidden.iter().zip(&shown) {
            state.item_mut(other).listed["media"]["tags"] = json!([]);
            state.item_mut(id).listed["media"]["tags"] = json!(["family"]);
        }
    });
    let marked = client.call("mark_finished", json!({"items": hidden})).await;
    assert_eq!([&marked["numFinished"], &marked["numFailed"]], [4, 1]);
}
