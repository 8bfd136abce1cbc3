//! The document's page, the download and the saved voice, as a browser sees them.

use std::collections::BTreeMap;

use host_tests::harness::http_client;
use host_tests::mock::Fault;
use reqwest::{Method, Response};

use super::*;

/// Only in links: the tests reach the server at its real address.
const BASE_URL: &str = "http://localhost:1";

on_servers!(the_owner_downloads_one_mp3_whole_or_in_ranges_and_nobody_else_can);

fn with_sign_in(studio: &Studio) -> Launch {
    let launch = studio.launch.clone().set("BASE_URL", BASE_URL);
    launch.secret("AUTH_SECRET", "test-auth-secret-0123456789abcdefghijk")
}

struct Browser {
    origin: String,
    cookies: BTreeMap<String, String>,
}

impl Browser {
    fn at(client: &Client) -> Self {
        Self {
            origin: client.server.origin().unwrap().into(),
            cookies: BTreeMap::new(),
        }
    }

    async fn send(
        &mut self,
        method: Method,
        address: &str,
        headers: &[(&str, &str)],
        body: String,
    ) -> Response {
        let url = format!("{}{}", self.origin, address.trim_start_matches(BASE_URL));
        let cookies: Vec<_> = self.cookies.values().cloned().collect();
        let request = http_client()
            .request(method, url)
            .header("cookie", cookies.join("; "))
            .body(body);
        let request = headers.iter().fold(request, |request, (name, value)| {
            request.header(*name, *value)
        });
        let response = request.send().await.unwrap();
        for cookie in response.headers().get_all("set-cookie") {
            let pair = cookie.to_str().unwrap().split(';').next().unwrap();
            self.cookies
                .insert(pair.split('=').next().unwrap().into(), pair.into());
        }
        response
    }

    async fn get(&mut self, address: &str, headers: &[(&str, &str)]) -> Response {
        self.send(Method::GET, address, headers, String::new())
            .await
    }

    async fn read(&mut self, address: &str) -> String {
        self.get(address, &[])
            .await
            .error_for_status()
            .unwrap()
            .text()
            .await
            .unwrap()
    }

    /// Posts a form of the page at `address`, and gives the place that it leads to.
    async fn submit(&mut self, address: &str, action: &str, fields: &[(&str, &str)]) -> String {
        let page = self.read(address).await;
        let mut form = form_urlencoded::Serializer::new(String::new());
        for name in ["csrf", "next"] {
            if let Some((_, rest)) = page.split_once(&format!("name=\"{name}\" value=\"")) {
                form.append_pair(name, rest.split('"').next().unwrap());
            }
        }
        let media_type = [("content-type", "application/x-www-form-urlencoded")];
        let body = form.extend_pairs(fields).finish();
        header(
            &self.send(Method::POST, action, &media_type, body).await,
            "location",
        )
    }

    /// Asks for `address`, signs in when sent to, and gives the place that this leads to.
    async fn sign_in(&mut self, address: &str, account: &Account) -> String {
        let form = header(&self.get(address, &[]).await, "location");
        self.submit(&form, "/sign-in", &[("api_key", &account.api_key)])
            .await
    }
}

#[track_caller]
fn header(response: &Response, name: &str) -> String {
    let value = response.headers().get(name);
    value
        .unwrap_or_else(|| panic!("no {name} in {response:?}"))
        .to_str()
        .unwrap()
        .into()
}

async fn the_owner_downloads_one_mp3_whole_or_in_ranges_and_nobody_else_can(runtime: Runtime) {
    let studio = Studio::on(runtime).await;
    let (client, text) = (with_sign_in(&studio).connect().await, book(3, 2));
    let document = client
        .call("add_document", json!({"title": "<b>Tides", "text": text}))
        .await;
    let created = client
        .call(
            "create_audiobook",
            json!({"document_id": document["documentId"]}),
        )
        .await;
    assert_eq!(
        [&created["webUrl"], &created["webDownloadUrl"]],
        [&document["webUrl"], &Value::Null]
    );
    let ready = wait_for(&client, &created, "webDownloadUrl").await;
    let (page, download) = (ready["webUrl"].text(), ready["webDownloadUrl"].text());
    let file = format!("{download}/audio.mp3");

    let mut stranger = Browser::at(&client);
    assert_eq!(stranger.get(&file, &[]).await.status(), 303);
    stranger.sign_in(page, studio.abs.account("root")).await;
    for address in [page, download, &file] {
        let refusal = stranger.get(address, &[]).await;
        assert_eq!(refusal.status(), 404);
        let said = refusal.text().await.unwrap();
        assert!(
            said.contains("Switch account") && !said.contains("Tides"),
            "{said}"
        );
    }

    let mut owner = Browser::at(&client);
    assert_eq!(owner.sign_in(download, &studio.account).await, download);
    let path = file.trim_start_matches(BASE_URL);
    assert!(owner.read(download).await.contains(&format!("url={path}")));
    let shown = owner.read(page).await;
    assert!(
        shown.contains("<audio") && shown.contains("Chapter 3.") && !shown.contains("<b>"),
        "{shown}"
    );

    let response = owner.get(&file, &[]).await;
    let length = header(&response, "content-length");
    let whole = response.bytes().await.unwrap();
    assert_eq!(whole.len().to_string(), length);
    assert_says(&speech::heard(&whole), &text);
    let head = owner.send(Method::HEAD, &file, &[], String::new()).await;
    assert_eq!(header(&head, "content-length"), length);
    let part = owner.get(&file, &[("range", "bytes=100-4999")]).await;
    assert_eq!(
        header(&part, "content-range"),
        format!("bytes 100-4999/{length}")
    );
    assert_eq!(
        (part.status().as_u16(), part.bytes().await.unwrap()),
        (206, whole.slice(100..5000))
    );
    assert_eq!(
        owner
            .get(&file, &[("range", &format!("bytes={length}-"))])
            .await
            .status(),
        416
    );
}

#[tokio::test]
async fn a_saved_voice_is_used_and_the_page_shows_progress() {
    let studio = Studio::on(Runtime::ProgramHttp).await;
    studio.provider.inject(Fault::Stall.on(SPEECH));
    let client = with_sign_in(&studio).connect().await;
    let mut browser = Browser::at(&client);
    browser.sign_in("/account", &studio.account).await;
    browser
        .submit(
            "/account",
            "/account/narration",
            &[("model", "mock/large"), ("voice", " cloned ")],
        )
        .await;
    assert!(
        browser
            .read("/account")
            .await
            .contains(r#"value="mock/large" selected"#)
    );

    let created = client
        .call("create_audiobook", request_for(&client, "Words.").await)
        .await;
    assert_eq!([&created["model"], &created["voice"]], ["large", "cloned"]);
    let shown = browser.read(created["webUrl"].text()).await;
    assert!(
        shown.contains("<progress") && shown.contains("refresh") && !shown.contains("<audio"),
        "{shown}"
    );
}
