//! Extracted text, and the builder that groups blocks into its chapters.

use super::blocks::Block;
use crate::error::{Code, Error, Result};

const MAX_SPOKEN_BYTES: usize = 4 * 1024 * 1024;
const MAX_CHAPTERS: usize = 1000;

#[derive(Debug, Default, PartialEq)]
pub struct Text {
    pub title: Option<String>,
    pub author: Option<String>,
    pub chapters: Vec<Section>,
}

#[derive(Debug, PartialEq)]
pub struct Section {
    pub title: Option<String>,
    /// The text, with a line for each paragraph. It is never empty.
    pub words: String,
}

/// Gathers blocks into chapters.
#[derive(Default)]
pub(super) struct ChapterBuilder {
    pub sections: Vec<Section>,
    /// The title of a chapter that starts with the next block.
    starting: Option<Option<String>>,
    has_prose: bool,
    bytes: usize,
}

impl ChapterBuilder {
    pub(super) fn start(&mut self, title: Option<String>) {
        self.starting = Some(title);
    }

    pub(super) fn add(&mut self, block: &Block) -> Result<()> {
        let (text, is_heading) = match block {
            Block::Heading(_, text) => (text, true),
            Block::Paragraph(text) => (text, false),
            Block::Anchor(_) => return Ok(()),
        };
        let first = self.sections.is_empty().then_some(None);
        if let Some(title) = self.starting.take().or(first) {
            // Headings alone, such as "Part One", open the chapter that follows them.
            let opening = self.sections.pop_if(|_| !self.has_prose);
            self.sections.push(Section {
                title: title.or_else(|| is_heading.then(|| text.clone())),
                words: opening.map(|section| section.words).unwrap_or_default(),
            });
            self.has_prose = false;
        }
        self.has_prose |= !is_heading;
        self.bytes += text.len();
        if self.bytes > MAX_SPOKEN_BYTES || self.sections.len() > MAX_CHAPTERS {
            return Err(Error::new(
                Code::TooLarge,
                format!(
                    "A document can have 4 MB of words and {MAX_CHAPTERS} chapters, and this one has more."
                ),
            ));
        }
        if let Some(Section { words, .. }) = self.sections.last_mut() {
            words.push_str(text);
            // Without a stop, a voice runs on from a heading into the next sentence.
            let needs_stop = is_heading && text.ends_with(char::is_alphanumeric);
            words.push_str(if needs_stop { ".\n" } else { "\n" });
        }
        Ok(())
    }

    /// Cuts at the highest level of heading that occurs more than once.
    pub(super) fn by_headings(blocks: &[Block]) -> Result<Vec<Section>> {
        let headings = |level| {
            let is_of_level =
                move |block: &&Block| matches!(block, Block::Heading(l, _) if *l == level);
            blocks.iter().filter(is_of_level).count()
        };
        let deepest = (1..=3).find(|level| headings(*level) > 1).unwrap_or(0);
        let has_too_many = (1..=deepest).map(headings).sum::<usize>() >= MAX_CHAPTERS;
        let mut chapters = Self::default();
        for block in blocks {
            if matches!(block, Block::Heading(level, _) if *level <= deepest && !has_too_many) {
                chapters.start(None);
            }
            chapters.add(block)?;
        }
        Ok(chapters.sections)
    }
}
