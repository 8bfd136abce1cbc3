//! The length limits that several tools take.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::Result;
use crate::library::query::Bounds;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Hours {
    #[schemars(range(min = 0, max = 10_000))]
    min_hours: Option<f64>,
    #[schemars(range(min = 0, max = 10_000))]
    max_hours: Option<f64>,
}

impl Hours {
    pub(super) fn in_seconds(&self) -> Result<Bounds<f64>> {
        let seconds = |hours: Option<f64>| hours.map(|hours| hours * 3600.0);
        Bounds::new(
            ("min_hours", seconds(self.min_hours)),
            ("max_hours", seconds(self.max_hours)),
        )
    }
}
