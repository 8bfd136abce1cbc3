//! The requests that make a progress record say what was meant.
//!
//! Audiobookshelf derives neither the percentage from the position nor the reverse. It drops the
//! percentage beside `isFinished`, undoes finishing beside a new position, and resets the position
//! on reopening. So some changes take two requests, in a set order.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::abs::records::Progress;

/// With less than this left, Audiobookshelf marks an existing record as finished.
const NEAR_END_SECONDS: f64 = 10.0;

#[derive(Default)]
pub struct Change {
    pub position: Option<f64>,
    pub is_finished: Option<bool>,
    pub finished_at: Option<Timestamp>,
    pub is_hidden: Option<bool>,
}

impl Change {
    pub fn requests(&self, stored: Option<&Progress>, length: Option<f64>) -> Vec<Value> {
        let was_finished = stored.is_some_and(|stored| stored.is_finished);
        let stored_position = stored.map(|stored| stored.current_time);
        let is_near_end =
            |position: f64| length.is_some_and(|length| length - position < NEAR_END_SECONDS);
        let is_finished = self.is_finished.or(self.position.map(is_near_end));
        let mut requests = Vec::new();

        // A move reopens by itself, unless it goes nowhere or stays near the end.
        let moves = self
            .position
            .is_some_and(|position| Some(position) != stored_position);
        if is_finished == Some(false) && was_finished && !moves {
            requests.push(json!({"isFinished": false}));
        }
        if let (Some(position), Some(length)) = (self.position, length) {
            // A record that stays finished gets no other chance to have its percentage set.
            let mut fraction = if is_finished == Some(true) {
                1.0
            } else {
                position / length
            };
            // A percentage equal to the stored position's is dropped, even if the stored one is stale.
            if stored.is_some_and(|stored| {
                stored.duration > 0.0
                    && stored.current_time / stored.duration == fraction
                    && stored.progress != fraction
            }) {
                fraction = fraction.next_up();
            }
            requests
                .push(json!({"currentTime": position, "duration": length, "progress": fraction}));
        }
        if is_finished == Some(true) {
            let mut finish = json!({"isFinished": true});
            let finished_at = self
                .finished_at
                .or(stored.and_then(|stored| stored.finished_at.filter(|_| was_finished)));
            if let Some(finished_at) = finished_at {
                finish["finishedAt"] = finished_at.as_millisecond().into();
            }
            if let Some(length) = length {
                finish["duration"] = length.into();
            }
            requests.push(finish);
        }
        if let Some(is_hidden) = self.is_hidden {
            if requests.is_empty() {
                requests.push(json!({}));
            }
            if let Some(last) = requests.last_mut() {
                last["hideFromContinueListening"] = is_hidden.into();
            }
        }
        if !is_finished.unwrap_or(was_finished)
            && self.position.or(stored_position).is_some_and(is_near_end)
        {
            for request in &mut requests {
                request["markAsFinishedTimeRemaining"] = 0.into();
            }
        }
        requests
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finished_at_position(current_time: f64) -> Progress {
        let finished_at = Timestamp::from_millisecond(5000).ok();
        Progress {
            is_finished: true,
            current_time,
            duration: 1000.0,
            progress: 1.0,
            finished_at,
            ..Progress::default()
        }
    }

    fn requests(
        position: Option<f64>,
        is_finished: Option<bool>,
        stored: Option<&Progress>,
    ) -> Value {
        Change {
            position,
            is_finished,
            ..Change::default()
        }
        .requests(stored, Some(1000.0))
        .into()
    }

    #[test]
    fn finishing_with_a_position_moves_first_and_keeps_an_earlier_date() {
        assert_eq!(
            requests(Some(250.0), Some(true), Some(&finished_at_position(1000.0))),
            json!([
                {"currentTime": 250.0, "duration": 1000.0, "progress": 1.0},
                {"isFinished": true, "finishedAt": 5000, "duration": 1000.0},
            ])
        );
    }

    #[test]
    fn reopening_at_the_stored_position_reopens_first() {
        let sent = requests(Some(250.0), Some(false), Some(&finished_at_position(250.0)));
        assert_eq!(sent[0], json!({"isFinished": false}));
        assert_eq!(sent[1]["currentTime"], 250.0);
    }

    #[test]
    fn the_end_finishes_a_new_record_unless_told_otherwise() {
        assert_eq!(requests(Some(995.0), None, None)[1]["isFinished"], true);
        assert_eq!(
            requests(Some(995.0), Some(false), None)[0]["markAsFinishedTimeRemaining"],
            0
        );
    }

    #[test]
    fn reopening_what_was_never_started_writes_nothing() {
        assert_eq!(requests(None, Some(false), None), json!([]));
    }
}
