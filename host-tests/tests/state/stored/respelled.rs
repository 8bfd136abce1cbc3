//! An earlier release's narration, opened with another address for Audiobookshelf.

use std::time::Duration;

use host_tests::harness::{Runtime, eventually, patiently};
use serde_json::json;

use super::{Fixture, mock};
use crate::household::SPEECH;
use crate::isolation::isolated;

isolated!(with_any_port: a_state_directory_opens_at_a_new_address, durable_objects_open_at_a_new_address);

async fn a_state_directory_opens_at_a_new_address() {
    opens_at_a_new_address(Runtime::ProgramHttp).await;
}

async fn durable_objects_open_at_a_new_address() {
    opens_at_a_new_address(Runtime::Workerd).await;
}

async fn opens_at_a_new_address(runtime: Runtime) {
    for gains_prefix in [false, true] {
        // Lets the last mock's listener close.
        tokio::task::yield_now().await;
        let (abs, fixture) = (mock().await, Fixture::of("0.2.0", runtime));
        // By then the lease has run out.
        let mut home = fixture.load(&abs, fixture.state_after(11).path());
        let (old, launch) = (&abs.ids.url, home.launch.clone());
        home.launch = if gains_prefix {
            launch.set("AUDIOBOOKSHELF_URL", &format!("{old}/audiobookshelf"))
        } else {
            launch.set("AUDIOBOOKSHELF_URL", &old.replace("127.0.0.1", "localhost"))
        };
        home.start().await;
        if runtime == Runtime::ProgramHttp {
            eventually("the job to go on unasked", || {
                home.server().log().contains(r#""event":"narration""#)
            })
            .await;
        }

        let known = fixture.known();
        for document in &known.documents {
            let query = json!({"q": document["documentId"]});
            let listed = home.call("list_documents", query).await;
            assert_eq!(
                listed["documents"][0]["audiobookIds"],
                document["audiobookIds"]
            );
        }
        let browser = home.signed_in().await;
        let audio = std::fs::read(fixture.directory.join("finished.mp3")).unwrap();
        assert!(home.download(&browser, &known.finished).await == audio);
        // Another host ends the job's sign-in. Resuming the failed job drops its upload too.
        patiently("the job to end", async {
            let job = json!({"audiobook_id": known.half_spoken});
            while home.call("get_audiobook", job.clone()).await["status"] == "running" {
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        })
        .await;
        let resumed = home.narrate(&known.documents[1]["documentId"]).await;
        assert_eq!(resumed, known.half_spoken);
        home.assert_audio(&browser, &resumed, &known.half_spoken_text)
            .await;
        assert_eq!(
            home.take_count("POST", SPEECH),
            1,
            "only the last part was left"
        );
    }
}
