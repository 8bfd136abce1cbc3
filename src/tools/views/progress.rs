use crate::abs::records::{Chapter, Progress};
use crate::tools::kit::*;

/// Progress beside a book or episode in a list.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProgressSummary {
    is_finished: bool,
    progress_percent: Decimal,
    current_time_seconds: Decimal,
}

impl ProgressSummary {
    pub fn new(progress: &Progress, audio_length: Option<f64>) -> Self {
        Self {
            is_finished: progress.is_finished,
            progress_percent: Decimal::percent(progress.fraction(audio_length)),
            current_time_seconds: Decimal::seconds(progress.current_time),
        }
    }
}

/// A whole progress record. Without an `id`, nothing is stored yet.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProgressView {
    id: Option<Id>,
    library_item_id: Id,
    episode_id: Option<Id>,
    #[serde(flatten)]
    summary: ProgressSummary,
    duration_seconds: Option<Decimal>,
    ebook_progress_percent: Option<Decimal>,
    hide_from_continue_listening: bool,
    started_at: Option<Iso>,
    last_update: Option<Iso>,
    finished_at: Option<Iso>,
}

impl ProgressView {
    pub fn new(progress: &Progress, audio_length: Option<f64>) -> Self {
        Self {
            id: Some(progress.id.clone()).filter(|id| !id.is_empty()),
            library_item_id: progress.library_item_id.clone(),
            episode_id: progress.episode_id.clone(),
            summary: ProgressSummary::new(progress, audio_length),
            duration_seconds: progress.length(audio_length).map(Decimal::seconds),
            ebook_progress_percent: (progress.ebook_progress > 0.0)
                .then(|| Decimal::percent(progress.ebook_progress)),
            hide_from_continue_listening: progress.hide_from_continue_listening,
            started_at: progress.started_at.map(Iso),
            last_update: progress.last_update.map(Iso),
            finished_at: progress.finished_at.map(Iso),
        }
    }
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChapterMention {
    /// From 1.
    number: usize,
    title: Option<String>,
}

impl ChapterMention {
    /// The chapter that is playing at `position`.
    pub fn at(chapters: &[Chapter], position: f64) -> Option<Self> {
        let index = chapters
            .iter()
            .rposition(|chapter| chapter.start <= position + Decimal::MILLISECOND)?;
        Some(Self {
            number: index + 1,
            title: chapters[index].title.clone(),
        })
    }
}
