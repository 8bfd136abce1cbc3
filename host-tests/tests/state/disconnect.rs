//! Neither a job that an app started nor the copy of its user's progress outlives the app's sign-in.

use std::time::Duration;

use host_tests::harness::{Abs, Runtime, patiently};
use host_tests::json::Json;
use host_tests::mock::speech::book;
use host_tests::mock::state::NewBook;
use host_tests::mock::{Fault, Options};
use serde_json::json;

use crate::files;
use crate::household::{Household, SPEECH};

host_tests::on_runtimes!([program: ProgramHttp, workerd: Workerd] [disconnecting_an_app_stops_its_job]);

async fn disconnecting_an_app_stops_its_job(runtime: Runtime) {
    let abs = Abs::mocked(Options::default()).await;
    let mut home = Household::new(&abs, runtime);
    home.start().await;
    let (mut browser, text) = (home.signed_in().await, book(1, 30));
    let app = home.connect(&browser).await;
    let document = home.add("Long", &text).await;
    abs.mock()
        .inject(Fault::Delay(Duration::from_millis(500)).on(SPEECH));
    let order = json!({"document_id": document});
    let created = home.call_as(&app.access, "create_audiobook", order).await;
    let fields = [("app", &*app.id)];
    let reply = browser.try_submit("/account", "/account/disconnect", &fields);
    assert_eq!(reply.await.status(), 200);
    let before = home.take_count("POST", SPEECH);

    let query = json!({"audiobook_id": created["audiobookId"]});
    let failure = patiently("the job to end", async {
        loop {
            let status = home.call("get_audiobook", query.clone()).await;
            if ["failed", "ready"].contains(&status["status"].text()) {
                return status["failure"].text().to_owned();
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    });
    assert!(failure.await.contains("has ended"));
    let after = home.take_count("POST", SPEECH);
    assert!(after <= 3, "{after} requests");

    // The same user resumes it with another credential, and pays for nothing twice.
    abs.mock().clear_faults();
    let resumed = home.narrate(&document).await;
    home.assert_audio(&home.signed_in().await, &resumed, &text)
        .await;
    assert_eq!(before + after + home.take_count("POST", SPEECH), 30);
}

#[tokio::test]
async fn disconnecting_an_app_erases_its_copy_of_the_users_progress() {
    let abs = Abs::mocked(Options::default()).await;
    let books = (0..40).map(NewBook::generated);
    let books = abs.mock().edit(|state| state.add_books(books));
    let api = abs.api(abs.account("root"));
    for book in &books {
        let path = format!("/api/me/progress/{book}");
        api.patch(&path, json!({"isFinished": true})).await;
    }
    let mut home = Household::new(&abs, Runtime::ProgramHttp);
    home.start().await;
    let mut browser = home.signed_in().await;
    let app = home.connect(&browser).await;
    let copies = || {
        let records = files::records(home.state()).into_iter();
        let texts = records.map(|record| String::from_utf8_lossy(&record.bytes()).into_owned());
        texts.filter(|text| text.contains("mediaProgress")).count()
    };
    home.call_as(&app.access, "list_bookmarks", json!({})).await;
    let while_connected = copies();
    let fields = [("app", &*app.id)];
    let reply = browser.try_submit("/account", "/account/disconnect", &fields);
    assert_eq!(reply.await.status(), 200);
    assert_eq!((while_connected, copies()), (1, 0));
}
