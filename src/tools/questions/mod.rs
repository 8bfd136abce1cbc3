//! Questions about a whole library, answered from its index.

mod books;
mod duplicates;
mod episodes;
mod order;
mod owned;
mod recommend;
mod series;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::abs::records::Progress;
use crate::error::{Error, Result};
use crate::tools::tool::Tool;

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::named("find_books", "Find books", "Books that fit all the given conditions, with the user's progress; 20 by default. A list fits if any name in it does.")
            .reads(books::find_books).with_view().paged(&["books"]),
        Tool::named("check_owned", "Check what is owned", "Says for each title whether the library has it: owned, maybe (judge its matches, or ask) or missing. Titles may be as pasted, with author, subtitle or typos.")
            .reads(owned::check_owned).paged(&["results"]),
        Tool::named("get_series_progress", "Progress in series", "For each series: how many books are finished, the next one to hear, and the numbers that the library lacks. Begun ones come first, 25 by default.")
            .reads(series::get_series_progress).paged(&["series"]),
        Tool::named("recommend_books", "Recommend books", "Unstarted books that the user owns, ranked by what they finished or by likeness to one book, each with its reason; 10 by default. Never the middle of an unread series.")
            .reads(recommend::recommend_books).with_view().paged(&["books"]),
        Tool::named("find_episodes", "Find episodes", "Podcast episodes by show, date, length and played state; the newest 20 by default. create_playlist takes the result's items as they are.")
            .reads(episodes::find_episodes).paged(&["episodes", "items"]),
        Tool::named("find_duplicates", "Find duplicates", "Groups of books that are likely copies of one edition, with what differs between them; 10 groups by default. Other editions (ebook, abridged, dramatized) are not duplicates.")
            .reads(duplicates::find_duplicates).paged(&["groups"]),
    ]
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    NotStarted,
    InProgress,
    Finished,
    NotFinished,
}

impl Status {
    fn fits(self, progress: Option<&Progress>) -> bool {
        let is_finished = progress.is_some_and(|progress| progress.is_finished);
        let is_in_progress = progress.is_some_and(Progress::is_in_progress);
        match self {
            Self::NotStarted => !is_finished && !is_in_progress,
            Self::InProgress => is_in_progress,
            Self::Finished => is_finished,
            Self::NotFinished => !is_finished,
        }
    }
}

/// Inclusive limits. A value that is unknown is outside any limit.
struct Between<T>(Option<T>, Option<T>);

impl<T: PartialOrd + Copy> Between<T> {
    fn new(
        (low_name, low): (&str, Option<T>),
        (high_name, high): (&str, Option<T>),
    ) -> Result<Self> {
        if low.zip(high).is_some_and(|(low, high)| low > high) {
            return Err(Error::invalid(format!(
                "Nothing can fit: {low_name} is past {high_name}."
            )));
        }
        Ok(Self(low, high))
    }

    fn is_set(&self) -> bool {
        self.0.is_some() || self.1.is_some()
    }

    /// `value` is asked only if there is a limit.
    fn holds(&self, value: impl FnOnce() -> Option<T>) -> bool {
        let Self(low, high) = *self;
        (low.is_none() && high.is_none())
            || value().is_some_and(|value| {
                low.is_none_or(|low| low <= value) && high.is_none_or(|high| value <= high)
            })
    }
}

#[derive(Deserialize, JsonSchema)]
struct Hours {
    #[schemars(range(min = 0, max = 10_000))]
    min_hours: Option<f64>,
    #[schemars(range(min = 0, max = 10_000))]
    max_hours: Option<f64>,
}

impl Hours {
    fn in_seconds(&self) -> Result<Between<f64>> {
        let seconds = |hours: Option<f64>| hours.map(|hours| hours * 3600.0);
        Between::new(
            ("min_hours", seconds(self.min_hours)),
            ("max_hours", seconds(self.max_hours)),
        )
    }
}
