//! How progress and the current chapter appear in results.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::units::{Decimal, Iso};
use crate::abs::Id;
use crate::abs::records::{Chapter, Progress};
use crate::error::Result;
use crate::library::TableOfContents;
use crate::library::progress::media::BookOrEpisode;

/// Progress beside a book or episode in a list.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ProgressSummary {
    is_finished: bool,
    progress_percent: Decimal,
    current_time_seconds: Decimal,
}

impl ProgressSummary {
    pub(crate) fn new(progress: &Progress, audio_length: Option<f64>) -> Self {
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
pub(crate) struct ProgressView {
    id: Option<Id>,
    library_item_id: Id,
    episode_id: Option<Id>,
    #[serde(flatten)]
    summary: ProgressSummary,
    chapter: Option<ChapterMention>,
    duration_seconds: Option<Decimal>,
    ebook_progress_percent: Option<Decimal>,
    ebook_location: Option<String>,
    hide_from_continue_listening: bool,
    started_at: Option<Iso>,
    last_update: Option<Iso>,
    finished_at: Option<Iso>,
}

impl ProgressView {
    pub(crate) fn new(progress: &Progress, audio_length: Option<f64>) -> Self {
        Self {
            id: Some(progress.id.clone()).filter(|id| !id.is_empty()),
            library_item_id: progress.library_item_id.clone(),
            episode_id: progress.episode_id.clone(),
            summary: ProgressSummary::new(progress, audio_length),
            chapter: None,
            ebook_location: progress.ebook_location.clone(),
            duration_seconds: progress.length(audio_length).map(Decimal::seconds),
            ebook_progress_percent: (progress.ebook_progress > 0.0)
                .then(|| Decimal::percent(progress.ebook_progress)),
            hide_from_continue_listening: progress.hide_from_continue_listening,
            started_at: progress.started_at.map(Iso),
            last_update: progress.last_update.map(Iso),
            finished_at: progress.finished_at.map(Iso),
        }
    }

    /// Like [`Self::new`], and adds the chapter that the position is in.
    pub(crate) fn in_chapters(
        progress: &Progress,
        length: Option<f64>,
        chapters: &[Chapter],
    ) -> Self {
        Self {
            chapter: ChapterMention::of_progress(chapters, progress),
            ..Self::new(progress, length)
        }
    }

    /// The view of `progress` in `media`, with its chapter. `None` stands for not started.
    pub(crate) fn of_media(media: &BookOrEpisode, progress: Option<&Progress>) -> Self {
        let not_started = Progress {
            library_item_id: media.item.clone(),
            episode_id: media.episode.clone(),
            ..Progress::default()
        };
        Self::in_chapters(
            progress.unwrap_or(&not_started),
            media.length,
            &media.chapters,
        )
    }
}

#[skip_serializing_none]
#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ChapterMention {
    /// The book's own number, for `chapter`.
    number: Option<u32>,
    part: Option<u32>,
    /// Position in the list from 1, for `chapter_index`.
    index: usize,
    pub title: Option<String>,
}

impl ChapterMention {
    /// The chapter that is playing at `position`. For many positions, keep a [`ChapterList`].
    pub(crate) fn at(chapters: &[Chapter], position: f64) -> Option<Self> {
        ChapterList::new(chapters).at(position)
    }

    /// The chapter that the user is in. There is none in a book that was only read as an ebook, or
    /// that was marked finished without listening.
    pub(crate) fn of_progress(chapters: &[Chapter], progress: &Progress) -> Option<Self> {
        let is_at_start =
            !progress.id.is_empty() && !progress.is_finished && progress.ebook_progress <= 0.0;
        let is_listening = progress.current_time > 0.0 || is_at_start;
        is_listening.then(|| Self::at(chapters, progress.current_time))?
    }
}

/// The chapters of a book or episode, with the book's own numbers.
pub(crate) struct ChapterList<'a> {
    chapters: &'a [Chapter],
    contents: TableOfContents<'a>,
}

impl<'a> ChapterList<'a> {
    pub(crate) fn new(chapters: &'a [Chapter]) -> Self {
        let titles = chapters.iter().map(|chapter| chapter.title.as_deref());
        Self {
            chapters,
            contents: TableOfContents::new(titles.map(Option::unwrap_or_default)),
        }
    }

    /// The chapter that is playing at `position`.
    pub(crate) fn at(&self, position: f64) -> Option<ChapterMention> {
        let has_begun = |chapter: &Chapter| chapter.start <= position + Decimal::MILLISECOND;
        Some(self.mention(self.chapters.iter().rposition(has_begun)?))
    }

    /// The chapter at `offset` in the list, counted from 0.
    pub(crate) fn mention(&self, offset: usize) -> ChapterMention {
        ChapterMention {
            number: self.contents.number(offset),
            part: self.contents.part(offset),
            index: offset + 1,
            title: self.chapters.get(offset).and_then(|c| c.title.clone()),
        }
    }

    /// See [`TableOfContents::counting_note`].
    pub(crate) fn counting_note(&self, chapter: &str) -> Option<String> {
        self.contents.counting_note(chapter)
    }

    /// The start time of the chapter that the arguments `chapter` and `chapter_index` name, if any.
    pub(crate) fn start_of(
        &self,
        chapter: Option<&str>,
        index: Option<usize>,
    ) -> Result<Option<f64>> {
        let offset = self.contents.resolve(chapter, index)?;
        Ok(offset.map(|offset| self.chapters[offset].start))
    }
}
