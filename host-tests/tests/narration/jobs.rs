//! A job on each runtime, through whatever goes wrong.

use host_tests::harness::eventually;
use host_tests::mock::{Fault, Reply};

use super::*;

on_servers!(
    every_sentence_is_heard_once_and_in_order_through_faults,
    a_killed_server_pays_again_only_for_the_parts_in_flight,
    the_same_request_twice_at_once_is_one_audiobook,
    deleting_a_document_stops_its_job,
    a_job_stops_when_its_user_is_switched_off,
    a_respelled_address_keeps_documents_and_jobs,
);

mod other_hosts {
    use super::*;

    host_tests::on_runtimes!([stdio: Program, embed: Embed] [every_sentence_is_heard_once_and_in_order_through_faults]);
}

async fn every_sentence_is_heard_once_and_in_order_through_faults(runtime: Runtime) {
    let studio = Studio::on(runtime).await;
    let half = speech::audio(&"Half of a frame.".repeat(20));
    let faults = [
        Fault::Reply(Reply::status(429).header("retry-after", "1")),
        Fault::status(500),
        Fault::CutShort,
        Fault::Reply(Reply::new(
            200,
            "audio/mpeg",
            half[..half.len() - 50].to_vec(),
        )),
        Fault::Reply(Reply::new(200, "audio/mpeg", speech::audio("Here is"))),
        Fault::portal(),
        Fault::Reset,
    ];
    for fault in &faults {
        studio
            .provider
            .inject(fault.clone().on(SPEECH).after(2).times(1));
    }
    studio
        .abs
        .mock()
        .inject(Fault::status(502).on("/api/upload").after(2).times(1));
    let (client, text) = (studio.launch.connect().await, book(3, 8));
    let created = client
        .call("create_audiobook", request_for(&client, &text).await)
        .await;
    assert_eq!(
        [&created["status"], &created["model"], &created["voice"]],
        ["queued", "small", "ann"]
    );

    let status = wait_for(&client, &created, "libraryItemId").await;
    assert_eq!(
        [&status["status"], &status["libraryStatus"]],
        ["ready", "added"],
        "{status}"
    );
    assert_eq!(status["charactersDone"], created["characters"]);
    let tracks = studio.heard_in_library();
    assert_eq!(tracks.len(), 3);
    assert_says(&tracks.concat(), &text);
    assert_eq!(studio.take_inputs().len(), 24 + faults.len());
}

async fn a_killed_server_pays_again_only_for_the_parts_in_flight(runtime: Runtime) {
    let studio = Studio::on(runtime).await;
    studio
        .provider
        .inject(Fault::Delay(Duration::from_millis(150)).on(SPEECH));
    let (mut client, text) = (studio.launch.connect().await, book(2, 20));
    let created = client
        .call("create_audiobook", request_for(&client, &text).await)
        .await;
    let (mut random, mut requests, kills) = (fastrand::Rng::with_seed(runtime as u64), 0, 2);
    for _ in 0..kills {
        let fatal = requests + random.usize(2..12);
        patiently("the job to go on", async {
            while requests < fatal {
                // Only the program looks for work when it starts.
                if runtime != Runtime::ProgramHttp {
                    client
                        .call(
                            "get_audiobook",
                            json!({"audiobook_id": created["audiobookId"]}),
                        )
                        .await;
                }
                tokio::time::sleep(Duration::from_millis(random.u64(50..200))).await;
                requests += studio.take_inputs().len();
            }
        })
        .await;
        drop(client);
        client = studio.launch.connect().await;
    }
    wait_for(&client, &created, "libraryItemId").await;
    assert_says(&studio.heard_in_library().concat(), &text);
    requests += studio.take_inputs().len();
    assert!(requests <= 40 + 3 * kills, "{requests} requests");
}

async fn the_same_request_twice_at_once_is_one_audiobook(runtime: Runtime) {
    let studio = Studio::on(runtime).await;
    let text = book(1, 6);
    // Room for one only.
    let limit = (text.chars().count() * 3 / 2).to_string();
    let client = studio
        .launch
        .clone()
        .set("NARRATION_DAILY_CHARACTERS", &limit)
        .connect()
        .await;
    let (request, again) = tokio::join!(request_for(&client, &text), request_for(&client, &text));
    assert_eq!(request, again);
    let (first, second) = tokio::join!(
        client.call("create_audiobook", request.clone()),
        client.call("create_audiobook", again)
    );
    assert_eq!(first["audiobookId"], second["audiobookId"]);
    wait_for(&client, &first, "libraryItemId").await;
    assert_says(&studio.heard_in_library().concat(), &text);
    assert_eq!(studio.take_inputs().len(), 6);

    let limited = client
        .refused("create_audiobook", request.with(json!({"voice": "bob"})))
        .await;
    assert!(
        limited
            .retry_after_ms
            .is_some_and(|wait| wait > 23 * 3_600_000),
        "{limited:?}"
    );
}

async fn deleting_a_document_stops_its_job(runtime: Runtime) {
    let studio = Studio::on(runtime).await;
    studio.provider.inject(Fault::Stall.on(SPEECH).after(1));
    let client = studio.launch.connect().await;
    let request = request_for(&client, &book(1, 20)).await;
    let created = client.call("create_audiobook", request.clone()).await;
    eventually("three parts in flight", || studio.provider.stalled() == 3).await;

    client
        .confirmed(
            "delete_document",
            json!({"document_id": request["document_id"]}),
        )
        .await;
    eventually("the requests to be given up", || {
        studio.provider.stalled() == 0
    })
    .await;
    let gone = client
        .refused(
            "get_audiobook",
            json!({"audiobook_id": created["audiobookId"]}),
        )
        .await;
    assert_eq!(gone.code, "not_found");
    assert_eq!(client.call("list_documents", json!({})).await["total"], 0);
    assert_eq!(studio.take_inputs().len(), 1 + 3);
    if runtime != Runtime::Workerd {
        let job = studio
            .launch
            .state_directory()
            .unwrap()
            .join(format!("job-{}", created["audiobookId"].text()));
        let names = || {
            job.read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.file_name())
        };
        eventually("the audio to go", || {
            names().all(|name| name.to_string_lossy().starts_with("lease"))
        })
        .await;
    }
}

async fn a_job_stops_when_its_user_is_switched_off(runtime: Runtime) {
    let studio = Studio::on(runtime).await;
    studio.provider.inject(Fault::status(503).on(SPEECH));
    let client = studio.launch.connect().await;
    let request = request_for(&client, &book(1, 20)).await;
    let created = client.call("create_audiobook", request.clone()).await;
    wait_for(&client, &created, "retrying").await;
    let set_active = |is_active: bool| {
        studio.abs.mock().edit(|state| {
            state.user_mut(&studio.account.username).record["isActive"] = json!(is_active);
        })
    };
    set_active(false);
    eventually("the job to stop", || {
        client.server.log().contains(r#""outcome":"failed""#)
    })
    .await;
    studio.provider.clear_faults();
    set_active(true);
    let failed = wait_for(&client, &created, "failure").await;
    assert_eq!(failed["charactersDone"], 0);

    client.call("create_audiobook", request).await;
    let added = wait_for(&client, &created, "libraryItemId").await;
    assert_eq!(added["libraryStatus"], "added");
}

async fn a_respelled_address_keeps_documents_and_jobs(runtime: Runtime) {
    let studio = Studio::on(runtime).await;
    studio
        .provider
        .inject(Fault::Stall.on(SPEECH).after(1).times(3));
    let (client, text) = (studio.launch.connect().await, book(1, 8));
    let request = request_for(&client, &text).await;
    let created = client.call("create_audiobook", request.clone()).await;
    eventually("three parts in flight", || studio.provider.stalled() == 3).await;
    drop(client);

    let address = studio.abs.ids.url.replace("127.0.0.1", "localhost") + "/audiobookshelf";
    let launch = studio.launch.clone().set("AUDIOBOOKSHELF_URL", &address);
    let client = launch.connect().await;
    if runtime == Runtime::ProgramHttp {
        eventually("the job to finish unasked", || {
            client.server.log().contains(r#""outcome":"ready""#)
        })
        .await;
    }
    assert_eq!(request_for(&client, &text).await, request);
    wait_for(&client, &created, "libraryItemId").await;
    assert_says(&studio.heard_in_library().concat(), &text);
    assert_eq!(studio.take_inputs().len(), 8 + 3);
}

#[tokio::test]
async fn two_megabytes_run_to_the_end_on_workerd() {
    let studio = Studio::on(Runtime::Workerd).await;
    let client = studio
        .launch
        .clone()
        .set("NARRATION_DAILY_CHARACTERS", "3000000")
        .connect()
        .await;
    let text = book(12, 135);
    assert!((2_000_000..2 << 20).contains(&text.len()), "{}", text.len());
    let (created, dialog) = client
        .confirmed("create_audiobook", request_for(&client, &text).await)
        .await;
    assert!(
        dialog.contains(&created["characters"].to_string()),
        "{dialog}"
    );
    wait_for(&client, &created, "libraryItemId").await;
    assert_says(&studio.heard_in_library().concat(), &text);
}
