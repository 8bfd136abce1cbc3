//! Emailing an ebook to an e-reader, at most once.

use host_tests::harness::Abs;
use host_tests::json::Json;
use host_tests::mock::Fault;
use host_tests::mock::state::State;
use serde_json::{Value, json};

use crate::{assert_has, mock_or_skip};

fn emails(abs: &Abs) -> Vec<Value> {
    abs.mock()
        .edit(|state| state.user_mut("user").emails.clone())
}

fn flatland() -> Value {
    json!({"library_item_id": "Flatland"})
}

#[tokio::test]
async fn a_title_sends_its_ebook_to_the_only_device_once() {
    let abs = mock_or_skip!();
    let books = abs.mock().edit(State::add_retail);
    let client = abs.client_of("user").await;
    let book = json!({"library_item_id": "dust harbour"});
    let first = client.call("send_ebook", book.clone()).await;
    assert_has(
        &first,
        json!({"sent": true, "device": "Kindle", "note": null}),
    );
    assert_eq!(client.call("send_ebook", book).await["sent"], false);
    assert_eq!(emails(&abs), [json!([books["dust_ebook"], "Kindle"])]);
}

#[tokio::test]
async fn nothing_is_sent_without_an_ebook_and_one_of_the_users_devices() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    let set_devices = |names: &[&str]| {
        let names = names.iter().map(ToString::to_string).collect();
        abs.mock()
            .edit(|state| state.user_mut("user").ereaders = names);
    };
    let audio = json!({"library_item_id": "Emma"});
    client
        .refused("send_ebook", audio)
        .await
        .mentions(&["ebook"]);
    set_devices(&[]);
    client
        .refused("send_ebook", flatland())
        .await
        .mentions(&["Email"]);
    let devices = ["Kindle Oasis", "Kobo"];
    set_devices(&devices);
    for device in [json!({}), json!({"device": "someone@example.com"})] {
        let failure = client.refused("send_ebook", flatland().with(device)).await;
        assert_eq!(failure.candidates.each("name"), devices);
    }
    assert!(emails(&abs).is_empty());
    let sent = client
        .call("send_ebook", flatland().with(json!({"device": "kindle"})))
        .await;
    assert_has(&sent, json!({"sent": true, "device": "Kindle Oasis"}));
}

#[tokio::test]
async fn an_ebook_whose_answer_was_lost_is_not_sent_again() {
    for fault in [Fault::Reset, Fault::status(502)] {
        let abs = mock_or_skip!();
        let client = abs.client_of("user").await;
        abs.mock()
            .inject(fault.on("/api/emails").once_applied().times(1));
        let failure = client.refused("send_ebook", flatland()).await;
        assert_eq!(failure.code, "outcome_unknown");
        assert_eq!(client.call("send_ebook", flatland()).await["sent"], false);
        assert_eq!(emails(&abs).len(), 1);
    }
}

#[tokio::test]
async fn an_ebook_that_the_mail_server_refused_can_be_sent_again() {
    let abs = mock_or_skip!();
    let client = abs.client_of("user").await;
    abs.mock()
        .inject(Fault::status(400).on("/api/emails").times(1));
    client
        .refused("send_ebook", flatland())
        .await
        .mentions(&["mail server"]);
    assert_eq!(client.call("send_ebook", flatland()).await["sent"], true);
}

#[tokio::test]
async fn read_only_mode_can_neither_send_an_ebook_nor_hide_a_series() {
    let abs = Abs::start().await;
    for is_read_only in [true, false] {
        let launch = abs.launch(abs.account("user"));
        let client = launch
            .set("AUDIOBOOKSHELF_READ_ONLY", &is_read_only.to_string())
            .connect()
            .await;
        for tool in ["send_ebook", "hide_series"] {
            assert_eq!(client.tool_names().contains(&tool), !is_read_only);
        }
    }
}
