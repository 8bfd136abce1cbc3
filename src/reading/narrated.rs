//! A book that this server narrated, in which the time of every part is known.

use std::rc::Rc;

use jiff::Timestamp;
use memchr::memmem;

use super::book_text::{self, BookText};
use super::ebook::Ebook;
use super::timeline::{Anchor, Timeline};
use crate::abs::records::Chapter;
use crate::library::Cached;
use crate::narration::NarratedPart;
use crate::text::{Paragraph, Section, Text};

/// A part's first word comes this soon after its start.
const PART_SLACK: f64 = 2.0;
/// A part is recognized by this many bytes of its longest line.
const SAMPLE_BYTES: usize = 200;

/// Lays `ebook` along the parts if it has their words, and otherwise makes a text of the parts.
pub(super) fn narrated_ebook(
    ebook: Option<Ebook>,
    parts: &[NarratedPart],
    chapters: &[Chapter],
) -> Option<Ebook> {
    if let Some(ebook) = ebook
        && let Some(timeline) = timeline(&ebook.text, parts)
    {
        return Some(Ebook {
            timeline,
            is_timed: true,
            ..ebook
        });
    }
    let text = text_of(parts, chapters)?;
    Some(Ebook {
        timeline: timeline(&text, parts)?,
        text,
        is_timed: true,
        progress_item: None,
        progress: None,
    })
}

fn text_of(parts: &[NarratedPart], chapters: &[Chapter]) -> Option<BookText> {
    let section = |parts: &[NarratedPart]| {
        let lines = parts.iter().flat_map(|part| part.words.lines());
        let paragraph = |line: &str| Paragraph {
            text: line.into(),
            ..Paragraph::default()
        };
        Section {
            title: (chapters.get(parts[0].chapter)).and_then(|chapter| chapter.title.clone()),
            matter: None,
            paragraphs: lines.map(paragraph).collect(),
        }
    };
    let text = Text {
        chapters: (parts.chunk_by(|a, b| a.chapter == b.chapter).map(section)).collect(),
        ..Text::default()
    };
    let cached = Cached {
        table: book_text::table(Ok(&text)),
        read_at: Timestamp::MIN,
        expires: Timestamp::MAX,
    };
    BookText::new(Rc::new(cached)).ok()
}

/// Anchors both ends of each part in `text`. Returns `None` if a part is not there.
fn timeline(text: &BookText, parts: &[NarratedPart]) -> Option<Timeline> {
    let (words, mut from, mut anchors) = (text.words(), 0, Vec::new());
    let (mut speech, mut seconds) = (0.0, 0.0);
    for part in parts {
        // Narration adds a stop to a heading.
        let line = part.words.lines().max_by_key(|line| line.len())?;
        let sample = line[..line.floor_char_boundary(SAMPLE_BYTES)].trim_end_matches('.');
        let found = from + memmem::find(&words.as_bytes()[from..], sample.as_bytes())?;
        let start = found.saturating_sub(part.words.find(sample)?);
        let anchor = |offset, milliseconds| Anchor {
            seconds: milliseconds as f64 / 1000.0,
            speech: text.speech_at(offset),
            slack: PART_SLACK,
        };
        let first = anchor(start, part.milliseconds.start);
        let last = anchor(start + part.words.len(), part.milliseconds.end);
        speech += last.speech - first.speech;
        seconds += last.seconds - first.seconds;
        anchors.extend([first, last]);
        from = found + sample.len();
    }
    (seconds > 0.0 && speech > 0.0).then(|| Timeline::through(anchors, speech / seconds))
}
