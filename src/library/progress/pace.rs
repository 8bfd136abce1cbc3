//! How fast the user is getting through a book or episode, and when they will finish it.

use jiff::{SignedDuration, Timestamp};

use crate::abs::Client;
use crate::abs::records::{ListeningSession, Progress};
use crate::error::Result;

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// Only listening within this time counts.
const RECENT: SignedDuration = SignedDuration::from_hours(30 * 24);
/// The most sessions that are read for one book. They take about 2.3 kB each.
const MAX_SESSIONS: usize = 200;
/// A session that advanced at a speed outside this range includes a jump.
const PLAYBACK_SPEEDS: std::ops::RangeInclusive<f64> = 0.5..=3.5;

pub(crate) struct Pace {
    /// Seconds of the recording for each day, including the days without listening.
    pub seconds_per_day: f64,
    /// The number of days that the pace is an average of.
    pub days: f64,
}

impl Pace {
    /// Reads the recent pace in the book or episode of `record`, if it was heard recently.
    pub(crate) async fn read(
        abs: &Client,
        record: &Progress,
        now: Timestamp,
    ) -> Result<Option<Self>> {
        if !record.last_update.is_some_and(|at| is_recent(at, now)) {
            return Ok(None);
        }
        let sessions = abs.sessions_of(record, MAX_SESSIONS).await?;
        Ok(Self::of(&sessions.unwrap_or_default(), now))
    }

    fn of(sessions: &[ListeningSession], now: Timestamp) -> Option<Self> {
        let (mut first, mut seconds) = (now, 0.0);
        for session in sessions {
            if let Some((start, _)) = session.span().filter(|(_, end)| is_recent(*end, now)) {
                first = first.min(start);
                seconds += seconds_heard(session);
            }
        }
        let days = now.duration_since(first).div_duration_f64(DAY);
        let days = days.ceil().max(1.0);
        let seconds_per_day = seconds / days;
        (seconds_per_day >= 1.0).then_some(Self {
            seconds_per_day,
            days,
        })
    }

    /// When the `remaining` seconds of the recording will have been heard.
    pub(crate) fn finish(&self, remaining: f64, now: Timestamp) -> Option<Timestamp> {
        let seconds = remaining / self.seconds_per_day * DAY.as_secs_f64();
        now.checked_add(SignedDuration::try_from_secs_f64(seconds).ok()?)
            .ok()
    }
}

fn is_recent(moment: Timestamp, now: Timestamp) -> bool {
    now.duration_since(moment) <= RECENT
}

/// The seconds of the recording that a session covered, which exceed its time at a higher speed.
fn seconds_heard(session: &ListeningSession) -> f64 {
    let positions = session.start_time.zip(session.current_time);
    positions
        .map(|(start, end)| end - start)
        .filter(|advance| PLAYBACK_SPEEDS.contains(&(advance / session.time_listening)))
        .unwrap_or(session.time_listening)
}
