//! Posts the books that you have started to `WEBHOOK_URL`, as plain text.
//!
//! It knows nothing of Audiobookshelf: it imports the `handler` interface, and is composed with the
//! component that exports it. One thing happens after another, so waki's blocking client suits it.

use std::env;
use std::time::Duration;

use anyhow::{Context, Error, Result, ensure};
use serde_json::{Value, json};

use self::audiobookshelf::mcp::handler::{Connection, required_origins};

wit_bindgen::generate!({
    inline: "package example:reminder; world reminder { import audiobookshelf:mcp/handler@0.1.0; }",
    path: "../../wit",
    world: "example:reminder/reminder",
    generate_all,
    // Its name clashes with a generated method. `exchange` does the same.
    skip: ["[method]connection.handle"],
});

fn main() -> Result<()> {
    let webhook = env::var("WEBHOOK_URL").context("Set WEBHOOK_URL.")?;
    required_origins().map_err(Error::msg)?;

    let started = call_tool("list_items_in_progress")?;
    let items = started["libraryItems"]
        .as_array()
        .context("no list of items")?;
    let titles: Vec<&str> = items
        .iter()
        .filter_map(|item| item["title"].as_str())
        .collect();
    if titles.is_empty() {
        return Ok(());
    }

    let status = waki::Client::new()
        .post(&webhook)
        .connect_timeout(Duration::from_secs(10))
        .header("content-type", "text/plain; charset=utf-8")
        .body(format!("Still to finish:\n{}\n", titles.join("\n")))
        .send()?
        .status_code();
    ensure!(
        (200..300).contains(&status),
        "The webhook answered {status}."
    );
    Ok(())
}

/// MCP 2026-07-28 has no handshake, so one message is the whole conversation.
fn call_tool(name: &str) -> Result<Value> {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({ "name": name, "_meta": meta });
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let replies = Connection::new().exchange(&request.to_string());
    let reply: Value = serde_json::from_str(replies.last().context("no reply")?)?;
    let result = &reply["result"];
    ensure!(
        result.is_object() && result["isError"] != true,
        "{name} failed: {reply}"
    );
    Ok(result["structuredContent"].clone())
}
