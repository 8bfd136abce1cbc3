//! Groups blocks into chapters, within the limits of a document.

use super::blocks::{Block, Initial, Words};
use super::capitals::lower_opening_words;
use super::drop_caps::restore_initials;
use super::headings::is_title;
use super::labels::{is_label, is_roman, letters, names_chapter, names_part, words};
use super::matter::{kind_of, mark_gutenberg, mark_matter};
use super::model::{Location, Metadata, Paragraph, Section};
use crate::error::{Code, Error, Result};
use crate::strings::clip;

const MAX_SPOKEN_BYTES: usize = 4 * 1024 * 1024;
const MAX_CHAPTERS: usize = 1000;
const MAX_TITLE_CHARS: usize = 300;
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
    opening_lines: usize,
    is_after_break: bool,
    bytes: usize,
    paragraphs: usize,
    scene_breaks: usize,
    /// The paragraphs that lack their drop cap, by their place in the whole book.
    lost_initials: Vec<(usize, Initial)>,
}

impl ChapterBuilder {
    pub(super) fn start(&mut self, title: Option<String>) {
        self.starting = Some(title);
    }

    /// Starts a chapter that its heading will name, unless one has only just started.
    pub(super) fn start_unless_new(&mut self) {
        let title = self.sections.last().and_then(|last| last.title.as_deref());
        if self.has_prose || title.is_some_and(names_part) {
            self.starting.get_or_insert(None);
        }
    }

    /// Returns true while a chapter whose title is like "Chapter 3" is being read.
    pub(super) fn is_in_numbered_chapter(&self) -> bool {
        let title = self.sections.last().and_then(|last| last.title.as_deref());
        title.is_some_and(names_chapter)
    }

    pub(super) fn scene_break(&mut self) {
        self.is_after_break = true;
    }

    pub(super) fn add(&mut self, words: Words, location: Location) -> Result<()> {
        let Words { text, matter, .. } = words;
        let mut is_heading = words.heading.is_some();
        let first = self.sections.is_empty().then_some(None);
        if let Some(title) = self.starting.take().or(first) {
            // Headings alone, such as "Part One", open the chapter that follows them.
            let title = title.or_else(|| is_heading.then(|| clip(&text, MAX_TITLE_CHARS)));
            let is_body = matter.is_none() && title.as_deref().and_then(kind_of).is_none();
            let opening = self.sections.pop_if(|last| {
                !self.has_prose && is_body && last.title.as_deref().and_then(kind_of).is_none()
            });
            self.sections.push(Section {
                title,
                matter: None,
                paragraphs: opening
                    .map(|section| section.paragraphs)
                    .unwrap_or_default(),
            });
            (self.has_prose, self.opening_lines) = (false, 0);
        }
        if !self.has_prose
            && self.opening_lines < 3
            && let Some(Section {
                title: Some(title), ..
            }) = self.sections.last_mut()
        {
            is_heading |= is_line_of_title(&text, title);
            if is_heading && text.len() < MAX_TITLE_CHARS {
                complete_title(title, &text, self.opening_lines);
            }
            self.opening_lines += 1;
        }
        let follows_scene_break = std::mem::take(&mut self.is_after_break)
            && self.has_prose
            && self.scene_breaks < MAX_SCENE_BREAKS;
        self.scene_breaks += usize::from(follows_scene_break);
        self.has_prose |= !is_heading || matter.is_some();
        self.bytes += text.len();
        self.lost_initials
            .extend(words.lost_initial.map(|initial| (self.paragraphs, initial)));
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
                has_web_link: words.has_web_link,
                matter,
                location,
            });
        }
        Ok(())
    }

    /// Returns the chapters of a book, which has front and back matter.
    pub(super) fn finish_book(mut self, book: &Metadata) -> Vec<Section> {
        mark_matter(&mut self.sections, book);
        self.complete()
    }

    /// Returns the chapters of a text or a web page.
    pub(super) fn finish_text(mut self) -> Vec<Section> {
        mark_gutenberg(&mut self.sections);
        self.complete()
    }

    fn complete(mut self) -> Vec<Section> {
        restore_initials(&mut self.sections, &self.lost_initials);
        lower_opening_words(&mut self.sections);
        for section in &mut self.sections {
            let kinds = || section.paragraphs.iter().map(|paragraph| paragraph.matter);
            let is_matter = kinds().all(|kind| kind.is_some());
            section.matter = kinds().next().flatten().filter(|_| is_matter);
            // What follows a table of contents is not called "Contents".
            if !is_matter
                && section.paragraphs[0].matter.is_some()
                && section.title.as_deref().is_some_and(|title| {
                    kind_of(title).is_some() || title.contains("Project Gutenberg")
                })
            {
                let first = section
                    .paragraphs
                    .iter()
                    .find(|paragraph| paragraph.matter.is_none());
                section.title = first
                    .filter(|first| first.is_heading)
                    .map(|first| first.text.clone());
            }
        }
        self.sections
    }

    /// Cuts at the highest level of heading that occurs more than once.
    pub(super) fn by_headings(blocks: Vec<Block>, locate: fn(usize) -> Location) -> Result<Self> {
        let headings = |level| {
            let is_of_level = move |block: &&Block| block.heading() == Some(level);
            blocks.iter().filter(is_of_level).count()
        };
        let deepest = (1..=3).find(|level| headings(*level) > 1).unwrap_or(0);
        let has_too_many = (1..=deepest).map(headings).sum::<usize>() >= MAX_CHAPTERS;
        let mut chapters = Self::default();
        let is_title = |block: &Block| block.heading().is_some_and(|level| level <= deepest);
        let mut blocks = blocks.into_iter().peekable();
        while let Some(block) = blocks.next() {
            // "Chapter 1" may stand in smaller print above the chapter's name.
            let is_above_title = blocks.peek().is_some_and(is_title)
                && matches!(&block, Block::Words(words) if words.heading.is_some()
                    && names_chapter(&words.text) && is_label(&words.text));
            if (is_title(&block) || is_above_title) && !has_too_many {
                chapters.start(None);
            }
            match block {
                Block::Words(words) => {
                    let location = locate(words.element);
                    chapters.add(words, location)?;
                }
                Block::SceneBreak => chapters.scene_break(),
                Block::Anchor(_) => {}
            }
        }
        Ok(chapters)
    }
}

/// Returns true if a paragraph at the start of a chapter repeats the title or gives the number.
fn is_line_of_title(text: &str, title: &str) -> bool {
    let is_whole = || text.len() < 300 && letters(text) == letters(title);
    // A PDF may print "2 Tides" in plain type for the "Tides" of its outline.
    let is_numbered = || {
        text.split_once(' ').is_some_and(|(number, rest)| {
            is_label(number) && rest.len() < 300 && letters(rest) == letters(title)
        })
    };
    is_label(text)
        || is_whole()
        || is_numbered()
        || (is_title(text) && letters(title).contains(&letters(text)))
}

/// Adds to a title the number that only its heading gives, or to a number the name below it.
fn complete_title(title: &mut String, heading: &str, line: usize) {
    let is_numbered = |title: &str| {
        names_chapter(title)
            || names_part(title)
            || words(title)
                .next()
                .is_some_and(|word| is_roman(word) || word.starts_with(char::is_numeric))
            || title.split(['.', ':']).next().is_some_and(is_label)
    };
    let stop = |label: &str| {
        if label.ends_with(char::is_alphanumeric) {
            ". "
        } else {
            " "
        }
    };
    let lacks_number = line == 0 && !is_numbered(title);
    if lacks_number && is_numbered(heading) && letters(heading).ends_with(&letters(title)) {
        *title = heading.into();
    } else if lacks_number && !letters(title).contains(&letters(heading)) {
        let label = heading.split(['.', ':']).next().unwrap_or_default();
        if is_label(label) && !names_part(label) {
            *title = [label, stop(label), title].concat();
        }
    } else if line == 1 && is_label(title) && !names_part(title) && !is_numbered(heading) {
        *title = [title, stop(title), heading].concat();
    }
}
