//! A book or one episode, with the user's progress in it.

use futures_util::try_join;

use super::change::Change;
use crate::abs::lenient::Sourced;
use crate::abs::records::{Chapter, Progress};
use crate::abs::{Client, Id, Route};
use crate::error::{Code, Error, Result};
use crate::tools::views::ProgressView;

pub struct Playable {
    item: Id,
    episode: Option<Id>,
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
                ));
            }
            let book = abs.item(&item).await?;
            // Audiobookshelf would answer with the record of an arbitrary episode.
            if book.is_podcast() {
                return Err(Error::invalid(
                    "This item is a podcast, so episode_id is required. get_library_item lists its episodes.",
                ));
            }
            Ok((book.audio_length(), book.media.chapters))
        };
        let ((length, chapters), progress) = try_join!(audio, progress)?;
        Ok(Self {
            item,
            episode,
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

    pub async fn write(&self, abs: &Client, change: &Change) -> Result<()> {
        let path = Progress::path(&self.item, self.episode.as_ref());
        let requests = change.requests(self.progress.as_deref(), self.length);
        for (done, body) in requests.into_iter().enumerate() {
            let route = Route::patch(&path, body).about("library item", &self.item);
            match abs.write_without_result(route).await {
                Err(error) if done > 0 => {
                    let message = format!(
                        "Only part of the change is known to be made: read the progress before trying again. {error}"
                    );
                    return Err(Error::new(Code::OutcomeUnknown, message));
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }

    pub async fn read_back(&self, abs: &Client) -> Result<ProgressView> {
        let progress = abs.progress(&self.item, self.episode.as_ref()).await?;
        Ok(self.view(progress.as_deref()))
    }
}
