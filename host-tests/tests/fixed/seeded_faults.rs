//! Every read, with a fault on one of its requests, chosen by seed.

use fastrand::Rng;
use host_tests::harness::{Outcome, Runtime, Scene};
use host_tests::mock::Fault;
use serde_json::json;

#[tokio::test]
async fn a_read_under_a_fault_fails_or_is_right_and_the_next_call_works() {
    let abs = crate::mocked().await;
    let scene = Scene::set(&abs).await;
    let client = abs
        .launch_on(Runtime::Program, &scene.account)
        .connect()
        .await;
    let mut random = Rng::with_seed(11);
    let faults = [
        Fault::CutShort,
        Fault::portal(),
        Fault::status(500),
        Fault::wrong_shape(json!({})),
        Fault::wrong_shape(json!({"results": [7], "id": null})),
    ];
    // These are retried, so they get their turn less often.
    let slow_faults = [Fault::Reset, Fault::status(429), Fault::status(503)];

    for (tool, arguments) in scene.reads() {
        client.call(tool, arguments.clone()).await;
        abs.mock().take_requests();
        let right = client.call(tool, arguments.clone()).await;
        let requests = abs.mock().take_requests().len();
        for fault in faults.iter().chain(random.choice(&slow_faults)) {
            abs.mock().inject(
                fault
                    .clone()
                    .on("/")
                    .after(random.usize(..requests))
                    .times(1),
            );
            match client.outcome(tool, arguments.clone()).await {
                Outcome::Done(result) => assert_eq!(result, right, "{tool}"),
                Outcome::Failed(failure) => assert!(
                    !["not_found", "invalid_argument"].contains(&&*failure.code),
                    "{tool}: {failure:?}"
                ),
                Outcome::Prompt(prompt) => panic!("{tool}: {prompt}"),
            }
            abs.mock().clear_faults();
        }
        assert_eq!(client.call(tool, arguments).await, right, "{tool}");
    }
}
