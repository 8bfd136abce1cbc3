//! One book or episode, with the user's progress in it.

use futures_util::try_join;

use crate::abs::api::progress::{ProgressTarget, ProgressUpdate};
use crate::abs::lenient::Sourced;
use crate::abs::records::{Chapter, Progress, User};
use crate::abs::{Client, Id};
use crate::error::{Error, Result};
use crate::library::Edition;

#[derive(Default)]
pub struct BookOrEpisode {
    pub item: Id,
    pub episode: Option<Id>,
    /// The library of a book. An episode's record does not name one.
    library: Option<Id>,
    pub title: Option<String>,
    /// A book's edition, if it is an unusual one.
    pub edition: Option<Edition>,
    /// The length of the audio in seconds, if there is any.
    pub length: Option<f64>,
    pub chapters: Vec<Chapter>,
    /// The user's record, or `None` if they have not started.
    pub progress: Option<Sourced<Progress>>,
}

impl BookOrEpisode {
    pub async fn load(abs: &Client, item: Id, episode: Option<Id>) -> Result<Self> {
        let (media, progress) = try_join!(
            Self::without_progress(abs, &item, episode.as_ref()),
            abs.progress(&item, episode.as_ref())
        )?;
        Ok(Self {
            item,
            episode,
            progress,
            ..media
        })
    }

    async fn without_progress(abs: &Client, item: &Id, episode: Option<&Id>) -> Result<Self> {
        if let Some(episode) = episode {
            let episode = abs.episode(item, episode).await?.record;
            return Ok(Self {
                length: episode.duration().filter(|seconds| *seconds > 0.0),
                title: episode.title,
                chapters: episode.chapters,
                ..Self::default()
            });
        }
        let book = abs.item(item).await?;
        if book.is_podcast() {
            return Err(Error::invalid(
                "This item is a podcast, so episode_id is required. get_library_item lists its episodes.",
            ));
        }
        Ok(Self {
            title: Some(book.title().to_owned()),
            edition: Edition::of_item(&book).if_unusual(),
            length: book.audio_length(),
            chapters: book.media.chapters,
            library: Some(book.library_id),
            ..Self::default()
        })
    }

    /// Checks `update` against the stored record. If it moves the position and does not say whether
    /// that finishes the book, the library's own rule decides.
    pub async fn complete_update(
        &self,
        abs: &Client,
        mut update: ProgressUpdate,
    ) -> Result<ProgressUpdate> {
        let previous = self.progress.as_deref();
        if update.started_at.is_some() && previous.is_some() {
            return Err(Error::invalid(
                "Audiobookshelf cannot change the start date of an existing record. Leave out started_at.",
            ));
        }
        if let (Some(position), None) = (update.position, update.is_finished) {
            let rule = abs.finish_rule(&self.item, self.library.as_ref()).await?;
            let is_finished = self
                .length
                .is_some_and(|length| rule.is_met(position, length));
            if !is_finished && previous.is_some_and(|previous| previous.is_finished) {
                return Err(Error::invalid(
                    "This is finished, and moving in it would erase its finish date. Nothing was \
                     changed. Add is_finished=true to move and keep the date, or is_finished=false to \
                     reopen it and give up the date.",
                ));
            }
            update.is_finished = Some(is_finished);
        }
        Ok(update)
    }

    pub fn target(&self) -> ProgressTarget<'_> {
        ProgressTarget {
            item: &self.item,
            episode: self.episode.as_ref(),
            length: self.length,
            stored: self.progress.as_deref(),
        }
    }
}

/// Finds the user's progress record that has this `id`, and explains an item's id given in its place.
pub fn find_progress_record<'a>(user: &'a User, id: &Id) -> Result<&'a Progress> {
    let mut records = user.media_progress.iter();
    if let Some(record) = records.clone().find(|record| record.id == *id) {
        return Ok(record);
    }
    let of_item =
        records.find(|record| record.library_item_id == *id && record.episode_id.is_none());
    Err(match of_item {
        Some(record) => Error::invalid(format!(
            "{id} is a library item. Its progress record has the id {}.",
            record.id
        )),
        None => Error::not_found(format!(
            "This user has no progress record {id}. get_media_progress gives a record's id."
        )),
    })
}
