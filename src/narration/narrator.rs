//! The entry point to one user's narration.

use std::rc::Rc;

use super::audiobooks::Audiobooks;
use super::documents::Documents;
use super::finished::FinishedAudiobook;
use super::job::record::Job;
use super::uploads::Uploads;
use super::user_store::UserStore;
use crate::abs::Client;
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
