//! Resources: an item, its cover, what is in progress, and the view.

use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::lookup::{content, look_up};
use super::{Peer, Request, RpcError, Server, view};
use crate::strings::clip;

/// The one variable of the templates: an item's id or title.
pub const VARIABLE: &str = "item";
const PLACEHOLDER: &str = "{item}";
/// Before 2026-07-28, a missing resource had a code of its own.
const OLD_NOT_FOUND: i32 = -32002;

/// One tool's result under an address. It exists only while that tool is registered.
struct Resource {
    uri: &'static str,
    tool: &'static str,
    name: &'static str,
    description: &'static str,
    media_type: &'static str,
}

const RESOURCES: &[Resource] = &[
    Resource {
        uri: "audiobookshelf://in-progress",
        tool: "list_items_in_progress",
        name: "in-progress",
        description: "What you are listening to, with positions and time left.",
        media_type: "application/json",
    },
    Resource {
        uri: "audiobookshelf://item/{item}",
        tool: "get_library_item",
        name: "item",
        description: "A book or podcast, by id or title.",
        media_type: "application/json",
    },
    Resource {
        uri: "audiobookshelf://item/{item}/cover",
        tool: "get_cover",
        name: "cover",
        description: "The cover of a book or podcast, by id or title.",
        media_type: "image/jpeg",
    },
];

impl Resource {
    fn is_template(&self) -> bool {
        self.uri.contains(PLACEHOLDER)
    }

    fn describe(&self) -> Value {
        let key = if self.is_template() {
            "uriTemplate"
        } else {
            "uri"
        };
        json!({key: self.uri, "name": self.name, "description": self.description, "mimeType": self.media_type})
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

fn registered(server: &Server) -> impl Iterator<Item = &'static Resource> {
    RESOURCES
        .iter()
        .filter(|resource| server.tool(resource.tool).is_some())
}

pub fn list(server: &Server, peer: &Peer) -> Value {
    let fixed = registered(server)
        .filter(|resource| !resource.is_template())
        .map(Resource::describe);
    json!({"resources": Vec::from_iter(fixed.chain(peer.client.shows_views.then(view::describe)))})
}

pub fn templates(server: &Server) -> Value {
    let templates = registered(server).filter(|resource| resource.is_template());
    json!({"resourceTemplates": Vec::from_iter(templates.map(Resource::describe))})
}

pub fn has_template(server: &Server, uri: &str) -> bool {
    registered(server).any(|resource| resource.is_template() && resource.uri == uri)
}

pub async fn read(server: &Rc<Server>, peer: &Peer, request: &Request) -> Result<Value, RpcError> {
    let uri = request.text("uri");
    let uri = uri.ok_or_else(|| RpcError::invalid_params("params needs a uri."))?;
    if uri == view::URI {
        return Ok(json!({"contents": [view::contents()]}));
    }
    let code = if peer.client.revision.is_stateless() {
        RpcError::INVALID_PARAMS
    } else {
        OLD_NOT_FOUND
    };
    let not_found =
        |message: &str| RpcError::new(code, message).with_data(json!({"uri": clip(uri, 1000)}));
    let unknown = || not_found("Resource not found");
    let (resource, arguments) = RESOURCES
        .iter()
        .find_map(|resource| Some((resource, resource.arguments(uri)?)))
        .ok_or_else(unknown)?;
    let result = look_up(server, peer, resource.tool, arguments)
        .await?
        .ok_or_else(unknown)?;
    if result.is_error {
        let error = &content(&result)["error"];
        let message = error["message"].as_str().unwrap_or_default();
        return Err(match error["code"].as_str() {
            Some("not_found" | "forbidden" | "ambiguous" | "invalid_argument") => {
                not_found(message)
            }
            _ => RpcError::new(RpcError::INTERNAL_ERROR, message),
        });
    }
    let contents = match &result.image {
        Some(image) => {
            json!({"uri": uri, "mimeType": image.media_type, "blob": BASE64_STANDARD.encode(&image.bytes)})
        }
        None => json!({"uri": uri, "mimeType": resource.media_type, "text": result.json.get()}),
    };
    Ok(json!({"contents": [contents]}))
}
