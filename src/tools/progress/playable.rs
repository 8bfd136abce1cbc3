//! A book or one episode, with the user's progress in it.

use futures_util::try_join;

use super::change::Change;
use crate::abs::lenient::Sourced;
use crate::abs::records::{Chapter, Progress};
use crate::abs::{Client, Id, Route};
use crate::error::{Code, Error, Result};
use crate::library::Edition;
use crate::tools::views::ProgressView;

pub struct Playable {
    item: Id,
    episode: Option<Id>,
    /// Known for a book only.
    library: Option<Id>,
    pub title: Option<String>,
    /// Given if it is unusual.
    pub edition: Option<Edition>,
    /// In seconds, if it has audio.
    pub length: Option<f64>,
    pub chapters: Vec<Chapter>,
    pub progress: Option<Sourced<Progress>>,
}

impl Playable {
    pub async fn load(abs: &Client, item: Id, episode: Option<Id>) -> Result<Self> {
        let progress = abs.progress(&item, episode.as_ref());
        let audio = async {
            if let Some(episode) = &episode {
                let episode = abs.episode(&item, episode).await?.record;
                return Ok((
                    episode.duration().filter(|seconds| *seconds > 0.0),
                    episode.chapters,
                    None,
                    (episode.title, None),
                ));
            }
            let book = abs.item(&item).await?;
            // Audiobookshelf would answer with the record of an arbitrary episode.
            if book.is_podcast() {
                return Err(Error::invalid(
                    "This item is a podcast, so episode_id is required. get_library_item lists its episodes.",
                ));
            }
            let name = (
                Some(book.title().to_owned()),
                Edition::of_item(&book).if_unusual(),
            );
            Ok((
                book.audio_length(),
                book.media.chapters,
                Some(book.library_id),
                name,
            ))
        };
        let ((length, chapters, library, (title, edition)), progress) = try_join!(audio, progress)?;
        Ok(Self {
            item,
            episode,
            library,
            title,
            edition,
            length,
            chapters,
            progress,
        })
    }

    /// `progress` is this one's record, or `None` if it has not been started.
    pub fn view(&self, progress: Option<&Progress>) -> ProgressView {
        let not_started = Progress {
            library_item_id: self.item.clone(),
            episode_id: self.episode.clone(),
            ..Progress::default()
        };
        ProgressView::in_chapters(
            progress.unwrap_or(&not_started),
            self.length,
            &self.chapters,
        )
    }

    /// Whether the library's own rule counts `position` as finished.
    pub async fn is_finished_at(&self, abs: &Client, position: f64) -> Result<bool> {
        let rule = abs.finish_rule(&self.item, self.library.as_ref()).await?;
        Ok(self
            .length
            .is_some_and(|length| rule.is_met(position, length)))
    }

    pub async fn write(&self, abs: &Client, change: &Change) -> Result<()> {
        let path = Progress::path(&self.item, self.episode.as_ref());
        let stored = self.progress.as_deref();
        for (done, body) in change.requests(stored, self.length).into_iter().enumerate() {
            let route = Route::patch(&path, body).about("library item", &self.item);
            if let Err(mut error) = abs.write_without_result(route).await {
                if done > 0 {
                    let message = format!(
                        "Only part of the change is known to be made: read the progress before trying again. {error}"
                    );
                    error = Error::new(Code::OutcomeUnknown, message);
                }
                return Err(error.with_previous(&self.view(stored)));
            }
        }
        Ok(())
    }

    pub async fn read_back(&self, abs: &Client) -> Result<ProgressView> {
        let progress = abs.progress(&self.item, self.episode.as_ref()).await?;
        Ok(self.view(progress.as_deref()))
    }
}
