//! The events that the web layer logs, as one line of JSON each.

use serde::Serialize;

use super::reply::to_json;
use crate::error::Error;
use crate::ports::Log;

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Event<'a> {
    Settings { problem: &'a str },
    SignIn { outcome: SignInOutcome<'a> },
    SignInUnverified { error: &'a Error },
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SignInOutcome<'a> {
    Ok,
    Refused,
    Throttled,
    #[serde(untagged)]
    Failed(&'a Error),
}

impl Event<'_> {
    pub(super) fn write_to(&self, log: &dyn Log) {
        log.line(&to_json(self));
    }
}
