//! Detects an app that is playing, and so will save its own position over any change.

use std::time::Duration;

use futures_util::future::join_all;
use jiff::Timestamp;

use crate::abs::PARALLEL_REQUESTS;
use crate::abs::records::Progress;
use crate::strings::count;
use crate::tools::context::Context;

/// The web player saves every 10 seconds. The margin is for apps that save as seldom as once a minute.
const ACTIVE_WITHIN: Duration = Duration::from_secs(90);

/// A warning for the result, if a player seems to be active. `records` are from before the change.
pub(super) async fn active_player_warning<'a>(
    cx: &Context,
    records: impl IntoIterator<Item = &'a Progress>,
) -> Option<String> {
    let age = |moment: Option<Timestamp>| {
        Some(cx.ports.clock.since(moment?)).filter(|age| *age < ACTIVE_WITHIN)
    };
    // A player updates both the record and its session. Our own writes update only the record.
    let mut recent = Vec::from_iter(records);
    recent.retain(|record| age(record.last_update).is_some());
    recent.sort_by_key(|record| age(record.last_update));
    let checks = recent.iter().take(PARALLEL_REQUESTS).map(async |record| {
        // The change is already made, so a failure here must not be reported as its failure.
        let session = cx.abs.sessions_of(record, 1).await.ok()??.pop()?;
        Some((&record.library_item_id, age(session.updated_at)?.as_secs()))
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
