//! Starting, watching and stopping jobs, and what a finished one leaves.

use serde::{Deserialize, Serialize};

use super::audio::Label;
use super::shelf::{Claim, MAX_UNCONFIRMED_CHARACTERS, no_document};
use super::{AudioFile, Choice, Delivery, Job, Narrator, Status, Track, job, pace};
use crate::auth::CredentialRef;
use crate::error::{Code, Error, Result};
use crate::ports::is_random_id;
use crate::storage::Record;
use crate::strings::{count, digest};

/// Speech at 128 kbit/s, the most that the common providers send, for each byte of text.
const AUDIO_BYTES_PER_BYTE: u64 = 1100;
const MAX_FILE_NAME_CHARS: usize = 50;

/// A request for an audiobook that has been checked, and has not changed anything yet.
pub struct Order {
    /// As it is, or as it would start.
    pub job: Job,
    pub is_new: bool,
    /// The user must agree before the order is placed.
    pub needs_confirmation: bool,
}

/// A finished audiobook.
#[derive(Serialize, Deserialize)]
pub struct Book {
    pub title: String,
    pub author: Option<String>,
    pub tracks: Vec<Track>,
}

impl Record for Book {
    const FORMAT: u32 = 1;
}

impl Book {
    pub fn file(&self, job: &Job) -> AudioFile {
        let label = Label {
            book: &self.title,
            author: self.author.as_deref(),
            track: None,
        };
        AudioFile::new(&job::partition(&job.id), &label, &self.tracks)
    }

    pub fn file_name(&self) -> String {
        format!("{}.mp3", safe_name(&self.title))
    }
}

/// A name that every file system takes, and that Audiobookshelf's own cleaning leaves as it is.
pub(super) fn safe_name(title: &str) -> String {
    let is_safe = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || "-,'!&()".contains(c);
    let words = title
        .chars()
        .take(MAX_FILE_NAME_CHARS)
        .map(|c| if is_safe(c) { c } else { ' ' });
    let name = crate::text::clean(&words.collect::<String>());
    if name.is_empty() {
        "Audiobook".into()
    } else {
        name
    }
}

impl Narrator {
    /// `chapter` counts from 1.
    pub async fn order(
        &self,
        document: &str,
        chapter: Option<usize>,
        named: &Choice,
    ) -> Result<Order> {
        let mut shelf = self.shelf().await?;
        let document = shelf.document(document)?.clone();
        let all = self.chapters(&document).await?;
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
        let speaker = self.speaker(named, &shelf.preferences).await?;
        let identity = [
            &document.id,
            &format!("{parts:?}"),
            &speaker.provider,
            &speaker.model,
            &speaker.voice,
        ];
        let id = digest(&identity.map(String::as_str))[..32].to_owned();
        let stored = Job::load(&self.ports, &id).await?;
        let is_new = stored.is_none();
        let mut job = stored.unwrap_or_else(|| Job {
            id,
            owner: self.owner.clone(),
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
            let now = self.ports.clock.now();
            needs_confirmation = shelf.needs_confirmation(&claim(&job), now);
            job.is_confirmed |= needs_confirmation;
            // On a copy, so that nobody is asked to confirm what would then be refused.
            shelf.grant(&claim(&job), &self.config.narration, now)?;
        }
        Ok(Order {
            job,
            is_new,
            needs_confirmation,
        })
    }

    /// About how long the whole audiobook will be.
    pub async fn estimated_milliseconds(&self, job: &Job) -> Result<u64> {
        let parts = self.parts(&job.document, job.parts.clone()).await?;
        Ok(parts
            .iter()
            .map(|part| pace::ordinary_milliseconds(part))
            .sum())
    }

    /// Starts the job, or resumes it if it has failed. It runs for as long as `credential` works.
    pub async fn place(
        &self,
        order: Order,
        credential: &CredentialRef,
        delivery: Option<Delivery>,
    ) -> Result<Job> {
        let Order {
            job: ordered,
            is_new,
            ..
        } = order;
        let (claim, now) = (claim(&ordered), self.ports.clock.now());
        if is_new || claim.is_resuming {
            self.change_shelf(|shelf| shelf.grant(&claim, &self.config.narration, now))
                .await?;
        }
        let start = |stored: &mut Option<Job>| {
            let job = stored.get_or_insert_with(|| ordered.clone());
            job.is_confirmed |= ordered.is_confirmed;
            if job.status != Status::Ready {
                job.credential = Some(credential.clone());
            }
            if claim.is_resuming && job.status == Status::Failed {
                (job.status, job.failure) = (Status::Queued, None);
                // An earlier call's wish to publish it does not carry over.
                job.delivery.clone_from(&delivery);
            }
            // Unless another call has asked for it since this one looked.
            if delivery.is_some() && job.delivery == ordered.delivery {
                job.delivery.clone_from(&delivery);
            }
            Ok::<_, Error>(job.clone())
        };
        let job = self
            .ports
            .store
            .change_record(&job::key(&ordered.id, job::JOB), start)
            .await?;
        // A deletion that began meanwhile may have looked for the job before it was there.
        if !self
            .shelf()
            .await?
            .document(&job.document)
            .is_ok_and(|document| !document.is_leaving)
        {
            self.cancel(&job.id).await?;
            return Err(no_document());
        }
        self.revive(&job).await?;
        Ok(job)
    }

    /// Also has the job picked up, if whoever was working on it has gone.
    pub async fn audiobook(&self, id: &str) -> Result<Job> {
        let mut job = self.own_job(id).await?;
        if let Err(error) = self.revive(&job).await {
            job.attempts.setback = Some(error.message);
        }
        Ok(job)
    }

    pub(super) async fn book(&self, id: &str) -> Result<(Job, Book)> {
        let job = self.own_job(id).await?;
        let book = self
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

    pub(super) async fn cancel(&self, id: &str) -> Result<()> {
        Job::change(&self.ports, id, |job| job.is_deleted = true).await?;
        Ok(self.ports.scheduler.wake(&job::partition(id)).await?)
    }

    async fn own_job(&self, id: &str) -> Result<Job> {
        let job = if is_random_id(id) {
            Job::load(&self.ports, &id.to_ascii_lowercase()).await?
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

    /// A job from an earlier release names another owner, but its document is on this shelf.
    pub(super) async fn owns(&self, job: &Job) -> Result<bool> {
        Ok(job.owner == self.owner || self.shelf().await?.document(&job.document).is_ok())
    }

    async fn revive(&self, job: &Job) -> Result<()> {
        let is_due = job
            .due(&*self.ports.clock)
            .is_some_and(|due| due <= self.ports.clock.now());
        if is_due
            && !self.config.read_only
            && self
                .ports
                .store
                .get(&job::lease_key(&job.id))
                .await?
                .is_none()
        {
            self.ports.scheduler.wake(&job::partition(&job.id)).await?;
        }
        Ok(())
    }
}

fn claim(job: &Job) -> Claim<'_> {
    let text_left = job.text_bytes * job.characters_left() / job.characters.max(1);
    Claim {
        document: &job.document,
        audiobook: &job.id,
        characters: job.characters_left(),
        bytes: job.spoken.bytes + text_left * AUDIO_BYTES_PER_BYTE,
        is_resuming: job.status == Status::Failed,
        is_confirmed: job.is_confirmed,
    }
}
