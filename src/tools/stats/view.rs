//! What the results of the statistics tools have in common.

use schemars::JsonSchema;
use serde::Serialize;

use crate::tools::views::Decimal;

/// The time listened to one author, narrator or genre, or in one month.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct NamedTime {
    name: String,
    time_listening_seconds: Decimal,
}

impl NamedTime {
    pub(super) fn new(name: &str, seconds: f64) -> Self {
        Self {
            name: name.to_owned(),
            time_listening_seconds: Decimal::seconds(seconds),
        }
    }
}
