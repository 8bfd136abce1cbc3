//! The requests that make a progress record say what was meant.
//!
//! Audiobookshelf derives neither the percentage from the position nor the reverse, and it drops
//! the percentage beside `isFinished`. It resets the position when told to reopen. After each
//! request it finishes or reopens the record by the `markAsFinishedTimeRemaining` of that request,
//! so each request carries a value that leaves the intended state alone.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::abs::records::Progress;

/// No book has this many seconds left, so a finished record stays finished when it moves.
const STAY_FINISHED: u32 = u32::MAX;
const STAY_OPEN: u32 = 0;
/// How far a reopening first moves a record whose position is to stay as it is.
const NUDGE_SECONDS: f64 = 0.001;

/// `None` leaves a value as it is.
#[derive(Default, PartialEq)]
pub struct Change {
    pub position: Option<f64>,
    pub is_finished: Option<bool>,
    pub finished_at: Option<Timestamp>,
    /// Audiobookshelf takes it only for a new record.
    pub started_at: Option<Timestamp>,
    pub is_hidden: Option<bool>,
    pub ebook_progress: Option<f64>,
    pub ebook_location: Option<String>,
}

impl Change {
    pub fn requests(&self, stored: Option<&Progress>, length: Option<f64>) -> Vec<Value> {
        let was_finished = stored.is_some_and(|stored| stored.is_finished);
        let is_finished = self.is_finished.unwrap_or(was_finished);
        let reopens = was_finished && !is_finished;
        let starts_over = reopens && self.position.is_none_or(|position| position == 0.0);

        let mut request = json!({});
        let mut set = |name: &str, value: Option<Value>| {
            if let Some(value) = value {
                request[name] = value;
            }
        };
        let milliseconds = |moment: Timestamp| Value::from(moment.as_millisecond());
        if starts_over {
            set("isFinished", Some(false.into()));
            set("ebookProgress", Some(0.into()));
            set("ebookLocation", Some(Value::Null));
        }
        if self.is_finished == Some(true) {
            set("isFinished", Some(true.into()));
            set("finishedAt", self.finished_at.map(milliseconds));
        }
        if self.position.is_some() || self.is_finished == Some(true) {
            set("duration", length.map(Value::from));
        }
        if let (Some(position), Some(length)) = (self.position, length) {
            set("currentTime", Some(position.into()));
            set("progress", Some(fraction(position / length, stored).into()));
        }
        set("createdAt", self.started_at.map(milliseconds));
        set("hideFromContinueListening", self.is_hidden.map(Value::from));
        set("ebookProgress", self.ebook_progress.map(Value::from));
        set(
            "ebookLocation",
            self.ebook_location.clone().map(Value::from),
        );
        if request == json!({}) {
            return Vec::new();
        }
        let threshold = if is_finished {
            STAY_FINISHED
        } else {
            STAY_OPEN
        };
        request["markAsFinishedTimeRemaining"] = threshold.into();

        // Only a move reopens without losing the position, so an unchanged position moves and returns.
        match (self.position, stored) {
            (Some(position), Some(stored))
                if reopens && !starts_over && position == stored.current_time =>
            {
                let mut nudge = request.clone();
                nudge["currentTime"] = (position - NUDGE_SECONDS).max(0.0).into();
                vec![nudge, request]
            }
            _ => vec![request],
        }
    }
}

/// Audiobookshelf drops a fraction that equals the stored position's, even if its own is stale.
fn fraction(wanted: f64, stored: Option<&Progress>) -> f64 {
    let would_be_dropped = stored.is_some_and(|stored| {
        stored.current_time / stored.duration == wanted && stored.progress != wanted
    });
    if would_be_dropped {
        wanted.next_up()
    } else {
        wanted
    }
}
