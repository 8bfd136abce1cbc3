//! Suggestions for the arguments of prompts and resource templates.

use std::rc::Rc;

use serde_json::json;

use super::internal_call::{call_tool, structured_content};
use super::jsonrpc::{Request, RpcError};
use super::messages::{Completion, ServerResult};
use super::peer::Peer;
use super::prompts::{self, Argument};
use super::resources;
use super::server::Server;

const MAX_SUGGESTIONS: usize = 20;
const PAST_YEARS: i16 = 10;

pub(super) async fn complete(
    server: &Rc<Server>,
    peer: &Peer,
    request: &Request,
) -> Result<ServerResult<'static>, RpcError> {
    let text = |object: &str, name: &str| {
        request
            .params
            .get(object)
            .and_then(|object| object[name].as_str())
            .unwrap_or_default()
    };
    let (kind, name) = match text("ref", "type") {
        "ref/prompt" => {
            let kind = prompts::find(server, text("ref", "name"))?.argument;
            (kind, kind.name())
        }
        "ref/resource" if resources::has_template(server, text("ref", "uri")) => {
            (Argument::Book, resources::VARIABLE)
        }
        _ => {
            return Err(RpcError::invalid_params(
                "ref names no prompt or resource template of this server.",
            ));
        }
    };
    if text("argument", "name").is_empty() {
        return Err(RpcError::invalid_params(
            "argument needs a name and a value.",
        ));
    }
    let typed = text("argument", "value").trim();
    let completion = match kind {
        _ if text("argument", "name") != name => Completion::default(),
        Argument::Book => titles(server, peer, typed).await?,
        Argument::Year => Completion {
            values: years(server, typed),
            has_more: false,
        },
    };
    Ok(ServerResult::Complete { completion })
}

/// Suggests the titles that match `typed`, or those in progress if nothing is typed yet. A failed
/// search suggests nothing.
async fn titles(server: &Rc<Server>, peer: &Peer, typed: &str) -> Result<Completion, RpcError> {
    let (tool, arguments) = match typed {
        "" => ("list_items_in_progress", json!({"limit": MAX_SUGGESTIONS})),
        _ => (
            "search_library",
            json!({"q": typed, "limit": MAX_SUGGESTIONS}),
        ),
    };
    let found = call_tool(server, peer, tool, arguments)
        .await?
        .as_ref()
        .map(structured_content)
        .unwrap_or_default();
    let items = ["libraryItems", "book", "podcast"]
        .into_iter()
        .filter_map(|list| found[list].as_array())
        .flatten();
    let mut titles: Vec<String> = Vec::new();
    for title in items.filter_map(|item| item["title"].as_str()) {
        if !titles.iter().any(|listed| listed == title) {
            titles.push(title.to_owned());
        }
    }
    Ok(Completion {
        values: titles,
        has_more: !found["nextPage"].is_null(),
    })
}

fn years(server: &Server, typed: &str) -> Vec<String> {
    let zone = server.config.local_zone();
    let this_year = zone.to_datetime(server.ports.clock.now()).year();
    let years = (this_year - PAST_YEARS..=this_year)
        .rev()
        .map(|year| year.to_string());
    years.filter(|year| year.starts_with(typed)).collect()
}
