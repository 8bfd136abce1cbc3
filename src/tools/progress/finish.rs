//! Finishing many books or episodes in a few requests.

use std::collections::HashSet;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::change::Change;
use super::player;
use super::target::{Target, targets};
use crate::abs::records::{Progress, User};
use crate::abs::{Id, Route};
use crate::error::{Code, Error, Result};
use crate::tools::args::{Moment, Reference};
use crate::tools::context::Context;
use crate::tools::views::{ChapterMention, Iso, ProgressSummary, ProgressView};

const MAX_CANDIDATES: usize = 3;

#[derive(Deserialize, JsonSchema)]
pub struct MarkFinished {
    library_id: Option<Reference>,
    #[schemars(length(max = 100))]
    items: Vec<Entry>,
}

#[derive(Deserialize, JsonSchema)]
struct Entry {
    library_item_id: Reference,
    episode_id: Option<Id>,
    /// YYYY-MM-DD or ISO time; now by default.
    finished_at: Option<Moment>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Marked {
    num_finished: usize,
    num_already_finished: usize,
    num_failed: usize,
    warning: Option<String>,
    results: Vec<Report>,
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
struct Report {
    library_item_id: Option<Id>,
    episode_id: Option<Id>,
    title: Option<String>,
    outcome: Outcome,
    finished_at: Option<Iso>,
    /// Absent if it had not been started.
    previous: Option<Previous>,
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    error: Option<Error>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Previous {
    #[serde(flatten)]
    progress: ProgressSummary,
    chapter: Option<ChapterMention>,
}

impl Report {
    fn new(target: &Target, before: Option<&Progress>, after: Option<&Progress>) -> Self {
        let finished = after.filter(|after| after.is_finished);
        Self {
            library_item_id: Some(target.item.clone()),
            episode_id: target.episode.clone(),
            title: target.title.clone(),
            outcome: match finished {
                None => Outcome::Failed,
                Some(_) if before.is_some_and(|before| before.is_finished) => {
                    Outcome::AlreadyFinished
                }
                Some(_) => Outcome::Finished,
            },
            finished_at: finished.and_then(|finished| finished.finished_at.map(Iso)),
            previous: before.map(|before| Previous {
                progress: ProgressSummary::new(before, target.length),
                chapter: target.chapter.clone(),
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

pub async fn mark_finished(cx: Rc<Context>, args: MarkFinished) -> Result<Marked> {
    let (zone, now) = (cx.config.time_zone.as_ref(), cx.ports.clock.now());
    let date = |entry: &Entry| {
        entry
            .finished_at
            .as_ref()
            .map(|at| at.in_the_past(zone, now))
            .transpose()
    };
    let dates = args.items.iter().map(date).collect::<Result<Vec<_>>>()?;
    let entries = args.items.iter();
    let wanted = entries.map(|entry| (&entry.library_item_id, entry.episode_id.as_ref()));
    let (user, targets) = targets(&cx, args.library_id.as_ref(), &Vec::from_iter(wanted)).await?;

    let before = user.progress_index();
    let mut seen = HashSet::new();
    let (mut batch, mut replaced) = (Vec::new(), Vec::new());
    for (target, finished_at) in targets.iter().zip(dates) {
        let Ok(target) = target else { continue };
        let stored = before.get(target.subject());
        if stored.is_some_and(|stored| stored.is_finished) || !seen.insert(target.subject()) {
            continue;
        }
        replaced.extend(stored);
        let change = Change {
            is_finished: Some(true),
            finished_at,
            ..Change::default()
        };
        for mut request in change.requests(stored, target.length) {
            request["libraryItemId"] = (*target.item).into();
            if let Some(episode) = &target.episode {
                request["episodeId"] = (**episode).into();
            }
            batch.push(request);
        }
    }
    let read_back = if batch.is_empty() {
        None
    } else {
        let previous = replaced
            .iter()
            .map(|record| ProgressView::new(record, None));
        let written = write(&cx, batch).await;
        Some(written.map_err(|error| error.with_previous(&Vec::from_iter(previous)))?)
    };
    let warning = player::warning(&cx, replaced).await;

    let after = read_back.as_ref().unwrap_or(&user).progress_index();
    let report = |target: Result<Target>| match target {
        Ok(target) => Report::new(
            &target,
            before.get(target.subject()),
            after.get(target.subject()),
        ),
        Err(mut error) => {
            error.candidates.truncate(MAX_CANDIDATES);
            Report {
                error: Some(error),
                ..Report::default()
            }
        }
    };
    let results: Vec<_> = targets.into_iter().map(report).collect();
    let count = |outcome| {
        results
            .iter()
            .filter(|report| report.outcome == outcome)
            .count()
    };
    Ok(Marked {
        num_finished: count(Outcome::Finished),
        num_already_finished: count(Outcome::AlreadyFinished),
        num_failed: count(Outcome::Failed),
        warning,
        results,
    })
}

/// The route answers OK whatever became of each entry, so the user is read back.
async fn write(cx: &Context, batch: Vec<Value>) -> Result<User> {
    let route = Route::patch("/api/me/progress/batch/update", batch.into());
    cx.abs.write_without_result(route).await?;
    cx.abs.me().await.map_err(|error| {
        let message = format!("The changes were sent, but could not be read back. It is safe to repeat this call. {error}");
        Error::new(Code::OutcomeUnknown, message)
    })
}
