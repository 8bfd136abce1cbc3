//! Finishing many books or episodes in a few requests.

use std::collections::HashSet;
use std::rc::Rc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::active_player::active_player_warning;
use super::batch_lookup::{BatchEntry, look_up_batch};
use crate::abs::Id;
use crate::abs::api::progress::{ProgressTarget, ProgressUpdate};
use crate::abs::records::{Progress, ProgressIndex};
use crate::error::{Code, Error, Result};
use crate::tools::args::{Moment, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::{Access, Tool};
use crate::tools::views::{ChapterMention, Iso, ProgressSummary, ProgressView};

/// The most suggestions that the error of one entry lists.
const MAX_CANDIDATES: usize = 3;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "mark_finished",
            "Mark as finished",
            "Marks up to 100 books or episodes finished, and reports each one's outcome and \
             previous state. What is already finished keeps its date.",
        )
        .writes(Access::Overwrite, mark_finished)
        .denied_with("set_media_progress")
        .in_presets(&[Preset::Listener]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct MarkFinished {
    library_id: Option<Reference>,
    #[schemars(length(max = 100))]
    items: Vec<EntryArgument>,
}

#[derive(Deserialize, JsonSchema)]
struct EntryArgument {
    library_item_id: Reference,
    episode_id: Option<Id>,
    /// YYYY-MM-DD or ISO time; now by default.
    finished_at: Option<Moment>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct MarkFinishedResult {
    num_finished: usize,
    num_already_finished: usize,
    num_failed: usize,
    warning: Option<String>,
    results: Vec<EntryResult>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Finished,
    AlreadyFinished,
    #[default]
    Failed,
}

#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct EntryResult {
    library_item_id: Option<Id>,
    episode_id: Option<Id>,
    title: Option<String>,
    outcome: Outcome,
    finished_at: Option<Iso>,
    /// Absent if it had not been started.
    previous: Option<PreviousProgress>,
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    error: Option<Error>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct PreviousProgress {
    #[serde(flatten)]
    progress: ProgressSummary,
    chapter: Option<ChapterMention>,
}

impl EntryResult {
    fn new(entry: &BatchEntry, before: Option<&Progress>, after: Option<&Progress>) -> Self {
        let finished = after.filter(|after| after.is_finished);
        Self {
            library_item_id: Some(entry.item.clone()),
            episode_id: entry.episode.clone(),
            title: entry.title.clone(),
            outcome: match finished {
                None => Outcome::Failed,
                Some(_) if before.is_some_and(|before| before.is_finished) => {
                    Outcome::AlreadyFinished
                }
                Some(_) => Outcome::Finished,
            },
            finished_at: finished.and_then(|finished| finished.finished_at.map(Iso)),
            previous: before.map(|before| PreviousProgress {
                progress: ProgressSummary::new(before, entry.length),
                chapter: entry.chapter.clone(),
            }),
            error: finished.is_none().then(|| {
                Error::new(
                    Code::UpstreamError,
                    "Audiobookshelf did not save it. Its log may say why.",
                )
            }),
        }
    }
}

async fn mark_finished(cx: Rc<Context>, args: MarkFinished) -> Result<MarkFinishedResult> {
    let (zone, now) = (cx.config.time_zone.as_ref(), cx.ports.clock.now());
    let date = |entry: &EntryArgument| {
        entry
            .finished_at
            .as_ref()
            .map(|at| at.in_the_past(zone, now))
            .transpose()
    };
    let dates = args.items.iter().map(date).collect::<Result<Vec<_>>>()?;
    let wanted = args
        .items
        .iter()
        .map(|entry| (&entry.library_item_id, entry.episode_id.as_ref()));
    let (user, entries) =
        look_up_batch(&cx, args.library_id.as_ref(), &Vec::from_iter(wanted)).await?;

    let before = user.progress_index();
    let updates = finishing_updates(&entries, dates, &before);
    let replaced = Vec::from_iter(updates.iter().filter_map(|(target, _)| target.stored));
    let read_back = if updates.is_empty() {
        None
    } else {
        let previous = replaced
            .iter()
            .map(|record| ProgressView::new(record, None));
        let written = cx.abs.update_progress_batch(&updates).await;
        Some(written.map_err(|error| error.with_previous(&Vec::from_iter(previous)))?)
    };
    let warning = active_player_warning(&cx, replaced).await;

    let after = read_back.as_ref().unwrap_or(&user).progress_index();
    let report = |entry: Result<BatchEntry>| match entry {
        Ok(entry) => EntryResult::new(
            &entry,
            before.get(entry.media_id()),
            after.get(entry.media_id()),
        ),
        Err(mut error) => {
            error.candidates.truncate(MAX_CANDIDATES);
            EntryResult {
                error: Some(error),
                ..EntryResult::default()
            }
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
        num_finished: count(Outcome::Finished),
        num_already_finished: count(Outcome::AlreadyFinished),
        num_failed: count(Outcome::Failed),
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
