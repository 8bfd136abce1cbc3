//! Every tool, with a fault on one of its requests.
//!
//! A seed picks a few cases for each call. `FAULTS=all` runs every fault on every request, and
//! `FAULTS=<tool>` does so for one tool. `FAULTS_SEED` and `TEST_RUNTIME` may be set too.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::mem::replace;

use fastrand::Rng;
use futures_util::future::join_all;
use host_tests::json::Json;
use serde_json::json;

use crate::calls::{Call, World};
use crate::lane::{Attempt, Lane, in_time};
use crate::spoilers::{Spoiler, spoilers};
use crate::verdict::{Verdict, judge};

const QUICK_CASES_OF_A_CALL: usize = 3;
/// How many servers take quick cases, and how many wait for deadlines.
const SHORT_RUN_LANES: [usize; 2] = [4, 4];
const FULL_RUN_LANES: [usize; 2] = [14, 40];
const NOT_MADE: &str = "the request was not made";

struct Case<'a> {
    call: &'a Call,
    proper: &'a Attempt,
    /// Which of the proper attempt's requests.
    request: usize,
    spoiler: Spoiler,
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn every_tool_is_truthful_under_a_fault_and_the_next_call_works() {
    let seed = env::var("FAULTS_SEED").map_or(11, |seed| seed.parse().expect("a number"));
    let (mut random, chosen) = (Rng::with_seed(seed), env::var("FAULTS").ok());
    let world = World::new().await;
    let mut lane = Lane::start(&world).await;
    let listed = lane.ask("tools/list", json!({})).await;
    let tools = BTreeSet::from_iter(listed["tools"].each("name"));
    assert_eq!(
        tools,
        world.calls.iter().map(|call| call.tool).collect(),
        "every tool needs a call"
    );

    let mut proper = Vec::new();
    let is_chosen = |call: &&Call| {
        chosen
            .as_deref()
            .is_none_or(|tool| ["all", call.tool].contains(&tool))
    };
    for call in world.calls.iter().filter(is_chosen) {
        if chosen.is_some() {
            lane = Lane::start(&world).await;
        }
        let arguments = lane.reset(call).await;
        let attempt = in_time(call.tool, lane.attempt(call, &arguments)).await;
        assert_eq!(attempt.result.get("error"), None, "{}", call.tool);
        proper.push((call, attempt));
    }
    assert!(!proper.is_empty(), "FAULTS must be `all` or a tool");
    let (mut slow, mut quick) = (Vec::new(), Vec::new());
    for (call, attempt) in &proper {
        let (slow_ones, mut quick_ones): (Vec<_>, Vec<_>) =
            cases(&world, call, attempt).partition(|case| case.spoiler.is_slow);
        if chosen.is_none() {
            random.shuffle(&mut quick_ones);
            quick_ones.truncate(QUICK_CASES_OF_A_CALL);
        }
        slow.extend(slow_ones);
        quick.extend(quick_ones);
    }
    let [quick_lanes, slow_lanes] = chosen.as_ref().map_or(SHORT_RUN_LANES, |_| FULL_RUN_LANES);
    if chosen.is_none() {
        // These tools have deadlines of a minute or more.
        slow.retain(|case| {
            !["create_audiobook", "add_document", "send_ebook"].contains(&case.call.tool)
        });
        random.shuffle(&mut slow);
        slow.truncate(slow_lanes);
    }
    // So that what one case leaves behind meets other tools.
    random.shuffle(&mut quick);

    let (slow_lanes, stalls) = (slow.len().min(slow_lanes), slow.len());
    let queues = [RefCell::new(quick), RefCell::new(slow)];
    let lanes = (0..quick_lanes + slow_lanes)
        .map(|lane| work(&world, &queues[usize::from(lane >= quick_lanes)]));
    let outcomes = join_all(lanes).await.concat();

    let mut counts = BTreeMap::new();
    for verdict in outcomes.iter().flatten() {
        *counts.entry(verdict).or_insert(0) += 1;
    }
    let wrong = outcomes.iter().filter(|outcome| outcome.is_err()).count();
    let requests: usize = proper
        .iter()
        .map(|(_, attempt)| attempt.requests.len())
        .sum();
    println!(
        "{} tools listed; {} calls with {requests} requests; {} cases, {stalls} of them stalls: {counts:?}; {wrong} wrong",
        tools.len(),
        proper.len(),
        outcomes.len()
    );
    assert_eq!(wrong, 0, "with seed {seed}");
}

fn cases<'a>(world: &World, call: &'a Call, proper: &'a Attempt) -> impl Iterator<Item = Case<'a>> {
    let requests = &proper.requests;
    // Requests that go side by side arrive in any order, and the seed must not depend on it.
    let mut order = Vec::from_iter(0..requests.len());
    order.sort_by_key(|request| requests[*request].target());
    order.into_iter().flat_map(move |request| {
        let target = requests[request].target();
        let earlier = requests[..request]
            .iter()
            .filter(|other| other.target() == target);
        let spoilers = spoilers(world, &requests[request], earlier.count());
        spoilers.into_iter().map(move |spoiler| Case {
            call,
            proper,
            request,
            spoiler,
        })
    })
}

async fn work(world: &World, queue: &RefCell<Vec<Case<'_>>>) -> Vec<Result<Verdict, String>> {
    let mut lane = Lane::start(world).await;
    let (next, mut outcomes) = (|| queue.borrow_mut().pop(), Vec::new());
    while let Some(case) = next() {
        let Case { call, spoiler, .. } = &case;
        let target = case.proper.requests[case.request].target();
        let name = format!(
            "{} ({:?}) with {} at {target}",
            call.tool, call.needs, spoiler.name
        );
        let mut outcome = in_time(&name, run(&mut lane, &case)).await;
        if outcome == Err(NOT_MADE.into()) {
            // A server remembers a library's names for all its users.
            assert_no_trap(&replace(&mut lane, Lane::start(world).await));
            outcome = in_time(&name, run(&mut lane, &case)).await;
        }
        if let Err(problem) = &outcome {
            eprintln!("{name}: {problem:.600}");
        }
        outcomes.push(outcome);
        let left = queue.borrow().len();
        if left % 500 == 499 {
            println!("{left} cases are left");
        }
    }
    assert_no_trap(&lane);
    outcomes
}

fn assert_no_trap(lane: &Lane) {
    let log = lane.server.log();
    assert!(
        !["panicked", "backtrace", "Uncaught"]
            .iter()
            .any(|word| log.contains(word)),
        "it trapped"
    );
}

async fn run(lane: &mut Lane<'_>, case: &Case<'_>) -> Result<Verdict, String> {
    let Case { call, proper, .. } = case;
    let mut arguments = lane.reset(call).await;
    let (before, struck) = (lane.effect(call).await, lane.struck());
    // A target belongs to only one of them.
    lane.mocks
        .iter()
        .for_each(|mock| mock.inject(case.spoiler.rule.clone()));
    let spoiled = lane.attempt(call, &arguments).await;
    if lane.struck() == struck {
        return Err(NOT_MADE.into());
    }
    let verdict = judge(&before, proper, &spoiled)?;

    // Repeating create_audiobook resumes its job. Any other write needs something left to do.
    // An ebook that may have been sent is not sent to the same user again.
    if (spoiled.effect != before && call.tool != "create_audiobook") || call.tool == "send_ebook" {
        arguments = lane.reset(call).await;
    }
    let next = lane.attempt(call, &arguments).await;
    if (&next.result, &next.effect) != (&proper.result, &proper.effect) {
        return Err(format!("the next call is wrong: {}", next.result));
    }
    Ok(verdict)
}
