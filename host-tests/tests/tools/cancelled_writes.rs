//! A change of two requests whose call is cancelled between them.

use std::time::Duration;

use host_tests::harness::{Profile, Runtime, eventually, tool_call};
use host_tests::mock::Fault;
use serde_json::json;

use crate::mock_or_skip;

#[tokio::test]
async fn a_change_that_has_begun_is_finished() {
    let abs = mock_or_skip!();
    let (account, book) = (abs.new_user().await, abs.ids.book("emma"));
    let (api, path) = (abs.api(&account), format!("/api/me/progress/{book}"));
    api.patch(&path, json!({"currentTime": 100})).await;
    api.patch(&path, json!({"isFinished": true})).await;
    let server = abs.launch(&account).start().await;
    let mock = abs.mock();
    mock.inject(
        Fault::Delay(Duration::from_secs(1))
            .on(&path)
            .writes()
            .times(1),
    );
    mock.take_requests();

    // Reopening resets the position, and a second request puts it back. Naming the book brings
    // progress notifications, so over HTTP the reply is a stream that the client can close.
    let reopen = json!({"library_item_id": "Emma", "is_finished": false, "current_time": 100});
    let mut call = tool_call(1, "set_media_progress", reopen);
    call["params"]["_meta"] = json!({"progressToken": 1});
    let first_write = eventually("the first write", || mock.struck() == 1);
    let _still_running = if Runtime::chosen().is_http() {
        let http = server.http().handshake(Profile::HANDSHAKE).await;
        let stream = http.post(&call).await;
        first_write.await;
        drop(stream);
        None
    } else {
        let mut stdio = server.stdio();
        stdio.handshake(Profile::HANDSHAKE).await;
        stdio.send(&call).await;
        first_write.await;
        let params = json!({"requestId": 1});
        stdio
            .send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}))
            .await;
        Some(stdio)
    };

    let mut requests = Vec::new();
    eventually("the second write, and the read after it", || {
        requests.extend(mock.take_requests());
        let writes = requests.iter().filter(|request| request.is_write());
        writes.count() == 2 && requests.last().is_some_and(|last| !last.is_write())
    })
    .await;
    let progress = api.get(&path).await;
    assert_eq!(
        (progress["currentTime"].as_f64(), &progress["isFinished"]),
        (Some(100.0), &json!(false))
    );
}
