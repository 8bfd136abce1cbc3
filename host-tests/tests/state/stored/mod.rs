//! State as each release wrote it, in `host-tests/stored/<release>/`, opened by today's build.
//!
//! Records expire, so a copy is moved to the present. They are bound to Audiobookshelf's address,
//! so the mock gets the same port again, in a network namespace.

mod newer;
mod open;
mod record;
mod respelled;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use host_tests::harness::{Abs, Browser, Runtime};
use host_tests::mock::state::Login;
use host_tests::mock::{Options, transcription};
use host_tests::timed_audio::Layout;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::files;
use crate::household::{App, Household};

const PORT: u16 = 23378;

/// What everyone but the server knew at the moment of the recording.
#[derive(Serialize, Deserialize)]
struct Known {
    recorded_at_second: i64,
    cookies: BTreeMap<String, String>,
    /// One signed in with a password, and one with a key.
    apps: [App; 2],
    /// An app's id, and a code that it has not used.
    code: (String, String),
    audiobookshelf_tokens: Vec<String>,
    audiobookshelf_refresh_tokens: Vec<String>,
    /// The arguments of `delete_collection`.
    confirmation: Value,
    /// The session that was asked, and the question's id.
    dialog: (String, Value),
    /// Each document as `list_documents` gave it alone.
    documents: Vec<Value>,
    finished: Value,
    half_spoken: Value,
    half_spoken_text: String,
    /// What [`read_from_audio`] gave. Releases before 0.4.0 kept no transcripts.
    transcript: Option<Value>,
}

struct Fixture {
    directory: PathBuf,
    runtime: Runtime,
}

impl Fixture {
    fn of(release: &str, runtime: Runtime) -> Self {
        let name = if runtime == Runtime::Workerd {
            "worker"
        } else {
            "program"
        };
        Self {
            directory: releases().join(release).join(name),
            runtime,
        }
    }

    fn all(runtime: Runtime) -> Vec<Self> {
        let releases = fs::read_dir(releases())
            .unwrap()
            .flatten()
            .filter(|entry| entry.path().is_dir());
        let all = Vec::from_iter(
            releases.map(|entry| Self::of(entry.file_name().to_str().unwrap(), runtime)),
        );
        assert!(!all.is_empty());
        all
    }

    fn known(&self) -> Known {
        serde_json::from_slice(&fs::read(self.directory.join("known.json")).unwrap()).unwrap()
    }

    /// A copy of the state, as it would be `seconds` after the recording.
    fn state_after(&self, seconds: i64) -> TempDir {
        let copy = TempDir::new().unwrap();
        files::copy(&self.directory.join("state"), copy.path());
        files::shift(
            copy.path(),
            Timestamp::now().as_second() - self.known().recorded_at_second - seconds,
        );
        copy
    }

    async fn start<'a>(&self, abs: &'a Abs, state: &Path) -> Household<'a> {
        let mut home = self.load(abs, state);
        home.start().await;
        home
    }

    fn load<'a>(&self, abs: &'a Abs, state: &Path) -> Household<'a> {
        let known = self.known();
        abs.mock().edit(|mock| {
            let user = mock.user_mut("root");
            user.keys = known.audiobookshelf_tokens;
            let login = |refresh_token| Login {
                refresh_token,
                previous: None,
            };
            user.logins = known
                .audiobookshelf_refresh_tokens
                .into_iter()
                .map(login)
                .collect();
        });
        let home = household(abs, self.runtime);
        self.transfer("load", state, home.state());
        home
    }

    /// Kills the server, and copies its state to `to`.
    fn save(&self, home: &mut Household, to: &Path) {
        home.kill();
        self.transfer("save", home.state(), to);
    }

    fn transfer(&self, direction: &str, from: &Path, to: &Path) {
        if self.runtime != Runtime::Workerd {
            return files::copy(from, to);
        }
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("workerd/objects.ts");
        let status = Command::new("node")
            .arg("--no-warnings")
            .arg(script)
            .arg(direction)
            .args([from, to])
            .status();
        assert!(status.expect("Node.js").success());
    }
}

impl Known {
    fn browser(&self, home: &Household) -> Browser {
        Browser {
            cookies: self.cookies.clone(),
            ..home.browser()
        }
    }

    /// Sends `message` in the session that has the open dialog.
    async fn in_session(&self, home: &Household<'_>, message: Value) -> (u16, Value) {
        let http = home.server().http().with("mcp-session-id", &self.dialog.0);
        http.with("mcp-protocol-version", "2025-11-25")
            .ask(&message)
            .await
    }

    fn answer(&self) -> Value {
        json!({"jsonrpc": "2.0", "id": self.dialog.1, "result": {"action": "decline"}})
    }
}

fn household(abs: &Abs, runtime: Runtime) -> Household<'_> {
    let mut home = Household::new(abs, runtime);
    for (name, value) in transcription::settings(abs.mock()) {
        home.launch = home.launch.set(name, &value);
    }
    home
}

/// Reads the first minute of a book that has no ebook.
async fn read_from_audio(home: &Household<'_>) -> Value {
    let (abs, id) = (home.abs, home.abs.ids.book("emma"));
    abs.mock()
        .edit(|state| state.set_book_audio(id, &Layout::ALL, 20));
    let stretch = json!({"library_item_id": id, "at": 60, "allow_spoilers": true});
    home.call("read_book", stretch).await["text"].take()
}

fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("stored")
}

async fn mock() -> Abs {
    Abs::mocked(Options {
        port: PORT,
        ..Options::default()
    })
    .await
}
