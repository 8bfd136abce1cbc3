//! Detects an app that is playing, and so will save its own position over any change.

use std::cmp::Reverse;
use std::time::Duration;

use futures_util::future::join_all;
use jiff::Timestamp;

use crate::abs::PARALLEL_REQUESTS;
use crate::abs::records::Progress;
use crate::ports::Clock;
use crate::strings::count;
use crate::tools::context::Context;

/// The web player saves every 10 seconds. The margin is for apps that save as seldom as once a minute.
const ACTIVE_WITHIN: Duration = Duration::from_secs(90);

/// A warning for the result, if a player seems to be active. `records` are from before the change.
pub(super) async fn active_player_warning<'a>(
    cx: &Context,
    records: impl IntoIterator<Item = &'a Progress>,
) -> Option<String> {
    let clock = &*cx.ports.clock;
    // A player updates both the record and its session. Our own writes update only the record.
    let recent = recently_updated(clock, records);
    let checks = recent.iter().take(PARALLEL_REQUESTS).map(async |record| {
        // The change is already made, so a failure here must not be reported as its failure.
        let session = cx.abs.sessions_of(record, 1).await.ok()??.pop()?;
        let age = age_if_recent(clock, session.updated_at)?;
        Some((&record.library_item_id, age.as_secs()))
    });
    let (item, seconds) = join_all(checks).await.into_iter().flatten().next()?;
    let item = cx.web_url(item);
    let age = count(seconds as usize, "second", "seconds");
    Some(format!(
        "A player seems to be active: it reported listening to {item} {age} ago. If it \
         is still playing, it will overwrite this change. Ask the user to pause it first, then \
         make the change again."
    ))
}

/// Returns the records that a player may still be writing to, newest first.
fn recently_updated<'a>(
    clock: &(dyn Clock + 'static),
    records: impl IntoIterator<Item = &'a Progress>,
) -> Vec<&'a Progress> {
    let mut recent = Vec::from_iter(records);
    recent.retain(|record| age_if_recent(clock, record.last_update).is_some());
    // An age would change during the sort, which can make it panic.
    recent.sort_by_key(|record| Reverse(record.last_update));
    recent
}

fn age_if_recent(clock: &(dyn Clock + 'static), moment: Option<Timestamp>) -> Option<Duration> {
    Some(clock.since(moment?)).filter(|age| *age < ACTIVE_WITHIN)
}

#[cfg(test)]
mod tests {
    use futures_util::future::LocalBoxFuture;

    use super::*;
    use crate::testing::TestClock;

    struct TickingClock(TestClock);

    impl Clock for TickingClock {
        fn now(&self) -> Timestamp {
            self.0.advance(Duration::from_millis(5));
            self.0.now()
        }

        fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
            self.0.sleep(duration)
        }
    }

    #[test]
    fn the_order_of_records_does_not_depend_on_a_clock_that_moves() {
        let at = |millisecond| Timestamp::from_millisecond(millisecond).ok();
        let records = Vec::from_iter((0..100).map(|number| Progress {
            last_update: at(number * 37 % 100),
            ..Progress::default()
        }));
        let clock = TickingClock(TestClock::at(at(100).unwrap()));
        let recent = recently_updated(&clock, &records).into_iter();
        assert!(
            recent
                .map(|record| record.last_update)
                .eq((0..100).rev().map(at))
        );
    }
}
