//! Stores, reads and deletes documents. Their text is stored already split, so that a job reads
//! only the parts that it needs and a later release cannot split a half-spoken book differently.

use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::finished::FinishedAudiobook;
use super::job::record::{self as job, Job};
use super::metadata::{BookMetadata, store_cover};
use super::split;
use super::user_documents::{Document, no_document};
use super::user_store::UserStore;
use crate::abs::Client;
use crate::error::{Code, Error, Result};
use crate::ports::Key;
use crate::storage::Record;
use crate::strings::{clip, digest};
use crate::text::{Cover, Metadata, Section, Text, clean, spoken_heading};

const OUTLINE: &str = "outline";
const PAGE: &str = "page-";
const PARTS_PER_PAGE: usize = 200;
/// Unregistered text is removed after this long. A call gives up after half of it, so its text is
/// never removed while it runs.
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);
pub(super) const MAX_TITLE_CHARS: usize = 150;
const MAX_ORIGIN_CHARS: usize = 300;
const OPENING_CHARS: usize = 50;
/// Rises with each release that reads or splits the same source differently.
pub(super) const TEXT_RULES: u32 = 2;

#[derive(Clone, Serialize, Deserialize)]
pub struct Chapter {
    pub title: String,
    pub characters: u64,
    pub(super) bytes: u64,
    pub(super) parts: Range<usize>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Outline {
    pub chapters: Vec<Chapter>,
    /// What the file or page said about itself. Releases up to 0.3.0 stored none.
    #[serde(default)]
    pub metadata: BookMetadata,
    /// The [`TEXT_RULES`] that made the text, or 0 for a release up to 0.3.0.
    #[serde(default)]
    pub text_rules: u32,
}

impl Record for Outline {
    const FORMAT: u32 = 1;
}

#[derive(Serialize, Deserialize)]
struct Page {
    parts: Vec<String>,
}

impl Record for Page {
    const FORMAT: u32 = 1;
}

/// One user's documents, with their text.
pub struct Documents<'a> {
    pub(super) user: &'a UserStore,
}

impl Documents<'_> {
    /// Adds a document. The same title and text give the same document.
    pub async fn add(
        &self,
        title: Option<&str>,
        text: &Text,
        origin: Option<&str>,
    ) -> Result<(Document, Vec<Chapter>)> {
        let Some(opening) = text
            .chapters
            .first()
            .and_then(|first| first.paragraphs.first())
        else {
            return Err(Error::invalid(
                "It has no words to speak: it is empty, or holds only pictures, markup or scripts.",
            ));
        };
        let title = title
            .map(clean)
            .filter(|title| !title.is_empty())
            .or(text.metadata.title.clone());
        let title = title.map_or_else(
            || clip(&opening.text, OPENING_CHARS),
            |title| clip(&title, MAX_TITLE_CHARS),
        );
        let words: Vec<_> = text.chapters.iter().map(Section::words).collect();
        let (chapters, parts) = split_chapters(text, &words, &title);
        let headings = chapters.iter().map(|chapter| &*chapter.title);
        let identity: Vec<_> = [&*title]
            .into_iter()
            .chain(headings)
            .chain(parts.iter().copied())
            .collect();
        let cover = text.metadata.cover.as_ref();
        let cover_bytes = cover.map_or(0, |cover| cover.bytes.len() as u64);
        let new = Document {
            id: self.user.ports.random.id(),
            fingerprint: digest(&identity),
            author: text
                .metadata
                .authors
                .first()
                .map(|author| clip(author, MAX_TITLE_CHARS)),
            origin: origin.map(|origin| clip(origin, MAX_ORIGIN_CHARS)),
            added: self.user.ports.clock.now(),
            characters: chapters.iter().map(|chapter| chapter.characters).sum(),
            chapters: chapters.len(),
            text_bytes: chapters.iter().map(|chapter| chapter.bytes).sum::<u64>() + cover_bytes,
            audiobooks: Vec::new(),
            is_leaving: false,
            title: title.clone(),
        };
        let known = self
            .user
            .load()
            .await?
            .add(&new, &self.user.config.narration)?;
        if known.id != new.id {
            return Ok((known, chapters));
        }
        self.user
            .update(|record| Ok(record.arriving.insert(new.id.clone(), new.added)))
            .await?;
        let stored = self
            .store_text(&new.id, &text.metadata, &chapters, &parts)
            .await;
        let added = match &stored {
            Ok(()) => self.register(&new).await,
            Err(error) => Err(error.clone()),
        };
        // A write of the user's record that reported a failure may still take effect.
        let may_still_land =
            stored.is_ok() && matches!(&added, Err(error) if error.code == Code::StateUnavailable);
        // Text that cannot be removed now stays listed for the next attempt.
        let _ = self
            .remove_abandoned((!may_still_land).then_some(&new.id))
            .await;
        Ok((added?, chapters))
    }

    async fn register(&self, new: &Document) -> Result<Document> {
        self.user
            .update(|record| {
                if self.user.ports.clock.since(new.added) > ABANDONED_AFTER / 2 {
                    let message = "Storing the document took too long. Try again.";
                    return Err(Error::new(Code::Timeout, message));
                }
                // Another call may have got in first.
                let document = record.add(new, &self.user.config.narration)?;
                if document.id == new.id {
                    record.arriving.remove(&new.id);
                }
                Ok(document)
            })
            .await
    }

    /// Removes text that never became a document: that of the call that has just `ended`, and that
    /// of calls that crashed long ago.
    async fn remove_abandoned(&self, ended: Option<&str>) -> Result<()> {
        for (id, since) in self.user.load().await?.arriving {
            if ended == Some(&id) || self.user.ports.clock.since(since) > ABANDONED_AFTER {
                self.remove_text(&id).await?;
                self.user
                    .update(|record| Ok(record.arriving.remove(&id)))
                    .await?;
            }
        }
        Ok(())
    }

    /// Returns the document, or fails if its source is hidden from the user of `abs`.
    pub async fn visible(&self, abs: &Client, id: &str) -> Result<Document> {
        let document = self.user.load().await?.document(id)?.clone();
        document.check_visible(abs).await?;
        Ok(document)
    }

    pub async fn chapters(&self, document: &Document) -> Result<Vec<Chapter>> {
        Ok(self.outline(&document.id).await?.chapters)
    }

    pub(super) async fn outline(&self, document: &str) -> Result<Outline> {
        self.read(&key(document, OUTLINE)).await
    }

    /// Returns the text as it would be spoken, with a Markdown heading where a chapter had one.
    /// Returns `None` if that is over `max_bytes`.
    pub async fn text(&self, document: &Document, max_bytes: usize) -> Result<Option<String>> {
        if document.text_bytes > max_bytes as u64 {
            return Ok(None);
        }
        let chapters = self.chapters(document).await?;
        let end = chapters.last().map_or(0, |last| last.parts.end);
        let parts = self.parts(&document.id, 0..end).await?;
        let mut paragraphs = Vec::new();
        for chapter in chapters {
            let own = parts.get(chapter.parts).ok_or_else(no_document)?;
            let mut title = Some(chapter.title);
            for line in own.iter().flat_map(|part| part.lines()) {
                let heading = title.take_if(|title| {
                    matches!(line.strip_prefix(&**title), Some("" | "."))
                        || line == spoken_heading(title)
                });
                paragraphs.push(match heading {
                    Some(heading) if document.chapters > 1 => format!("# {heading}"),
                    _ => line.to_owned(),
                });
            }
        }
        Ok(Some(paragraphs.join("\n\n")).filter(|text| text.len() <= max_bytes))
    }

    /// Deletes a document and stops its jobs, which then remove their own audio. Repeating the call
    /// finishes an interrupted deletion.
    pub async fn delete(&self, id: &str) -> Result<()> {
        // A newer release's document is refused before any of it has gone.
        let store = &self.user.ports.store;
        store.has_record::<Outline>(&key(id, OUTLINE)).await?;
        store.has_record::<Page>(&page_key(id, 0)).await?;
        // Only the newest audiobook is checked. Each check costs a Worker two requests, and the
        // newest is the likeliest to be a newer release's.
        if let Some((audiobook, _)) = self.user.load().await?.document(id)?.audiobooks.last() {
            store
                .has_record::<Job>(&job::key(audiobook, job::JOB))
                .await?;
            store
                .has_record::<FinishedAudiobook>(&job::key(audiobook, job::BOOK))
                .await?;
        }
        let begin = self.user.update(|record| {
            let document = record.document_mut(id)?;
            document.is_leaving = true;
            Ok(document.audiobooks.clone())
        });
        for (audiobook, _) in begin.await? {
            Job::cancel(&self.user.ports, &audiobook).await?;
        }
        self.remove_text(id).await?;
        self.user
            .update(|record| {
                record.documents.retain(|document| document.id != id);
                Ok(())
            })
            .await?;
        let _ = self.remove_abandoned(None).await;
        Ok(())
    }

    async fn remove_text(&self, id: &str) -> Result<()> {
        let store = &self.user.ports.store;
        store.remove_record::<Outline>(&key(id, OUTLINE)).await?;
        for page in store.keys(&partition(id), PAGE).await? {
            store.remove_record::<Page>(&page).await?;
        }
        store
            .keep_only_blobs(&partition(id), [].into_iter())
            .await?;
        Ok(())
    }

    pub(super) async fn parts(&self, document: &str, range: Range<usize>) -> Result<Vec<String>> {
        let mut parts = Vec::new();
        for page in range.start / PARTS_PER_PAGE..range.end.div_ceil(PARTS_PER_PAGE) {
            parts.extend(self.read::<Page>(&page_key(document, page)).await?.parts);
        }
        let parts = parts.into_iter().skip(range.start % PARTS_PER_PAGE);
        Ok(parts.take(range.len()).collect())
    }

    async fn read<R: Record>(&self, key: &Key) -> Result<R> {
        Ok(self
            .user
            .ports
            .store
            .get_record(key)
            .await?
            .ok_or_else(no_document)?
            .record)
    }

    async fn store_text(
        &self,
        id: &str,
        source: &Metadata,
        chapters: &[Chapter],
        parts: &[&str],
    ) -> Result<()> {
        let store = &self.user.ports.store;
        for (index, parts) in parts.chunks(PARTS_PER_PAGE).enumerate() {
            let parts = parts.iter().map(|&part| part.into()).collect();
            store
                .insert_record(&page_key(id, index), &Page { parts }, None)
                .await?;
        }
        let mut metadata = BookMetadata::of_text(source);
        if let Some(Cover { media_type, bytes }) = &source.cover {
            let ports = &self.user.ports;
            metadata.cover = Some(store_cover(ports, &partition(id), media_type, bytes).await?);
        }
        let outline = Outline {
            text_rules: TEXT_RULES,
            chapters: chapters.into(),
            metadata,
        };
        store
            .insert_record(&key(id, OUTLINE), &outline, None)
            .await?;
        Ok(())
    }
}

pub(super) fn partition(document: &str) -> String {
    format!("document-{document}")
}

fn key(document: &str, name: &str) -> Key {
    Key::new(partition(document), name)
}

fn page_key(document: &str, page: usize) -> Key {
    key(document, &format!("{PAGE}{page}"))
}

fn split_chapters<'a>(
    text: &Text,
    words: &'a [String],
    title: &str,
) -> (Vec<Chapter>, Vec<&'a str>) {
    let (mut chapters, mut parts) = (Vec::new(), Vec::new());
    for (index, (section, words)) in text.chapters.iter().zip(words).enumerate() {
        let start = parts.len();
        parts.extend(split::parts(words));
        let own = || parts[start..].iter();
        chapters.push(Chapter {
            title: match &section.title {
                Some(own) => clip(own, MAX_TITLE_CHARS),
                None if index == 0 => title.into(),
                None => format!("{title} ({})", index + 1),
            },
            characters: own().map(|part| part.chars().count() as u64).sum(),
            bytes: own().map(|part| part.len() as u64).sum(),
            parts: start..parts.len(),
        });
    }
    (chapters, parts)
}
