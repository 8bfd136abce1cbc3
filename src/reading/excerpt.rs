//! The words of one stretch of a book, a page at a time.

use std::ops::Range;

use super::book::{Audio, Book, ChapterName, Source};
use super::boundaries::sentence_start;
use super::chapter_lookup::OpenChapters;
use super::ebook::Ebook;
use super::place::{Place, Spoilers, spoiler};
use crate::error::{Code, Error, Result};
use crate::transcription::MAX_STRETCH_SECONDS;

const DEFAULT_SECONDS: f64 = 300.0;
/// A stretch that lies in the margin of the place moves back by this much at most. The words from
/// further back would be an answer to another question.
const MAX_SHIFT_SECONDS: f64 = 90.0;
/// A fast speaker's transcript has fewer bytes than this for each second, in any script.
const MAX_BYTES_PER_SECOND: f64 = 20.0;

#[derive(Clone, Copy)]
pub enum StretchEnd<'a> {
    Place,
    Time(f64),
    /// The end of a chapter, as the user names it.
    Chapter(&'a str),
}

#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    pub end: StretchEnd<'a>,
    /// The length. Without it, the stretch is the whole chapter, or else five minutes.
    pub seconds: Option<f64>,
    pub spoilers: Spoilers,
    pub page: usize,
    pub page_bytes: usize,
}

pub struct Excerpt {
    pub text: String,
    pub source: Source,
    /// Where the words are in the recording, if there is one that fits.
    pub times: Option<Range<f64>>,
    /// By how many seconds the times may be off, if they are estimates.
    pub margin: Option<f64>,
    /// The chapters of the first and of the last word.
    pub chapters: [Option<ChapterName>; 2],
    pub num_pages: usize,
}

impl Stretch<'_> {
    /// The minute around a bookmark. People set one just after the words that they mean.
    pub fn at_bookmark(seconds: f64) -> Self {
        Self {
            end: StretchEnd::Time(seconds + 15.0),
            seconds: Some(60.0),
            spoilers: Spoilers::Withheld,
            page: 0,
            page_bytes: usize::MAX,
        }
    }

    fn length(&self) -> f64 {
        match self.end {
            StretchEnd::Chapter(_) => self.seconds.unwrap_or(f64::INFINITY),
            _ => self.seconds.unwrap_or(DEFAULT_SECONDS),
        }
    }

    /// Cuts `whole` into equal pages of at most `size`. Returns this page, and how many there are.
    fn page_of(&self, whole: Range<f64>, size: f64) -> Result<(Range<f64>, usize)> {
        let count = ((whole.end - whole.start) / size).ceil().max(1.0);
        if self.page as f64 >= count {
            let last = count - 1.0;
            let message = format!("This page is past the end. The last is page={last}.");
            return Err(Error::invalid(message));
        }
        let left_after = |pages: usize| (whole.end - whole.start) * (1.0 - pages as f64 / count);
        let [start, end] = [self.page, self.page + 1].map(|pages| whole.end - left_after(pages));
        Ok((start.max(whole.start)..end, count as usize))
    }
}

impl Book<'_> {
    pub async fn read(&mut self, stretch: Stretch<'_>) -> Result<Excerpt> {
        let is_timed = self.ebook.as_ref().is_some_and(|ebook| ebook.is_timed);
        match &self.audio {
            Some(audio) if !is_timed && self.reader.can_transcribe() => {
                self.read_transcript(audio, stretch).await
            }
            _ => self.read_ebook(stretch).await,
        }
    }

    async fn read_ebook(&mut self, stretch: Stretch<'_>) -> Result<Excerpt> {
        let (whole, place) = self.offsets_of(stretch).await?;
        let ebook = self.ebook.as_ref().ok_or_else(|| self.no_source())?;
        let (page, num_pages) = stretch.page_of(
            whole.start as f64..whole.end as f64,
            stretch.page_bytes as f64,
        )?;
        let words = ebook.text.words();
        let cut = |at: f64| match at.round() as usize {
            at if at == whole.end => at,
            at => sentence_start(words, at).max(whole.start),
        };
        let page = cut(page.start)..cut(page.end);
        let margin_note = self.margin_note(place, "is left out");
        let margin_note = margin_note.filter(|_| page.end == place.limit);
        let reading_note = place.reading_note(ebook);
        let reading_note = reading_note.filter(|_| !matches!(stretch.end, StretchEnd::Time(_)));
        self.notes
            .extend(margin_note.into_iter().chain(reading_note));

        let end = ebook.timeline.seconds_until(ebook.text.speech_at(page.end));
        let times = ebook
            .is_timed
            .then(|| ebook.seconds_at(page.start).min(end)..end);
        let margin = |seconds| ebook.timeline.margin_at(seconds);
        let contents = ebook.text.contents();
        let chapter = |end| ChapterName::of(&contents, ebook.text.chapters_before(end).max(1) - 1);
        Ok(Excerpt {
            text: words[page.clone()].trim().into(),
            source: Source::Ebook,
            margin: (times.as_ref()).map(|times| margin(times.start).max(margin(times.end))),
            times,
            chapters: [page.start + 1, page.end].map(chapter),
            num_pages,
        })
    }

    /// Returns the offsets of all the pages of a stretch, which are not empty, and the place.
    async fn offsets_of(&mut self, stretch: Stretch<'_>) -> Result<(Range<usize>, Place)> {
        let mut pinned = None;
        let time_limit = self.time_limit(stretch.spoilers);
        if let StretchEnd::Time(seconds) = stretch.end
            && seconds < time_limit
        {
            pinned = self.pin(seconds, time_limit).await;
        }
        // The exact place matters where the stretch ends at it, or may reach it.
        let wanted = match stretch.end {
            StretchEnd::Place => usize::MAX,
            _ => pinned.unwrap_or(self.text_end()),
        };
        let place = self.place(wanted, stretch.spoilers).await;
        let (Some(place), Some(ebook)) = (place, &self.ebook) else {
            return Err(self.no_source());
        };
        if place.limit == 0 {
            return Err(self.closed());
        }
        let (start, length) = (ebook.extent().start, stretch.length());
        let opening = start..ebook.moved(start, length);
        let bounds = match stretch.end {
            StretchEnd::Chapter(typed) => self.chapter_offsets(ebook, typed, place, time_limit)?,
            StretchEnd::Time(0.0) => opening,
            StretchEnd::Time(_) if !ebook.is_timed => {
                return Err(Error::invalid(
                    "This ebook has no recording that fits it, so it has no times. Give chapter.",
                ));
            }
            StretchEnd::Time(seconds)
                if ebook.offset_at(seconds - length) > place.likely.max(place.limit) =>
            {
                return Err(after_place());
            }
            StretchEnd::Time(seconds)
                if ebook.offset_at(seconds - length - MAX_SHIFT_SECONDS) > place.limit =>
            {
                return Err(self.within_margin(place));
            }
            StretchEnd::Time(seconds) => 0..pinned.unwrap_or(ebook.offset_at(seconds)),
            StretchEnd::Place if place.likely == 0 => opening,
            StretchEnd::Place => 0..place.likely,
        };
        let words = ebook.text.words();
        let end = match bounds.end {
            end if end >= place.limit => place.limit,
            end if end == place.reached || pinned.is_some() => end,
            end => sentence_start(words, end),
        };
        // An introduction that the recording leaves out comes only if it is asked for by name.
        let is_chapter = matches!(stretch.end, StretchEnd::Chapter(_));
        let first = if is_chapter || end <= start {
            bounds.start
        } else {
            start
        };
        let start = sentence_start(words, ebook.moved(end, -length)).max(first);
        if start >= place.limit {
            return Err(self.within_margin(place));
        }
        if start >= end {
            return Err(Error::not_found(
                "No words of the book come before this place.",
            ));
        }
        Ok((start..end, place))
    }

    /// Finds chapters among the ebook's own, or else among the recording's.
    fn chapter_offsets(
        &self,
        ebook: &Ebook,
        typed: &str,
        place: Place,
        time_limit: f64,
    ) -> Result<Range<usize>> {
        let text = &ebook.text;
        let [open, begun] = [place.limit, place.likely].map(|offset| text.chapters_before(offset));
        let is_whole = place.limit == text.end();
        let own = OpenChapters::new(text.contents(), open, begun, is_whole).find(typed);
        // A shop's "Chapter 6" must not stand in for a chapter 6 that the ebook has later.
        let is_later = || text.contents().resolve(Some(typed), None).is_ok();
        match (own, &self.audio) {
            (Err(error), Some(audio))
                if error.code == Code::NotFound && ebook.is_timed && !is_later() =>
            {
                let read = ebook.timeline.seconds_until(text.speech_at(place.limit));
                let times = chapter_times(audio, typed, read.max(time_limit));
                let times = times.map_err(|_| error)?;
                let offset = |time| sentence_start(text.words(), ebook.offset_at(time));
                Ok(offset(times.start)..offset(times.end))
            }
            (own, _) => {
                let own = own?;
                let chapter = |offset| text.chapters().nth(offset).unwrap_or_default();
                Ok(chapter(own.start).start..chapter(own.end - 1).end)
            }
        }
    }

    async fn read_transcript(&self, audio: &Audio, stretch: Stretch<'_>) -> Result<Excerpt> {
        let limit = self.time_limit(stretch.spoilers);
        if limit == 0.0 {
            return Err(self.closed());
        }
        let length = stretch.length();
        let up_to = |end: f64| 0.0..if end == 0.0 { length } else { end };
        let bounds = match stretch.end {
            StretchEnd::Chapter(typed) => chapter_times(audio, typed, limit)?,
            StretchEnd::Time(seconds) if seconds - length >= limit => return Err(after_place()),
            StretchEnd::Time(seconds) => up_to(seconds),
            StretchEnd::Place => up_to(audio.position()),
        };
        let end = bounds.end.min(limit).min(audio.recording.duration());
        let size = (stretch.page_bytes as f64 / MAX_BYTES_PER_SECOND).min(MAX_STRETCH_SECONDS);
        let (page, num_pages) = stretch.page_of((end - length).max(bounds.start)..end, size)?;
        let transcript = (self.reader).transcribe(&audio.recording, page.clone(), limit);
        let text = transcript.await?.text();
        let contents = audio.contents();
        let chapter = |end| ChapterName::of(&contents, audio.chapters_before(end).checked_sub(1)?);
        Ok(Excerpt {
            text,
            source: Source::Transcript,
            chapters: [page.start.next_up(), page.end].map(chapter),
            times: Some(page),
            margin: None,
            num_pages,
        })
    }
}

fn after_place() -> Error {
    spoiler("The listener has not reached this time")
}

/// Finds chapters among those of the recording that begin before the time `limit`.
fn chapter_times(audio: &Audio, typed: &str, limit: f64) -> Result<Range<f64>> {
    let [open, begun] = [limit, audio.position()].map(|time| audio.chapters_before(time));
    let found =
        OpenChapters::new(audio.contents(), open, begun, limit.is_infinite()).find(typed)?;
    let start = |offset: usize| (audio.chapters.get(offset)).map_or(f64::INFINITY, |it| it.start);
    Ok(start(found.start)..start(found.end))
}
