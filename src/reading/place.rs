//! The listener's place in a book, which is the limit of what the model may see.

use super::book::Book;
use super::boundaries::{sentence_start, word_start};
use super::ebook::Ebook;
use super::pin::locate;
use super::timeline::Anchor;
use crate::error::Error;

/// This much audio is transcribed to find a time in the ebook.
const PIN_SECONDS: f64 = 20.0;
/// A word's time in a transcript may be this far off.
const PIN_SLACK: f64 = 3.0;
/// A pin is looked for within this many margins of the estimate, and at least this many seconds.
const SEARCHED_MARGINS: f64 = 3.0;
const MIN_SEARCHED_SECONDS: f64 = 600.0;
/// A finished recording that reads less of the text than this is of one book in an omnibus.
const MIN_SHARE_OF_WHOLE: f64 = 0.7;

#[derive(Clone, Copy, PartialEq)]
pub enum Spoilers {
    Withheld,
    Allowed,
}

/// Where the user is in the text, and how much of it is no spoiler.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The offset before which every word has been heard or read.
    pub reached: usize,
    /// The offset where the user most likely is.
    pub likely: usize,
    /// By how many seconds the place may be off, if `reached` stops short because of that.
    pub margin: Option<f64>,
    /// The offset before which the text is no spoiler: the further of what has been heard and what
    /// has been read, or in a finished book the end.
    pub limit: usize,
    /// The position in an ebook reader, if that is ahead of a recording that has been begun.
    read_ahead: Option<usize>,
}

impl Place {
    fn exact(offset: usize) -> Self {
        Self {
            reached: offset,
            likely: offset,
            margin: None,
            limit: offset,
            read_ahead: None,
        }
    }

    /// Says which of two positions was taken for the place.
    pub(super) fn reading_note(&self, ebook: &Ebook) -> Option<String> {
        Some(match self.read_ahead? {
            read if read == self.likely => {
                "The place is the position in the ebook, which is ahead of the audio.".into()
            }
            read => format!(
                "The place is the position in the audio. The ebook has been read further: for the \
                 words up to there, give at={:.0}.",
                ebook.seconds_at(read)
            ),
        })
    }
}

/// Returns "40 seconds" or "12 minutes".
pub(super) fn rounded_duration(seconds: f64) -> String {
    match seconds {
        ..100.0 => format!("{seconds:.0} seconds"),
        _ => format!("{:.0} minutes", seconds / 60.0),
    }
}

impl Book<'_> {
    /// Returns the place that the listener has reached in the recording, without a transcript.
    pub(super) fn estimated_audio_place(&self, ebook: &Ebook) -> Place {
        let position = self.audio.as_ref().map_or(0.0, |audio| audio.position());
        if position == 0.0 || !ebook.is_timed {
            return Place::exact(0);
        }
        let heard = ebook.text.offset_at(ebook.timeline.heard_by(position));
        // What comes before the recording's start has not been heard.
        let heard = if heard > ebook.extent().start {
            heard
        } else {
            0
        };
        Place {
            likely: ebook.offset_at(position),
            margin: Some(ebook.timeline.margin_at(position)),
            ..Place::exact(sentence_start(ebook.text.words(), heard))
        }
    }

    /// Returns the place that the listener has reached in the recording, as exactly as it can be had.
    pub(super) async fn audio_place(&mut self) -> Option<Place> {
        let position = self.audio.as_ref().map_or(0.0, |audio| audio.position());
        match self.pin(position, position).await {
            Some(offset) => Some(Place::exact(offset)),
            None => Some(self.estimated_audio_place(self.ebook.as_ref()?)),
        }
    }

    /// Returns the user's place, or `None` without an ebook. A transcript refines it only if the
    /// caller wants words up to an offset that the estimate does not already allow.
    pub(super) async fn place(&mut self, wanted: usize, spoilers: Spoilers) -> Option<Place> {
        let ebook = self.ebook.as_ref()?;
        let estimate = self.with_reading(self.estimated_audio_place(ebook), spoilers)?;
        if estimate.margin.is_none() || wanted <= estimate.limit {
            return Some(estimate);
        }
        let heard = self.audio_place().await?;
        self.with_reading(heard, spoilers)
    }

    /// Moves the place of the recording on by what has been read as an ebook, or finished.
    fn with_reading(&self, heard: Place, spoilers: Spoilers) -> Option<Place> {
        let ebook = self.ebook.as_ref()?;
        let (words, end) = (ebook.text.words(), ebook.text.end());
        let read = word_start(words, ebook.read_up_to().unwrap_or(0));
        // One record does not say which of its two positions moved last, but two records do.
        let updates = [
            ebook.progress.as_ref(),
            self.audio.as_ref().map(|it| &it.progress),
        ];
        let [read_at, heard_at] = updates.map(|progress| progress?.last_update);
        let is_reading = heard.likely == 0 || read_at > heard_at;
        let mut place = match read >= heard.likely && is_reading {
            true => Place::exact(read),
            false => heard,
        };
        place.limit = place.limit.max(read);
        place.read_ahead = (read > heard.likely && heard.likely > 0).then_some(read);
        let finished = self.finished_up_to(ebook);
        if place.likely == 0 {
            place = Place::exact(finished);
        }
        place.limit = match spoilers {
            Spoilers::Allowed => end,
            Spoilers::Withheld => place.limit.max(finished),
        };
        Some(place)
    }

    /// Returns the offset up to which the text is open because an item is finished.
    fn finished_up_to(&self, ebook: &Ebook) -> usize {
        let end = ebook.text.end();
        let is_separate = self.audio.is_none() || ebook.progress_item.as_ref() != Some(&self.item);
        if is_separate && ebook.progress.as_ref().is_some_and(|it| it.is_finished) {
            return end;
        }
        let Some(audio) = self.audio.as_ref().filter(|it| it.progress.is_finished) else {
            return 0;
        };
        let is_whole = ebook.extent().end as f64 >= end as f64 * MIN_SHARE_OF_WHOLE;
        if is_whole && !audio.is_part {
            end
        } else if ebook.is_timed {
            let heard = ebook.timeline.heard_by(audio.recording.duration());
            sentence_start(ebook.text.words(), ebook.text.offset_at(heard))
        } else {
            0
        }
    }

    /// The time after which the recording is a spoiler.
    pub(super) fn time_limit(&self, spoilers: Spoilers) -> f64 {
        match &self.audio {
            Some(audio) if spoilers == Spoilers::Withheld && !audio.progress.is_finished => {
                audio.position()
            }
            _ => f64::INFINITY,
        }
    }

    /// Transcribes the seconds before this time and anchors the timeline there. Returns the offset
    /// of the last words heard. No audio after the time `limit` is sent.
    pub(super) async fn pin(&mut self, seconds: f64, limit: f64) -> Option<usize> {
        let (audio, ebook) = (self.audio.as_ref()?, self.ebook.as_mut()?);
        if !ebook.is_timed || !self.reader.can_transcribe() || seconds <= 0.0 {
            return None;
        }
        let stretch = (seconds - PIN_SECONDS).max(0.0)..seconds;
        let transcript = self.reader.transcribe(&audio.recording, stretch, limit);
        let transcript = transcript.await.map_err(|error| {
            let note = format!("A transcript could not make the place exact. {error}");
            self.notes.retain(|other| *other != note);
            self.notes.push(note);
        });
        let transcript = transcript.ok()?;
        let heard = Vec::from_iter(transcript.words().filter(|(time, _)| *time < seconds));
        let reach = ebook.timeline.margin_at(seconds) * SEARCHED_MARGINS;
        let (likely, reach) = (ebook.offset_at(seconds), reach.max(MIN_SEARCHED_SECONDS));
        let searched = ebook.moved(likely, -reach)..ebook.moved(likely, reach);
        let ends = locate(&heard, &ebook.text.words()[searched.clone()])?;
        let [_, last] = ends.map(|(seconds, offset)| {
            let offset = word_start(ebook.text.words(), searched.start + offset);
            ebook.timeline.pin(Anchor {
                seconds,
                speech: ebook.text.speech_at(offset),
                slack: PIN_SLACK,
            });
            offset
        });
        Some(last)
    }

    /// Says what the margin of an estimated place does to the words just before it, if anything.
    pub(super) fn margin_note(&self, place: Place, effect: &str) -> Option<String> {
        let margin = rounded_duration(place.margin.filter(|_| place.limit < place.likely)?);
        let remedy = match self.reader.can_transcribe() {
            true => "",
            false => " With TRANSCRIPTION_URL set, the place would be exact.",
        };
        Some(format!(
            "The listener's place in the ebook is an estimate that may be off by {margin}, so \
             about that much before it {effect}.{remedy}"
        ))
    }

    /// The error for a stretch that has probably been heard, but not surely.
    pub(super) fn within_margin(&self, place: Place) -> Error {
        let note = self.margin_note(place, "cannot be shown without allow_spoilers=true");
        let message = format!("This is too near the place. {}", note.unwrap_or_default());
        Error::invalid(message.trim_end())
    }

    /// The error for a book of which nothing may be shown.
    pub(super) fn closed(&self) -> Error {
        let is_begun = self.audio.as_ref().is_some_and(|it| it.position() > 0.0);
        let is_placed = self.ebook.as_ref().is_none_or(|ebook| ebook.is_timed);
        match (is_begun, is_placed) {
            (true, false) => self.no_source(),
            (true, true) => {
                spoiler("The listener is too near the start to tell what they have heard")
            }
            (false, _) => spoiler("The user has not started this"),
        }
    }
}

/// The error for words that may lie after the place. `cause` must say nothing about them.
pub(super) fn spoiler(cause: &str) -> Error {
    Error::invalid(format!(
        "{cause}, and nothing after their place is shown. Set allow_spoilers=true only if the \
         user asks to see ahead."
    ))
}
