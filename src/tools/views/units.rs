//! How numbers, dates and lists appear in a compact result.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

/// A number that is written without `.0` when it is whole.
#[derive(Clone, Copy, Default, JsonSchema)]
pub(crate) struct Decimal(f64);

impl Decimal {
    /// The most by which a time that [`Self::seconds`] gave can differ from the true one.
    pub(crate) const MILLISECOND: f64 = 0.001;

    /// Rounds to the millisecond.
    pub(crate) fn seconds(seconds: f64) -> Self {
        Self::rounded(seconds, 1000.0)
    }

    pub(crate) fn whole(number: f64) -> Self {
        Self::rounded(number, 1.0)
    }

    /// Rounds to a tenth of a percent. A fraction below 1 never rounds up to 100.
    pub(crate) fn percent(fraction: f64) -> Self {
        let Self(percent) = Self::rounded(fraction * 100.0, 10.0);
        Self(if fraction < 1.0 {
            percent.min(99.9)
        } else {
            percent
        })
    }

    pub(crate) fn exact(number: f64) -> Self {
        Self(number)
    }

    fn rounded(number: f64, steps: f64) -> Self {
        let rounded = (number * steps).round() / steps;
        Self(if rounded.is_finite() { rounded } else { 0.0 })
    }
}

impl Serialize for Decimal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let whole = self.0 as i64;
        if whole as f64 == self.0 {
            serializer.serialize_i64(whole)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

/// ISO 8601 in UTC, to the second.
#[derive(Clone, Copy, JsonSchema)]
pub(crate) struct Iso(#[schemars(with = "String")] pub Timestamp);

impl Serialize for Iso {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:.0}", self.0))
    }
}

/// Returns `None` for no entries, so that the field is left out.
pub(crate) fn non_empty<T>(entries: impl IntoIterator<Item = T>) -> Option<Vec<T>> {
    let entries = Vec::from_iter(entries);
    (!entries.is_empty()).then_some(entries)
}
