//! The Audiobookshelf that a test runs against: a mock of its own, or a shared real server.

use std::io::Write;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::{Api, Client, Launch, Runtime};
use crate::ids::{Account, Ids};
use crate::json::Json;
use crate::mock::state::new_id;
use crate::mock::{Mock, Options, Version, lock};

pub struct Abs {
    pub ids: Ids,
    mock: Option<Mock>,
    /// API paths to delete from a real server afterwards.
    litter: Mutex<Vec<String>>,
}

enum Choice {
    Mock(Version),
    Real { ids_file: String },
}

fn choice() -> Choice {
    match std::env::var("TEST_AUDIOBOOKSHELF")
        .unwrap_or_default()
        .as_str()
    {
        "" | "mock" => Choice::Mock(Version::V2_36),
        "mock-2.26.0" => Choice::Mock(Version::V2_26),
        path => Choice::Real {
            ids_file: path.into(),
        },
    }
}

impl Abs {
    /// The one that `TEST_AUDIOBOOKSHELF` names. A test changes only users and collections that it made.
    pub async fn start() -> Self {
        match choice() {
            Choice::Mock(version) => {
                Self::mocked(Options {
                    version,
                    ..Options::default()
                })
                .await
            }
            Choice::Real { ids_file } => {
                let bytes =
                    std::fs::read(&ids_file).unwrap_or_else(|error| panic!("{ids_file}: {error}"));
                let ids = serde_json::from_slice(&bytes)
                    .unwrap_or_else(|error| panic!("{ids_file}: {error}"));
                Self {
                    ids,
                    mock: None,
                    litter: Mutex::default(),
                }
            }
        }
    }

    /// For a test that needs the mock. In a run against a real server, says that the test is skipped.
    pub async fn mock_or_skip() -> Option<Self> {
        if let Choice::Mock(_) = choice() {
            return Some(Self::start().await);
        }
        let thread = std::thread::current();
        // Unlike `eprintln!`, this is not captured when the test passes.
        writeln!(
            std::io::stderr(),
            "SKIPPED, needs the mock: {}",
            thread.name().unwrap_or_default()
        )
        .ok();
        None
    }

    /// A mock, whatever `TEST_AUDIOBOOKSHELF` says.
    pub async fn mocked(options: Options) -> Self {
        let mock = Mock::start(options).await;
        Self {
            ids: mock.ids.clone(),
            mock: Some(mock),
            litter: Mutex::default(),
        }
    }

    pub fn mock(&self) -> &Mock {
        self.mock
            .as_ref()
            .expect("a test that started with `mock_or_skip` or `mocked`")
    }

    pub fn is_old(&self) -> bool {
        self.ids.server_version == Version::V2_26.name()
    }

    pub fn account(&self, name: &str) -> &Account {
        &self.ids.users[name]
    }

    pub fn api(&self, account: &Account) -> Api {
        Api::new(&self.ids.url, &account.api_key)
    }

    /// A new non-admin with no history, who sees everything and may update and delete.
    pub async fn new_user(&self) -> Account {
        self.new_user_with(json!({})).await
    }

    pub async fn new_user_with(&self, permissions: Value) -> Account {
        let root = self.api(self.account("root"));
        let (username, password) = (format!("test-{}", new_id()), new_id());
        let permissions = json!({"update": true, "delete": true, "accessExplicitContent": true})
            .with(permissions);
        let user = json!({
            "username": username, "password": password, "type": "user", "isActive": true, "permissions": permissions,
        });
        let id = root.post("/api/users", user).await["user"]["id"]
            .text()
            .to_owned();
        self.delete_afterwards(format!("/api/users/{id}"));
        let key = root
            .post(
                "/api/api-keys",
                json!({"name": username, "userId": id, "isActive": true}),
            )
            .await;
        Account {
            id,
            username,
            password,
            api_key: key["apiKey"]["apiKey"].text().into(),
        }
    }

    /// The id of a new collection of these books.
    pub async fn new_collection(&self, name: &str, books: &[&str]) -> String {
        let body = json!({
            "libraryId": self.ids.library("books"), "name": name, "description": "As first written.",
            "books": self.ids.books(books),
        });
        let id = self
            .api(self.account("root"))
            .post("/api/collections", body)
            .await["id"]
            .text()
            .to_owned();
        self.delete_afterwards(format!("/api/collections/{id}"));
        id
    }

    pub fn delete_afterwards(&self, path: String) {
        lock(&self.litter).push(path);
    }

    /// Settings for a server that acts as `account`, on the runtime that `TEST_RUNTIME` names.
    pub fn launch(&self, account: &Account) -> Launch {
        self.launch_on(Runtime::chosen(), account)
    }

    pub fn launch_on(&self, runtime: Runtime, account: &Account) -> Launch {
        Launch::new(runtime)
            .set("AUDIOBOOKSHELF_URL", &self.ids.url)
            .secret("AUDIOBOOKSHELF_API_KEY", &account.api_key)
    }

    /// A current client with dialogs, connected to a new server that acts as `account`.
    pub async fn client(&self, account: &Account) -> Client {
        let legacy_token = self.api(account).get("/api/me").await["token"]
            .text()
            .to_owned();
        self.launch(account)
            .never_shown(&legacy_token)
            .connect()
            .await
    }

    /// [`Self::client`] for one of the seeded users.
    pub async fn client_of(&self, name: &str) -> Client {
        self.client(self.account(name)).await
    }
}

impl Drop for Abs {
    fn drop(&mut self) {
        if self.mock.is_some() {
            return;
        }
        let (root, litter) = (
            self.api(self.account("root")),
            std::mem::take(&mut *lock(&self.litter)),
        );
        // The test's own runtime cannot be blocked on from here.
        let cleanup = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build()
                .expect("a runtime");
            for path in litter {
                runtime.block_on(root.send("DELETE", &path, Value::Null));
            }
        });
        cleanup.join().ok();
    }
}
