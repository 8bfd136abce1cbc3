//! Rewrites a result so that it names tools and arguments as Wassette's user sees them.
//!
//! Only the places listed here are changed, because any other text may be a title or a book's words.

use std::mem::take;

use serde_json::{Value, json};

use crate::arguments::for_wassette;
use crate::names::{Names, function_name};
use crate::registry::Tool;

/// The fields that hold the server's own sentences. `*` is every entry of a list.
const SENTENCES: &[&str] = &[
    "bookmarks/*/noWordsBecause",
    "collections/*/more",
    "error/message",
    "failure",
    "libraryFailure",
    "message",
    "more",
    "note",
    "playlists/*/more",
    "question",
    "retrying",
    "searchNote",
    "skipped/*/reason",
    "truncated/message",
    "warning",
];
/// A chapter's detail begins with an argument's name, and may go on with a title.
const CANDIDATE_DETAILS: &str = "error/candidates/*/detail";
/// These hold arguments for another tool: episodes for a playlist, or what a write replaced.
const ARGUMENTS: &[&str] = &["/items", "/previous", "/error/previous"];

pub(crate) fn respell(result: &mut Value, tools: &[Tool]) {
    let names = Names::of(tools);
    for path in SENTENCES {
        replace_texts(result, path, &|text| names.respell(text));
    }
    replace_texts(
        result,
        CANDIDATE_DETAILS,
        &|text| match text.split_once(' ') {
            Some((first, rest)) => format!("{} {rest}", names.respell_word(first)),
            None => text.into(),
        },
    );
    respell_calls(result, tools);
    respell_own_keys(result, &names);
    for pointer in ARGUMENTS {
        if let Some(arguments) = result.pointer_mut(pointer) {
            respell_all_keys(arguments, &names);
        }
    }
}

fn replace_texts(value: &mut Value, path: &str, replace: &dyn Fn(&str) -> String) {
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    match (value, step) {
        (Value::String(text), "") => *text = replace(text),
        (Value::Array(entries), "*") => {
            for entry in entries {
                replace_texts(entry, rest, replace);
            }
        }
        (value, name) => {
            if let Some(field) = value.get_mut(name) {
                replace_texts(field, rest, replace);
            }
        }
    }
}

/// Rewrites each call that the result offers as the next one, so that it can be sent as it is.
fn respell_calls(value: &mut Value, tools: &[Tool]) {
    if let Some(arguments) = value.get("arguments")
        && let Some(tool) = tools.iter().find(|tool| value["tool"] == *tool.name)
    {
        let arguments = for_wassette(arguments, &tool.input);
        *value = json!({"tool": function_name(&tool.name), "arguments": arguments});
    } else if let Value::Object(fields) = value {
        for field in fields.values_mut() {
            respell_calls(field, tools);
        }
    }
}

/// A value to pass on has its argument's name as its key, as `confirm_token` does.
fn respell_own_keys(value: &mut Value, names: &Names) {
    if let Value::Object(fields) = value {
        for (key, field) in take(fields) {
            fields.insert(names.respell_word(&key).into(), field);
        }
    }
}

fn respell_all_keys(value: &mut Value, names: &Names) {
    respell_own_keys(value, names);
    let respell = |inner| respell_all_keys(inner, names);
    match value {
        Value::Array(entries) => entries.iter_mut().for_each(respell),
        Value::Object(fields) => fields.values_mut().for_each(respell),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::registry::tools;

    #[test]
    fn only_the_servers_own_words_change() {
        let result = |tool: &str, argument: &str| {
            json!({
                "note": format!("Use {tool}."),
                "text": "Use get_me.",
                "understood": {"episode_id": "get_me"},
                "results": [{"title": "get_me", "note": "Use get_me."}],
                "skipped": [{"reason": format!("needs {argument}")}],
                "previous": {"name": "episode_id", "items": [{argument: "episode_id"}]},
                "error": {"candidates": [{"name": "get_me", "detail": format!("{argument} 2, in get_me")}]},
            })
        };
        let mut respelled = result("get_me", "episode_id");
        respell(&mut respelled, &tools());
        assert_eq!(
            respelled.to_string(),
            result("abs-get-me", "episode-id").to_string()
        );
    }
}
