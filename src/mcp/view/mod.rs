//! The MCP Apps view: one page that draws a result as a shelf of covers or as a chart.

use serde_json::{Value, json};

pub const URI: &str = "ui://audiobookshelf/view.html";
pub const EXTENSION: &str = "io.modelcontextprotocol/ui";
const MEDIA_TYPE: &str = "text/html;profile=mcp-app";

const PAGE: &str = concat!(
    r#"<!doctype html><html lang="en"><meta charset="utf-8"><title>Audiobookshelf</title>"#,
    r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#,
    // Whatever the host allows, the page makes no requests: covers come through the host.
    r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; "#,
    r#"img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">"#,
    "<style>",
    include_str!("view.css"),
    r#"</style><main></main><script type="module">"#,
    include_str!("view.js"),
    "</script></html>",
);

pub fn is_supported_by(client_capabilities: &Value) -> bool {
    let media_types = client_capabilities["extensions"][EXTENSION]["mimeTypes"].as_array();
    media_types.is_some_and(|types| types.iter().any(|name| name == MEDIA_TYPE))
}

/// The `_meta` of a tool whose results the view can draw.
pub fn tool_meta() -> Value {
    json!({"ui": {"resourceUri": URI}})
}

pub fn describe() -> Value {
    json!({"uri": URI, "name": "view", "description": "Draws book lists and listening statistics.", "mimeType": MEDIA_TYPE})
}

pub fn contents() -> Value {
    json!({"uri": URI, "mimeType": MEDIA_TYPE, "text": PAGE, "_meta": {"ui": {"prefersBorder": true}}})
}
