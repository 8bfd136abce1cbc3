//! Makes the committed files that derive from the tools' types, and fails if one is stale.

mod reference;
mod schema;

use std::path::Path;
use std::{env, fs};

use serde_json::json;

pub(super) use self::schema::plain;
use super::{Tool, registry};

const COMMAND: &str = "REGENERATE=1 cargo test -p audiobookshelf-mcp-core generated";

#[test]
fn the_schemas_are_current() {
    let line = |tool: &Tool| {
        let (input, output) = (schema::of_input(tool), schema::of_output(tool));
        // The Wassette adapter is generated from this file, and needs the description and access.
        let schemas = json!({
            "tool": tool.name,
            "description": tool.description,
            "access": format!("{:?}", tool.access),
            "input": input,
            "output": output,
        });
        format!("{schemas}\n")
    };
    let lines: String = registry().iter().map(line).collect();
    assert_current("src/tools/schemas.jsonl", &lines);
}

#[test]
fn the_tool_reference_is_current() {
    assert_current(
        "docs/guide/tools.md",
        &reference::page(&registry()).unwrap(),
    );
}

fn assert_current(file: &str, generated: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if env::var_os("REGENERATE").is_some() {
        fs::write(&path, generated).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap();
    assert!(committed == generated, "{file} is stale. Run: {COMMAND}");
}
