//! Plans, starts, looks up and deletes the jobs that make audiobooks.

use std::time::Duration;

use super::audio::{AudioFile, Id3Tags};
use super::delivery::Delivery;
use super::documents::{Chapter, Documents};
use super::finished::FinishedAudiobook;
use super::job::parts;
use super::job::record::{self as job, Job, LEASE, Status};
use super::quota::{MAX_UNCONFIRMED_CHARACTERS, Reservation};
use super::request::{AudiobookRequest, measure};
use super::reuse;
use super::user_documents::{UserDocuments, no_document};
use super::user_store::UserStore;
use super::voice::resolve_voice;
use crate::auth::CredentialRef;
use crate::error::{Code, Error, Result};
use crate::storage::{Lease, is_random_id};

/// A request for an audiobook that has just been deleted waits this often for its audio to go.
const REMOVAL_WAITS: u32 = 10;
const REMOVAL_WAIT: Duration = Duration::from_millis(500);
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

/// A chapter that an audiobook has, or will have.
pub struct AudiobookChapter {
    /// Its place in the document, counted from 1.
    pub position: usize,
    pub title: String,
    pub characters: u64,
    pub is_playable: bool,
}

/// One user's audiobooks, finished or not.
pub struct Audiobooks<'a> {
    pub(super) user: &'a UserStore,
}

impl Audiobooks<'_> {
    /// Checks a request for an audiobook without changing anything.
    pub async fn plan(&self, request: &AudiobookRequest<'_>) -> Result<AudiobookPlan> {
        let UserStore {
            config,
            ports,
            owner,
            ..
        } = self.user;
        let record = self.user.load().await?;
        let document = record.document(request.document)?;
        let chapters = self.documents().chapters(document).await?;
        let speaker = resolve_voice(
            &config.narration,
            ports,
            &request.voice,
            &record.preferences,
        );
        let mut new = request.job(owner, document, &chapters, speaker.await?)?;
        match self.load_unless_deleted(&new.id).await? {
            Some(stored) => self.check_limits(record, stored, false).await,
            None => {
                measure(self.user, &mut new).await?;
                self.check_limits(record, new, true).await
            }
        }
    }

    /// Loads a job. A deleted one keeps its id until its audio is gone, so that is waited for.
    async fn load_unless_deleted(&self, id: &str) -> Result<Option<Job>> {
        for _ in 0..REMOVAL_WAITS {
            match Job::load(&self.user.ports, id).await? {
                Some(job) if job.is_deleted => self.wake_if_idle(&job).await?,
                other => return Ok(other),
            }
            self.user.ports.clock.sleep(REMOVAL_WAIT).await;
        }
        let message = "The same audiobook is still being deleted. Ask again in a moment.";
        Err(Error::new(Code::RateLimited, message).retry_after(REMOVAL_WAIT * REMOVAL_WAITS))
    }

    async fn check_limits(
        &self,
        mut record: UserDocuments,
        mut job: Job,
        is_new: bool,
    ) -> Result<AudiobookPlan> {
        // Releases up to 0.2.1 asked about every job of this size, and did not store the answer.
        job.is_confirmed |=
            job.planned_milliseconds.is_none() && job.characters > MAX_UNCONFIRMED_CHARACTERS;
        let mut needs_confirmation = false;
        if is_new || job.status == Status::Failed {
            let agreed = job.characters_left();
            reuse::plan(self.user, record.document(&job.document)?, &mut job).await?;
            // An earlier answer does not cover speech that was going to be copied.
            job.is_confirmed &= job.characters_left() <= agreed;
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

    /// Resumes a failed job, whose cost the user has just agreed to. Its upload is kept only if
    /// `credential` is the one that asked for it.
    pub async fn retry(&self, id: &str, credential: &CredentialRef) -> Result<Job> {
        let job = self.own_job(id).await?;
        if job.status != Status::Failed {
            return Ok(job);
        }
        let delivery = job.delivery.clone();
        let delivery = delivery.filter(|delivery| delivery.credential == *credential);
        let plan = self
            .check_limits(self.user.load().await?, job, false)
            .await?;
        self.start(plan, credential, delivery).await
    }

    /// Stops an audiobook's job and deletes its audio. Its document and any library item stay.
    pub async fn delete(&self, id: &str) -> Result<()> {
        let (ports, id) = (&self.user.ports, self.own_job(id).await?.id);
        // A newer release's book is refused before any of it has gone.
        ports
            .store
            .has_record::<FinishedAudiobook>(&job::key(&id, job::BOOK))
            .await?;
        match Job::cancel(ports, &id).await? {
            Some(job) => self.user.forget_audiobook(&job).await,
            None => Ok(()),
        }
    }

    /// Returns the audiobook's chapters in order, at any stage of its job.
    pub async fn chapters(&self, job: &Job) -> Result<Vec<AudiobookChapter>> {
        let describe = |(position, chapter): (usize, Chapter)| AudiobookChapter {
            position,
            is_playable: job.has_spoken(&chapter.parts),
            characters: chapter.characters,
            title: chapter.title,
        };
        Ok(self.own_chapters(job).await?.map(describe).collect())
    }

    /// Returns one spoken chapter as an MP3. `position` counts from 1 in the document.
    pub async fn chapter_file(&self, job: &Job, position: usize) -> Result<AudioFile> {
        let found = self
            .own_chapters(job)
            .await?
            .find(|(at, _)| *at == position);
        let (_, chapter) =
            found.ok_or_else(|| Error::not_found("The audiobook has no such chapter."))?;
        if !job.has_spoken(&chapter.parts) {
            return Err(Error::new(
                Code::Conflict,
                "The chapter has not been spoken yet.",
            ));
        }
        let tracks = [parts::track(&self.user.ports, job, chapter).await?];
        let tags = Id3Tags {
            book: &tracks[0].title,
            ..Id3Tags::default()
        };
        Ok(AudioFile::new(&job::partition(&job.id), &tags, &tracks))
    }

    /// Returns the job's chapters with their positions in the document.
    async fn own_chapters(&self, job: &Job) -> Result<impl Iterator<Item = (usize, Chapter)>> {
        let all = self.documents().outline(&job.document).await?.chapters;
        Ok((1..)
            .zip(all)
            .filter(|(_, chapter)| job.has_part(chapter.parts.start)))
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
                (job.reuse, job.is_confirmed) = (planned.reuse.clone(), planned.is_confirmed);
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
        let ports = &self.user.ports;
        let is_due = job
            .due(&*ports.clock)
            .is_some_and(|due| due <= ports.clock.now());
        if !is_due
            || self.user.config.read_only
            || ports.store.get(&job::lease_key(&job.id)).await?.is_some()
        {
            return Ok(());
        }
        // A worker needs room for its lease and for one more write, and cannot record that it has
        // none. Doing as much here shows the user why a running job has stopped on a full disk.
        let probe = match job.status {
            Status::Running => Lease::take(ports, job::key(&job.id, "lease-probe"), LEASE).await?,
            _ => None,
        };
        let woken = ports.scheduler.wake(&job::partition(&job.id)).await;
        if let Some(probe) = probe {
            probe.release().await?;
        }
        Ok(woken?)
    }
}

fn reservation(job: &Job) -> Reservation<'_> {
    // Copied parts take storage too.
    let characters_to_store = job.characters.saturating_sub(job.spoken.characters);
    let text_left = job.text_bytes * characters_to_store / job.characters.max(1);
    let audio_left = (text_left * AUDIO_BYTES_PER_BYTE) as f64 / job.options.speed_factor();
    Reservation {
        document: &job.document,
        audiobook: &job.id,
        characters: job.characters_left(),
        bytes: job.spoken.bytes + audio_left as u64,
        is_resuming: job.status == Status::Failed,
        is_confirmed: job.is_confirmed,
    }
}
