//! The server's tools, and the WIT type for each schema. The build script uses this file too.

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub(crate) struct Tool {
    #[serde(rename = "tool")]
    pub name: String,
    pub input: Value,
}

/// The registry as JSON, with a line for each tool.
pub(crate) const LINES: &str = include_str!("../../src/tools/schemas.jsonl");

pub(crate) fn tools() -> Vec<Tool> {
    let parse = |line| serde_json::from_str(line).expect("schemas.jsonl is generated");
    LINES.lines().map(parse).collect()
}

/// An argument of a tool, or a field of an object.
pub(crate) struct Field<'a> {
    pub name: &'a str,
    pub schema: &'a Value,
}

pub(crate) fn fields(object: &Value) -> Vec<Field<'_>> {
    let properties = object["properties"].as_object().into_iter().flatten();
    properties
        .map(|(name, schema)| Field { name, schema })
        .collect()
}

pub(crate) enum Type<'a> {
    Boolean,
    Integer,
    Number,
    Text,
    /// An object whose fields the schema does not list. WIT has no such type, so it is passed as text.
    Json,
    Enum,
    /// A list, with the schema of its entries.
    List(&'a Value),
    Record,
}

impl<'a> Type<'a> {
    pub(crate) fn of(schema: &'a Value) -> Self {
        match schema["type"].as_str() {
            Some("boolean") => Self::Boolean,
            Some("integer") => Self::Integer,
            // A number without an upper bound is a position, which may be given as "1:02:03".
            Some("number") if schema["maximum"].is_number() => Self::Number,
            Some("array") => Self::List(&schema["items"]),
            Some("object") if fields(schema).is_empty() => Self::Json,
            Some("object") => Self::Record,
            _ if is_wit_enum(&choices(schema)) => Self::Enum,
            _ => Self::Text,
        }
    }
}

pub(crate) fn choices(schema: &Value) -> Vec<&str> {
    let choices = schema["enum"].as_array().into_iter().flatten();
    choices.filter_map(Value::as_str).collect()
}

/// Results repeat choices such as `not_started`, and Wassette would refuse one that WIT spells differently.
fn is_wit_enum(choices: &[&str]) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|first: char| first.is_ascii_lowercase())
            && word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9'))
    };
    !choices.is_empty() && choices.iter().all(|choice| choice.split('-').all(is_word))
}
