//! Suggestions for the arguments of prompts and resource templates.

use std::rc::Rc;

use serde_json::{Value, json};

use super::lookup::{content, look_up};
use super::prompts::{self, Argument};
use super::{Peer, Request, RpcError, Server, resources};

const MAX_SUGGESTIONS: usize = 20;
const PAST_YEARS: i16 = 10;

pub async fn complete(
    server: &Rc<Server>,
    peer: &Peer,
    request: &Request,
) -> Result<Value, RpcError> {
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
    let (values, has_more) = match kind {
        _ if text("argument", "name") != name => (Vec::new(), false),
        Argument::Book => titles(server, peer, typed).await?,
        Argument::Year => (years(server, typed), false),
    };
    Ok(json!({"completion": {"values": values, "hasMore": has_more}}))
}

/// Before anything is typed, what is in progress. A failed search suggests nothing.
async fn titles(
    server: &Rc<Server>,
    peer: &Peer,
    typed: &str,
) -> Result<(Vec<String>, bool), RpcError> {
    let (tool, arguments) = match typed {
        "" => ("list_items_in_progress", json!({"limit": MAX_SUGGESTIONS})),
        _ => (
            "search_library",
            json!({"q": typed, "limit": MAX_SUGGESTIONS}),
        ),
    };
    let found = look_up(server, peer, tool, arguments)
        .await?
        .as_ref()
        .map(content)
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
    Ok((titles, !found["nextPage"].is_null()))
}

fn years(server: &Server, typed: &str) -> Vec<String> {
    let zone = server.config.local_zone();
    let this_year = zone.to_datetime(server.ports.clock.now()).year();
    let years = (this_year - PAST_YEARS..=this_year)
        .rev()
        .map(|year| year.to_string());
    years.filter(|year| year.starts_with(typed)).collect()
}
