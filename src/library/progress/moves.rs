//! Moves that start from the user's present position.

use std::time::Duration;

use super::media::BookOrEpisode;
use crate::error::{Error, Result};
use crate::library::{TableOfContents, words};
use crate::ports::Clock;

/// A position this far before a chapter's start is in that chapter, since players round positions.
const ROUNDING_SECONDS: f64 = 0.001;
/// Going back within this time of finishing means that the end played while the user slept.
const JUST_FINISHED: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, Copy)]
pub(crate) enum Move {
    /// A signed number of seconds.
    By(f64),
    NextChapter,
    PreviousChapter,
}

impl Move {
    /// Reads "next", "the previous chapter" and the like. Any other text names a chapter.
    pub(crate) fn of_chapter(typed: &str) -> Option<Self> {
        let typed = words(typed);
        let mut typed = Vec::from_iter(typed.split_whitespace());
        typed.retain(|word| !["the", "chapter"].contains(word));
        match typed[..] {
            ["next"] => Some(Self::NextChapter),
            ["previous" | "prev"] => Some(Self::PreviousChapter),
            _ => None,
        }
    }

    /// The position that the move leads to, and a note if it stopped short.
    pub(crate) fn destination(self, media: &BookOrEpisode) -> Result<(f64, Option<&'static str>)> {
        let from = position(media);
        let wanted = match self {
            Self::By(seconds) => Some(from + seconds),
            Self::NextChapter => {
                let (_, ahead) = chapter_starts(media, from)?;
                let last = || Error::invalid("This is the last chapter. Nothing was changed.");
                Some(*ahead.first().ok_or_else(last)?)
            }
            Self::PreviousChapter => chapter_starts(media, from)?.0.into_iter().nth_back(1),
        };
        Ok(match wanted.filter(|position| *position >= 0.0) {
            Some(position) => (position, None),
            None => (
                0.0,
                Some("That is before the start, so the position is now the start."),
            ),
        })
    }
}

/// True if `destination` goes back in something that was played to its end within the last day.
pub(crate) fn resumes_just_finished(
    media: &BookOrEpisode,
    destination: f64,
    clock: &(dyn Clock + 'static),
) -> bool {
    let record = media.progress.as_deref().filter(|one| one.is_finished);
    let finished_at = record.and_then(|record| record.finished_at);
    destination < position(media) && finished_at.is_some_and(|at| clock.since(at) < JUST_FINISHED)
}

fn position(media: &BookOrEpisode) -> f64 {
    let stored = media
        .progress
        .as_deref()
        .map_or(0.0, |one| one.current_time);
    stored.min(media.length.unwrap_or(stored))
}

/// The starts of the chapters that have begun at `position`, and of those after it. A chapter that
/// is split over several entries counts once.
fn chapter_starts(media: &BookOrEpisode, position: f64) -> Result<(Vec<f64>, Vec<f64>)> {
    if media.chapters.is_empty() {
        return Err(Error::invalid("This item has no chapters."));
    }
    let titles = media.chapters.iter().map(|one| one.title.as_deref());
    let contents = TableOfContents::new(titles.map(Option::unwrap_or_default));
    let label = |at: usize| Some((contents.number(at)?, contents.part(at)));
    let continues = |at: usize| at > 0 && label(at).is_some() && label(at) == label(at - 1);
    let firsts = (0..media.chapters.len()).filter(|at| !continues(*at));
    Ok(firsts
        .map(|at| media.chapters[at].start)
        .partition(|start| *start <= position + ROUNDING_SECONDS))
}
