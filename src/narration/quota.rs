//! Limits how much speech a user can order in 24 hours, and how many jobs can run at once.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::config::DAILY_CHARACTERS;
use crate::error::{Code, Error, Result};

/// A user can have this many characters spoken in 24 hours without confirming.
pub const MAX_UNCONFIRMED_CHARACTERS: u64 = 100_000;
/// A user can keep this many audiobooks, and start this many in 24 hours.
pub(super) const MAX_AUDIOBOOKS: usize = 2000;
const MAX_UNFINISHED: usize = 5;
const WAIT_FOR_UNFINISHED: Duration = Duration::from_secs(60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A user's speech usage in the last 24 hours, oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Quota {
    entries: Vec<Usage>,
}

/// The characters that one run of a job has reserved or used.
#[derive(Clone, Serialize, Deserialize)]
struct Usage {
    audiobook: String,
    at: Timestamp,
    characters: u64,
    /// True while the job is under way.
    is_open: bool,
    #[serde(default)]
    is_confirmed: bool,
}

/// The characters and storage that a job needs before it may start or resume.
pub(super) struct Reservation<'a> {
    pub document: &'a str,
    pub audiobook: &'a str,
    pub characters: u64,
    pub bytes: u64,
    pub is_resuming: bool,
    pub is_confirmed: bool,
}

impl Quota {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Adds the usage that a release up to 0.2.1 stored.
    pub(super) fn import(&mut self, old: &Self) {
        self.entries.extend(old.entries.iter().map(|usage| Usage {
            // Those releases asked about every job of this size, and about no other.
            is_confirmed: usage.characters > MAX_UNCONFIRMED_CHARACTERS,
            ..usage.clone()
        }));
        self.entries.sort_by_key(|usage| usage.at);
    }

    /// Forgets usage that is more than 24 hours old.
    pub(super) fn expire(&mut self, now: Timestamp) {
        self.entries.retain(|usage| usage.at + DAY > now);
    }

    /// Returns true if the audiobook's job has a reservation that is not settled yet.
    pub(super) fn has_open(&self, audiobook: &str) -> bool {
        let mut entries = self.entries.iter();
        entries.any(|usage| usage.is_open && usage.audiobook == audiobook)
    }

    /// Returns true if the reservation would exceed [`MAX_UNCONFIRMED_CHARACTERS`].
    pub(super) fn needs_confirmation(&self, reservation: &Reservation, now: Timestamp) -> bool {
        // A repeated reservation must not be counted twice.
        let counts = |usage: &&Usage| {
            !usage.is_confirmed
                && usage.at + DAY > now
                && !(usage.is_open && usage.audiobook == reservation.audiobook)
        };
        let entries = self.entries.iter().filter(counts);
        let unconfirmed: u64 = entries.map(|usage| usage.characters).sum();
        !reservation.is_confirmed
            && unconfirmed + reservation.characters > MAX_UNCONFIRMED_CHARACTERS
    }

    /// Counts the reservation's characters, or fails if they would exceed a limit.
    pub(super) fn reserve(
        &mut self,
        reservation: &Reservation,
        daily_limit: u64,
        now: Timestamp,
    ) -> Result<()> {
        self.check_daily_limit(reservation.characters, daily_limit, now)?;
        if self.entries.iter().filter(|usage| usage.is_open).count() >= MAX_UNFINISHED {
            let message =
                format!("{MAX_UNFINISHED} audiobooks are being made. Try again when one is ready.");
            return Err(Error::new(Code::RateLimited, message).retry_after(WAIT_FOR_UNFINISHED));
        }
        if self.needs_confirmation(reservation, now) {
            let message = "Nothing was started. Another audiobook began at the same moment, so \
                this one needs the user's confirmation. Repeat the call to ask for it.";
            return Err(Error::new(Code::Conflict, message));
        }
        self.entries.push(Usage {
            audiobook: reservation.audiobook.into(),
            at: now,
            characters: reservation.characters,
            is_open: true,
            is_confirmed: reservation.is_confirmed,
        });
        Ok(())
    }

    /// Counts a voice sample, or fails if it would exceed the daily limit.
    pub(super) fn add_sample(&mut self, characters: u64, limit: u64, now: Timestamp) -> Result<()> {
        self.expire(now);
        self.check_daily_limit(characters, limit, now)?;
        self.entries.push(Usage {
            audiobook: "sample".into(),
            at: now,
            characters,
            is_open: false,
            is_confirmed: true,
        });
        Ok(())
    }

    /// Closes the audiobook's reservation, and refunds the characters that it did not use.
    pub(super) fn settle(&mut self, audiobook: &str, unused_characters: u64) {
        if let Some(usage) = self.open_usage(audiobook) {
            usage.characters = usage.characters.saturating_sub(unused_characters);
            usage.is_open = false;
        }
        self.entries
            .retain(|usage| usage.is_open || usage.characters > 0);
    }

    /// Adds speech that was billed and lost. Returns true if usage is still within the daily limit.
    pub(super) fn add_billed(&mut self, audiobook: &str, characters: u64, limit: u64) -> bool {
        if let Some(usage) = self.open_usage(audiobook) {
            usage.characters += characters;
        }
        self.spent() <= limit
    }

    pub(super) fn spent_in_last_day(&self, now: Timestamp) -> u64 {
        let recent = self.entries.iter().filter(|usage| usage.at + DAY > now);
        recent.map(|usage| usage.characters).sum()
    }

    fn spent(&self) -> u64 {
        self.entries.iter().map(|usage| usage.characters).sum()
    }

    fn check_daily_limit(&self, characters: u64, limit: u64, now: Timestamp) -> Result<()> {
        if characters > limit {
            let message = format!(
                "This takes {characters} characters, and the limit is {limit} a day. Ask for \
                 fewer chapters at a time, or ask the operator to raise {DAILY_CHARACTERS}."
            );
            return Err(Error::new(Code::TooLarge, message));
        }
        let spent = self.spent();
        let (mut left, mut count, mut free_at) = (spent, self.entries.len(), None);
        for usage in &self.entries {
            if left + characters > limit || count >= MAX_AUDIOBOOKS {
                (left, count, free_at) = (left - usage.characters, count - 1, Some(usage.at + DAY));
            }
        }
        if let Some(free_at) = free_at {
            let message = format!(
                "This takes {characters} characters, and the user has spent {spent} of the {limit} \
                 that {DAILY_CHARACTERS} allows in 24 hours, on {} audiobooks. Try again later.",
                self.entries.len()
            );
            let wait = free_at.duration_since(now).unsigned_abs();
            return Err(Error::new(Code::RateLimited, message).retry_after(wait));
        }
        Ok(())
    }

    fn open_usage(&mut self, audiobook: &str) -> Option<&mut Usage> {
        let mut entries = self.entries.iter_mut();
        entries.find(|usage| usage.is_open && usage.audiobook == audiobook)
    }
}
