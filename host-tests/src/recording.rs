//! Exchanges recorded from Audiobookshelf 2.36.0, one a file in `recordings/`.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recording {
    pub method: String,
    pub path: String,
    pub query: Option<String>,
    /// The account whose key was sent.
    pub user: Option<String>,
    pub request_body: Value,
    pub status: u16,
    pub content_type: Option<String>,
    pub body: Value,
}

pub fn directory() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("recordings")
}

impl Recording {
    pub fn load(name: &str) -> Self {
        let bytes = std::fs::read(directory().join(format!("{name}.json")));
        let bytes = bytes.unwrap_or_else(|error| panic!("recording {name}: {error}"));
        serde_json::from_slice(&bytes).unwrap_or_else(|error| panic!("recording {name}: {error}"))
    }
}

/// The response body of a recording.
pub fn recorded(name: &str) -> Value {
    Recording::load(name).body
}
