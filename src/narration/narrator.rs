//! The entry point to one user's narration.

use std::rc::Rc;

use super::audiobooks::Audiobooks;
use super::documents::Documents;
use super::finished::FinishedAudiobook;
use super::job::record::Job;
use super::narrated_item::{NarratedPart, narrated_parts};
use super::sample::sample;
use super::uploads::Uploads;
use super::user_store::UserStore;
use super::voice::VoiceChoice;
use crate::abs::Client;
use crate::abs::records::Item;
use crate::config::Config;
use crate::error::Result;
use crate::ports::Ports;

/// One Audiobookshelf user's narration. It never returns anything of another user.
pub struct Narrator {
    pub user: UserStore,
}

impl Narrator {
    pub fn new(config: Rc<Config>, ports: Ports, user_id: &str) -> Self {
        Self {
            user: UserStore::new(config, ports, user_id),
        }
    }

    pub fn documents(&self) -> Documents<'_> {
        Documents { user: &self.user }
    }

    pub fn audiobooks(&self) -> Audiobooks<'_> {
        Audiobooks { user: &self.user }
    }

    pub fn uploads(&self) -> Uploads<'_> {
        Uploads { user: &self.user }
    }

    /// Returns a few seconds of a voice as an MP3.
    pub async fn sample(&self, voice: &VoiceChoice) -> Result<Vec<u8>> {
        sample(&self.user, voice).await
    }

    /// Returns the words and times of a library item, if this user narrated it here.
    pub async fn narrated_parts(
        &self,
        abs: &Client,
        item: &Item,
    ) -> Result<Option<Vec<NarratedPart>>> {
        narrated_parts(&self.user, abs, item).await
    }

    /// Returns a finished audiobook, or fails if its document's source is hidden from the user.
    pub async fn visible_audiobook(
        &self,
        abs: &Client,
        id: &str,
    ) -> Result<(Job, FinishedAudiobook)> {
        let (job, book) = self.audiobooks().finished(id).await?;
        self.documents().visible(abs, &job.document).await?;
        Ok((job, book))
    }
}
