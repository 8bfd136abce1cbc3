//! Starts the program on a demo library, or on the user's own, and shows a few calls that only read.
//!
//! The demo library stays up until Ctrl-C on a terminal, or anywhere with `--stay`.

use std::io::IsTerminal;
use std::process::ExitCode;

use host_tests::harness::{Client, Launch, Outcome, Runtime, program};
use host_tests::json::Json;
use host_tests::mock::state::State;
use host_tests::mock::{Mock, Options};
use serde_json::{Value, json};

const URL: &str = "AUDIOBOOKSHELF_URL";
const KEY: &str = "AUDIOBOOKSHELF_API_KEY";
const SHOWN_CHARACTERS: usize = 700;

#[tokio::main]
async fn main() -> ExitCode {
    match demo().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("\n{message}");
            ExitCode::FAILURE
        }
    }
}

async fn demo() -> Result<(), String> {
    let mut settings: Vec<_> = std::env::vars()
        .filter(|(name, value)| name.starts_with("AUDIOBOOKSHELF_") && !value.is_empty())
        .collect();
    let mock = match [URL, KEY].map(|wanted| settings.iter().any(|(name, _)| name == wanted)) {
        [true, true] => None,
        [false, false] => Some(Mock::start(Options::default()).await),
        _ => {
            return Err(format!(
                "Set both {URL} and {KEY} for your own library, or neither for the demo library."
            ));
        }
    };
    if let Some(mock) = &mock {
        mock.edit(State::add_retail);
        let ids = &mock.ids;
        settings = vec![
            (URL.into(), ids.url.clone()),
            (KEY.into(), ids.users["user"].api_key.clone()),
        ];
        println!(
            "Using a demo library of 64 books and 2 podcasts. For your own, set {URL} and {KEY}."
        );
    } else {
        println!("Using your own library, read-only.");
    }

    let launch = settings
        .iter()
        .fold(Launch::new(Runtime::Program), |launch, (name, value)| {
            launch.set(name, value)
        });
    let launch = launch
        .unset("AUDIOBOOKSHELF_ALLOW_TOOLS")
        .unset("AUDIOBOOKSHELF_DENY_TOOLS");
    if let (false, advice) = launch.run(&["check"]).await {
        return Err(advice);
    }
    tour(
        &launch
            .set("AUDIOBOOKSHELF_READ_ONLY", "true")
            .connect()
            .await,
    )
    .await?;

    // The user's own values stay off the screen: their shell fills them in.
    let options = settings.iter().map(|(name, value)| match mock {
        Some(_) => format!("-e {name}={value}"),
        None => format!("-e {name}=\"${name}\""),
    });
    let program = program().display().to_string();
    let program = shlex::try_quote(&program).map_err(|error| error.to_string())?;
    println!("\nConnect Claude Code with:\n");
    println!(
        "claude mcp add audiobookshelf {} -- {program}",
        options.collect::<Vec<_>>().join(" ")
    );

    if mock.is_some() {
        if std::io::stdin().is_terminal() || std::env::args().any(|argument| argument == "--stay") {
            println!("\nThe demo library is up until you press Ctrl-C.");
            tokio::signal::ctrl_c()
                .await
                .map_err(|error| error.to_string())?;
        } else {
            println!(
                "\nThe demo library ends here. Run this on a terminal, or with --stay, to keep it up."
            );
        }
    }
    Ok(())
}

async fn tour(client: &Client) -> Result<(), String> {
    let libraries = show(client, "list_libraries", json!({})).await?;
    if let Some(library) = libraries["libraries"].list().first() {
        let newest =
            json!({"library_id": library["id"], "sort": "addedAt", "descending": true, "limit": 2});
        show(client, "list_library_items", newest).await?;
    }
    let started = show(client, "list_items_in_progress", json!({"limit": 4})).await?;
    if let Some(item) = started["libraryItems"].list().last() {
        show(
            client,
            "get_library_item",
            json!({"library_item_id": item["id"]}),
        )
        .await?;
    }
    show(client, "get_listening_stats", json!({}))
        .await
        .map(drop)
}

async fn show(client: &Client, tool: &str, arguments: Value) -> Result<Value, String> {
    println!("\n> {tool} {arguments}");
    match client.outcome(tool, arguments).await {
        Outcome::Done(result) => {
            let text = result.to_string();
            match text.char_indices().nth(SHOWN_CHARACTERS) {
                Some((end, _)) => println!("{}… ({} bytes in all)", &text[..end], text.len()),
                None => println!("{text}"),
            }
            Ok(result)
        }
        Outcome::Failed(failure) => Err(failure.message),
        Outcome::Prompt(_) => Err(format!("{tool} asked for a confirmation")),
    }
}
