//! Audiobookshelf as people really install it.

use host_tests::harness::{Abs, Runtime, Scene};
use host_tests::json::Json;
use host_tests::mock::{Fault, Mock, Options, Reply};
use serde_json::{Value, json};

use crate::mock_or_skip;

const URL: &str = "AUDIOBOOKSHELF_URL";

#[tokio::test]
async fn the_url_and_key_may_be_typed_loosely() {
    let abs = Abs::start().await;
    let (url, account) = (&abs.ids.url, abs.account("user"));
    for typed in [
        format!("{url}/"),
        format!("  {url}\r\n"),
        format!("\"{url}\""),
        format!("'{url}/audiobookshelf/'"),
    ] {
        let launch = abs.launch(account).set(URL, &typed).set(
            "AUDIOBOOKSHELF_API_KEY",
            &format!(" \"{}\"\n", account.api_key),
        );
        assert_eq!(
            launch.connect().await.call("get_me", json!({})).await["username"],
            "user",
            "{typed}"
        );
    }
}

#[tokio::test]
async fn a_server_under_a_path_is_reached_there() {
    let abs = Abs::mocked(Options {
        base_path: "/media/abs",
        ..Options::default()
    })
    .await;
    let client = abs.client_of("user").await;
    assert_eq!(
        client.call("get_server_status", json!({})).await["app"],
        "audiobookshelf"
    );
    assert_eq!(client.call("get_me", json!({})).await["username"], "user");
}

#[tokio::test]
async fn a_wrong_path_is_named_as_the_cause() {
    let abs = Abs::start().await;
    let client = abs
        .launch(abs.account("user"))
        .set(URL, &format!("{}/abs", abs.ids.url))
        .connect()
        .await;
    client
        .refused("list_libraries", json!({}))
        .await
        .mentions(&[URL]);
    // A missing route must not read as a book that was never started.
    client
        .refused(
            "get_media_progress",
            json!({"library_item_id": abs.ids.book("emma")}),
        )
        .await
        .mentions(&[URL]);
}

#[tokio::test]
async fn extra_headers_go_with_every_request() {
    let abs = mock_or_skip!();
    let headers =
        "CF-Access-Client-Id: household.access\nCF-Access-Client-Secret: proxy-secret-value";
    let launch = abs
        .launch(abs.account("user"))
        .set("AUDIOBOOKSHELF_HEADERS", headers);
    let client = launch.never_shown("proxy-secret-value").connect().await;
    client.call("get_server_status", json!({})).await;
    client
        .call(
            "set_media_progress",
            json!({"library_item_id": abs.ids.book("emma"), "current_time": 1}),
        )
        .await;
    let requests = abs.mock().take_requests();
    assert!(requests.len() > 1);
    for request in requests {
        assert_eq!(
            request.header("cf-access-client-id"),
            Some("household.access")
        );
        assert_eq!(
            request.header("cf-access-client-secret"),
            Some("proxy-secret-value")
        );
    }
    abs.mock()
        .inject(Fault::Reply(Reply::html(400, "bad token proxy-secret-value")).on("/"));
    client
        .refused("list_libraries", json!({}))
        .await
        .mentions(&["bad token"]);
}

#[tokio::test]
async fn a_redirect_is_named_and_never_followed() {
    let abs = mock_or_skip!();
    let elsewhere = Abs::mocked(Options::default()).await;
    let client = abs.client_of("user").await;
    for status in [301, 302, 307, 308] {
        abs.mock().clear_faults();
        abs.mock().inject(
            Fault::Reply(
                Reply::status(status)
                    .header("location", format!("{}/api/libraries", elsewhere.ids.url)),
            )
            .on("/"),
        );
        client
            .refused("list_libraries", json!({}))
            .await
            .mentions(&["redirect", URL]);
    }
    assert!(elsewhere.mock().take_requests().is_empty());
}

#[tokio::test]
async fn a_server_that_is_down_is_named() {
    let abs = mock_or_skip!();
    // Bound, so that nothing else has the port, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let client = abs
        .launch(abs.account("user"))
        .set(URL, &format!("http://{}", socket.local_addr().unwrap()))
        .connect()
        .await;
    assert_eq!(
        client.refused("list_libraries", json!({})).await.code,
        "unreachable"
    );
}

#[tokio::test]
async fn an_oddly_typed_field_never_fails_the_page() {
    let abs = mock_or_skip!();
    abs.mock().edit(|state| {
        let media = &mut state.item_mut(abs.ids.book("emma")).listed["media"];
        media["metadata"]["publishedYear"] = json!(1815);
        media["duration"] = Value::Null;
        let media = &mut state.item_mut(abs.ids.book("pride")).listed["media"];
        media["duration"] = json!("41400");
        media["metadata"]["genres"] = Value::Null;
        media["tags"] = json!(["classic", null, {"odd": true}]);
    });
    let client = abs.client_of("user").await;
    let page = client
        .call(
            "list_library_items",
            json!({"library_id": abs.ids.library("books"), "limit": 100}),
        )
        .await;
    assert_eq!(page["results"].list().len(), 40);
    let [emma, pride, alice] =
        ["emma", "pride", "alice"].map(|key| page["results"].entry("id", abs.ids.book(key)));
    assert_eq!(
        (&emma["publishedYear"], &alice["publishedYear"]),
        (&json!(1815), &json!(1865))
    );
    assert_eq!(
        (
            emma.get("durationSeconds"),
            pride["durationSeconds"].number()
        ),
        (None, 41400.0)
    );
    assert_eq!(pride["tags"].texts(), ["classic"]);
    assert_eq!(
        client
            .call(
                "get_library_item",
                json!({"library_item_id": abs.ids.book("emma")})
            )
            .await["title"],
        "Emma"
    );
}

#[tokio::test]
async fn reads_and_writes_work_through_a_proxy_that_gzips() {
    let abs = mock_or_skip!();
    let scene = Scene::set(&abs).await;
    let client = abs.client(&scene.account).await;
    abs.mock().inject(Fault::Gzip.on("/"));
    abs.mock().take_requests();
    for (tool, arguments) in [scene.reads(), scene.plain_writes()].concat() {
        client.call(tool, arguments).await;
    }
    for request in abs.mock().take_requests() {
        let accepted = request.header("accept-encoding").unwrap_or_default();
        assert!(accepted.contains("gzip"), "{}", request.target());
    }
}

#[tokio::test]
async fn a_size_limit_counts_decoded_bytes_and_another_encoding_is_named() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    let padded = Reply::new(
        200,
        "application/json",
        format!(r#"{{"libraries":[]}}{}"#, " ".repeat(6 << 20)),
    );
    let other = Reply::json(json!({"libraries": []})).header("content-encoding", "compress");
    for (reply, code, cause) in [
        (padded.gzipped(), "too_large", "5 MB"),
        (other, "unexpected_response", "Content-Encoding compress"),
    ] {
        abs.mock()
            .inject(Fault::Reply(reply).on("/api/libraries").times(1));
        let failure = client.refused("list_libraries", json!({})).await;
        assert_eq!(failure.mentions(&[cause]).code, code);
    }
}

#[tokio::test]
async fn a_gzipped_web_page_is_read_as_its_text() {
    let abs = mock_or_skip!();
    let site = Mock::start(Options::default()).await;
    let page = Reply::html(200, "<title>Tides</title><p>They rise.</p>");
    site.inject(Fault::Reply(page.clone().gzipped()).on("/gzip"));
    site.inject(Fault::Reply(page.header("content-encoding", "zstd")).on("/zstd"));
    let launch = abs.launch_on(Runtime::Program, abs.account("user"));
    let launch = launch
        .narrating_with(abs.mock())
        .set("MCP_FETCH_HOSTS", &site.ids.url);
    let client = launch.connect().await;
    let address = |path| json!({"url": format!("{}{path}", site.ids.url)});
    assert_eq!(
        client.call("add_document", address("/gzip")).await["title"],
        "Tides"
    );
    let failure = client.refused("add_document", address("/zstd")).await;
    failure.mentions(&["Content-Encoding zstd"]);
}

#[tokio::test]
async fn the_key_of_a_user_who_was_switched_off_adds_no_document() {
    let abs = mock_or_skip!();
    let launch = abs.launch(abs.account("user")).narrating_with(abs.mock());
    let client = launch.connect().await;
    client
        .call("add_document", json!({"text": "Before."}))
        .await;
    abs.mock()
        .edit(|state| state.user_mut("user").record["isActive"] = json!(false));
    let failure = client
        .refused("add_document", json!({"text": "After."}))
        .await;
    assert_eq!(failure.code, "unauthorized");
}
