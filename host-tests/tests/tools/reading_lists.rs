//! Exports of reading lists in `check_owned`.

use host_tests::harness::Abs;
use host_tests::json::Json;
use serde_json::json;

const EXPORT: &str = "Title;Authors;Contributors;ISBN/UID;Format;Read Status;Date Added;Last Date Read;Review\r\n\
    The Marvelous Land of Oz (Land of Oz, #2);L. Frank Baum, John R. Neill;;;audio;read;2020/01/01;2021/03/14;\"Good;\r\nEmma\"\r\n\
    Persuasion;Jane Austen;;=\"9780141439686\";paperback;read;2020/01/01;03/04/2021;\r\n";

#[tokio::test]
async fn a_row_is_one_result_whose_date_mark_finished_takes() {
    let abs = Abs::start().await;
    let client = abs.client(&abs.new_user().await).await;
    let checked = client.call("check_owned", json!({"titles": EXPORT})).await;
    let results = &checked["results"];
    assert_eq!(results.each("status"), ["owned", "missing"]);
    assert!(results[1]["dateRead"].is_null() && results[1]["note"].text().contains("ambiguous"));
    let book = &results[0]["matches"][0]["id"];
    let entry = json!({"library_item_id": book, "finished_at": results[0]["dateRead"]});
    client
        .call("mark_finished", json!({"items": [entry]}))
        .await;
    let progress = client.call("get_media_progress", json!({"library_item_id": book}));
    assert!(
        progress.await["finishedAt"]
            .text()
            .starts_with("2021-03-14")
    );
}

#[tokio::test]
async fn an_export_of_2000_rows_is_counted_whole_and_paged() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let export = |rows| format!("Title,Author\n{}", "Emma,Jane Austen\n".repeat(rows));
    let checked = client.call("check_owned", json!({"titles": export(2000), "page": 19}));
    let checked = checked.await;
    assert_eq!(
        json!([checked["numOwned"], checked["numReturned"]]),
        json!([2000, 100])
    );
    let refusal = client.refused("check_owned", json!({"titles": export(2001)}));
    refusal.await.mentions(&["at most 2000"]);
}

#[tokio::test]
async fn one_overlong_line_leaves_the_others_their_answers() {
    let abs = Abs::start().await;
    let client = abs.client_of("user").await;
    let list = format!("{}\nEmma", "word ".repeat(10_000));
    let checked = client.call("check_owned", json!({"titles": list})).await;
    assert_eq!(checked["results"].each("status"), ["missing", "owned"]);
    assert!(
        checked["results"][0]["note"]
            .text()
            .contains("300 characters")
    );
}
