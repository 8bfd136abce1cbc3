//! A book's text, laid along its recording.

use std::mem::discriminant;
use std::ops::Range;

use super::book_text::BookText;
use super::cfi::EbookPosition;
use super::chapter_match::{Chapters, PLAUSIBLE_PACES, match_chapters};
use super::ebook_file::{EbookFile, Format};
use super::timeline::Timeline;
use crate::abs::Id;
use crate::abs::records::{Item, Progress};
use crate::library::{Edition, TableOfContents, is_part_of_a_book};

/// A reader's percentage counts pages and front matter in its own way, so it may be this far ahead.
const PERCENTAGE_MARGIN: f64 = 0.03;

pub(super) struct Ebook {
    pub text: BookText,
    pub timeline: Timeline,
    /// False if there is no recording, or none that fits. The timeline is then a nominal one.
    pub is_timed: bool,
    /// The item in whose progress a reader saves its position in this text.
    pub progress_item: Option<Id>,
    pub progress: Option<Progress>,
}

impl Ebook {
    /// Returns `None` for a PDF that is far too short for `audio`: shops add charts and recipes in
    /// that form.
    pub(super) fn new(text: BookText, file: &EbookFile, audio: Option<&Item>) -> Option<Self> {
        let speech = text.speech_at(text.end());
        let seconds = audio.and_then(Item::audio_length).unwrap_or(0.0);
        if file.format == Format::Pdf && speech < seconds * PLAUSIBLE_PACES.start() {
            return None;
        }
        let timeline = audio.and_then(|audio| timeline(&text, audio));
        let progress = file.item.user_media_progress.clone();
        Some(Self {
            is_timed: timeline.is_some(),
            timeline: timeline.unwrap_or_else(|| Timeline::nominal(speech)),
            progress_item: file.is_main.then(|| file.item.id.clone()),
            progress: progress.filter(|_| file.is_main),
            text,
        })
    }

    /// Returns the estimated offset of a time in the recording.
    pub(super) fn offset_at(&self, seconds: f64) -> usize {
        self.text.offset_at(self.timeline.speech_at(seconds))
    }

    /// Returns the estimated time of an offset.
    pub(super) fn seconds_at(&self, offset: usize) -> f64 {
        self.timeline.seconds_at(self.text.speech_at(offset))
    }

    /// Returns the offset that is `seconds` of reading after `offset`, or before it.
    pub(super) fn moved(&self, offset: usize, seconds: f64) -> usize {
        let speech = self.text.speech_at(offset) + seconds * self.timeline.pace();
        self.text.offset_at(speech)
    }

    /// The offsets of the part of the text that the recording reads.
    pub(super) fn extent(&self) -> Range<usize> {
        let Range { start, end } = self.timeline.extent();
        self.text.offset_at(start)..self.text.offset_at(end)
    }

    /// Returns the offset that the user has reached in an ebook reader, if they use one.
    pub(super) fn read_up_to(&self) -> Option<usize> {
        let progress = self.progress.as_ref()?;
        let saved = progress.ebook_location.as_deref();
        match saved.and_then(EbookPosition::parse) {
            Some(position) if self.is_form_of(&position) => self.text.offset_of(&position),
            _ if progress.ebook_progress > 0.0 => {
                let share = progress.ebook_progress.min(1.0) - PERCENTAGE_MARGIN;
                let speech = self.text.speech_at(self.text.end()) * share;
                Some(self.text.offset_at(speech))
            }
            _ => None,
        }
    }

    /// False for a page number in an EPUB, or a CFI in a PDF, which a replaced file leaves behind.
    fn is_form_of(&self, position: &EbookPosition) -> bool {
        let own = self.text.location_at(0).and_then(EbookPosition::parse);
        own.is_some_and(|own| discriminant(&own.location) == discriminant(&position.location))
    }
}

fn timeline(text: &BookText, audio: &Item) -> Option<Timeline> {
    let seconds = audio.audio_length()?;
    let speech = |span: Range<usize>| text.speech_at(span.start)..text.speech_at(span.end);
    let ebook = Chapters {
        contents: text.contents(),
        spans: text.chapters().map(speech).collect(),
    };
    let tracks = audio.media.chapters.iter();
    let tracks = tracks.take_while(|chapter| chapter.start < seconds);
    let titles = tracks.clone().map(|chapter| chapter.title.as_deref());
    // Some taggers write no end, or one that is past the next start.
    let starts = tracks.map(|chapter| chapter.start.max(0.0));
    let ends = starts.clone().skip(1).chain([seconds]);
    let tracks = Chapters {
        contents: TableOfContents::new(titles.map(Option::unwrap_or_default)),
        spans: starts.zip(ends).map(|(start, end)| start..end).collect(),
    };
    let is_adapted = Edition::of_item(audio) != Edition::Unabridged;
    let timeline = match match_chapters(&tracks, &ebook) {
        Some(matching) => Timeline::by_chapters(seconds, &tracks, &ebook, &matching),
        None if is_adapted || is_part_of_a_book(audio) => return None,
        None => Timeline::by_length(seconds, &ebook)?,
    };
    Some(if is_adapted {
        timeline.adapted()
    } else {
        timeline
    })
}
