//! One record for each user: their documents, and what counts against their limits. Since it is one
//! record, two calls at once can neither pass a limit together nor be charged twice.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Choice, Narrator, migration};
use crate::abs::Id;
use crate::config::{DAILY_CHARACTERS, Narration, STORAGE_MB};
use crate::error::{Code, Error, Result};
use crate::ports::Key;
use crate::storage::Record;
use crate::strings::digest;

/// What a user can have spoken in 24 hours without being asked.
pub const MAX_UNCONFIRMED_CHARACTERS: u64 = 100_000;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

const MAX_DOCUMENTS: usize = 500;
const MAX_AUDIOBOOKS: usize = 2000;
const MAX_UNFINISHED: usize = 5;
const WAIT_FOR_UNFINISHED: Duration = Duration::from_secs(60);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct UserDocuments {
    /// Oldest first.
    pub(super) documents: Vec<Document>,
    /// Those of the last 24 hours, oldest first.
    charges: Vec<Charge>,
    pub preferences: Choice,
    /// The ids of documents whose words are being stored, and since when. After a crash, this is
    /// the only way to those words.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) arriving: BTreeMap<String, Timestamp>,
    /// On a shelf that an earlier release stored: the owner whose shelf has replaced it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) moved_to: Option<String>,
    /// The owners whose shelves have been moved into this one.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    imported: BTreeSet<String>,
    /// A digest of the legacy owners that have been looked for, so that no later call has to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    searched: Option<String>,
}

impl Record for UserDocuments {
    /// Format 2 adds `moved_to`, which an earlier release would drop.
    const FORMAT: u32 = 2;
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

impl Document {
    /// The library item whose ebook this is. A web address is never a valid id.
    pub fn source_item(&self) -> Option<Id> {
        Id::parse(self.origin.as_deref()?)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Charge {
    audiobook: String,
    at: Timestamp,
    characters: u64,
    /// The job is still under way.
    is_open: bool,
    #[serde(default)]
    is_confirmed: bool,
}

/// What a job needs before it may start or resume.
pub(super) struct Claim<'a> {
    pub document: &'a str,
    pub audiobook: &'a str,
    pub characters: u64,
    pub bytes: u64,
    pub is_resuming: bool,
    pub is_confirmed: bool,
}

impl UserDocuments {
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
        // The same words from another source would not carry this item's restrictions.
        let source = new.source_item();
        let is_same = |old: &&Document| {
            old.fingerprint == new.fingerprint && !old.is_leaving && old.source_item() == source
        };
        if let Some(old) = self.documents.iter().find(is_same) {
            return Ok(old.clone());
        }
        if self.documents.len() >= MAX_DOCUMENTS {
            return Err(full(&format!("{MAX_DOCUMENTS} documents")));
        }
        self.documents.push(new.clone());
        self.check_storage(limits).map(|()| new.clone())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.documents.is_empty()
            && self.charges.is_empty()
            && self.arriving.is_empty()
            && self.preferences == Choice::default()
    }

    /// Takes over what an earlier release stored for `owner`, unless that has been done.
    pub(super) fn import(&mut self, owner: &str, old: &Self) {
        if !self.imported.insert(owner.into()) {
            return;
        }
        self.documents.extend(old.documents.iter().cloned());
        self.documents.sort_by_key(|document| document.added);
        self.charges.extend(old.charges.iter().map(|charge| Charge {
            // Those releases asked about every job of this size, and about no other.
            is_confirmed: charge.characters > MAX_UNCONFIRMED_CHARACTERS,
            ..charge.clone()
        }));
        self.charges.sort_by_key(|charge| charge.at);
        self.arriving.extend(old.arriving.clone());
        if self.preferences == Choice::default() {
            self.preferences = old.preferences.clone();
        }
    }

    /// Whether granting `claim` would pass [`MAX_UNCONFIRMED_CHARACTERS`].
    pub(super) fn needs_confirmation(&self, claim: &Claim, now: Timestamp) -> bool {
        // A claim that is being repeated must not be counted twice.
        let counts = |charge: &&Charge| {
            !charge.is_confirmed
                && charge.at + DAY > now
                && !(charge.is_open && charge.audiobook == claim.audiobook)
        };
        let charges = self.charges.iter().filter(counts);
        let unconfirmed: u64 = charges.map(|charge| charge.characters).sum();
        !claim.is_confirmed && unconfirmed + claim.characters > MAX_UNCONFIRMED_CHARACTERS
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
        if self.needs_confirmation(claim, now) {
            let message = "Nothing was started. Another audiobook began at the same moment, so \
                this one needs the user's confirmation. Repeat the call to ask for it.";
            return Err(Error::new(Code::Conflict, message));
        }
        self.charges.push(Charge {
            audiobook: claim.audiobook.into(),
            at: now,
            characters: claim.characters,
            is_open: true,
            is_confirmed: claim.is_confirmed,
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
    pub async fn shelf(&self) -> Result<UserDocuments> {
        // On a full or read-only disk nothing can be moved, and the documents must still be listed.
        let _ = self.move_legacy_shelves().await;
        let mut shelf = self.read_shelf(&self.owner).await?;
        if let Some(owner) = shelf.moved_to {
            migration::move_shelf(&self.ports, &self.owner, &owner).await?;
            shelf = self.read_shelf(&owner).await?;
        }
        let unmoved = self.legacy_owners.borrow().clone();
        for owner in unmoved {
            if let Some(old) = migration::unmoved_shelf(&self.ports, &owner).await? {
                shelf.import(&owner, &old);
            }
        }
        Ok(shelf)
    }

    /// A change that fails is not stored.
    pub(super) async fn change_shelf<T>(
        &self,
        change: impl Fn(&mut UserDocuments) -> Result<T>,
    ) -> Result<T> {
        self.move_legacy_shelves().await?;
        let store = &self.ports.store;
        let change = |shelf: &mut Option<UserDocuments>| change(shelf.get_or_insert_default());
        // A job from an earlier release names the old shelf, which can be moved at any moment.
        let unless_moved = |shelf: &mut Option<UserDocuments>| match shelf
            .as_ref()
            .and_then(|shelf| shelf.moved_to.clone())
        {
            Some(owner) => Ok(ControlFlow::Continue(owner)),
            None => change(shelf).map(ControlFlow::Break),
        };
        match store.change_record(&key(&self.owner), unless_moved).await? {
            ControlFlow::Break(outcome) => Ok(outcome),
            ControlFlow::Continue(owner) => {
                migration::move_shelf(&self.ports, &self.owner, &owner).await?;
                store.change_record(&key(&owner), change).await
            }
        }
    }

    async fn read_shelf(&self, owner: &str) -> Result<UserDocuments> {
        let stored = self.ports.store.get_record(&key(owner)).await?;
        Ok(stored.map(|stored| stored.record).unwrap_or_default())
    }

    async fn move_legacy_shelves(&self) -> Result<()> {
        let owners = self.legacy_owners.borrow().clone();
        let searched = Some(digest(&[&owners.concat()]));
        if !owners.is_empty() && self.read_shelf(&self.owner).await?.searched != searched {
            for owner in owners {
                migration::move_shelf(&self.ports, &owner, &self.owner).await?;
            }
            let note = |shelf: &mut Option<UserDocuments>| {
                if let Some(shelf) = shelf {
                    shelf.searched.clone_from(&searched);
                }
                Ok::<_, Error>(())
            };
            self.ports
                .store
                .change_record(&key(&self.owner), note)
                .await?;
        }
        self.legacy_owners.take();
        Ok(())
    }
}

pub(super) fn key(owner: &str) -> Key {
    Key::new(format!("shelf-{owner}"), "shelf")
}

pub(super) fn no_document() -> Error {
    Error::not_found("This user has no such document. list_documents gives the ids.")
}

fn full(limit: &str) -> Error {
    let message = format!("A user can keep {limit}. Make room with delete_document.");
    Error::new(Code::TooLarge, message)
}
