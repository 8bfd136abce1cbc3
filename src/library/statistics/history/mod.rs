//! Adds up the sessions of a period, since Audiobookshelf's own totals cover only all time.
//!
//! Audiobookshelf loads all of a user's sessions for any page of them. So they are read once and
//! cached, and each later call checks the cached ones with cheaper requests.

mod cache;
mod period;
mod read;
mod revalidate;
mod sessions;
#[cfg(test)]
mod tests;

use std::time::Duration;

use jiff::civil::Date;

use self::cache::{HistoryCache, Saved};
pub use self::period::Period;
use self::read::read;
use self::revalidate::revalidate;
use self::sessions::History;
use super::days::{Timing, recorded_today};
use super::totals::ListeningTotals;
use crate::abs::Client;
use crate::abs::records::User;
use crate::error::{Code, Error, Result};
use crate::ports::Ports;

/// Many clients give up on a call after a minute.
const MAX_WAIT: Duration = Duration::from_secs(50);

/// Returns the server's own totals, which are by recorded days, and today's date on that calendar.
pub async fn totals_of_server(
    abs: &Client,
    ports: &Ports,
) -> Result<(ListeningTotals, Option<Date>)> {
    let stats = abs.listening_stats().await?.record;
    let zone = abs.server_time_zone().await?;
    let recent = stats.recent_sessions.iter().map(Timing::from);
    let today = recorded_today(ports.clock.now(), zone.as_ref(), recent);
    Ok((stats.into(), Some(today)))
}

/// Returns the listening in `period`, and today's date if it is one of the period's days.
pub async fn totals_in_period(
    abs: &Client,
    ports: &Ports,
    user: &User,
    period: &Period,
) -> Result<(ListeningTotals, Option<Date>)> {
    let history = current_history(abs, ports, user, period).await?;
    let mut totals = ListeningTotals::default();
    for session in &history.sessions {
        totals.add(
            period.seconds_by_day(&session.timing),
            session.item.as_deref(),
        );
    }
    let now = ports.clock.now();
    let recent = history.sessions.iter().map(|session| session.timing);
    let today = match &period.zone {
        Some(zone) => zone.to_datetime(now).date(),
        None => recorded_today(now, history.server_zone.as_ref(), recent),
    };
    Ok((totals, period.days.contains(&today).then_some(today)))
}

/// Returns a history whose sessions in `period` are those that Audiobookshelf has now.
async fn current_history(
    abs: &Client,
    ports: &Ports,
    user: &User,
    period: &Period,
) -> Result<History> {
    let (cache, clock) = (HistoryCache::of(abs, ports, user), &ports.clock);
    let revalidated = async |saved: Option<Saved>| match saved.and_then(Saved::into_history) {
        Some(history) => revalidate(history, abs, user, period, clock.now()).await,
        None => Ok(None),
    };
    let saved = cache.load().await;
    if saved.as_ref().is_some_and(Saved::is_short) {
        let history = read(abs, ports, user, period).await?;
        if history.is_long() {
            cache.save(&history).await;
        }
        return Ok(history);
    }
    let seen = saved.as_ref().map(Saved::read_at);
    if let Some(history) = revalidated(saved).await? {
        return Ok(history);
    }
    let read_unless_another_has = async || {
        let newer = cache
            .load()
            .await
            .filter(|saved| Some(saved.read_at()) != seen);
        if let Some(history) = revalidated(newer).await? {
            return Ok(history);
        }
        let history = read(abs, ports, user, period).await?;
        cache.save(&history).await;
        Ok(history)
    };
    // Audiobookshelf takes 25 kB of memory for each session that it loads, so calls take turns.
    let (lock, started) = (cache.lock(), clock.now());
    while clock.since(started) < MAX_WAIT {
        if let Some(outcome) = lock.try_with(read_unless_another_has()).await {
            return outcome;
        }
        lock.wait().await;
    }
    let message = "Another call is still reading the listening history. Repeat this call.";
    Err(Error::new(Code::Timeout, message))
}
