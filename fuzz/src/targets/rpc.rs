//! What a client sends: JSON-RPC, revisions, resource addresses, prompts and every tool's arguments.
//!
//! Each line is a message or, if it starts with a letter, `TOOL ARGUMENTS`.

use audiobookshelf_mcp::tools::registry;
use serde_json::Value;

use crate::world::{Conversation, assert_no_secret, recorded};

const MAX_LINES: usize = 4;

pub(crate) fn check(input: &[u8]) {
    let mut conversation = Conversation::start(|request| recorded::answer(&request, &[]));
    for line in input.split(|byte| *byte == b'\n').take(MAX_LINES) {
        if line.first().is_some_and(u8::is_ascii_lowercase) {
            let line = String::from_utf8_lossy(line);
            conversation.call(&line);
            clean_arguments_stay_as_they_are(&line);
        } else {
            a_request_gets_one_answer(&mut conversation, line);
        }
    }
    assert_no_secret(&conversation.into_output(), input);
}

fn a_request_gets_one_answer(conversation: &mut Conversation, line: &[u8]) {
    let answers = conversation.send(line);
    let sent: Value = serde_json::from_slice(line).unwrap_or_default();
    if sent["method"].is_string() && (sent["id"].is_string() || sent["id"].is_number()) {
        let mut answers = answers.iter().filter(|answer| answer.get("id").is_some());
        let answer = answers.next().expect("an answer");
        let is_dialog = answer["method"] == "elicitation/create";
        assert!(answer["id"] == sent["id"] || is_dialog, "{answer}");
        assert_eq!(answers.next(), None);
    }
}

/// A confirmation is bound to the cleaned arguments, which a model may copy into its next call.
fn clean_arguments_stay_as_they_are(line: &str) -> Option<()> {
    let (name, arguments) = line.split_once(' ')?;
    let tool = registry().into_iter().find(|tool| tool.name == name)?;
    let cleaned = tool.clean_arguments(arguments.into()).ok()?;
    assert_eq!(tool.clean_arguments(cleaned.clone().into()), Ok(cleaned));
    Some(())
}
