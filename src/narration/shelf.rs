//! One record for each user: their documents, and what counts against their limits. Since it is one
//! record, two calls at once can neither pass a limit together nor be charged twice.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Choice, Narrator};
use crate::config::{DAILY_CHARACTERS, Narration, STORAGE_MB};
use crate::error::{Code, Error, Result};
use crate::ports::{Key, Record};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_DOCUMENTS: usize = 500;
const MAX_AUDIOBOOKS: usize = 2000;
const MAX_UNFINISHED: usize = 5;
const WAIT_FOR_UNFINISHED: Duration = Duration::from_secs(60);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Shelf {
    /// Oldest first.
    pub(super) documents: Vec<Document>,
    /// Those of the last 24 hours, oldest first.
    charges: Vec<Charge>,
    pub preferences: Choice,
    /// The ids of documents whose words are being stored, and since when. After a crash, this is
    /// the only way to those words.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) arriving: BTreeMap<String, Timestamp>,
}

impl Record for Shelf {
    const FORMAT: u32 = 1;
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Document {
    pub id: String,
    /// The same for the same title and words.
    pub(super) fingerprint: String,
    pub title: String,
    pub author: Option<String>,
    /// An address or a library item's id.
    pub origin: Option<String>,
    pub added: Timestamp,
    pub characters: u64,
    pub chapters: usize,
    pub(super) text_bytes: u64,
    /// Each one's id and the bytes that it takes or is expected to, oldest first.
    pub audiobooks: Vec<(String, u64)>,
    /// Its deletion has begun.
    pub(super) is_leaving: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Charge {
    audiobook: String,
    at: Timestamp,
    characters: u64,
    /// The job is still under way.
    is_open: bool,
}

/// What a job needs before it may start or resume.
pub(super) struct Claim<'a> {
    pub document: &'a str,
    pub audiobook: &'a str,
    pub characters: u64,
    pub bytes: u64,
    pub is_resuming: bool,
}

impl Shelf {
    /// Newest first.
    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().rev()
    }

    pub fn document(&self, id: &str) -> Result<&Document> {
        let mut documents = self.documents.iter();
        documents
            .find(|document| document.id.eq_ignore_ascii_case(id))
            .ok_or_else(no_document)
    }

    pub(super) fn document_mut(&mut self, id: &str) -> Result<&mut Document> {
        let mut documents = self.documents.iter_mut();
        documents
            .find(|document| document.id == id)
            .ok_or_else(no_document)
    }

    /// Gives back the document that stands for these words, which may be an earlier one.
    pub(super) fn add(&mut self, new: &Document, limits: &Narration) -> Result<Document> {
        let is_same = |old: &&Document| old.fingerprint == new.fingerprint && !old.is_leaving;
        if let Some(old) = self.documents.iter().find(is_same) {
            return Ok(old.clone());
        }
        if self.documents.len() >= MAX_DOCUMENTS {
            return Err(full(&format!("{MAX_DOCUMENTS} documents")));
        }
        self.documents.push(new.clone());
        self.check_storage(limits).map(|()| new.clone())
    }

    /// Does nothing if the same claim has been granted already.
    pub(super) fn grant(
        &mut self,
        claim: &Claim,
        limits: &Narration,
        now: Timestamp,
    ) -> Result<()> {
        if self.document(claim.document)?.is_leaving {
            return Err(no_document());
        }
        self.charges.retain(|charge| charge.at + DAY > now);
        let is_known = self.size_of(claim.audiobook).is_some();
        if self.open_charge(claim.audiobook).is_some() || (is_known && !claim.is_resuming) {
            return Ok(());
        }
        if !is_known {
            let counts = self
                .documents
                .iter()
                .map(|document| document.audiobooks.len());
            if counts.sum::<usize>() >= MAX_AUDIOBOOKS {
                return Err(full(&format!("{MAX_AUDIOBOOKS} audiobooks")));
            }
            let audiobooks = &mut self.document_mut(claim.document)?.audiobooks;
            audiobooks.push((claim.audiobook.into(), 0));
        }
        self.resize(claim.audiobook, |_| claim.bytes);
        self.check_storage(limits)?;
        self.check_pace(claim.characters, limits.daily_characters, now)?;
        self.charges.push(Charge {
            audiobook: claim.audiobook.into(),
            at: now,
            characters: claim.characters,
            is_open: true,
        });
        Ok(())
    }

    /// A job has stopped: it takes `bytes`, and gives back the characters that it did not use.
    pub(super) fn settle(&mut self, audiobook: &str, bytes: u64, unused_characters: u64) {
        self.resize(audiobook, |_| bytes);
        if let Some(charge) = self.open_charge(audiobook) {
            charge.characters = charge.characters.saturating_sub(unused_characters);
            charge.is_open = false;
        }
        self.charges.retain(|charge| charge.characters > 0);
    }

    /// Counts speech that was paid for and lost, and says whether the day's limit still holds.
    pub(super) fn surcharge(&mut self, audiobook: &str, characters: u64, limit: u64) -> bool {
        if let Some(charge) = self.open_charge(audiobook) {
            charge.characters += characters;
        }
        self.spent() <= limit
    }

    fn spent(&self) -> u64 {
        self.charges.iter().map(|charge| charge.characters).sum()
    }

    pub(super) fn resize(&mut self, audiobook: &str, change: impl FnOnce(u64) -> u64) {
        if let Some(bytes) = self.size_of(audiobook) {
            *bytes = change(*bytes);
        }
    }

    pub(super) fn check_storage(&self, limits: &Narration) -> Result<()> {
        let audio = |document: &Document| {
            document
                .audiobooks
                .iter()
                .map(|(_, bytes)| bytes)
                .sum::<u64>()
        };
        let sizes = self
            .documents
            .iter()
            .map(|document| document.text_bytes + audio(document));
        let needed: u64 = sizes.sum();
        if needed <= limits.storage_bytes {
            return Ok(());
        }
        let (needed, limit) = (needed.div_ceil(1_000_000), limits.storage_bytes / 1_000_000);
        let message = format!(
            "This would bring the user's storage to about {needed} MB, past the limit of {limit} MB. \
             Free space with delete_document, or ask the operator to raise {STORAGE_MB}."
        );
        Err(Error::new(Code::TooLarge, message))
    }

    fn check_pace(&self, characters: u64, limit: u64, now: Timestamp) -> Result<()> {
        if characters > limit {
            let message = format!(
                "This takes {characters} characters, and the limit is {limit} a day. Make one \
                 chapter at a time, or ask the operator to raise {DAILY_CHARACTERS}."
            );
            return Err(Error::new(Code::TooLarge, message));
        }
        let spent = self.spent();
        let (mut left, mut count, mut free_at) = (spent, self.charges.len(), None);
        for charge in &self.charges {
            if left + characters > limit || count >= MAX_AUDIOBOOKS {
                (left, count, free_at) =
                    (left - charge.characters, count - 1, Some(charge.at + DAY));
            }
        }
        if let Some(free_at) = free_at {
            let message = format!(
                "This takes {characters} characters, and the user has spent {spent} of the {limit} \
                 that {DAILY_CHARACTERS} allows in 24 hours, on {} audiobooks. Try again later.",
                self.charges.len()
            );
            let wait = free_at.duration_since(now).unsigned_abs();
            return Err(Error::new(Code::RateLimited, message).retry_after(wait));
        }
        if self.charges.iter().filter(|charge| charge.is_open).count() >= MAX_UNFINISHED {
            let message =
                format!("{MAX_UNFINISHED} audiobooks are being made. Try again when one is ready.");
            return Err(Error::new(Code::RateLimited, message).retry_after(WAIT_FOR_UNFINISHED));
        }
        Ok(())
    }

    fn size_of(&mut self, audiobook: &str) -> Option<&mut u64> {
        let mut all = self
            .documents
            .iter_mut()
            .flat_map(|document| &mut document.audiobooks);
        all.find(|(id, _)| id == audiobook).map(|(_, bytes)| bytes)
    }

    fn open_charge(&mut self, audiobook: &str) -> Option<&mut Charge> {
        let mut charges = self.charges.iter_mut();
        charges.find(|charge| charge.is_open && charge.audiobook == audiobook)
    }
}

impl Narrator {
    pub async fn shelf(&self) -> Result<Shelf> {
        let stored = self.ports.store.get_record(&self.shelf_key()).await?;
        Ok(stored.map(|stored| stored.record).unwrap_or_default())
    }

    /// A change that fails is not stored.
    pub(super) async fn change_shelf<T>(
        &self,
        change: impl Fn(&mut Shelf) -> Result<T>,
    ) -> Result<T> {
        let change = |shelf: &mut Option<Shelf>| change(shelf.get_or_insert_default());
        self.ports
            .store
            .change_record(&self.shelf_key(), change)
            .await
    }

    fn shelf_key(&self) -> Key {
        Key::new(format!("shelf-{}", self.owner), "shelf")
    }
}

pub(super) fn no_document() -> Error {
    Error::not_found("This user has no such document. list_documents gives the ids.")
}

fn full(limit: &str) -> Error {
    let message = format!("A user can keep {limit}. Make room with delete_document.");
    Error::new(Code::TooLarge, message)
}
