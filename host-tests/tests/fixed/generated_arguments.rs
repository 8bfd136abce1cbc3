//! Every tool, with seeded arguments generated from its own input schema. The harness checks each
//! result, a trap ends the connection, and the mock fails on a request that would stop a real server.

use fastrand::Rng;
use host_tests::harness::{Abs, Outcome, Profile, Runtime, Scene};
use host_tests::json::Json;
use serde_json::{Value, json};

const CASES_PER_TOOL: usize = 12;
const ODD_TEXTS: &[&str] = &[
    "",
    " ",
    "%",
    "%zz",
    "_",
    "..",
    "../../api/me",
    "a/b?c=d#e",
    "'; --",
    "$1 :name ?",
    "\"",
    "\\",
    "<b>",
    "\0",
    "\r\n",
    "\u{202e}",
    "İß",
    "𠮷🌙",
    "NaN",
    "-1",
    "1e999",
    "99:99",
    "9999-12-31",
    "-9999-01-01",
    "no-series",
    "sequence",
    "1990s",
];
const ODD_NUMBERS: &[f64] = &[-1.0, -0.0, 0.5, 1.0, 2025.0, 1e-320, 1e15, 1e19, f64::MAX];

struct Generator {
    random: Rng,
    /// Valid values by argument name, so that calls get past the first check.
    known: Vec<(String, Value)>,
}

impl Generator {
    fn value(&mut self, name: &str, schema: &Value) -> Value {
        let known: Vec<_> = self
            .known
            .iter()
            .filter(|(known, _)| known == name)
            .collect();
        if let Some((_, value)) = self
            .random
            .choice(known)
            .filter(|_| self.random.u8(..10) < 7)
        {
            return value.clone();
        }
        if let Some(choice) = self.random.choice(schema["enum"].list()) {
            return choice.clone();
        }
        match schema["type"].text() {
            _ if self.random.u8(..25) == 0 => {
                json!([null, {"a": []}, true])[self.random.usize(..3)].clone()
            }
            "object" => self.object(schema),
            "array" => (0..self.random.usize(..4))
                .map(|_| self.value(name.trim_end_matches('s'), &schema["items"]))
                .collect(),
            "boolean" => self.random.bool().into(),
            "integer" | "number" => {
                let bounds = [&schema["minimum"], &schema["maximum"]].map(Value::as_f64);
                let bound = bounds[self.random.usize(..2)].filter(|_| self.random.bool());
                json!(bound.or(self.random.choice(ODD_NUMBERS).copied()))
            }
            _ => json!(self.random.choice(ODD_TEXTS)),
        }
    }

    fn object(&mut self, schema: &Value) -> Value {
        let mut object = json!({});
        for (name, property) in schema["properties"].as_object().unwrap() {
            if schema["required"].texts().contains(&name.as_str())
                || name == "library_id"
                || self.random.u8(..3) == 0
            {
                object[name] = self.value(name, property);
            }
        }
        object
    }
}

#[tokio::test]
async fn no_arguments_trap_the_server_or_stop_audiobookshelf() {
    let abs = Abs::start().await;
    let scene = Scene::set(&abs).await;
    let calls = scene.written_calls().into_iter();
    let known = calls
        .flat_map(|(_, arguments)| arguments.as_object().unwrap().clone())
        .collect();
    let mut generator = Generator {
        random: Rng::with_seed(7),
        known,
    };
    let client = abs
        .launch_on(Runtime::Program, &scene.account)
        .connect_as(Profile::NO_DIALOGS)
        .await;

    let mut accepted = 0;
    for tool in client.tools.list() {
        let name = tool["name"].text();
        for _ in 0..CASES_PER_TOOL {
            let arguments = generator.object(&tool["inputSchema"]);
            println!("{name} {arguments}");
            match client.outcome(name, arguments).await {
                Outcome::Done(result) if name == "create_collection" => {
                    abs.delete_afterwards(format!("/api/collections/{}", result["id"].text()))
                }
                Outcome::Done(_) | Outcome::Prompt(_) => accepted += 1,
                Outcome::Failed(failure) => {
                    let is_the_callers = [
                        "invalid_argument",
                        "not_found",
                        "ambiguous",
                        "conflict",
                        "invalid_confirmation",
                        // The book has no ebook, and this server has no transcription provider.
                        "not_configured",
                    ];
                    assert!(is_the_callers.contains(&&*failure.code), "{failure:?}");
                }
            }
        }
    }
    let calls = client.tools.list().len() * CASES_PER_TOOL;
    assert!(
        accepted * 4 > calls,
        "only {accepted} of {calls} calls got past validation"
    );
}
