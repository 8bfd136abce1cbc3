//! Each round is some work, one kill during it, and what must hold after the restart.

use host_tests::harness::MCP_TOKEN;
use host_tests::json::Json;
use host_tests::mock::speech::book;
use host_tests::mock::state::NewBook;
use serde_json::{Value, json};

use super::killer::{Extent, Killer};
use crate::files;
use crate::household::{App, Household, SPEECH};

/// Whatever was answered still counts, and the rest can be done again.
pub(super) async fn sign_in(home: &mut Household<'_>, killer: &mut Killer) {
    let (mut id, mut browser, mut code, mut app) = (None, None, None, None);
    let mut carry_on = async |home: &Household| {
        if id.is_none() {
            id = Some(home.register().await);
        }
        if browser.is_none() {
            browser = Some(home.signed_in().await);
        }
        let (id, browser) = id.as_deref().zip(browser.as_ref()).unwrap();
        while app.is_none() {
            let is_retry = code.is_some();
            if !is_retry {
                code = Some(home.approve(browser, id).await);
            }
            let tokens = home.try_redeem(id, code.as_deref().unwrap()).await;
            // OAuth lets a code be used once, even if the answer was lost.
            if is_retry && tokens["error_description"].text().contains("already used") {
                return false;
            }
            app = Some(App::with(id, &tokens));
        }
        true
    };
    let extent = Extent {
        changes_on_disk: 30,
        requests: 1,
    };
    killer
        .interrupt(home, extent, async |home| assert!(carry_on(home).await))
        .await;
    if !carry_on(home).await {
        app = Some(home.connect(&home.signed_in().await).await);
    }
    let mut app = app.unwrap();
    home.assert_works(&app).await;
    home.refresh(&mut app).await;
    home.assert_works(&app).await;
}

/// The last tokens that the app received work, even if newer ones were issued and lost.
pub(super) async fn token_refresh(home: &mut Household<'_>, killer: &mut Killer) {
    let mut app = home.connect(&home.signed_in().await).await;
    let work = async |home: &Household| {
        for _ in 0..4 {
            home.refresh(&mut app).await;
            home.assert_works(&app).await;
        }
    };
    killer
        .interrupt(
            home,
            Extent {
                changes_on_disk: 16,
                requests: 0,
            },
            work,
        )
        .await;
    home.assert_works(&app).await;
    home.refresh(&mut app).await;
    home.assert_works(&app).await;
}

/// The sign-in lasts, even if Audiobookshelf had replaced its tokens and the answer was lost.
pub(super) async fn session_renewal(home: &mut Household<'_>, killer: &mut Killer) {
    let app = home.connect(&home.signed_in().await).await;
    home.expire_sessions();
    let extent = Extent {
        changes_on_disk: 9,
        requests: 3,
    };
    killer
        .interrupt(home, extent, async |home| home.assert_works(&app).await)
        .await;
    // The dead process's lease takes nearly all the time that a call may wait for its token.
    let first = home.try_call(&app.access, "get_me", json!({})).await;
    let is_late = first["error"]["code"] == "timeout";
    assert!(first["username"] == "root" || is_late, "{first}");
    home.assert_works(&app).await;
    home.expire_sessions();
    home.assert_works(&app).await;
}

/// The collection is put back after each deletion, so only the store keeps a token from working twice.
pub(super) async fn confirmation(home: &mut Household<'_>, killer: &mut Killer) {
    const TOOL: &str = "delete_collection";
    let mock = home.abs.mock();
    let collections = mock.edit(|state| state.collections.clone());
    let put_back = || mock.edit(|state| state.collections.clone_from(&collections));
    let arguments = json!({"collection_id": collections[0].id()});
    let (mut kept, mut used) = (None, None);
    let work = async |home: &Household| {
        kept = Some(home.confirmation(TOOL, arguments.clone()).await);
        let used = used.insert(home.confirmation(TOOL, arguments.clone()).await);
        home.call(TOOL, used.clone()).await;
    };
    mock.take_requests();
    killer
        .interrupt(
            home,
            Extent {
                changes_on_disk: 30,
                requests: 5,
            },
            work,
        )
        .await;
    for (confirmed, allowed) in [(used, 0..=1), (kept, 1..=1)] {
        let Some(confirmed) = confirmed else { continue };
        let mut last = Value::Null;
        for _ in 0..2 {
            put_back();
            last = home.try_call(MCP_TOKEN, TOOL, confirmed.clone()).await;
        }
        assert_eq!(last["error"]["code"], "invalid_confirmation", "{last}");
        let deletions = home.take_count("DELETE", "/collections/");
        assert!(allowed.contains(&deletions), "{deletions} deletions");
    }
}

/// The index has two pages. A removal has both read again, and an addition only the last.
pub(super) async fn indexing(home: &mut Household<'_>, killer: &mut Killer) {
    let library = home.abs.ids.library("books").to_owned();
    let (has_removal, number) = (killer.random.bool(), killer.random.usize(1000..1_000_000));
    let (total, newest, mut in_genre) = home.abs.mock().edit(|state| {
        if state.items.len() < 500 {
            state.add_books((0..480).map(NewBook::generated));
        } else if has_removal {
            state.items.remove(100);
        }
        let newest = state.add_books([NewBook::generated(number)]);
        let in_genre = state
            .items_in(&library)
            .filter(|item| item.metadata()["genres"][0] == "Genre 17");
        let in_genre = Vec::from_iter(in_genre.map(|item| item.id().to_owned()));
        (state.items_in(&library).count(), newest, in_genre)
    });
    let find = async |home: &Household, condition: Value| {
        home.call("find_books", condition.with(json!({"library_id": library})))
            .await
    };
    let work = async |home: &Household| drop(find(home, json!({})).await);
    killer
        .interrupt(
            home,
            Extent {
                changes_on_disk: 12,
                requests: 7,
            },
            work,
        )
        .await;
    assert_eq!(find(home, json!({})).await["total"], total);
    let by_word = find(home, json!({"text": format!("mark{number}end")})).await;
    assert_eq!(by_word["books"].each("id"), newest);
    let by_genre = find(home, json!({"genres": ["Genre 17"], "limit": 100})).await;
    let mut found = by_genre["books"].each("id");
    found.sort();
    in_genre.sort();
    assert_eq!(found, in_genre);
}

/// Deletes one document, adds another, speaks it and uploads it.
pub(super) async fn narration(home: &mut Household<'_>, killer: &mut Killer) {
    const PARTS: usize = 6;
    let (title, text) = (
        format!("Tale {:08}", killer.random.u32(..100_000_000)),
        book(2, PARTS / 2),
    );
    let (browser, old) = (home.signed_in().await, home.add("Old", &title).await);
    home.wait_for(&home.narrate(&old).await, "webDownloadUrl")
        .await;
    let (mut is_deleted, mut document, mut audiobook) = (false, None, None);
    let create = async |home: &Household, document: &Value| {
        let arguments = json!({"document_id": document, "add_to_library": true});
        home.call("create_audiobook", arguments).await["audiobookId"].take()
    };
    let work = async |home: &Household| {
        is_deleted = home.try_delete(&old).await["deleted"].flag();
        let document = document.insert(home.add(&title, &text).await);
        let audiobook = audiobook.insert(create(home, document).await);
        home.wait_for(audiobook, "libraryItemId").await;
    };
    home.abs.mock().take_requests();
    killer
        .interrupt(
            home,
            Extent {
                changes_on_disk: 130,
                requests: 24,
            },
            work,
        )
        .await;

    let listed = home.call("list_documents", json!({})).await;
    if listed["documents"].each("documentId").contains(&old.text()) {
        assert!(!is_deleted);
        assert_eq!(home.try_delete(&old).await["deleted"], true);
    }
    let found = home.call("list_documents", json!({"q": title})).await;
    if let [found] = found["documents"].list() {
        assert_eq!(found["chapters"].list().len(), 2, "{found}");
    }
    let document = match document {
        Some(document) => document,
        None => home.add(&title, &text).await,
    };
    let audiobook = match audiobook {
        Some(audiobook) => audiobook,
        None => create(home, &document).await,
    };
    home.assert_audio(&browser, &audiobook, &text).await;
    home.assert_in_library(&audiobook, &title, &text).await;
    let spoken = home.take_count("POST", SPEECH);
    assert!(spoken <= PARTS + 3, "{spoken} parts were paid for");
    let job = home.state().join(format!("job-{}", audiobook.text()));
    let is_audio =
        |record: &files::Record| record.name.starts_with("blob-") && record.head.starts_with(&job);
    assert_eq!(
        files::records(home.state())
            .into_iter()
            .filter(is_audio)
            .count(),
        PARTS
    );
}
