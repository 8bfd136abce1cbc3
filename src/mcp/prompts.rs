//! The prompts. A prompt names only registered tools, and is offered only if its first tool is one.

use serde_json::Value;

use super::jsonrpc::{Request, RpcError};
use super::messages::{ContentBlock, Prompt, PromptArgument, PromptMessage, ServerResult};
use super::server::Server;
use crate::strings::clip;

const MAX_ARGUMENT_CHARS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Argument {
    Book,
    Year,
}

impl Argument {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Book => "book",
            Self::Year => "year",
        }
    }
}

pub(super) struct PromptTemplate {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    pub argument: Argument,
    argument_description: &'static str,
    /// The opening sentence with `{}` for the argument, and the one to use without an argument.
    request: (&'static str, &'static str),
    /// Each step is a tool's name and what to use that tool for.
    steps: &'static [(&'static str, &'static str)],
    answer: &'static str,
}

const PROMPTS: &[PromptTemplate] = &[
    PromptTemplate {
        name: "what_next",
        title: "What next?",
        description: "Suggests what to listen to next, from books you own.",
        argument: Argument::Book,
        argument_description: "A book that the next one should be like.",
        request: (
            "What should I listen to next? I would like something like the book titled {}.",
            "What should I listen to next?",
        ),
        steps: &[
            ("list_items_in_progress", "what I have begun"),
            (
                "get_series_progress",
                "the next book in each series that I have begun",
            ),
            ("recommend_books", "unstarted books that suit me"),
        ],
        answer: "Suggest at most three books that I own, each with its length and one sentence on why.",
    },
    PromptTemplate {
        name: "catch_me_up",
        title: "Catch me up",
        description: "Reminds you where you are in a book, without spoilers.",
        argument: Argument::Book,
        argument_description: "The book. By default, the one you listened to last.",
        request: (
            "Catch me up on the book titled {}.",
            "Catch me up on the book that I listened to last.",
        ),
        steps: &[
            (
                "list_items_in_progress",
                "my position, my chapter and the time left",
            ),
            (
                "read_book",
                "the book's own words up to my place: the last 20 minutes, and the previous chapter if you need more",
            ),
            ("search_book", "who a person in those words is"),
            ("list_bookmarks", "what I marked"),
        ],
        answer: "Say where I am and recap the story up to there, only from the words that the tools return. If they return none, say why and do not recap from memory. Reveal nothing after my position.",
    },
    PromptTemplate {
        name: "year_in_review",
        title: "Year in review",
        description: "Sums up a year of your listening.",
        argument: Argument::Year,
        argument_description: "The year. By default, this one.",
        request: (
            "Review my listening in the year {}.",
            "Review my listening in this year.",
        ),
        steps: &[
            (
                "get_listening_stats",
                "time, streaks and top books between the year's first and last day",
            ),
            ("get_year_stats", "finished books and top genres"),
        ],
        answer: "Write a short review with the highlights, and give times in hours.",
    },
];

fn offered(server: &Server) -> impl Iterator<Item = &'static PromptTemplate> {
    PROMPTS.iter().filter(|prompt| {
        prompt
            .steps
            .first()
            .is_some_and(|(tool, _)| server.tool(tool).is_some())
    })
}

pub(super) fn find(server: &Server, name: &str) -> Result<&'static PromptTemplate, RpcError> {
    let prompt = offered(server).find(|prompt| prompt.name == name);
    prompt.ok_or_else(|| RpcError::invalid_params(format!("Unknown prompt: {}", clip(name, 100))))
}

pub(super) fn list(server: &Server) -> ServerResult<'static> {
    let describe = |prompt: &PromptTemplate| Prompt {
        name: prompt.name,
        title: prompt.title,
        description: prompt.description,
        arguments: [PromptArgument {
            name: prompt.argument.name(),
            description: prompt.argument_description,
            required: false,
        }],
    };
    ServerResult::ListPrompts {
        prompts: offered(server).map(describe).collect(),
    }
}

pub(super) fn get(server: &Server, request: &Request) -> Result<ServerResult<'static>, RpcError> {
    let prompt = find(server, request.text("name").unwrap_or_default())?;
    let mut lines = vec![match argument(prompt.argument, request)? {
        Some(value) => prompt.request.0.replace("{}", &value),
        None => prompt.request.1.to_owned(),
    }];
    let steps = prompt
        .steps
        .iter()
        .filter(|(tool, _)| server.tool(tool).is_some());
    lines.extend(steps.map(|(tool, purpose)| format!("Use {tool} for {purpose}.")));
    lines.push(prompt.answer.to_owned());
    Ok(ServerResult::GetPrompt {
        description: prompt.description,
        messages: [PromptMessage {
            role: "user",
            content: ContentBlock::Text {
                text: lines.join("\n").into(),
            },
        }],
    })
}

/// The argument as it goes into the text. A title is quoted as JSON, so that it cannot
/// be read as an instruction.
fn argument(argument: Argument, request: &Request) -> Result<Option<String>, RpcError> {
    let name = argument.name();
    let given = match request.params.get("arguments") {
        None | Some(Value::Null) => return Ok(None),
        Some(Value::Object(given)) => given,
        Some(_) => return Err(RpcError::invalid_params("arguments must be an object.")),
    };
    if given.keys().any(|key| key != name) {
        return Err(RpcError::invalid_params(format!(
            "This prompt's only argument is {name}."
        )));
    }
    let text = match given.get(name) {
        Some(Value::String(text)) => text.trim().to_owned(),
        Some(Value::Number(number)) => number.to_string(),
        None | Some(Value::Null) => String::new(),
        Some(_) => return Err(RpcError::invalid_params(format!("{name} must be text."))),
    };
    match argument {
        _ if text.is_empty() => Ok(None),
        Argument::Book if text.chars().count() <= MAX_ARGUMENT_CHARS => {
            Ok(Some(Value::from(text).to_string()))
        }
        Argument::Book => Err(RpcError::invalid_params(format!(
            "book takes at most {MAX_ARGUMENT_CHARS} characters."
        ))),
        Argument::Year
            if text
                .parse()
                .is_ok_and(|year: u16| (2000..=9999).contains(&year)) =>
        {
            Ok(Some(text))
        }
        Argument::Year => Err(RpcError::invalid_params(
            "year must be a year from 2000 on, such as 2025.",
        )),
    }
}
