//! What must hold for every result of every tool.

use serde_json::Value;

use crate::json::Json;

const RESULT_BYTES: usize = 100_000;

pub(super) fn no_secrets(text: &str, secrets: &[String]) {
    for secret in secrets {
        assert!(
            !text.contains(secret),
            "a credential appears in: {}",
            text.replace(secret, "<HERE>")
        );
    }
}

/// Checks a `tools/call` result against its tool's entry in `tools/list`, and returns its content.
pub(super) fn content(tool: &Value, result: &Value, secrets: &[String]) -> Value {
    let name = tool["name"].text();
    no_secrets(&result.to_string(), secrets);
    let text = result["content"].entry("type", "text")["text"].text();
    assert!(
        text.len() <= RESULT_BYTES,
        "{name} gave {} bytes",
        text.len()
    );
    let content: Value =
        serde_json::from_str(text).unwrap_or_else(|error| panic!("{name}: {error}: {text}"));
    assert!(is_minified(text), "{name}'s text is not minified: {text}");
    assert_eq!(
        content, result["structuredContent"],
        "{name}'s text and structuredContent differ"
    );
    if let Err(error) = validate(&tool["outputSchema"], &content) {
        panic!("{name}'s result does not fit its outputSchema: {error}\n{content}");
    }
    content
}

fn is_minified(json: &str) -> bool {
    let unescaped = json.replace("\\\\", "").replace("\\\"", "");
    unescaped
        .split('"')
        .step_by(2)
        .all(|between_strings| !between_strings.contains(char::is_whitespace))
}

fn validate(schema: &Value, value: &Value) -> Result<(), String> {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    compiler
        .add_resource("urn:tool", schema.clone())
        .map_err(|error| format!("{error:#}"))?;
    let index = compiler
        .compile("urn:tool", &mut schemas)
        .map_err(|error| format!("{error:#}"))?;
    schemas
        .validate(value, index)
        .map_err(|error| format!("{error:#}"))
}
