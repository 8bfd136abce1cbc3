//! Finds the document that an earlier release made from the same source. That release read the
//! source by other rules, so the fingerprints differ, and a repeated request would be paid again.

use std::collections::HashSet;

use super::documents::{Chapter, Documents, MAX_TITLE_CHARS, TEXT_RULES};
use super::user_documents::Document;
use crate::error::{Code, Result};
use crate::strings::clip;
use crate::text::{Text, clean, without_note_marks};

/// Each candidate costs a reading of its text.
const MAX_CANDIDATES: usize = 5;
const RUN_BYTES: usize = 24;

impl Documents<'_> {
    /// Returns the document that has the words of `text`, which still has its front and back matter.
    pub async fn made_earlier(
        &self,
        title: Option<&str>,
        text: &Text,
        origin: Option<&str>,
    ) -> Result<Option<(Document, Vec<Chapter>)>> {
        let title = title.map(clean).filter(|title| !title.is_empty());
        let title = title.or(text.metadata.title.clone());
        let title = title.map(|title| comparable(&clip(&title, MAX_TITLE_CHARS)));
        let paragraphs = || text.chapters.iter().flat_map(|section| &section.paragraphs);
        let length: u64 = paragraphs()
            .map(|p| p.text.chars().count() as u64 + 1)
            .sum();
        let record = self.user.load().await?;
        let mut candidates: Vec<_> = record
            .documents()
            .filter(|old| !old.is_leaving && old.origin.as_deref() == origin)
            .filter(|old| {
                title
                    .as_ref()
                    .is_none_or(|title| *title == comparable(&old.title))
            })
            .filter(|old| old.characters <= length * 2 + 20)
            .collect();
        // The same source may also have been added with its matter kept.
        let spoken = paragraphs().filter(|p| p.matter.is_none());
        let spoken: u64 = spoken.map(|p| p.text.chars().count() as u64 + 1).sum();
        candidates.sort_by_key(|old| old.characters.abs_diff(spoken));
        // A file or a page now loses its apparatus, and may gain a formula. Text that was typed must be the same.
        let is_typed = origin.is_none();
        for old in candidates.into_iter().take(MAX_CANDIDATES) {
            let outline = match self.outline(&old.id).await {
                Err(error) if error.code == Code::NotFound => continue,
                outline => outline?,
            };
            if outline.text_rules >= TEXT_RULES {
                continue;
            }
            let end = outline.chapters.last().map_or(0, |last| last.parts.end);
            let parts = self.parts(&old.id, 0..end).await?;
            let stored: String = parts
                .iter()
                .flat_map(|part| part.lines())
                .map(comparable)
                .collect();
            let wanted = paragraphs().filter(|p| is_typed || p.matter.is_none());
            let wanted: String = wanted.map(|p| comparable(&p.text)).collect();
            let mut rest = stored.chars();
            let is_same = match is_typed {
                true => stored == wanted,
                false => {
                    wanted.chars().all(|letter| rest.any(|own| own == letter))
                        || has_nearly_all(&stored, &wanted)
                }
            };
            if is_same {
                return Ok(Some((old.clone(), outline.chapters)));
            }
        }
        Ok(None)
    }
}

/// Returns true if nine tenths of `wanted` are runs of letters that `stored` has too.
fn has_nearly_all(stored: &str, wanted: &str) -> bool {
    let runs: HashSet<_> = stored.as_bytes().chunks_exact(RUN_BYTES).collect();
    let (mut rest, mut shared) = (wanted.as_bytes(), 0);
    while let Some(run) = rest.get(..RUN_BYTES) {
        let is_shared = runs.contains(run);
        shared += if is_shared { RUN_BYTES } else { 0 };
        rest = &rest[if is_shared { RUN_BYTES } else { 1 }..];
    }
    shared * 10 >= wanted.len() * 9
}

/// Drops what the rules have changed: letter case, stops, spaces, ornaments and the marks of notes.
fn comparable(line: &str) -> String {
    let line = without_note_marks(line).to_lowercase();
    line.replace(|c: char| !c.is_alphanumeric() && !",;:?!".contains(c), "")
}
