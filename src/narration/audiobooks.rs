//! Plans, starts and looks up the jobs that make audiobooks.

use super::delivery::Delivery;
use super::documents::Documents;
use super::finished::FinishedAudiobook;
use super::job::record::{self as job, Job, Status};
use super::pace;
use super::quota::{MAX_UNCONFIRMED_CHARACTERS, Reservation};
use super::user_documents::no_document;
use super::user_store::UserStore;
use super::voice::{VoiceChoice, resolve_voice};
use crate::auth::CredentialRef;
use crate::error::{Code, Error, Result};
use crate::storage::is_random_id;
use crate::strings::{count, digest};

/// The audio bytes for each byte of text at 128 kbit/s, the most that the common providers send.
const AUDIO_BYTES_PER_BYTE: u64 = 1100;

/// A request for an audiobook that has been checked, and has not changed anything yet.
pub struct AudiobookPlan {
    /// The stored job, or the job as it would start.
    pub job: Job,
    pub is_new: bool,
    /// True if the user must agree before the job starts.
    pub needs_confirmation: bool,
}

/// One user's audiobooks, finished or not.
pub struct Audiobooks<'a> {
    pub(super) user: &'a UserStore,
}

impl Audiobooks<'_> {
    /// Checks a request for an audiobook without changing anything. `chapter` counts from 1.
    pub async fn plan(
        &self,
        document: &str,
        chapter: Option<usize>,
        named: &VoiceChoice,
    ) -> Result<AudiobookPlan> {
        let mut record = self.user.load().await?;
        let document = record.document(document)?.clone();
        let all = self.documents().chapters(&document).await?;
        let chapters = match chapter {
            None => &all[..],
            Some(number) => all.get(number.wrapping_sub(1)..number).ok_or_else(|| {
                let has = count(all.len(), "chapter", "chapters");
                Error::invalid(format!("The document has {has}, counted from 1."))
            })?,
        };
        let (first, last) = chapters
            .first()
            .zip(chapters.last())
            .ok_or_else(no_document)?;
        let parts = first.parts.start..last.parts.end;
        let speaker = resolve_voice(
            &self.user.config.narration,
            &self.user.ports,
            named,
            &record.preferences,
        )
        .await?;
        let identity = [
            &document.id,
            &format!("{parts:?}"),
            &speaker.provider,
            &speaker.model,
            &speaker.voice,
        ];
        let id = digest(&identity.map(String::as_str))[..32].to_owned();
        let stored = Job::load(&self.user.ports, &id).await?;
        let is_new = stored.is_none();
        let mut job = stored.unwrap_or_else(|| Job {
            id,
            owner: self.user.owner.clone(),
            document: document.id,
            chapter: chapter.filter(|_| all.len() > 1),
            speaker,
            characters: chapters.iter().map(|chapter| chapter.characters).sum(),
            text_bytes: chapters.iter().map(|chapter| chapter.bytes).sum(),
            parts,
            status: Status::Queued,
            spoken: Default::default(),
            attempts: Default::default(),
            failure: None,
            delivery: None,
            is_deleted: false,
            credential: None,
            is_confirmed: false,
        });
        // Releases up to 0.2.1 asked about every job of this size, and did not store the answer.
        job.is_confirmed |= !is_new && job.characters > MAX_UNCONFIRMED_CHARACTERS;
        let mut needs_confirmation = false;
        if is_new || job.status == Status::Failed {
            let now = self.user.ports.clock.now();
            needs_confirmation = record.charges.needs_confirmation(&reservation(&job), now);
            job.is_confirmed |= needs_confirmation;
            // The limits are checked on a copy, so that nobody is asked to confirm what would then
            // be refused.
            record.reserve(&reservation(&job), &self.user.config.narration, now)?;
        }
        Ok(AudiobookPlan {
            job,
            is_new,
            needs_confirmation,
        })
    }

    /// Estimates the length of the whole audiobook.
    pub async fn estimated_milliseconds(&self, job: &Job) -> Result<u64> {
        let parts = self
            .documents()
            .parts(&job.document, job.parts.clone())
            .await?;
        Ok(parts
            .iter()
            .map(|part| pace::ordinary_milliseconds(part))
            .sum())
    }

    /// Starts the job, or resumes it if it has failed. It runs for as long as `credential` works.
    pub async fn start(
        &self,
        plan: AudiobookPlan,
        credential: &CredentialRef,
        delivery: Option<Delivery>,
    ) -> Result<Job> {
        let AudiobookPlan {
            job: planned,
            is_new,
            ..
        } = plan;
        let (reservation, now) = (reservation(&planned), self.user.ports.clock.now());
        if is_new || reservation.is_resuming {
            self.user
                .update(|record| record.reserve(&reservation, &self.user.config.narration, now))
                .await?;
        }
        let start = |stored: &mut Option<Job>| {
            let job = stored.get_or_insert_with(|| planned.clone());
            job.is_confirmed |= planned.is_confirmed;
            if job.status != Status::Ready {
                job.credential = Some(credential.clone());
            }
            if reservation.is_resuming && job.status == Status::Failed {
                (job.status, job.failure) = (Status::Queued, None);
                // An earlier call's wish to publish it does not carry over.
                job.delivery.clone_from(&delivery);
            }
            // The upload is left alone if another call has changed it since this one was planned.
            if delivery.is_some() && job.delivery == planned.delivery {
                job.delivery.clone_from(&delivery);
            }
            Ok::<_, Error>(job.clone())
        };
        let job = self
            .user
            .ports
            .store
            .change_record(&job::key(&planned.id, job::JOB), start)
            .await?;
        // A deletion that began meanwhile may have looked for the job before it was there.
        if !self
            .user
            .load()
            .await?
            .document(&job.document)
            .is_ok_and(|document| !document.is_leaving)
        {
            Job::cancel(&self.user.ports, &job.id).await?;
            return Err(no_document());
        }
        self.wake_if_idle(&job).await?;
        Ok(job)
    }

    /// Returns the job, and has it picked up again if its worker has gone.
    pub async fn get(&self, id: &str) -> Result<Job> {
        let mut job = self.own_job(id).await?;
        if let Err(error) = self.wake_if_idle(&job).await {
            job.attempts.setback = Some(error.message);
        }
        Ok(job)
    }

    pub(super) async fn finished(&self, id: &str) -> Result<(Job, FinishedAudiobook)> {
        let job = self.own_job(id).await?;
        let book = self
            .user
            .ports
            .store
            .get_record(&job::key(&job.id, job::BOOK))
            .await?;
        match book {
            Some(book) => Ok((job, book.record)),
            None => Err(Error::new(
                Code::Conflict,
                "The audiobook is not ready. get_audiobook shows how far it is.",
            )),
        }
    }

    async fn own_job(&self, id: &str) -> Result<Job> {
        let job = if is_random_id(id) {
            Job::load(&self.user.ports, &id.to_ascii_lowercase()).await?
        } else {
            None
        };
        match job {
            Some(job) if !job.is_deleted && self.owns(&job).await? => Ok(job),
            _ => Err(Error::not_found(
                "This user has no such audiobook. list_documents gives each document's audiobookIds.",
            )),
        }
    }

    /// Returns true if the job is this user's. A job from an earlier release names another owner,
    /// but its document is in this user's record.
    pub(super) async fn owns(&self, job: &Job) -> Result<bool> {
        Ok(job.owner == self.user.owner || self.user.load().await?.document(&job.document).is_ok())
    }

    fn documents(&self) -> Documents<'_> {
        Documents { user: self.user }
    }

    /// Wakes the scheduler if the job is due and no worker holds its lease.
    async fn wake_if_idle(&self, job: &Job) -> Result<()> {
        let is_due = job
            .due(&*self.user.ports.clock)
            .is_some_and(|due| due <= self.user.ports.clock.now());
        if is_due
            && !self.user.config.read_only
            && self
                .user
                .ports
                .store
                .get(&job::lease_key(&job.id))
                .await?
                .is_none()
        {
            self.user
                .ports
                .scheduler
                .wake(&job::partition(&job.id))
                .await?;
        }
        Ok(())
    }
}

fn reservation(job: &Job) -> Reservation<'_> {
    let text_left = job.text_bytes * job.characters_left() / job.characters.max(1);
    Reservation {
        document: &job.document,
        audiobook: &job.id,
        characters: job.characters_left(),
        bytes: job.spoken.bytes + text_left * AUDIO_BYTES_PER_BYTE,
        is_resuming: job.status == Status::Failed,
        is_confirmed: job.is_confirmed,
    }
}
