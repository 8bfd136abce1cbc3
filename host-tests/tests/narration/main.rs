//! Narration from the tool call to the audio, with a mock provider whose audio holds its text.

mod book;
mod documents;
mod jobs;
mod library;
mod pages;
mod program;
mod reading;
mod restrictions;

use std::time::Duration;

use host_tests::epub::epub;
use host_tests::harness::{Abs, Client, Launch, Runtime, patiently};
use host_tests::ids::Account;
use host_tests::json::Json;
use host_tests::mock::speech::{assert_says, book};
use host_tests::mock::state::State;
use host_tests::mock::{Mock, Options, speech};
use serde_json::{Value, json};

const SPEECH: &str = "/audio/speech";

/// Audiobookshelf, a provider, and the settings of a server whose user may upload.
struct Studio {
    abs: Abs,
    provider: Mock,
    account: Account,
    launch: Launch,
}

impl Studio {
    async fn on(runtime: Runtime) -> Self {
        let (abs, provider) = (
            Abs::mocked(Options::default()).await,
            Mock::start(Options::default()).await,
        );
        let account = abs.new_user_with(json!({"upload": true})).await;
        let launch = abs.launch_on(runtime, &account).narrating_with(&provider);
        Self {
            abs,
            provider,
            account,
            launch,
        }
    }

    /// A library item that has an ebook.
    fn source(&self) -> &str {
        self.abs.ids.book("ebook_only")
    }

    /// Adds the source's ebook as a document, and gives the arguments that put it into the library.
    async fn request_for_source(&self, client: &Client) -> Value {
        let file = epub("<h1>One</h1><p>I call our world flat.</p>");
        let offer = |state: &mut State| state.files.insert(self.source().into(), file.into());
        self.abs.mock().edit(offer);
        let source = json!({"library_item_id": self.source()});
        let document = client.call("add_document", source).await;
        json!({"document_id": document["documentId"], "add_to_library": true})
    }

    /// The texts that the provider was asked to speak since the last call.
    fn take_inputs(&self) -> Vec<String> {
        let requests = self.provider.take_requests();
        let speeches = requests
            .iter()
            .filter(|request| request.path.ends_with(SPEECH));
        speeches
            .map(|request| request.body["input"].text().into())
            .collect()
    }

    /// What each uploaded track says, in the order of their names.
    fn heard_in_library(&self) -> Vec<String> {
        let files = self.abs.mock().edit(|state| state.files.clone());
        let tracks = files.iter().filter(|(path, _)| path.ends_with(".mp3"));
        tracks.map(|(_, file)| speech::heard(file)).collect()
    }
}

/// Adds `text`, and gives the arguments that put it into the library.
async fn request_for(client: &Client, text: &str) -> Value {
    let document = client
        .call(
            "add_document",
            json!({"title": "A: \"Tale\"/物語", "text": text}),
        )
        .await;
    json!({"document_id": document["documentId"], "add_to_library": true})
}

/// Asks for an audiobook's status until it has `field`, or has failed.
async fn wait_for(client: &Client, audiobook: &Value, field: &str) -> Value {
    patiently(field, async {
        loop {
            let status = client
                .call(
                    "get_audiobook",
                    json!({"audiobook_id": audiobook["audiobookId"]}),
                )
                .await;
            if [field, "failure", "libraryFailure"]
                .iter()
                .any(|field| status.get(field).is_some())
            {
                return status;
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    })
    .await
}

/// Makes a test for each way to drive background work out of each `async fn(Runtime)` named.
macro_rules! on_servers {
    ($($test:ident),+ $(,)?) => {
        host_tests::on_runtimes!([program: ProgramHttp, wasmtime: WasmtimeServe, workerd: Workerd] [$($test),+]);
    };
}
use on_servers;
