//! Whether what a call said under a fault is true.

use std::collections::HashSet;

use host_tests::json::Json;
use host_tests::mock::Request;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::lane::Attempt;

/// The codes that put a failure down to the other side. Any other would blame the caller.
const UPSTREAM_CODES: [&str; 6] = [
    "unreachable",
    "unexpected_response",
    "timeout",
    "rate_limited",
    "upstream_error",
    "outcome_unknown",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    AsWithoutTheFault,
    SaysWhatIsMissing,
    FailsAndChangesNothing,
    SaysTheOutcomeIsUnknown,
}

/// `before` is the effect of no call at all, and `proper` the same call without a fault.
pub(crate) fn judge(
    before: &Value,
    proper: &Attempt,
    spoiled: &Attempt,
) -> Result<Verdict, String> {
    no_repeated_write(proper, spoiled)?;
    let Attempt { result, effect, .. } = spoiled;
    let wrong = |what| Err(format!("{what}: {result}"));
    if let Some(code) = result["error"]["code"].as_str() {
        return match code {
            _ if !UPSTREAM_CODES.contains(&code) => wrong("the error has the wrong cause"),
            "outcome_unknown" if proper.effect == *before => wrong("a read claims to write"),
            "outcome_unknown" => Ok(Verdict::SaysTheOutcomeIsUnknown),
            _ if effect != before => wrong("a change was made and is denied"),
            _ => Ok(Verdict::FailsAndChangesNothing),
        };
    }
    let job_has_stopped = result["status"] == "failed" || result["libraryStatus"] == "failed";
    let order_is_open = result["note"].text().contains("order");
    let has_effect = *effect == proper.effect
        || (order_is_open && unordered(effect) == unordered(&proper.effect));
    let says_more = |field| {
        result
            .get(field)
            .is_some_and(|said| *said != proper.result[field])
    };
    if !has_effect && !job_has_stopped {
        wrong("a success did not take effect")
    } else if *result == proper.result {
        Ok(Verdict::AsWithoutTheFault)
    } else if ["note", "failure", "libraryFailure", "isFromProvider"]
        .into_iter()
        .any(says_more)
    {
        Ok(Verdict::SaysWhatIsMissing)
    } else {
        wrong("a success is wrong")
    }
}

fn no_repeated_write(proper: &Attempt, spoiled: &Attempt) -> Result<(), String> {
    for write in spoiled.requests.iter().filter(|request| request.is_write()) {
        let count = |attempt: &Attempt| {
            let is_same = |request: &&Request| request.target() == write.target();
            attempt.requests.iter().filter(is_same).count()
        };
        // A job tries again, for each of at most two faults. Its upload replaces its own file.
        let is_of_job = ["/api/upload", "/v1/audio/speech"].contains(&&*write.path);
        if count(spoiled) > count(proper) + if is_of_job { 2 } else { 0 } {
            return Err(format!("{} was repeated", write.target()));
        }
    }
    Ok(())
}

fn unordered(effect: &Value) -> Vec<char> {
    let mut characters = Vec::from_iter(effect.to_string().chars());
    characters.sort_unstable();
    characters
}

/// `value` without what differs from run to run: the present time, and ids that are not `known`.
pub(crate) fn masked(value: Value, known: &HashSet<String>) -> Value {
    let is_now = |time: Timestamp| {
        time.duration_since(Timestamp::now()).abs() < SignedDuration::from_hours(2)
    };
    let is_new_id = |word: &str| {
        word.len() >= 32
            && word.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
            && !known.contains(word)
    };
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, value)| (key, masked(value, known)))
            .collect(),
        Value::Array(list) => list.into_iter().map(|value| masked(value, known)).collect(),
        Value::Number(number)
            if number
                .as_i64()
                .is_some_and(|ms| Timestamp::from_millisecond(ms).is_ok_and(is_now)) =>
        {
            json!("now")
        }
        Value::String(text) if text.parse().is_ok_and(is_now) => json!("now"),
        Value::String(text) if text.split([' ', '/']).any(is_new_id) => json!("a new id"),
        value => value,
    }
}
