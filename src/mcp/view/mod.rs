//! The MCP Apps view: one page that draws a result as a grid of covers or as a chart.

use serde_json::Value;

use super::messages::{Resource, ResourceContents, UiMeta};

pub(super) const URI: &str = "ui://audiobookshelf/view.html";
const EXTENSION: &str = "io.modelcontextprotocol/ui";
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

pub(super) fn is_supported_by(client_capabilities: &Value) -> bool {
    let media_types = client_capabilities["extensions"][EXTENSION]["mimeTypes"].as_array();
    media_types.is_some_and(|types| types.iter().any(|name| name == MEDIA_TYPE))
}

/// The `_meta` of a tool whose results the view can draw.
pub(super) const TOOL_META: UiMeta = UiMeta::Tool { resource_uri: URI };

pub(super) const RESOURCE: Resource = Resource {
    uri: URI,
    name: "view",
    description: "Draws book lists and listening statistics.",
    mime_type: MEDIA_TYPE,
};

pub(super) fn contents() -> ResourceContents<'static> {
    ResourceContents {
        uri: URI,
        mime_type: MEDIA_TYPE,
        text: Some(PAGE.to_owned()),
        blob: None,
        meta: Some(UiMeta::Resource {
            prefers_border: true,
        }),
    }
}
