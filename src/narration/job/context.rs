//! What every step of a job needs: access checks, the user's record and the log.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::error::JobError;
use super::record::Job;
use crate::abs::Client;
use crate::auth::{Credential, CredentialRef};
use crate::config::Config;
use crate::error::{Code, Error, Result};
use crate::narration::audiobooks::Audiobooks;
use crate::narration::user_documents::{Document, UserDocuments};
use crate::narration::user_store::UserStore;
use crate::ports::Ports;

/// Access is checked at this interval. A check before every part would take a Worker on the free
/// plan past its 50 requests.
const CHECK_INTERVAL: Duration = Duration::from_secs(15);

/// Finds the credential with which a job acts as its user.
pub(crate) type Credentials = fn(&Config, &Ports, &CredentialRef) -> Option<Rc<dyn Credential>>;

pub(super) struct JobContext {
    pub config: Rc<Config>,
    pub ports: Ports,
    pub credentials: Credentials,
}

impl JobContext {
    /// Fails if no more speech may be requested for the job. `checked` is when Audiobookshelf last
    /// confirmed the user.
    pub(super) async fn check_access(
        &self,
        job: &Job,
        document: &Document,
        checked: &Cell<Option<Timestamp>>,
    ) -> Result<(), JobError> {
        // Releases up to 0.2.1 stored a credential only with an upload.
        let of_upload = job.delivery.as_ref().map(|delivery| &delivery.credential);
        let Some(reference) = job.credential.as_ref().or(of_upload) else {
            return Ok(());
        };
        let clock = &self.ports.clock;
        let is_recent = |at| (at..at + CHECK_INTERVAL).contains(&clock.now());
        let outcome = if checked.get().is_some_and(is_recent) {
            // Asking for the token is enough to notice a sign-in that has ended.
            async { self.credential(reference)?.token().await.map(drop) }.await
        } else {
            checked.set(Some(clock.now()));
            let abs = self.act_as_owner(job, reference);
            async { document.check_visible(&abs.await?).await }.await
        };
        outcome.map_err(access_error)
    }

    /// Returns a client that acts as the job's user, whom Audiobookshelf has just confirmed.
    pub(super) async fn act_as_owner(
        &self,
        job: &Job,
        reference: &CredentialRef,
    ) -> Result<Client> {
        let upstream = self.config.upstream.clone().ok_or_else(no_credential)?;
        let abs = Client::new(self.ports.clone(), upstream, self.credential(reference)?);
        let user_id = abs.active_user_id().await?;
        let user = UserStore::new(self.config.clone(), self.ports.clone(), user_id);
        if !(Audiobooks { user: &user }).owns(job).await? {
            let message = "AUDIOBOOKSHELF_API_KEY now belongs to another user.";
            return Err(Error::new(Code::Unauthorized, message));
        }
        Ok(abs)
    }

    fn credential(&self, reference: &CredentialRef) -> Result<Rc<dyn Credential>> {
        (self.credentials)(&self.config, &self.ports, reference).ok_or_else(no_credential)
    }

    pub(super) async fn settle(&self, job: &Job, bytes: u64, unused_characters: u64) -> Result<()> {
        let settle = |record: &mut UserDocuments| {
            record.settle(&job.id, bytes, unused_characters);
            Ok(())
        };
        self.user(job).update(settle).await
    }

    pub(super) fn user(&self, job: &Job) -> UserStore {
        UserStore {
            config: self.config.clone(),
            ports: self.ports.clone(),
            owner: job.owner.clone(),
            legacy_owners: Default::default(),
        }
    }

    pub(super) fn log(&self, id: &str, outcome: &str, cause: Option<&str>) {
        let line =
            json!({"event": "narration", "audiobook": id, "outcome": outcome, "cause": cause});
        self.ports.log.line(&line.to_string());
    }
}

/// Classifies a failure to act as the job's user.
pub(super) fn access_error(error: Error) -> JobError {
    match error.code {
        Code::SignedOut | Code::Unauthorized | Code::Forbidden => {
            JobError::permanent(error.message)
        }
        // The job waits out a restart of Audiobookshelf, and pays for nothing meanwhile.
        _ => JobError::throttled(error.message)
            .after(error.retry_after_ms.map(Duration::from_millis)),
    }
}

fn no_credential() -> Error {
    Error::new(
        Code::NotConfigured,
        "This server's settings no longer let it act as this user.",
    )
}
