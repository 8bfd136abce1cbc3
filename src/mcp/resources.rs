//! Resources: an item, its cover, what is in progress, and the view.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::internal_call::{call_tool, structured_content};
use super::jsonrpc::{Request, RpcError};
use super::messages::{ErrorData, Resource, ResourceContents, ResourceTemplate, ServerResult};
use super::peer::Peer;
use super::server::Server;
use super::view;
use crate::strings::clip;

/// The one variable of the templates: an item's id or title.
pub(super) const VARIABLE: &str = "item";
const PLACEHOLDER: &str = "{item}";
/// Before 2026-07-28, a missing resource had a code of its own.
const LEGACY_NOT_FOUND: i32 = -32002;

/// A resource whose contents are one tool's result. It exists only while that tool is registered.
struct ToolResource {
    uri: &'static str,
    tool: &'static str,
    name: &'static str,
    description: &'static str,
    media_type: &'static str,
}

const RESOURCES: &[ToolResource] = &[
    ToolResource {
        uri: "audiobookshelf://in-progress",
        tool: "list_items_in_progress",
        name: "in-progress",
        description: "What you are listening to, with positions and time left.",
        media_type: "application/json",
    },
    ToolResource {
        uri: "audiobookshelf://item/{item}",
        tool: "get_library_item",
        name: "item",
        description: "A book or podcast, by id or title.",
        media_type: "application/json",
    },
    ToolResource {
        uri: "audiobookshelf://item/{item}/cover",
        tool: "get_cover",
        name: "cover",
        description: "The cover of a book or podcast, by id or title.",
        media_type: "image/jpeg",
    },
];

impl ToolResource {
    fn is_template(&self) -> bool {
        self.uri.contains(PLACEHOLDER)
    }

    /// The tool's arguments, if `uri` is an address of this resource.
    fn arguments(&self, uri: &str) -> Option<Value> {
        let Some((before, after)) = self.uri.split_once(PLACEHOLDER) else {
            return (uri == self.uri).then(|| json!({}));
        };
        let item = uri
            .strip_prefix(before)?
            .strip_suffix(after)
            .filter(|item| !item.contains('/'))?;
        Some(json!({"library_item_id": percent_decode_str(item).decode_utf8().ok()?}))
    }
}

fn registered(server: &Server) -> impl Iterator<Item = &'static ToolResource> {
    RESOURCES
        .iter()
        .filter(|resource| server.tool(resource.tool).is_some())
}

pub(super) fn list(server: &Server) -> ServerResult<'static> {
    let fixed = registered(server).filter(|resource| !resource.is_template());
    let fixed = fixed.map(|resource| Resource {
        uri: resource.uri,
        name: resource.name,
        description: resource.description,
        mime_type: resource.media_type,
    });
    ServerResult::ListResources {
        resources: fixed.chain([view::RESOURCE]).collect(),
    }
}

pub(super) fn templates(server: &Server) -> ServerResult<'static> {
    let templates = registered(server).filter(|resource| resource.is_template());
    let templates = templates.map(|resource| ResourceTemplate {
        uri_template: resource.uri,
        name: resource.name,
        description: resource.description,
        mime_type: resource.media_type,
    });
    ServerResult::ListResourceTemplates {
        resource_templates: templates.collect(),
    }
}

pub(super) fn has_template(server: &Server, uri: &str) -> bool {
    registered(server).any(|resource| resource.is_template() && resource.uri == uri)
}

pub(super) async fn read<'a>(
    server: &Rc<Server>,
    peer: &Peer,
    request: &'a Request,
) -> Result<ServerResult<'a>, RpcError> {
    let uri = request.text("uri");
    let uri = uri.ok_or_else(|| RpcError::invalid_params("params needs a uri."))?;
    if uri == view::URI {
        return Ok(ServerResult::ReadResource {
            contents: [view::contents()],
        });
    }
    let code = if peer.client.revision.is_stateless() {
        RpcError::INVALID_PARAMS
    } else {
        LEGACY_NOT_FOUND
    };
    let not_found = |message: &str| {
        RpcError::new(code, message).with_data(ErrorData::ResourceNotFound {
            uri: clip(uri, 1000),
        })
    };
    let unknown = || not_found("Resource not found");
    let (resource, arguments) = RESOURCES
        .iter()
        .find_map(|resource| Some((resource, resource.arguments(uri)?)))
        .ok_or_else(unknown)?;
    let result = call_tool(server, peer, resource.tool, arguments)
        .await?
        .ok_or_else(unknown)?;
    if result.is_error {
        let error = &structured_content(&result)["error"];
        let message = error["message"].as_str().unwrap_or_default();
        return Err(match error["code"].as_str() {
            Some("not_found" | "forbidden" | "ambiguous" | "invalid_argument") => {
                not_found(message)
            }
            _ => RpcError::new(RpcError::INTERNAL_ERROR, message),
        });
    }
    let (mime_type, text, blob) = match &result.image {
        Some(image) => (
            image.media_type,
            None,
            Some(BASE64_STANDARD.encode(&image.bytes)),
        ),
        None => (
            resource.media_type,
            Some(result.json.get().to_owned()),
            None,
        ),
    };
    Ok(ServerResult::ReadResource {
        contents: [ResourceContents {
            uri,
            mime_type,
            text,
            blob,
            meta: None,
        }],
    })
}
