use std::cell::Cell;
use std::rc::Rc;

use futures_executor::block_on;
use futures_util::StreamExt;
use http::Response;
use serde_json::json;

use super::records::{Item, Listing};
use super::route::Route;
use super::*;
use crate::auth::ApiKey;
use crate::config::tests::read;
use crate::error::Code;
use crate::ports::{Body, TransportError};
use crate::strings::digest;
use crate::testing::TestPorts;

const KEY: &str = "the-key-of-this-test";
type Outcome = Result<Response<Body>, TransportError>;

/// A client whose every request ends as `outcome` says, and the number of requests it has sent.
fn client_on(
    url: &str,
    reaches_public_names_only: bool,
    outcome: impl Fn() -> Outcome + 'static,
) -> (Client, Rc<Cell<usize>>) {
    let sent = Rc::new(Cell::new(0));
    let counter = sent.clone();
    let mut test = TestPorts::new(move |_| {
        counter.set(counter.get() + 1);
        outcome()
    });
    test.ports.network.reaches_public_names_only = reaches_public_names_only;
    let config = read(&[("AUDIOBOOKSHELF_URL", url), ("AUDIOBOOKSHELF_API_KEY", KEY)]).unwrap();
    (
        Client::new(
            test.ports,
            config.upstream.unwrap(),
            Rc::new(ApiKey(config.api_key.unwrap())),
        ),
        sent,
    )
}

fn client(outcome: impl Fn() -> Outcome + 'static) -> (Client, Rc<Cell<usize>>) {
    client_on("https://abs.example", false, outcome)
}

fn reply(status: u16, body: impl Into<String>) -> Outcome {
    Ok(Response::builder()
        .status(status)
        .body(body.into().into())
        .unwrap())
}

#[test]
fn a_200_that_is_not_the_expected_json_is_never_an_empty_list() {
    for body in [
        "",
        "{}",
        "[]",
        "null",
        "<html>Sign in</html>",
        r#"{"libraries": null}"#,
        r#"{"libraries": [1]}"#,
        r#"{"results": [{"id": "a", "name": "An author"}]}"#,
    ] {
        let error = block_on(client(move || reply(200, body)).0.libraries()).err();
        assert_eq!(
            error.map(|error| error.code),
            Some(Code::UnexpectedResponse),
            "{body}"
        );
    }
}

#[test]
fn odd_fields_cost_only_themselves() {
    let odd = json!({"id": "a", "size": [], "media": {"duration": null, "tags": "one", "metadata": {"title": 1984, "publishedYear": 1949, "genres": [null, "x"]}}});
    let page = json!({"results": [odd, null, {"id": "../b"}, {"id": "c", "media": 7}]}).to_string();
    let items = lenient::parse::<Listing<Item>>(&page)
        .unwrap()
        .into_entries();
    assert_eq!(
        items.iter().map(|item| &*item.id).collect::<Vec<_>>(),
        ["a", "c"]
    );
    let media = &items[0].media;
    assert_eq!(
        (items[0].title(), media.metadata.year(), media.duration),
        ("1984", Some(1949), None)
    );
    assert_eq!(
        (&media.tags[..], &media.metadata.genres[..]),
        (&["one".to_owned()][..], &["x".to_owned()][..])
    );
}

#[test]
fn a_read_is_retried_once_and_a_write_never() {
    let (abs, sent) = client(|| reply(503, ""));
    assert_eq!(block_on(abs.me()).err().unwrap().retry_after_ms, Some(5000));
    assert_eq!(sent.replace(0), 2);
    let error = block_on(abs.write_without_result(Route::delete("/api/x"))).unwrap_err();
    assert_eq!((error.code, sent.get()), (Code::OutcomeUnknown, 1));
}

#[test]
fn a_body_that_never_ends_meets_the_deadline() {
    let (abs, _) = client(|| {
        Ok(Response::new(Body::Stream(
            futures_util::stream::pending().boxed_local(),
        )))
    });
    let started = abs.ports().clock.now();
    assert_eq!(block_on(abs.me()).err().unwrap().code, Code::Timeout);
    assert_eq!(abs.ports().clock.since(started).as_secs(), 15);
}

#[test]
fn an_error_body_loses_markup_the_key_and_its_excess() {
    let (abs, _) = client(|| reply(400, format!("bad <b>{KEY}</b> {}", "x".repeat(5000))));
    let message = block_on(abs.me()).err().unwrap().message;
    assert!(
        message.contains("bad [redacted] xxx") && message.len() < 2100,
        "{message}"
    );
}

#[test]
fn a_worker_says_that_it_cannot_reach_a_home_address() {
    for (url, needs_tunnel) in [
        ("http://192.0.2.1:13378", true),
        ("http://nas.local", true),
        ("https://abs.example", false),
    ] {
        let outcomes: [fn() -> Outcome; 2] = [
            || reply(403, "error code: 1003"),
            || Err(TransportError::Interrupted),
        ];
        for outcome in outcomes {
            let message = block_on(client_on(url, true, outcome).0.me())
                .err()
                .unwrap()
                .message;
            assert_eq!(
                message.contains("Cloudflare Tunnel"),
                needs_tunnel,
                "{url}: {message}"
            );
        }
    }
}

#[test]
fn a_file_that_is_left_to_nginx_is_not_called_damaged() {
    let (client, _) = client(|| {
        let empty = Response::builder().status(204);
        let empty = empty.header("X-Accel-Redirect", "/protected/books/a.epub");
        Ok(empty.body(Body::empty()).unwrap())
    });
    let item = Id::default();
    let ebook = block_on(client.ebook(&item)).err();
    for error in [ebook, block_on(client.cover(&item, 200)).err()] {
        assert!(error.unwrap().message.contains("USE_X_ACCEL"));
    }
}

#[test]
fn a_header_that_repeats_the_address_is_not_a_secret() {
    let config = read(&[
        ("AUDIOBOOKSHELF_URL", "https://audiobooks.example.com"),
        (
            "AUDIOBOOKSHELF_HEADERS",
            "X-Forwarded-Host: audiobooks.example.com\nX-Key: the-key-of-a-proxy",
        ),
    ]);
    let ports = TestPorts::new(|_| unreachable!()).ports;
    let key = Rc::new(ApiKey(crate::config::Secret::new(KEY)));
    let client = Client::new(ports, config.unwrap().upstream.unwrap(), key);
    let redacted = client.redacted("https://audiobooks.example.com/ the-key-of-a-proxy", 16);
    assert_eq!(
        redacted.unwrap(),
        "https://audiobooks.example.com/ [redacted]"
    );
}

/// A user with enough progress for a copy to be kept.
fn listener(position: u32) -> String {
    let record = json!({"id": "p", "libraryItemId": "b", "currentTime": position, "startedAt": 1});
    let user = json!({"id": "u", "username": "ann", "token": "never-expires", "mediaProgress": vec![record; 200]});
    user.to_string()
}

#[test]
fn the_user_is_sent_again_only_after_a_change_and_their_token_is_never_stored() {
    let (position, sent) = (Rc::new(Cell::new(5)), Rc::new(Cell::new(0)));
    let (current, counter) = (position.clone(), sent.clone());
    let test = TestPorts::new(move |request| {
        let etag = format!("\"{}\"", current.get());
        if request
            .headers()
            .get("if-none-match")
            .is_some_and(|known| *known == etag)
        {
            return reply(304, "");
        }
        counter.update(|sent| sent + 1);
        let response = Response::builder().header("etag", etag);
        Ok(response.body(listener(current.get()).into()).unwrap())
    });
    let config = read(&[
        ("AUDIOBOOKSHELF_URL", "https://abs.example"),
        ("AUDIOBOOKSHELF_API_KEY", KEY),
    ])
    .unwrap();
    let key = Rc::new(ApiKey(config.api_key.unwrap()));
    let abs = Client::new(test.ports.clone(), config.upstream.unwrap(), key);
    let heard = || {
        (
            block_on(abs.me()).unwrap().media_progress[199].current_time,
            sent.get(),
        )
    };

    assert_eq!([heard(), heard()], [(5.0, 1); 2]);
    position.set(9);
    assert_eq!(heard(), (9.0, 2));
    reply_cache::forget_memory();
    assert_eq!(heard(), (9.0, 2));

    let owner = digest(&[&digest(&[KEY])]);
    let store = &test.ports.store;
    let keys = block_on(store.keys(&format!("cache-replies-{owner}"), "")).unwrap();
    let stored = block_on(store.get(&keys[0])).unwrap().unwrap().value;
    let stored = String::from_utf8_lossy(&stored);
    assert!(keys.len() == 1 && stored.contains("ann") && !stored.contains("never-expires"));
}

#[test]
fn a_copy_of_the_user_has_every_field_that_is_read() {
    let source = include_str!("records/user.rs");
    let fields = source.split("pub struct User {").nth(1).unwrap();
    let fields = fields.split('}').next().unwrap().split("pub ").skip(1);
    let fields = fields.map(|field| field.split(':').next().unwrap().replace('_', ""));
    let kept = records::User::FIELDS.map(|name| name.to_lowercase().replace("type", "kind"));
    assert_eq!(Vec::from_iter(fields), kept);
}
