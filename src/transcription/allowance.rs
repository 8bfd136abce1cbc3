//! Limits how much audio a user can have transcribed in 24 hours.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::abs::Id;
use crate::config::DAILY_MINUTES;
use crate::error::{Code, Error, Result};
use crate::ports::{Key, Ports};
use crate::storage::Record;
use crate::strings::digest;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A user's charges of the last 24 hours, oldest first.
#[derive(Default, Serialize, Deserialize)]
struct Usage {
    charges: Vec<Charge>,
}

impl Record for Usage {
    const FORMAT: u32 = 1;
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Charge {
    at: Timestamp,
    seconds: f64,
}

pub(super) struct Allowance<'a> {
    ports: &'a Ports,
    key: Key,
    daily_minutes: u64,
}

impl<'a> Allowance<'a> {
    pub(super) fn of(ports: &'a Ports, user: &Id, daily_minutes: u64) -> Self {
        Self {
            ports,
            key: Key::new(format!("transcription-{}", digest(&[user])), "usage"),
            daily_minutes,
        }
    }

    /// Counts `seconds` of audio, or fails if the user has fewer than `needed` seconds left.
    pub(super) async fn charge(&self, seconds: f64, needed: f64) -> Result<Charge> {
        let at = self.ports.clock.now();
        let charge = Charge { at, seconds };
        let add = |usage: &mut Option<Usage>| {
            let charges = &mut usage.get_or_insert_default().charges;
            charges.retain(|charge| charge.at + DAY > at);
            self.require(needed, charges, at)?;
            charges.push(charge);
            Ok(charge)
        };
        self.ports.store.change_record(&self.key, add).await
    }

    pub(super) async fn refund(&self, charge: Charge) -> Result<()> {
        let remove = |usage: &mut Option<Usage>| {
            let charges = &mut usage.get_or_insert_default().charges;
            if let Some(index) = charges.iter().position(|other| *other == charge) {
                charges.remove(index);
            }
            Ok(())
        };
        self.ports.store.change_record(&self.key, remove).await
    }

    fn require(&self, needed: f64, charges: &[Charge], now: Timestamp) -> Result<()> {
        let daily_minutes = self.daily_minutes;
        let spent: f64 = charges.iter().map(|charge| charge.seconds).sum();
        let left = daily_minutes as f64 * 60.0 - spent;
        // Rounding must not refuse a stretch that is exactly as long as what is left.
        let mut missing = (needed - left).round();
        if missing <= 0.0 {
            return Ok(());
        }
        let message = format!(
            "This needs {:.1} minutes of transcription, and the user has {:.1} left of the \
             {daily_minutes} that {DAILY_MINUTES} allows in 24 hours. Ask for fewer minutes. What \
             has been transcribed before can still be read and searched.",
            needed / 60.0,
            left.max(0.0) / 60.0,
        );
        let enough = charges.iter().find(|charge| {
            missing -= charge.seconds;
            missing <= 0.0
        });
        Err(match enough {
            Some(charge) => Error::new(Code::RateLimited, message)
                .retry_after((charge.at + DAY).duration_since(now).unsigned_abs()),
            None => Error::new(Code::TooLarge, message),
        })
    }
}
