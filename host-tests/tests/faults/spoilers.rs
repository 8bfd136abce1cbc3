//! Every way in which one request is made to fail.

use host_tests::mock::{Fault, Reply, Request, Rule};
use serde_json::{Value, json};

use crate::calls::World;

pub(crate) struct Spoiler {
    pub name: String,
    pub rule: Rule,
    /// It lasts until a deadline.
    pub is_slow: bool,
}

/// For `request`, which follows `earlier` others with the same target.
pub(crate) fn spoilers(world: &World, request: &Request, earlier: usize) -> Vec<Spoiler> {
    let mut all = Vec::new();
    let mut add = |name: String, fault: &Fault, finish: fn(Rule) -> Rule| {
        all.push(Spoiler {
            name,
            rule: finish(fault.clone().at(&request.target()).after(earlier).times(1)),
            is_slow: matches!(fault, Fault::Stall | Fault::Trickle),
        });
    };
    for (name, fault) in in_place_of_an_answer(world, request) {
        add(name.into(), &fault, |rule| rule);
        if request.is_write() {
            add(format!("{name}, once applied"), &fault, Rule::once_applied);
        }
    }
    // The first three spoil a true answer. A 429 promises that nothing was applied.
    let long_wait = Reply::status(429).header("retry-after", "7200");
    for (name, fault) in [
        ("trickle", Fault::Trickle),
        ("cut short", Fault::CutShort),
        ("half a body", Fault::Halved),
        ("429", Fault::status(429)),
        ("429 for two hours", Fault::Reply(long_wait)),
    ] {
        // Half an ebook is a damaged ebook, which is rightly refused as one.
        if !(matches!(fault, Fault::Halved) && request.path.ends_with("/ebook")) {
            add(name.into(), &fault, |rule| rule);
        }
    }
    add("503 twice".into(), &Fault::status(503), |rule| {
        rule.times(2)
    });
    all
}

fn in_place_of_an_answer(world: &World, request: &Request) -> Vec<(&'static str, Fault)> {
    let [me, item, libraries, items] = world.samples.clone();
    let is_for_item = request.path.starts_with("/api/items/");
    let other_record = if is_for_item { me } else { item };
    let other_list = if request.path == "/api/libraries" {
        items
    } else {
        libraries
    };
    let foreign = json!({"id": "1", "name": "Another service's"});
    let credential = request.header("authorization").unwrap_or_default();
    let echo = json!({"id": credential, "name": credential, "error": {"message": credential}});
    let echoing = |status| {
        Fault::Reply(Reply {
            status,
            ..Reply::json(echo.clone())
        })
    };
    vec![
        ("stall", Fault::Stall),
        ("reset", Fault::Reset),
        ("500", Fault::status(500)),
        ("502", Fault::status(502)),
        ("503", Fault::status(503)),
        ("504", Fault::status(504)),
        ("HTML with 200", Fault::portal()),
        (
            "no body",
            Fault::Reply(Reply::new(200, "application/json", "")),
        ),
        ("null", Fault::wrong_shape(Value::Null)),
        ("an empty object", Fault::wrong_shape(json!({}))),
        ("a list of numbers", Fault::wrong_shape(json!([7]))),
        (
            "results that are numbers",
            Fault::wrong_shape(json!({"results": [7], "id": null})),
        ),
        (
            "foreign results",
            Fault::wrong_shape(json!({"results": [foreign]})),
        ),
        ("a foreign record", Fault::wrong_shape(foreign)),
        ("a record of another kind", Fault::wrong_shape(other_record)),
        ("a list of another kind", Fault::wrong_shape(other_list)),
        ("the credential with 200", echoing(200)),
        ("the credential with 500", echoing(500)),
    ]
}
