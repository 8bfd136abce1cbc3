//! The page `docs/guide/tools.md`.

use std::fmt::Write;

use serde_json::Value;

use super::{COMMAND, schema};
use crate::tools::args::MAX_TEXT_CHARS;
use crate::tools::{Access, Preset, Tool};

pub(super) fn page(tools: &[Tool]) -> Result<String, std::fmt::Error> {
    let mut page = String::from("# Tool reference\n\n");
    writeln!(page, "Generated from the registry by `{COMMAND}`.")?;
    writeln!(
        page,
        "[Arguments and results](results.md) has the rules that all tools share.\n\
         Those from `list_documents` on exist only with a [speech provider](narration.md).\n\
         A string takes at most {MAX_TEXT_CHARS} characters, unless its row gives another limit.\n"
    )?;
    writeln!(page, "| Tool | Access | Presets |\n|---|---|---|")?;
    for tool in tools {
        let presets = Preset::ALL
            .into_iter()
            .filter(|preset| tool.presets.contains(preset));
        let presets: Vec<_> = presets.map(Preset::name).collect();
        let access = match tool.access {
            Access::Read => "read",
            Access::Guarded => "write, asks first",
            Access::Spend => "write, asks first if large",
            _ => "write",
        };
        writeln!(
            page,
            "| [`{0}`](#{0}) | {access} | {1} |",
            tool.name,
            presets.join(", ")
        )?;
    }
    for tool in tools {
        writeln!(page, "\n## {}\n\n{}\n", tool.name, tool.description)?;
        let input = &schema::of_input(tool);
        if properties(input).next().is_some() {
            writeln!(page, "| Argument | Type | Notes |\n|---|---|---|")?;
            for (name, schema) in properties(input) {
                let notes = schema["description"].as_str().unwrap_or_default();
                writeln!(
                    page,
                    "| {} | {} | {notes} |",
                    field(input, name),
                    type_of(schema)
                )?;
            }
            writeln!(page)?;
        }
        let output = schema::of_output(tool);
        let shared = [
            "untrusted",
            "source",
            "truncated",
            "error",
            "confirmationRequired",
            "confirm_token",
        ];
        let keys = properties(&output).filter(|(name, _)| !shared.contains(&name.as_str()));
        let keys: Vec<_> = keys.map(|(name, _)| format!("`{name}`")).collect();
        writeln!(page, "Result: {}.", keys.join(", "))?;
    }
    Ok(page)
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

fn field(object: &Value, name: &str) -> String {
    let is_required = object["required"]
        .as_array()
        .is_some_and(|names| names.contains(&name.into()));
    format!("`{name}`{}", if is_required { " (required)" } else { "" })
}

fn type_of(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        let choices: Vec<_> = choices
            .iter()
            .map(|choice| format!("`{}`", choice.as_str().unwrap()))
            .collect();
        return choices.join(", ");
    }
    match schema["type"].as_str().unwrap() {
        "array" => format!("list{} of {}", bounds(schema), type_of(&schema["items"])),
        "object" => {
            let fields: Vec<_> = properties(schema)
                .map(|(name, inner)| field(schema, name) + &bounds(inner))
                .collect();
            format!("{{ {} }}", fields.join(", "))
        }
        kind => format!("{kind}{}", bounds(schema)),
    }
}

fn bounds(schema: &Value) -> String {
    let phrases = [
        ("minimum", "from", ""),
        ("maximum", "to", ""),
        ("maxItems", "of up to", ""),
        ("maxLength", "of up to", " characters"),
    ];
    let phrase = |(keyword, words, unit): (&str, &str, &str)| {
        Some(format!(" {words} {}{unit}", schema.get(keyword)?))
    };
    phrases.into_iter().filter_map(phrase).collect()
}
