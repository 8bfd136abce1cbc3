//! The mock Audiobookshelf by itself, for tests in other languages.
//!
//! Prints one line of JSON with its URL, keys and ids, and serves until standard input closes.

use std::process::ExitCode;

use host_tests::mock::{Mock, Options, Version};

fn options() -> Option<Options> {
    let mut options = Options::default();
    let mut arguments = std::env::args().skip(1);
    while let Some(name) = arguments.next() {
        let value = arguments.next()?;
        match name.as_str() {
            "--port" => options.port = value.parse().ok()?,
            "--books" => options.books = value.parse().ok()?,
            "--scale" => options.scale = value.parse().ok()?,
            "--base-path" => options.base_path = value.leak(),
            "--as" => {
                options.version = [Version::V2_26, Version::V2_36]
                    .into_iter()
                    .find(|v| v.name() == value)?
            }
            _ => return None,
        }
    }
    Some(options)
}

#[tokio::main]
async fn main() -> ExitCode {
    let Some(options) = options() else {
        eprintln!(
            "Usage: mock [--port PORT] [--base-path /PREFIX] [--books COUNT] [--scale FACTOR] [--as 2.26.0|2.36.0]"
        );
        return ExitCode::FAILURE;
    };
    let mock = Mock::start(options).await;
    println!("{}", serde_json::json!(mock.ids));
    // The runtime's other threads serve while this one blocks.
    std::io::copy(&mut std::io::stdin(), &mut std::io::sink()).ok();
    ExitCode::SUCCESS
}
