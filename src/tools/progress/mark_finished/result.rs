//! The result of `mark_finished`.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::records::Progress;
use crate::error::{Code, Error};
use crate::tools::progress::batch_lookup::BatchEntry;
use crate::tools::views::{ChapterMention, Iso, ProgressSummary};

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct MarkFinishedResult {
    /// The name of the series, if the call chose by series.
    pub series: Option<String>,
    pub num_finished: usize,
    pub num_already_finished: usize,
    pub num_failed: usize,
    /// How many of those that a rule chose are left for the next call.
    pub num_remaining: Option<usize>,
    pub undo_token: Option<String>,
    pub note: Option<String>,
    pub warning: Option<String>,
    /// Every entry of `items`, or the first failures of a rule.
    pub results: Vec<EntryResult>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    Finished,
    AlreadyFinished,
    #[default]
    Failed,
}

#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct EntryResult {
    library_item_id: Option<Id>,
    episode_id: Option<Id>,
    title: Option<String>,
    pub outcome: Outcome,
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
    pub(super) fn failed(error: Error) -> Self {
        Self {
            error: Some(error),
            ..Self::default()
        }
    }

    pub(super) fn new(
        entry: &BatchEntry,
        before: Option<&Progress>,
        after: Option<&Progress>,
    ) -> Self {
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
