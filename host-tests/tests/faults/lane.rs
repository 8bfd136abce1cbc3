//! A server with mocks of its own, which takes one call after another from the same start.

use std::time::Duration;

use host_tests::harness::{Launch, RawHttp, RawStdio, Runtime, Server, modern};
use host_tests::json::Json;
use host_tests::mock::state::{Group, new_id};
use host_tests::mock::{Fault, Mock, Options, Request, speech};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use crate::calls::{Call, Needs, World};
use crate::verdict::masked;

/// A speech provider may take five minutes.
const LONGEST_JOB: Duration = Duration::from_secs(420);
const PAUSE: Duration = Duration::from_millis(50);

pub(crate) struct Lane<'a> {
    world: &'a World,
    /// Audiobookshelf, then the speech provider.
    pub mocks: [Mock; 2],
    pub server: Server,
    wire: Wire,
    user_id: String,
}

/// By hand, since the SDK and the check of schemas would take most of the run's time.
enum Wire {
    Stdio(Box<RawStdio>),
    Http(RawHttp),
}

/// What one call came to.
pub(crate) struct Attempt {
    pub result: Value,
    /// All that a write could change, afterwards.
    pub effect: Value,
    pub requests: Vec<Request>,
}

impl<'a> Lane<'a> {
    pub(crate) async fn start(world: &'a World) -> Self {
        let mock = || Mock::start(Options::default());
        let mocks = [mock().await, mock().await];
        mocks[0].edit(|state| *state = world.state.clone());
        let launch = Launch::new(Runtime::chosen())
            .set("AUDIOBOOKSHELF_URL", &mocks[0].ids.url)
            .secret("AUDIOBOOKSHELF_API_KEY", &world.account.api_key)
            .narrating_with(&mocks[1]);
        let server = launch.start().await;
        let wire = match server.origin() {
            Some(_) => Wire::Http(server.http()),
            None => Wire::Stdio(server.stdio().into()),
        };
        Self {
            world,
            mocks,
            server,
            wire,
            user_id: String::new(),
        }
    }

    pub(crate) async fn ask(&mut self, method: &str, params: Value) -> Value {
        let request = modern(1, method, params);
        let mut response = match &mut self.wire {
            Wire::Stdio(stdio) => stdio.ask(&request).await,
            Wire::Http(http) => http.ask(&request).await.1,
        };
        let text = response.to_string();
        for secret in [&self.world.account.api_key, speech::KEY] {
            assert!(!text.contains(secret), "a credential leaked: {text}");
        }
        assert!(response["result"].is_object(), "{request} got {text}");
        response["result"].take()
    }

    async fn call(&mut self, tool: &str, arguments: &Value) -> Value {
        let params = json!({"name": tool, "arguments": arguments});
        let mut result = self.ask("tools/call", params).await;
        let images = result["content"].each("data").concat();
        result["structuredContent"]
            .take()
            .with(json!({"images": images}))
    }

    /// Goes back to the start, and gives the call's arguments. The user has a new id each time, so
    /// that the server has no index or document of theirs.
    pub(crate) async fn reset(&mut self, call: &Call) -> Value {
        let (world, id) = (self.world, new_id());
        self.mocks[0].edit(|state| {
            let (start, name) = (&world.state, &world.account.username);
            state.items.truncate(start.items.len());
            state.files = start.files.clone();
            state.collections = start.collections.clone();
            state.playlists = start.playlists.clone();
            let user = start.users.iter().find(|user| user.name() == name);
            *state.user_mut(name) = user.expect("the user").clone();
            state.user_mut(name).record["id"] = json!(id);
            for record in &mut state.user_mut(name).progress {
                record["userId"] = json!(id);
            }
            for Group { record, .. } in &mut state.playlists {
                if record["userId"] == *world.account.id {
                    record["userId"] = json!(id);
                }
            }
        });
        self.user_id = id;
        let needed = match call.needs {
            Needs::Nothing => json!({}),
            Needs::Rehearsal => {
                self.call(call.tool, &call.arguments).await;
                json!({})
            }
            Needs::Document => self.add_document().await,
            Needs::Upload => self.upload().await,
            Needs::Change => {
                // A new record would have a new id in the path of its removal, which no case can name.
                let change = json!({"move_by": "+1s"});
                let changed = self.call("set_media_progress", &change).await;
                json!({"undo_token": changed["undoToken"].text()})
            }
        };
        call.arguments.clone().with(needed)
    }

    async fn add_document(&mut self) -> Value {
        let document = json!({"title": "A tale", "text": "It was told once."});
        json!({"document_id": self.call("add_document", &document).await["documentId"]})
    }

    async fn upload(&mut self) -> Value {
        let request = self
            .add_document()
            .await
            .with(json!({"add_to_library": true}));
        self.mocks[0].inject(Fault::status(500).on("/items"));
        let created = self.call("create_audiobook", &request).await;
        self.follow(&created, |status| status["libraryStatus"] == "scanning")
            .await;
        self.mocks[0].clear_faults();
        json!({"audiobook_id": created["audiobookId"]})
    }

    /// Makes the call, confirms it if asked to, and sees a job that it starts to its end.
    pub(crate) async fn attempt(&mut self, call: &Call, arguments: &Value) -> Attempt {
        self.take_requests();
        let struck = self.struck();
        let mut result = self.call(call.tool, arguments).await;
        if let Some(token) = result.get("confirm_token") {
            let confirmed = arguments.clone().with(json!({"confirm_token": token}));
            result = self.call(call.tool, &confirmed).await;
        }
        let mut requests = Vec::new();
        if call.tool == "create_audiobook" && result.get("error").is_none() {
            // Asking for the status makes requests too, which must not meet a fault meant for the job.
            while self.struck() == struck && self.tracks().is_empty() {
                sleep(PAUSE).await;
            }
            requests = self.take_requests();
            result = self
                .follow(&result, |status| {
                    let has = |field| status.get(field).is_some();
                    has("libraryItemId") || has("failure") || status["libraryStatus"] == "failed"
                })
                .await;
            requests.extend(self.take_requests().into_iter().filter(Request::is_write));
        }
        requests.extend(self.take_requests());
        self.mocks.iter().for_each(Mock::clear_faults);
        Attempt {
            result: self.comparable(&result),
            effect: self.effect(call).await,
            requests,
        }
    }

    async fn follow(&mut self, created: &Value, has_ended: fn(&Value) -> bool) -> Value {
        let arguments = json!({"audiobook_id": created["audiobookId"]});
        loop {
            let status = self.call("get_audiobook", &arguments).await;
            if has_ended(&status) {
                return status;
            }
            sleep(PAUSE * 4).await;
        }
    }

    pub(crate) async fn effect(&mut self, call: &Call) -> Value {
        let groups = |groups: &[Group]| -> Value {
            let described = groups.iter().map(|Group { record, members, .. }| {
                let members = Vec::from_iter(members.iter().map(|member| (&member.item, &member.episode)));
                json!({"name": record["name"], "description": record["description"], "members": members})
            });
            described.collect()
        };
        let mut effect = self.mocks[0].edit(|state| {
            let (collections, playlists) = (groups(&state.collections), groups(&state.playlists));
            let user = state.user_mut(&self.world.account.username);
            let hidden = &user.record["seriesHideFromContinueListening"];
            json!({"hidden": hidden, "emails": user.emails, "progress": user.progress, "bookmarks": user.bookmarks, "collections": collections, "playlists": playlists})
        });
        effect["tracks"] = json!(self.tracks());
        if call.tool.ends_with("_document") || call.tool.ends_with("_audiobook") {
            effect["documents"] = self.call("list_documents", &json!({})).await;
        }
        self.comparable(&effect)
    }

    pub(crate) fn struck(&self) -> usize {
        self.mocks.iter().map(Mock::struck).sum()
    }

    fn tracks(&self) -> Vec<String> {
        let files = self.mocks[0].edit(|state| state.files.clone());
        let tracks = files.iter().filter(|(path, _)| path.ends_with(".mp3"));
        tracks.map(|(_, file)| speech::heard(file)).collect()
    }

    fn take_requests(&self) -> Vec<Request> {
        self.mocks.iter().flat_map(Mock::take_requests).collect()
    }

    fn comparable(&self, value: &Value) -> Value {
        let text = value.to_string().replace(&self.mocks[0].ids.url, "");
        let value = serde_json::from_str(&text.replace(&self.user_id, "the user"));
        masked(value.expect("JSON"), &self.world.ids)
    }
}

/// Fails the test where `work` hangs.
pub(crate) async fn in_time<T>(what: &str, work: impl Future<Output = T>) -> T {
    let outcome = timeout(LONGEST_JOB, work).await;
    outcome.unwrap_or_else(|_| panic!("it hangs: {what}"))
}
