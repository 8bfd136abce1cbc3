//! A document's words are stored already split, so that a job reads only the parts at hand and a
//! later release cannot cut a half-spoken book differently.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::extract::{Text, clean};
use super::shelf::no_document;
use super::{Document, Narrator, split};
use crate::error::{Code, Error, Result};
use crate::ports::{Key, Record};
use crate::text::{clip, digest};

const PARTS_PER_PAGE: usize = 200;
const MAX_TITLE_CHARS: usize = 150;
const MAX_ORIGIN_CHARS: usize = 300;
const OPENING_CHARS: usize = 50;

#[derive(Clone, Serialize, Deserialize)]
pub struct Chapter {
    pub title: String,
    pub characters: u64,
    pub(super) bytes: u64,
    pub(super) parts: Range<usize>,
}

#[derive(Serialize, Deserialize)]
struct Outline {
    chapters: Vec<Chapter>,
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

impl Narrator {
    /// The same title and words give the same document.
    pub async fn add_document(
        &self,
        title: Option<&str>,
        text: &Text,
        origin: Option<&str>,
    ) -> Result<(Document, Vec<Chapter>)> {
        let Some(opening) = text
            .chapters
            .first()
            .and_then(|first| first.words.lines().next())
        else {
            return Err(Error::invalid(
                "It has no words to speak: it is empty, or holds only pictures, markup or scripts.",
            ));
        };
        let title = title
            .map(clean)
            .filter(|title| !title.is_empty())
            .or(text.title.clone());
        let title = title.map_or_else(
            || clip(opening, OPENING_CHARS),
            |title| clip(&title, MAX_TITLE_CHARS),
        );
        let (chapters, parts) = divide(text, &title);
        let headings = chapters.iter().map(|chapter| &*chapter.title);
        let identity: Vec<_> = [&*title]
            .into_iter()
            .chain(headings)
            .chain(parts.iter().copied())
            .collect();
        let new = Document {
            id: self.ports.random.id(),
            fingerprint: digest(&identity),
            author: text
                .author
                .as_deref()
                .map(|author| clip(author, MAX_TITLE_CHARS)),
            origin: origin.map(|origin| clip(origin, MAX_ORIGIN_CHARS)),
            added: self.ports.clock.now(),
            characters: chapters.iter().map(|chapter| chapter.characters).sum(),
            chapters: chapters.len(),
            text_bytes: chapters.iter().map(|chapter| chapter.bytes).sum(),
            audiobooks: Vec::new(),
            is_leaving: false,
            title: title.clone(),
        };
        let limits = &self.config.narration;
        let known = self.shelf().await?.add(&new, limits)?;
        if known.id != new.id {
            return Ok((known, chapters));
        }
        self.store_words(&new.id, &chapters, &parts).await?;
        let added = self.change_shelf(|shelf| shelf.add(&new, limits)).await;
        // Another call may have got in first. After a failure of the store, nobody knows.
        let is_ours = match &added {
            Ok(document) => document.id == new.id,
            Err(error) => error.code == Code::StateUnavailable,
        };
        if !is_ours {
            self.ports.store.clear(&partition(&new.id), "").await?;
        }
        Ok((added?, chapters))
    }

    pub async fn chapters(&self, document: &Document) -> Result<Vec<Chapter>> {
        Ok(self
            .read::<Outline>(&document.id, "outline")
            .await?
            .chapters)
    }

    /// Stops its jobs, which then remove their own audio. Repeating it finishes an interrupted one.
    pub async fn delete_document(&self, id: &str) -> Result<()> {
        let begin = self.change_shelf(|shelf| {
            let document = shelf.document_mut(id)?;
            document.is_leaving = true;
            Ok(document.audiobooks.clone())
        });
        for (audiobook, _) in begin.await? {
            self.cancel(&audiobook).await?;
        }
        self.ports.store.clear(&partition(id), "").await?;
        self.change_shelf(|shelf| {
            shelf.documents.retain(|document| document.id != id);
            Ok(())
        })
        .await
    }

    pub(super) async fn parts(&self, document: &str, range: Range<usize>) -> Result<Vec<String>> {
        let mut parts = Vec::new();
        for page in range.start / PARTS_PER_PAGE..range.end.div_ceil(PARTS_PER_PAGE) {
            parts.extend(
                self.read::<Page>(document, &format!("page-{page}"))
                    .await?
                    .parts,
            );
        }
        let parts = parts.into_iter().skip(range.start % PARTS_PER_PAGE);
        Ok(parts.take(range.len()).collect())
    }

    async fn read<R: Record>(&self, document: &str, name: &str) -> Result<R> {
        let key = Key::new(partition(document), name);
        Ok(self
            .ports
            .store
            .get_record(&key)
            .await?
            .ok_or_else(no_document)?
            .record)
    }

    async fn store_words(&self, id: &str, chapters: &[Chapter], parts: &[&str]) -> Result<()> {
        let store = &self.ports.store;
        for (index, parts) in parts.chunks(PARTS_PER_PAGE).enumerate() {
            let parts = parts.iter().map(|&part| part.into()).collect();
            let key = Key::new(partition(id), format!("page-{index}"));
            store.insert_record(&key, &Page { parts }, None).await?;
        }
        let outline = Outline {
            chapters: chapters.into(),
        };
        store
            .insert_record(&Key::new(partition(id), "outline"), &outline, None)
            .await?;
        Ok(())
    }
}

fn partition(document: &str) -> String {
    format!("document-{document}")
}

fn divide<'a>(text: &'a Text, title: &str) -> (Vec<Chapter>, Vec<&'a str>) {
    let (mut chapters, mut parts) = (Vec::new(), Vec::new());
    for (index, section) in text.chapters.iter().enumerate() {
        let start = parts.len();
        parts.extend(split::parts(&section.words));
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
