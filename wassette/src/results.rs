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
    "skipped/*/reason",
    "truncated/message",
    "warning",
];
/// A chapter's detail begins with an argument's name, and may go on with a title.
const CANDIDATE_DETAILS: &str = "error/candidates/*/detail";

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
    respell_calls_and_keys(result, tools, &names);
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

/// A result may hold a whole call to make next, and has an argument's name as the key of a value
/// to pass on, such as `confirm_token`.
fn respell_calls_and_keys(value: &mut Value, tools: &[Tool], names: &Names) {
    if let Some(arguments) = value.get("arguments")
        && let Some(tool) = tools.iter().find(|tool| value["tool"] == *tool.name)
    {
        let arguments = for_wassette(arguments, &tool.input);
        *value = json!({"tool": function_name(&tool.name), "arguments": arguments});
        return;
    }
    match value {
        Value::Array(entries) => {
            for entry in entries {
                respell_calls_and_keys(entry, tools, names);
            }
        }
        Value::Object(fields) => {
            for (key, mut field) in take(fields) {
                respell_calls_and_keys(&mut field, tools, names);
                fields.insert(names.respell_word(&key).into(), field);
            }
        }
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
