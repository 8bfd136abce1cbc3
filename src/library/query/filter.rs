//! Conditions that books and episodes have in common.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::abs::records::Progress;
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ListeningStatus {
    NotStarted,
    InProgress,
    Finished,
    NotFinished,
}

impl ListeningStatus {
    pub fn fits(self, progress: Option<&Progress>) -> bool {
        let is_finished = progress.is_some_and(|progress| progress.is_finished);
        let is_in_progress = progress.is_some_and(Progress::is_in_progress);
        match self {
            Self::NotStarted => !is_finished && !is_in_progress,
            Self::InProgress => is_in_progress,
            Self::Finished => is_finished,
            Self::NotFinished => !is_finished,
        }
    }
}

/// An inclusive range whose ends are optional. An unknown value is outside any limit.
pub struct Bounds<T>(Option<T>, Option<T>);

impl<T: PartialOrd + Copy> Bounds<T> {
    pub fn new(
        (low_name, low): (&str, Option<T>),
        (high_name, high): (&str, Option<T>),
    ) -> Result<Self> {
        if low.zip(high).is_some_and(|(low, high)| low > high) {
            return Err(Error::invalid(format!(
                "Nothing can fit: {low_name} is past {high_name}."
            )));
        }
        Ok(Self(low, high))
    }

    pub fn is_set(&self) -> bool {
        self.0.is_some() || self.1.is_some()
    }

    /// Returns true if the value is within the limits. `value` is called only if there is a limit.
    pub fn holds(&self, value: impl FnOnce() -> Option<T>) -> bool {
        let Self(low, high) = *self;
        (low.is_none() && high.is_none())
            || value().is_some_and(|value| {
                low.is_none_or(|low| low <= value) && high.is_none_or(|high| value <= high)
            })
    }
}
