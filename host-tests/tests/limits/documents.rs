//! Texts, web pages and EPUBs, and what a speech provider answers.

use host_tests::harness::{Client, Outcome};
use host_tests::mock::{Fault, Mock, Reply, speech};
use serde_json::{Value, json};

use super::*;

pub(crate) fn with_speech(abs: &Abs, provider_url: &str) -> Launch {
    capped(abs)
        .set("SPEECH_PROVIDERS", "mock")
        .set("SPEECH_MOCK_URL", &format!("{provider_url}/v1"))
        .secret("SPEECH_MOCK_API_KEY", speech::KEY)
        .set("SPEECH_MOCK_MODELS", "small")
        .set("SPEECH_MOCK_VOICES", "ann")
}

/// Expects a document, or a refusal with these words.
async fn add(client: &Client, source: Value, refusal: Option<&str>) -> Value {
    match (client.outcome("add_document", source).await, refusal) {
        (Outcome::Done(document), None) => document,
        (Outcome::Failed(failure), Some(words)) => json!(failure.mentions(&[words]).code),
        (Outcome::Done(_), _) => panic!("no refusal with {refusal:?}"),
        (other, _) => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_text_is_read_up_to_its_size_marks_and_chapters() {
    let abs = mocked().await;
    let client = with_speech(&abs, &abs.ids.url).connect().await;
    for (text, refusal) in [
        ("a".repeat(2 * MB), None),
        ("a".repeat(2 * MB + 1), Some("2 MB")),
        (format!("a{}", "\u{301}".repeat(MB - 1)), None),
        ("[a".repeat(300_000), None),
        ("*a".repeat(300_000), None),
        (">".repeat(299_999) + "a", Some("500000 elements")),
        ("<a ".repeat(300_000), None),
        ("*a".repeat(300_001), Some("300000 line breaks")),
    ] {
        add(&client, json!({"text": text}), refusal).await;
    }
    for (headings, chapters) in [(999, 999), (1000, 1)] {
        let source = json!({"text": "# A\n\nb\n\n".repeat(headings), "title": "é".repeat(151)});
        let document = add(&client, source, None).await;
        assert_eq!(document["numChapters"], chapters);
        assert_eq!(document["title"], "é".repeat(149) + "…");
    }
}

#[tokio::test]
async fn a_page_is_read_up_to_its_size_markup_and_redirects() {
    let (abs, site) = (mocked().await, Mock::start(Options::default()).await);
    let launch = with_speech(&abs, &abs.ids.url).set("MCP_FETCH_HOSTS", &site.ids.url);
    let client = launch.connect().await;
    let address = json!({"url": format!("{}/page", site.ids.url)});
    let padded = |start: &str, filler: &str, bytes: usize| {
        start.to_owned() + &filler.repeat((bytes - start.len()) / filler.len())
    };
    let attributes = String::from_iter((0..499_998).map(|n| format!(" a{n}")));
    let long_name = format!("<{}>", "x".repeat(2 * MB)) + &"<a href=#>word</a>".repeat(150_000);
    for (page, refusal) in [
        (padded("word", " ", 5 * MB), None),
        (padded("word", " ", 5 * MB + 1), Some("5120 KB")),
        (padded("word", "\0", 5 * MB), None),
        ("a".repeat(4 * MB), None),
        ("a".repeat(4 * MB + 1), Some("4 MB of words")),
        ("<p>a".repeat(250_000), None),
        ("<p>a".repeat(250_000) + "<p>", Some("500000 elements")),
        (format!("<p{attributes}>word"), None),
        (format!("<p{attributes} b>word"), Some("500000 elements")),
        (padded("", "<p a b c d e f g>", 5 * MB), Some("500000")),
        (padded("word", "</p>", 5 * MB), None),
        (long_name, None),
        // The most that the article's library is given.
        (
            "<div>".repeat(198) + &"<p>The ferry left.".repeat(24_000),
            None,
        ),
        ("<div>".repeat(201) + "word", None),
        ("<div>".repeat(499_999) + "word", None),
    ] {
        let reply = Fault::Reply(Reply::html(200, page));
        site.inject(reply.on("/page").times(1));
        add(&client, address.clone(), refusal).await;
    }
    for (redirects, refusal) in [(5, None), (6, Some("5 redirects"))] {
        site.clear_faults();
        site.inject(Fault::redirect("/page").on("/page").times(redirects));
        site.inject(Fault::Reply(Reply::html(200, "word")).on("/page"));
        add(&client, address.clone(), refusal).await;
    }
    let long = format!("{}/page/{}", site.ids.url, "a".repeat(300));
    site.clear_faults();
    site.inject(Fault::Reply(Reply::html(200, "another")).on("/page"));
    let document = add(&client, json!({"url": long}), None).await;
    assert_eq!(document["origin"], format!("{}…", &long[..299]));
}

#[tokio::test]
async fn an_epub_is_read_up_to_each_of_its_limits() {
    let abs = mocked().await;
    let client = with_speech(&abs, &abs.ids.url).connect().await;
    let book = abs.ids.book("ebook_only");
    let add_epub = async |file: Vec<u8>, refusal| {
        abs.mock()
            .edit(|state| state.files.insert(book.into(), file.into()));
        add(&client, json!({"library_item_id": book}), refusal).await
    };
    let spaced = |bytes: usize| "a".to_owned() + &" ".repeat(bytes - 1);
    let word = || "word".to_owned();
    for (chapters, others, refusal) in [
        (vec![word()], 20_000 - 3, None),
        (vec![word()], 20_000 - 2, Some("20000 files")),
        (vec![word(); 1000], 0, None),
        (vec![word(); 1001], 0, Some("1000 chapters")),
        (vec![spaced(8 * MB + 1)], 0, Some("8 MB")),
        (vec![spaced(8 * MB - 100); 4], 0, None),
        (vec![spaced(8 * MB); 4], 0, Some("32 MB")),
    ] {
        add_epub(host_tests::epub::of(&chapters, others), refusal).await;
    }

    // The costliest markup in the largest file, in the largest archive.
    let elements = (0..166_666).map(|n| format!("<p id=an-anchor-{n:020}>a few words"));
    let mut file = host_tests::epub::of(&[elements.collect()], 0);
    file.splice(..0, vec![0; 48 * MB - file.len()]);
    add_epub(file.clone(), None).await;
    file.insert(0, 0);
    add_epub(file, Some("48 MB")).await;
}

#[tokio::test]
async fn a_providers_json_is_read_up_to_50_000_values() {
    let (abs, provider) = (mocked().await, Mock::start(Options::default()).await);
    let client = with_speech(&abs, &provider.ids.url).connect().await;
    for (count, is_read) in [(49_997, true), (49_998, false), (2_500_000, false)] {
        let listing = format!(r#"{{"voices":["listed",{}]}}"#, copies("0", count));
        provider.clear_faults();
        let reply = Reply::new(200, "application/json", listing);
        provider.inject(Fault::Reply(reply).on("/v1/"));
        let listed = client.call("list_voices", json!({})).await;
        assert_eq!(listed["isFromProvider"], is_read, "{listed}");
    }
}
