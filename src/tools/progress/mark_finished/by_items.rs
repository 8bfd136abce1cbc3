//! Finishing the books and episodes that a call lists.

use std::collections::HashSet;
use std::rc::Rc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::result::{EntryResult, MarkFinishedResult, Outcome};
use crate::abs::api::progress::{ProgressTarget, ProgressUpdate};
use crate::abs::records::ProgressIndex;
use crate::error::Result;
use crate::tools::args::{Moment, Reference};
use crate::tools::context::Context;
use crate::tools::progress::active_player::active_player_warning;
use crate::tools::progress::batch_lookup::{BatchEntry, look_up_batch};
use crate::tools::progress::undo_token::{Undo, with_undo_token};
use crate::tools::views::ProgressView;

/// The most suggestions that the error of one entry lists.
const MAX_CANDIDATES: usize = 3;

#[derive(Deserialize, JsonSchema)]
pub(super) struct EntryArgument {
    library_item_id: Reference,
    episode_id: Option<Reference>,
    /// YYYY-MM-DD or ISO time; now by default.
    finished_at: Option<Moment>,
}

pub(super) async fn finish(
    cx: Rc<Context>,
    library: Option<Reference>,
    items: Vec<EntryArgument>,
) -> Result<MarkFinishedResult> {
    let (zone, now) = (cx.config.time_zone.as_ref(), cx.ports.clock.now());
    let date = |entry: &EntryArgument| {
        entry
            .finished_at
            .as_ref()
            .map(|at| at.in_the_past(zone, now))
            .transpose()
    };
    let dates = items.iter().map(date).collect::<Result<Vec<_>>>()?;
    let wanted = items
        .iter()
        .map(|entry| (&entry.library_item_id, entry.episode_id.as_ref()));
    let (user, entries) = look_up_batch(&cx, library.as_ref(), &Vec::from_iter(wanted)).await?;

    let before = user.progress_index();
    let updates = finishing_updates(&entries, dates, &before);
    let targets = Vec::from_iter(updates.iter().map(|(target, _)| *target));
    let replaced = Vec::from_iter(targets.iter().filter_map(|target| target.stored));
    let read_back = if updates.is_empty() {
        None
    } else {
        let previous = replaced
            .iter()
            .map(|record| ProgressView::new(record, None));
        let written = match cx.abs.update_progress_batch(&updates).await {
            Ok(()) => cx.abs.read_progress_back().await,
            Err(error) => Err(error),
        };
        let written = written.map_err(|error| error.with_previous(&Vec::from_iter(previous)));
        Some(with_undo_token(&cx, &targets, written).await?)
    };
    let read_back = read_back.as_ref().unwrap_or(&user);
    let undo = Undo::save(&cx, read_back, &targets).await;
    let warning = active_player_warning(&cx, replaced).await;

    let after = read_back.progress_index();
    let report = |entry: Result<BatchEntry>| match entry {
        Ok(entry) => EntryResult::new(
            &entry,
            before.get(entry.media_id()),
            after.get(entry.media_id()),
        ),
        Err(mut error) => {
            error.candidates.truncate(MAX_CANDIDATES);
            EntryResult::failed(error)
        }
    };
    let results: Vec<_> = entries.into_iter().map(report).collect();
    let count = |outcome| {
        results
            .iter()
            .filter(|report| report.outcome == outcome)
            .count()
    };
    Ok(MarkFinishedResult {
        series: None,
        num_finished: count(Outcome::Finished),
        num_already_finished: count(Outcome::AlreadyFinished),
        num_failed: count(Outcome::Failed),
        num_remaining: None,
        undo_token: undo.token,
        note: undo.note,
        warning,
        results,
    })
}

/// An update for each distinct entry that is not finished yet.
fn finishing_updates<'a>(
    entries: &'a [Result<BatchEntry>],
    dates: Vec<Option<Timestamp>>,
    progress: &ProgressIndex<'a>,
) -> Vec<(ProgressTarget<'a>, ProgressUpdate)> {
    let (mut updates, mut seen) = (Vec::new(), HashSet::new());
    for (entry, finished_at) in entries.iter().zip(dates) {
        let Ok(entry) = entry else { continue };
        let stored = progress.get(entry.media_id());
        if stored.is_some_and(|stored| stored.is_finished) || !seen.insert(entry.media_id()) {
            continue;
        }
        let target = ProgressTarget {
            item: &entry.item,
            episode: entry.episode.as_ref(),
            length: entry.length,
            stored,
        };
        let update = ProgressUpdate {
            is_finished: Some(true),
            finished_at,
            ..ProgressUpdate::default()
        };
        updates.push((target, update));
    }
    updates
}
