//! A book's words as one string, with its chapters and the location of each paragraph.
//!
//! An offset counts bytes of that string. The text is held as a [`Table`] of one row, which is also
//! its stored form, so a stored book loads without being parsed.

use std::ops::Range;
use std::rc::Rc;

use super::cfi::EbookPosition;
use crate::library::{Cached, Table, TableOfContents, Writer};
use crate::text::{Location, Text};

/// The columns. The first four are lists or lines, in reading order.
const TITLES: usize = 0;
const CHAPTER_STARTS: usize = 1;
const LOCATIONS: usize = 2;
const WORDS: usize = 3;
/// Why the ebook could not be read, if it could not.
const FAILURE: usize = 4;
pub(super) const COLUMNS: usize = 5;

/// A page shows this much text, so a reader at its top has that much in view.
const MAX_SKIPPED_BYTES: usize = 1000;

pub(super) struct BookText {
    cached: Rc<Cached>,
    /// The offset at which each chapter starts.
    chapter_starts: Vec<usize>,
    /// The offset at which each paragraph starts and the speech before it, then those of the end.
    paragraphs: Vec<(u32, u32)>,
}

/// Returns the stored form of an ebook's text, or of the reason why it has none.
pub(super) fn table(text: Result<&Text, &str>) -> Table {
    let chapters = text.map_or(&[][..], |text| &text.chapters);
    let (mut words, mut starts) = (String::new(), Vec::new());
    for chapter in chapters {
        starts.push(words.len().to_string());
        words.extend((chapter.paragraphs.iter()).flat_map(|paragraph| [&paragraph.text, "\n"]));
    }
    let paragraphs = chapters.iter().flat_map(|chapter| &chapter.paragraphs);
    let locations = paragraphs.map(|paragraph| EbookPosition::saved_form(&paragraph.location));
    let titles = chapters.iter().map(|chapter| chapter.title.as_deref());
    let mut writer = Writer::default();
    writer.list(titles.map(Option::unwrap_or_default));
    writer.list(starts);
    writer.list(locations.map(Option::unwrap_or_default));
    writer.text(&words).text(text.err().unwrap_or_default());
    writer.finish(COLUMNS)
}

/// Returns how long a byte of text takes to say. The unit is one letter of an alphabet.
fn speech_of(byte: u8) -> u32 {
    match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b' ' | b'-' => 1,
        b'0'..=b'9' | b',' | b';' | b':' => 4,
        b'.' | b'?' | b'!' | b'\n' => 8,
        // In UTF-8, these begin the letters of other alphabets, and then ideographs and syllables.
        0xc2..=0xe2 => 1,
        0xe3..=0xed => 3,
        _ => 0,
    }
}

impl BookText {
    /// Returns the text of a [`table`], or the reason why there is none.
    pub(super) fn new(cached: Rc<Cached>) -> Result<Self, String> {
        let mut text = Self {
            cached,
            chapter_starts: Vec::new(),
            paragraphs: Vec::new(),
        };
        let words = match (text.column(FAILURE), text.words()) {
            ("", "") => return Err("The ebook has no words: it may hold only pictures.".into()),
            ("", words) => words,
            (failure, _) => return Err(failure.into()),
        };
        let (mut paragraphs, mut offset, mut speech) = (vec![(0, 0)], 0, 0_u32);
        let costs: [u32; 256] = std::array::from_fn(|byte| speech_of(byte as u8));
        for line in words.split_inclusive('\n') {
            offset += line.len() as u32;
            speech += (line.bytes().map(|byte| costs[usize::from(byte)])).sum::<u32>();
            paragraphs.push((offset, speech));
        }
        let starts = text.list(CHAPTER_STARTS).map(|start| start.parse().ok());
        let starts = starts.map(|start| words.floor_char_boundary(start.unwrap_or(0)));
        text.chapter_starts = starts.collect();
        text.paragraphs = paragraphs;
        Ok(text)
    }

    fn column(&self, column: usize) -> &str {
        let row = self.cached.table.rows().next();
        row.map_or("", |row| row.text(column))
    }

    fn list(&self, column: usize) -> impl Iterator<Item = &str> {
        let rows = self.cached.table.rows().take(1);
        rows.flat_map(move |row| row.list(column))
    }

    /// All the words, with a line for each paragraph.
    pub(super) fn words(&self) -> &str {
        self.column(WORDS)
    }

    pub(super) fn end(&self) -> usize {
        self.words().len()
    }

    pub(super) fn titles(&self) -> impl Iterator<Item = &str> {
        self.list(TITLES)
    }

    pub(super) fn contents(&self) -> TableOfContents<'_> {
        TableOfContents::new(self.titles())
    }

    /// The offsets of each chapter.
    pub(super) fn chapters(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = self.chapter_starts.iter().copied();
        let ends = starts.clone().skip(1).chain([self.end()]);
        starts.zip(ends).map(|(start, end)| start..end)
    }

    /// Returns how many chapters have words before `offset`.
    pub(super) fn chapters_before(&self, offset: usize) -> usize {
        self.chapter_starts.partition_point(|start| *start < offset)
    }

    /// Returns how long the words before `offset` take to say, in letters.
    pub(super) fn speech_at(&self, offset: usize) -> f64 {
        self.interpolate(offset as f64, |(offset, speech)| (offset, speech))
    }

    /// The inverse of [`Self::speech_at`].
    pub(super) fn offset_at(&self, speech: f64) -> usize {
        let offset = self.interpolate(speech, |(offset, speech)| (speech, offset));
        self.words().floor_char_boundary(offset.round() as usize)
    }

    fn interpolate(&self, x: f64, axes: fn((u32, u32)) -> (u32, u32)) -> f64 {
        let point = |at: usize| {
            let (x, y) = axes(self.paragraphs[at]);
            (f64::from(x), f64::from(y))
        };
        let after = (self.paragraphs).partition_point(|start| f64::from(axes(*start).0) <= x);
        let after = after.clamp(1, self.paragraphs.len() - 1);
        let ((x0, y0), (x1, y1)) = (point(after - 1), point(after));
        y0 + (y1 - y0) * ((x - x0) / (x1 - x0).max(1.0)).clamp(0.0, 1.0)
    }

    /// Returns the location of the paragraph that `offset` is in, as a reader saves it.
    pub(super) fn location_at(&self, offset: usize) -> Option<&str> {
        let starts = &self.paragraphs[1..self.paragraphs.len() - 1];
        let paragraph = starts.partition_point(|(start, _)| *start as usize <= offset);
        (self.list(LOCATIONS).nth(paragraph)).filter(|location| !location.is_empty())
    }

    /// Returns the offset of a reader's position, or an earlier one where that is not certain.
    /// Returns `None` for a position past the last chapter, where following a note leads.
    pub(super) fn offset_of(&self, position: &EbookPosition) -> Option<usize> {
        let locations = Vec::from_iter(self.list(LOCATIONS).take(self.paragraphs.len() - 1));
        let parse = |saved: &str| EbookPosition::parse(saved).map(|it| it.location);
        let parse = |saved: &&str| parse(saved).unwrap_or_default();
        let start = |paragraph: usize| self.paragraphs[paragraph].0 as usize;
        let next = locations.partition_point(|saved| parse(saved) <= position.location);
        let next_start = (next < locations.len()).then(|| start(next));
        let Some(last) = locations[..next].last().map(parse) else {
            return next_start;
        };
        // The paragraphs of a page, or of loose text, share a location.
        let first = locations.partition_point(|saved| parse(saved) < last);
        let is_inside = match (&last, &position.location) {
            // A paragraph from an earlier page may run on past this one.
            (Location::Page(own), Location::Page(page)) => own == page,
            (
                Location::Epub { spine_index, steps },
                Location::Epub {
                    spine_index: file,
                    steps: path,
                },
            ) if spine_index == file => path.starts_with(steps),
            _ => return next_start,
        };
        let first = first.min(next - 1);
        let paragraph = &self.words()[start(first)..start(first + 1)];
        // The place is in a picture or a note after the paragraph, unless that is loose text.
        let is_short = start(next) - start(first) <= MAX_SKIPPED_BYTES;
        if !is_inside && (is_short || next_start.is_none()) {
            return next_start;
        }
        let mut units = if is_inside { position.characters } else { 0 };
        let inside = paragraph.find(|c: char| {
            let left = units.checked_sub(c.len_utf16() as u32);
            units = left.unwrap_or(0);
            left.is_none() || c == '\n'
        });
        Some(start(first) + inside.unwrap_or(0))
    }
}
