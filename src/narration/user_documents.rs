//! The stored record of one user's documents and quota. Both are in one record, so that two calls
//! at once can neither exceed a limit together nor be charged twice.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::quota::{MAX_AUDIOBOOKS, Quota, Reservation};
use super::voice::VoiceChoice;
use crate::abs::{Client, Id};
use crate::config::{Narration, STORAGE_MB};
use crate::error::{Code, Error, Result};
use crate::ports::Key;
use crate::storage::Record;

const MAX_DOCUMENTS: usize = 500;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct UserDocuments {
    /// The documents, oldest first.
    pub(super) documents: Vec<Document>,
    /// The speech usage of the last 24 hours.
    pub(super) charges: Quota,
    pub preferences: VoiceChoice,
    /// The ids of documents whose text is being stored, and since when. After a crash, only this
    /// list can find that text.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) arriving: BTreeMap<String, Timestamp>,
    /// The owner whose record has replaced this one, if an earlier release stored it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) moved_to: Option<String>,
    /// The owners whose records have been moved into this one.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    imported: BTreeSet<String>,
    /// A digest of the legacy owners that have been looked for, so that no later call has to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) searched: Option<String>,
}

impl Record for UserDocuments {
    /// Format 2 adds `moved_to`, which an earlier release would drop.
    const FORMAT: u32 = 2;
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Document {
    pub id: String,
    /// A digest of the title and text.
    pub(super) fingerprint: String,
    pub title: String,
    pub author: Option<String>,
    /// The source: a web address or a library item's id.
    pub origin: Option<String>,
    pub added: Timestamp,
    pub characters: u64,
    pub chapters: usize,
    /// The size of its words and its cover.
    pub(super) text_bytes: u64,
    /// Each audiobook's id and its actual or estimated size in bytes, oldest first.
    pub audiobooks: Vec<(String, u64)>,
    /// True once the document's deletion has begun.
    pub(super) is_leaving: bool,
}

/// How much of the two limits a user has used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Usage {
    pub storage_bytes: u64,
    pub storage_limit: u64,
    /// The characters of the last 24 hours.
    pub characters: u64,
    pub characters_limit: u64,
}

impl Usage {
    pub fn characters_left(&self) -> u64 {
        self.characters_limit.saturating_sub(self.characters)
    }
}

impl Document {
    /// Returns the storage that its text and audiobooks take or have reserved.
    pub fn bytes(&self) -> u64 {
        self.text_bytes + self.audiobooks.iter().map(|(_, bytes)| bytes).sum::<u64>()
    }

    /// Returns the library item whose ebook this is. A web address is never a valid id.
    pub fn source_item(&self) -> Option<Id> {
        Id::parse(self.origin.as_deref()?)
    }

    /// Fails while the document's source is hidden from the user of `abs`. Nothing of the document
    /// may then be shown or spoken. A source that has been deleted is not hidden.
    pub async fn check_visible(&self, abs: &Client) -> Result<()> {
        match self.source_item() {
            Some(source) if abs.is_hidden(&source).await? => Err(Error::new(
                Code::Forbidden,
                "Audiobookshelf now hides this document's source from this user, so its text and \
                 audio are withheld. They are kept until an administrator gives access again or \
                 the user deletes the document.",
            )),
            _ => Ok(()),
        }
    }
}

impl UserDocuments {
    /// Returns the documents, newest first.
    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().rev()
    }

    pub fn document(&self, id: &str) -> Result<&Document> {
        let mut documents = self.documents.iter();
        documents
            .find(|document| document.id.eq_ignore_ascii_case(id))
            .ok_or_else(no_document)
    }

    /// Returns true if the audiobook's speech is under way.
    pub fn is_being_made(&self, audiobook: &str) -> bool {
        self.charges.has_open(audiobook)
    }

    pub(super) fn usage(&self, limits: &Narration, now: Timestamp) -> Usage {
        Usage {
            storage_bytes: self.bytes(),
            storage_limit: limits.storage_bytes,
            characters: self.charges.spent_in_last_day(now),
            characters_limit: limits.daily_characters,
        }
    }

    fn bytes(&self) -> u64 {
        self.documents.iter().map(Document::bytes).sum()
    }

    pub(super) fn document_mut(&mut self, id: &str) -> Result<&mut Document> {
        let mut documents = self.documents.iter_mut();
        documents
            .find(|document| document.id == id)
            .ok_or_else(no_document)
    }

    /// Adds the document and returns it, or returns an earlier one with the same text.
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
            && self.preferences == VoiceChoice::default()
    }

    /// Takes over what an earlier release stored for `owner`, unless that has been done.
    pub(super) fn import(&mut self, owner: &str, old: &Self) {
        if !self.imported.insert(owner.into()) {
            return;
        }
        self.documents.extend(old.documents.iter().cloned());
        self.documents.sort_by_key(|document| document.added);
        self.charges.import(&old.charges);
        self.arriving.extend(old.arriving.clone());
        if self.preferences == VoiceChoice::default() {
            self.preferences = old.preferences.clone();
        }
    }

    /// Reserves storage and characters for a job. Repeating a reservation changes nothing.
    pub(super) fn reserve(
        &mut self,
        reservation: &Reservation,
        limits: &Narration,
        now: Timestamp,
    ) -> Result<()> {
        if self.document(reservation.document)?.is_leaving {
            return Err(no_document());
        }
        self.charges.expire(now);
        let is_known = self.size_of(reservation.audiobook).is_some();
        if self.charges.has_open(reservation.audiobook) || (is_known && !reservation.is_resuming) {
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
            let audiobooks = &mut self.document_mut(reservation.document)?.audiobooks;
            audiobooks.push((reservation.audiobook.into(), 0));
        }
        self.resize(reservation.audiobook, |_| reservation.bytes);
        self.check_storage(limits)?;
        self.charges
            .reserve(reservation, limits.daily_characters, now)
    }

    /// Records that a job has stopped with `bytes` of audio, and refunds its unused characters.
    pub(super) fn settle(&mut self, audiobook: &str, bytes: u64, unused_characters: u64) {
        self.resize(audiobook, |_| bytes);
        self.charges.settle(audiobook, unused_characters);
    }

    pub(super) fn remove_audiobook(&mut self, audiobook: &str, unused_characters: u64) {
        self.charges.settle(audiobook, unused_characters);
        for document in &mut self.documents {
            document.audiobooks.retain(|(id, _)| id != audiobook);
        }
    }

    pub(super) fn resize(&mut self, audiobook: &str, change: impl FnOnce(u64) -> u64) {
        if let Some(bytes) = self.size_of(audiobook) {
            *bytes = change(*bytes);
        }
    }

    pub(super) fn check_storage(&self, limits: &Narration) -> Result<()> {
        let needed = self.bytes();
        if needed <= limits.storage_bytes {
            return Ok(());
        }
        let (needed, limit) = (needed.div_ceil(1_000_000), limits.storage_bytes / 1_000_000);
        let message = format!(
            "This would bring the user's storage to about {needed} MB, past the limit of {limit} MB. \
             Free space with delete_audiobook or delete_document, or ask the operator to raise {STORAGE_MB}."
        );
        Err(Error::new(Code::TooLarge, message))
    }

    fn size_of(&mut self, audiobook: &str) -> Option<&mut u64> {
        let mut all = self
            .documents
            .iter_mut()
            .flat_map(|document| &mut document.audiobooks);
        all.find(|(id, _)| id == audiobook).map(|(_, bytes)| bytes)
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
