//! Where documents come from, who sees them, and which tools there are.

use host_tests::harness::Answer;
use host_tests::mock::{Fault, Reply};
use host_tests::pdf::pdf;

use super::*;

on_servers!(
    a_web_page_is_fetched_without_credentials_and_reduced_to_its_article,
    an_ebook_at_an_address_is_read_whatever_its_label
);

async fn a_web_page_is_fetched_without_credentials_and_reduced_to_its_article(runtime: Runtime) {
    let (studio, site) = (
        Studio::on(runtime).await,
        Mock::start(Options::default()).await,
    );
    let page = "<title>Site</title><nav>Home</nav><article><h1>Tides</h1><p>They rise.</article><footer>Legal";
    site.inject(Fault::Reply(Reply::html(200, page)).on("/article"));
    site.inject(Fault::redirect("/article").on("/moved"));
    site.inject(Fault::redirect(&format!("{}/status", studio.abs.ids.url)).on("/inward"));
    let client = studio
        .launch
        .clone()
        .set("MCP_FETCH_HOSTS", &site.ids.url)
        .connect()
        .await;
    let address = |path| json!({"url": format!("{}{path}", site.ids.url)});

    let document = client.call("add_document", address("/moved")).await;
    assert_eq!(
        (document["title"].text(), &document["untrusted"]),
        ("Tides", &json!(true))
    );
    assert_eq!(document["characters"], "Tides.\nThey rise.".len());
    client.refused("add_document", address("/inward")).await;
    assert!(
        studio
            .abs
            .mock()
            .take_requests()
            .iter()
            .all(|request| request.path != "/status")
    );
    assert!(
        site.take_requests()
            .iter()
            .all(|request| request.header("authorization").is_none())
    );
}

#[tokio::test]
async fn a_web_page_that_fails_leaves_no_document_and_the_next_call_works() {
    let studio = Studio::on(Runtime::Program).await;
    let site = Mock::start(Options::default()).await;
    let launch = studio.launch.clone().set("MCP_FETCH_HOSTS", &site.ids.url);
    let client = launch.connect().await;
    let page = json!({"url": format!("{}/status", site.ids.url)});
    for (fault, code) in [
        (Fault::Reset, "unreachable"),
        (Fault::CutShort, "unreachable"),
        (Fault::status(429), "upstream_error"),
        (Fault::status(503), "upstream_error"),
        (Fault::wrong_shape(json!([7])), "invalid_argument"),
    ] {
        site.inject(fault.on("/status"));
        let failure = client.refused("add_document", page.clone()).await;
        assert_eq!(failure.code, code, "{}", failure.message);
        site.clear_faults();
    }
    site.inject(Fault::Reply(Reply::html(200, "<h1>Tides</h1><p>They rise.")).on("/status"));
    client.call("add_document", page).await;
    let listed = client.call("list_documents", json!({})).await;
    assert_eq!(listed["documents"].each("title"), ["Tides"]);
}

#[tokio::test]
async fn a_library_item_gives_its_ebook_or_the_reason_why_not() {
    let studio = Studio::on(Runtime::Program).await;
    let (client, ids) = (studio.launch.connect().await, &studio.abs.ids);
    let item = json!({"library_item_id": ids.book("ebook_only")});
    let offer = |file: Vec<u8>| {
        studio.abs.mock().edit(|state| {
            state
                .files
                .insert(ids.book("ebook_only").into(), file.into())
        })
    };

    offer(epub("<h1>Of the Nature</h1><p>I call our world flat.</p>"));
    let document = client.call("add_document", item.clone()).await;
    assert_eq!(document["title"], "Flatland");
    assert_eq!(document["chapters"].each("title"), ["Of the Nature"]);

    offer(epub("<img src='scan.png'/>"));
    client
        .refused("add_document", item.clone())
        .await
        .mentions(&["no words"]);
    offer(pdf(&["I call our world flat."]));
    let document = client.call("add_document", item.clone()).await;
    assert_eq!(document["characters"], "I call our world flat.".len());
    offer(pdf(&[""]));
    client
        .refused("add_document", item.clone())
        .await
        .mentions(&["PDF", "no text layer"]);
    client
        .refused("add_document", json!({"library_item_id": ids.book("emma")}))
        .await
        .mentions(&["no ebook"]);
    client
        .refused("add_document", item.with(json!({"text": "Both."})))
        .await
        .mentions(&["exactly one"]);
    client
        .refused("add_document", json!({"text": " \n"}))
        .await
        .mentions(&["text is empty"]);
}

async fn an_ebook_at_an_address_is_read_whatever_its_label(runtime: Runtime) {
    let (studio, site) = (
        Studio::on(runtime).await,
        Mock::start(Options::default()).await,
    );
    let launch = studio.launch.clone().set("MCP_FETCH_HOSTS", &site.ids.url);
    let client = launch.connect().await;
    let address = json!({"url": format!("{}/book", site.ids.url)});
    for (mut file, title) in [
        (pdf(&["Tides rise."]), "Tides rise."),
        (epub("Tides fall."), "Tides fall."),
    ] {
        if file.starts_with(b"%PDF") {
            // An ebook may be larger than a page.
            file.resize(6 << 20, b' ');
        }
        let reply = Reply::new(200, "application/octet-stream", file);
        site.inject(Fault::Reply(reply).on("/book").times(1));
        assert_eq!(
            client.call("add_document", address.clone()).await["title"],
            title
        );
    }
    let mut too_large = pdf(&["Tides rise."]);
    too_large.resize((25 << 20) + 1, b' ');
    site.inject(Fault::Reply(Reply::new(200, "application/pdf", too_large)).on("/book"));
    assert_eq!(
        client.refused("add_document", address).await.code,
        "too_large"
    );
}

#[tokio::test]
async fn front_and_back_matter_is_listed_and_can_be_kept() {
    let studio = Studio::on(Runtime::Program).await;
    let (client, book) = (
        studio.launch.connect().await,
        studio.abs.ids.book("ebook_only"),
    );
    let pages = [
        "<p>Copyright © 1884 A. Square",
        "<h1>One</h1><p>It is flat.",
        "<h1>Index</h1><p>flat, 1",
    ];
    let file = host_tests::epub::of(&pages.map(String::from), 0);
    studio
        .abs
        .mock()
        .edit(|state| state.files.insert(book.into(), file.into()));
    let item = json!({"library_item_id": book});

    let document = client.call("add_document", item.clone()).await;
    assert_eq!(document["chapters"].each("title"), ["One"]);
    assert_eq!(
        document["leftOut"],
        json!([{"kind": "Copyright", "characters": 26}, {"kind": "Index", "characters": 12}])
    );
    let keep = item.with(json!({"keep_front_and_back_matter": true}));
    let whole = client.call("add_document", keep).await;
    assert_eq!(
        whole["chapters"].each("title"),
        ["Flatland", "One", "Index"]
    );
    assert!(whole["leftOut"].is_null());
}

#[tokio::test]
async fn documents_are_searched_and_paged_and_nobody_else_sees_them() {
    let studio = Studio::on(Runtime::Program).await;
    let client = studio.launch.connect().await;
    for title in ["Café notes", "Tides", "More café"] {
        client
            .call("add_document", json!({"title": title, "text": "Words."}))
            .await;
    }
    let page = client
        .call(
            "list_documents",
            json!({"q": "CAFE", "limit": 1, "page": 1}),
        )
        .await;
    assert_eq!(
        (page["total"].number(), page["documents"].each("title")),
        (2.0, vec!["Café notes"])
    );
    let document = json!({"document_id": page["documents"][0]["documentId"]});
    let created = client.call("create_audiobook", document.clone()).await;

    let other = studio.abs.new_user().await;
    let other = studio
        .launch
        .clone()
        .secret("AUDIOBOOKSHELF_API_KEY", &other.api_key)
        .connect()
        .await;
    assert_eq!(other.call("list_documents", json!({})).await["total"], 0);
    let audiobook = json!({"audiobook_id": created["audiobookId"]});
    for (tool, arguments) in [
        ("get_audiobook", audiobook),
        ("create_audiobook", document.clone()),
        ("delete_document", document),
    ] {
        assert_eq!(other.refused(tool, arguments).await.code, "not_found");
    }
}

#[tokio::test]
async fn voices_come_from_the_provider_or_else_from_the_settings() {
    let studio = Studio::on(Runtime::Program).await;
    let client = studio.launch.connect().await;
    let providers = client.call("list_providers", json!({})).await;
    assert_eq!(
        providers["providers"],
        json!([{"provider": "mock", "models": ["small", "large"]}])
    );
    let voices = async || client.call("list_voices", json!({})).await["voices"].take();
    assert_eq!(voices().await, json!(["ann", "cloned"]));
    studio.provider.inject(
        Fault::wrong_shape(json!({"voices": [{"name": "of-model"}]}))
            .on("/models/small")
            .times(1),
    );
    assert_eq!(voices().await, json!(["of-model"]));
    studio.provider.inject(Fault::status(404).on("/voices"));
    assert_eq!(voices().await, json!(["ann", "bob"]));
    client
        .refused("list_voices", json!({"provider": "other"}))
        .await
        .mentions(&["mock"]);
}

#[tokio::test]
async fn a_declined_large_job_costs_nothing_and_one_chapter_of_it_needs_no_dialog() {
    let studio = Studio::on(Runtime::Program).await;
    let client = studio.launch.connect().await;
    let request = request_for(&client, &book(60, 2)).await;
    client.will_answer(Answer::Decline);
    client.refused("create_audiobook", request.clone()).await;
    let beyond = client
        .refused(
            "create_audiobook",
            request.clone().with(json!({"chapter": 61})),
        )
        .await;
    beyond.mentions(&["60 chapters"]);

    let created = client
        .call(
            "create_audiobook",
            request.with(json!({"chapter": 2, "model": "huge"})),
        )
        .await;
    assert_eq!(created["model"], "small");
    wait_for(&client, &created, "libraryItemId").await;
    assert!(
        studio
            .heard_in_library()
            .concat()
            .starts_with("Chapter 2.\n")
    );
    assert_eq!(studio.take_inputs().len(), 2);
}

#[tokio::test]
async fn chapters_are_confirmed_once_they_add_up_to_a_large_job() {
    let studio = Studio::on(Runtime::Program).await;
    let client = studio.launch.connect().await;
    let request = request_for(&client, &book(3, 40)).await;
    let chapter = |number: u32| request.clone().with(json!({"chapter": number}));
    for number in [1, 2] {
        client.call("create_audiobook", chapter(number)).await;
    }
    assert_eq!(client.take_dialogs(), [""; 0]);
    let (_, question) = client.confirmed("create_audiobook", chapter(3)).await;
    assert!(question.contains("24 hours"), "{question}");
}

#[tokio::test]
async fn the_tools_need_a_provider_and_read_only_mode_leaves_those_that_read() {
    let studio = Studio::on(Runtime::Program).await;
    let names = async |launch: Launch| {
        let client = launch.connect().await;
        let is_ours = |name: &&str| {
            ["document", "audiobook", "provider", "voice"]
                .iter()
                .any(|word| name.contains(word))
        };
        client
            .tool_names()
            .into_iter()
            .filter(is_ours)
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        names(studio.launch.clone().unset("SPEECH_PROVIDERS")).await,
        ""
    );
    let reading = names(
        studio
            .launch
            .clone()
            .set("AUDIOBOOKSHELF_READ_ONLY", "true"),
    )
    .await;
    assert_eq!(
        reading,
        "list_documents list_providers list_voices get_audiobook"
    );
}

#[tokio::test]
async fn deleting_a_document_links_its_source_or_returns_its_text_or_warns() {
    let studio = Studio::on(Runtime::Program).await;
    let client = studio.launch.connect().await;
    let delete = async |request: Value| {
        let document = json!({"document_id": request["document_id"]});
        client.confirmed("delete_document", document).await
    };
    let (deleted, question) = delete(studio.request_for_source(&client).await).await;
    assert_eq!(deleted["origin"], studio.source());
    assert!(!question.contains("Flatland") && !question.contains("only copy"));
    assert!(question.contains(&format!("/item/{}", studio.source())));
    let text = "# One\n\nWords.\n\nMore words.\n\n# Two\n\nThe end.";
    let (deleted, question) = delete(request_for(&client, text).await).await;
    assert_eq!(deleted["text"], text);
    assert!(!question.contains("only copy"), "{question}");
    let (deleted, question) = delete(request_for(&client, &"Words. ".repeat(15_000)).await).await;
    assert!(deleted.get("text").is_none() && question.contains("only copy"));
}

#[tokio::test]
async fn the_question_about_a_narration_gives_its_chapter_length_and_page() {
    let studio = Studio::on(Runtime::ProgramHttp).await;
    studio.provider.inject(Fault::Stall.on(SPEECH));
    let client = pages::with_sign_in(&studio).connect().await;
    let text = format!("# One\n\nShort.\n\n# Two\n\n{}", "Words. ".repeat(18_000));
    let document = client.call("add_document", json!({"text": text})).await;
    let request = json!({"document_id": document["documentId"], "chapter": 2});
    let (_, question) = client.confirmed("create_audiobook", request).await;
    for fact in ["chapter 2 of", "about 2.0 hours", document["webUrl"].text()] {
        assert!(question.contains(fact), "{question}");
    }
}
