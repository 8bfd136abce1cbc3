//! What calls, processes and users share, and what each still reads alone.

use std::time::Duration;

use futures_util::future::join_all;
use host_tests::harness::{Abs, Runtime};
use host_tests::json::Json;
use host_tests::mock::Fault;
use host_tests::mock::state::NewBook;
use serde_json::json;

use crate::index::{pages_read, total};
use crate::mock_or_skip;

/// Adds books until the library has two pages, and returns their ids.
fn grow(abs: &Abs) -> Vec<String> {
    let books = (0..600).map(NewBook::generated);
    abs.mock().edit(|state| state.add_books(books))
}

#[tokio::test]
async fn simultaneous_calls_read_the_library_once_even_from_two_processes() {
    let abs = mock_or_skip!();
    grow(&abs);
    let launch = abs.launch(abs.account("user"));
    let mut clients = vec![launch.connect().await];
    // Two of these cannot share one state directory.
    if Runtime::chosen() != Runtime::Workerd {
        clients.push(launch.connect().await);
    }
    let slow = Fault::Delay(Duration::from_millis(200));
    abs.mock().inject(slow.on("/narrators"));
    let totals = join_all(clients.iter().cycle().take(12).map(total)).await;
    assert_eq!((totals, pages_read(&abs)), (vec![640.0; 12], 2));
}

#[tokio::test]
async fn a_second_user_shares_the_index_but_not_the_progress_or_the_libraries() {
    let abs = mock_or_skip!();
    let first = abs.launch(abs.account("user"));
    let finished = json!({"library_id": abs.ids.library("books"), "status": "finished"});
    let theirs = first
        .connect()
        .await
        .call("find_books", finished.clone())
        .await;
    assert!(theirs["total"].number() > 0.0);
    assert_eq!(pages_read(&abs), 1);

    let second = abs.launch(&abs.new_user().await).sharing_state(&first);
    let own = second
        .connect()
        .await
        .call("find_books", finished.clone())
        .await;
    assert_eq!((own["total"].number(), pages_read(&abs)), (0.0, 0));

    let podcasts = [abs.ids.library("podcasts")];
    let only_podcasts = json!({"accessAllLibraries": false, "librariesAccessible": podcasts});
    let third = abs.launch(&abs.new_user_with(only_podcasts).await);
    let third = third.sharing_state(&first).connect().await;
    assert_eq!(
        third.refused("find_books", finished).await.code,
        "forbidden"
    );
}

#[tokio::test]
async fn unchanged_progress_is_not_sent_again_and_a_change_shows_at_once() {
    let abs = mock_or_skip!();
    let (books, account) = (grow(&abs), abs.new_user().await);
    let finish = async |books: &[String]| {
        for id in books {
            let path = format!("/api/me/progress/{id}");
            abs.api(&account)
                .patch(&path, json!({"isFinished": true}))
                .await;
        }
    };
    finish(&books[..100]).await;
    let launch = abs.launch(&account);
    let finished = json!({"status": "finished", "limit": 1});
    assert_eq!(
        launch
            .connect()
            .await
            .call("find_books", finished.clone())
            .await["total"],
        100
    );

    let client = launch.connect().await;
    abs.mock().take_bytes_sent();
    assert_eq!(
        client.call("find_books", finished.clone()).await["total"],
        100
    );
    assert!(abs.mock().take_bytes_sent() < 10_000);
    finish(&books[100..101]).await;
    assert_eq!(client.call("find_books", finished).await["total"], 101);
}
