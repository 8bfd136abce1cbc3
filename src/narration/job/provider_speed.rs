//! The speed that a provider has shown in one job, and what follows from it: how many requests to
//! send at once, how long to wait for each, and how long the rest will take.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::narration::split::MAX_PART_BYTES;

const MAX_PARTS_AT_ONCE: usize = 3;
/// Requests go out together only if a provider that takes them in turn would finish within this.
const ROUND: Duration = Duration::from_secs(3 * 60);
/// A provider may become this many times slower, as when other jobs start, and lose nothing.
const HEADROOM: u32 = 8;
const MIN_DEADLINE: Duration = Duration::from_secs(5 * 60);
/// A part lasts about two minutes, so this suits a provider seven times slower than real time.
const FIRST_DEADLINE: Duration = Duration::from_secs(15 * 60);
const MAX_DEADLINE: Duration = Duration::from_secs(60 * 60);
/// For a title alone, a provider's fixed overhead would decide the estimate.
const MIN_CHARACTERS_TO_ESTIMATE: u64 = 200;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::narration) struct ProviderSpeed {
    /// The time that one request takes for its bytes of text.
    latency: Rate,
    /// The time that the job takes for its characters, with all its requests together.
    progress: Rate,
    pub(super) has_timed_out: bool,
}

/// Sums in which older samples count for less.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Rate {
    amount: u64,
    milliseconds: u64,
}

impl Rate {
    /// Adds a sample to an average over about `samples` of them.
    fn add(&mut self, amount: usize, time: Duration, samples: u64) {
        self.amount = self.amount - self.amount / samples + amount as u64;
        let time = time.as_millis() as u64;
        self.milliseconds = self.milliseconds - self.milliseconds / samples + time;
    }

    fn time_for(self, amount: u64) -> Option<Duration> {
        let milliseconds = amount.saturating_mul(self.milliseconds);
        milliseconds
            .checked_div(self.amount)
            .map(Duration::from_millis)
    }
}

impl ProviderSpeed {
    /// Notes a reply that took `latency`, and that came `interval` after the one before it.
    pub(super) fn record(&mut self, words: &str, latency: Duration, interval: Duration) {
        self.latency.add(words.len(), latency, 3);
        self.progress.add(words.chars().count(), interval, 20);
    }

    pub(super) fn parts_at_once(&self) -> usize {
        let fitting = |latency: Duration| ROUND.as_millis() / latency.as_millis().max(1);
        let fitting = self.part_latency().map_or(1, fitting);
        (fitting as usize).clamp(1, MAX_PARTS_AT_ONCE)
    }

    /// After one timeout a job always waits as long as it can, so it abandons one round at most.
    pub(super) fn deadline(&self, runtime_limit: Option<Duration>) -> Duration {
        let deadline = match self.part_latency() {
            _ if self.has_timed_out => MAX_DEADLINE,
            Some(latency) => latency.saturating_mul(HEADROOM),
            None => FIRST_DEADLINE,
        };
        let deadline = deadline.clamp(MIN_DEADLINE, MAX_DEADLINE);
        deadline.min(runtime_limit.unwrap_or(MAX_DEADLINE))
    }

    pub(super) fn time_for(&self, characters: u64) -> Option<Duration> {
        let time = self.progress.time_for(characters);
        time.filter(|_| self.progress.amount >= MIN_CHARACTERS_TO_ESTIMATE)
    }

    fn part_latency(&self) -> Option<Duration> {
        self.latency.time_for(MAX_PART_BYTES as u64)
    }
}
