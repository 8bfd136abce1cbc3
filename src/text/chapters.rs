//! Groups blocks into chapters, within the limits of a document.

use super::blocks::{Block, Words};
use super::model::{Location, Paragraph, Section};
use crate::error::{Code, Error, Result};

const MAX_SPOKEN_BYTES: usize = 4 * 1024 * 1024;
const MAX_CHAPTERS: usize = 1000;
const MAX_PARAGRAPHS: usize = 250_000;
/// Each scene break costs a request for speech, so those past this many are ignored.
const MAX_SCENE_BREAKS: usize = 2000;

/// Gathers blocks into chapters.
#[derive(Default)]
pub(super) struct ChapterBuilder {
    sections: Vec<Section>,
    /// The title of a chapter that starts with the next block.
    starting: Option<Option<String>>,
    has_prose: bool,
    is_after_break: bool,
    bytes: usize,
    paragraphs: usize,
    scene_breaks: usize,
}

impl ChapterBuilder {
    pub(super) fn start(&mut self, title: Option<String>) {
        self.starting = Some(title);
    }

    pub(super) fn scene_break(&mut self) {
        self.is_after_break = true;
    }

    pub(super) fn add(&mut self, words: Words, location: Location) -> Result<()> {
        let (text, is_heading) = (words.text, words.heading.is_some());
        let first = self.sections.is_empty().then_some(None);
        if let Some(title) = self.starting.take().or(first) {
            // Headings alone, such as "Part One", open the chapter that follows them.
            let opening = self.sections.pop_if(|_| !self.has_prose);
            self.sections.push(Section {
                title: title.or_else(|| is_heading.then(|| text.clone())),
                matter: None,
                paragraphs: opening
                    .map(|section| section.paragraphs)
                    .unwrap_or_default(),
            });
            self.has_prose = false;
        }
        let follows_scene_break = std::mem::take(&mut self.is_after_break)
            && self.has_prose
            && self.scene_breaks < MAX_SCENE_BREAKS;
        self.scene_breaks += usize::from(follows_scene_break);
        self.has_prose |= !is_heading;
        self.bytes += text.len();
        self.paragraphs += 1;
        if self.bytes > MAX_SPOKEN_BYTES
            || self.sections.len() > MAX_CHAPTERS
            || self.paragraphs > MAX_PARAGRAPHS
        {
            return Err(Error::new(
                Code::TooLarge,
                format!(
                    "A document can have 4 MB of words and {MAX_CHAPTERS} chapters, in \
                     {MAX_PARAGRAPHS} paragraphs, and this one has more."
                ),
            ));
        }
        if let Some(section) = self.sections.last_mut() {
            section.paragraphs.push(Paragraph {
                text,
                is_heading,
                follows_scene_break,
                location,
            });
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Vec<Section> {
        self.sections
    }

    /// Cuts at the highest level of heading that occurs more than once.
    pub(super) fn by_headings(blocks: Vec<Block>) -> Result<Vec<Section>> {
        let headings = |level| {
            let is_of_level = move |block: &&Block| block.heading() == Some(level);
            blocks.iter().filter(is_of_level).count()
        };
        let deepest = (1..=3).find(|level| headings(*level) > 1).unwrap_or(0);
        let has_too_many = (1..=deepest).map(headings).sum::<usize>() >= MAX_CHAPTERS;
        let mut chapters = Self::default();
        for block in blocks {
            if block.heading().is_some_and(|level| level <= deepest) && !has_too_many {
                chapters.start(None);
            }
            match block {
                Block::Words(words) => chapters.add(words, Location::Unknown)?,
                Block::SceneBreak => chapters.scene_break(),
                Block::Anchor(_) => {}
            }
        }
        Ok(chapters.finish())
    }
}
