//! Where a move by words leads: to a passage, or from one of the ebook and the audio to the other.

use std::ops::Range;

use memchr::memmem;

use super::book::Book;
use super::boundaries::{with_context, word_start};
use super::place::{Spoilers, rounded_duration};
use super::search::{Query, Spelling};
use super::timed_text::TimedText;
use crate::abs::Id;
use crate::error::{Candidate, Code, Error, Result};
use crate::library::is_unspaced_script;
use crate::strings::collapse_spaces;

/// Fewer words than this are looked for only before the place. Otherwise a move to "dies" would
/// show whether, and when, somebody does.
const MIN_WORDS_AHEAD: usize = 3;
const MAX_CANDIDATES: usize = 5;
/// Each pin is nearer to the passage than the last, until one is this near.
const MAX_PINS: usize = 3;
const NEAR_PIN_SECONDS: f64 = 12.0;
/// A pin ends this long after the estimate, so that the passage is likely to be inside it.
const PIN_LEAD_SECONDS: f64 = 10.0;
const PHRASE_WORDS: usize = 5;
/// The phrase is chosen from this many bytes before the place.
const PHRASE_REACH: usize = 600;
const UNSPACED_PHRASE_CHARS: usize = 10;

pub struct AudioDestination {
    pub seconds: f64,
    /// By how many seconds it may be off, if it is an estimate.
    pub margin: Option<f64>,
    /// The book's words that were taken for a passage.
    pub words: Option<String>,
}

pub struct EbookDestination {
    /// The item, the location and the fraction to save. A supplementary ebook has no position.
    pub saved: Option<(Id, String, f64)>,
    /// Words at the place, to search for on an e-reader.
    pub phrase: String,
    pub margin: Option<f64>,
}

impl Book<'_> {
    /// Finds the one passage that has these words.
    pub async fn find_passage(&mut self, typed: &str) -> Result<AudioDestination> {
        let query = Query::new(typed)?;
        let spoilers = match query.num_words() {
            MIN_WORDS_AHEAD.. => Spoilers::Allowed,
            _ => Spoilers::Withheld,
        };
        let place = self.place(0, Spoilers::Withheld).await;
        let audio = self.audio.as_ref().ok_or_else(no_recording)?;
        if let (Some(ebook), Some(place)) = (self.ebook.as_ref().filter(|it| it.is_timed), place) {
            let Range { start, mut end } = ebook.extent();
            if spoilers == Spoilers::Withheld {
                end = place.limit.clamp(start, end);
            }
            let text = &ebook.text.words()[start..end];
            let open = place.limit.saturating_sub(start);
            let seconds_at = |offset| ebook.seconds_at(start + offset);
            let found = only_match(&query, text, Spelling::Edited, open, seconds_at)?;
            let words = Some(text[found.clone()].into());
            let destination = self.time_of(start + found.start).await?;
            return Ok(AudioDestination {
                words,
                ..destination
            });
        }
        let limit = self.time_limit(spoilers);
        let stored = TimedText::stored(self.reader.ports, &audio.recording, limit).await?;
        if stored.text.is_empty() && !self.reader.can_transcribe() {
            return Err(self.no_source());
        }
        let seconds_at = |offset| stored.seconds_at(offset);
        let found = only_match(&query, &stored.text, Spelling::Transcribed, 0, seconds_at);
        let found = found.map_err(|mut error| {
            error.message += " Only the stretches that read_book has transcribed were searched.";
            error
        })?;
        Ok(AudioDestination {
            seconds: seconds_at(found.start).floor(),
            margin: None,
            words: Some(stored.text[found].into()),
        })
    }

    /// Returns the time of the user's position in the ebook.
    pub async fn ebook_position_in_audio(&mut self) -> Result<AudioDestination> {
        self.check_has_both()?;
        let offset = self.ebook.as_ref().and_then(|ebook| ebook.read_up_to());
        let offset = offset.ok_or_else(|| {
            Error::invalid(
                "Audiobookshelf has no position in the chapters of this ebook. Its own reader \
                 saves one. From any other reader, give some words of the page as passage.",
            )
        })?;
        let position = self.audio.as_ref().map_or(0.0, |audio| audio.position());
        if self.is_where_to_ebook_leads(offset) {
            let note = "The ebook is still where to_ebook puts it, so the audio stays where it is.";
            self.notes.push(note.into());
            return Ok(AudioDestination {
                seconds: position,
                margin: None,
                words: None,
            });
        }
        let destination = self.time_of(offset).await?;
        let back = Some(position - destination.seconds).filter(|back| *back > NEAR_PIN_SECONDS);
        self.notes.extend(back.map(|back| {
            let back = rounded_duration(back);
            format!("The ebook was behind the audio, so this went back by {back}.")
        }));
        Ok(destination)
    }

    /// True if the reader has not moved from the estimate that is short of the audio's position.
    fn is_where_to_ebook_leads(&self, offset: usize) -> bool {
        self.ebook.as_ref().is_some_and(|ebook| {
            let place = self.estimated_audio_place(ebook);
            place.reached > 0
                && ebook.text.location_at(place.reached) == ebook.text.location_at(offset)
        })
    }

    /// Returns the place in the ebook that the user has surely reached in the audio.
    pub async fn audio_position_in_ebook(&mut self) -> Result<EbookDestination> {
        self.check_has_both()?;
        if self.audio.as_ref().is_none_or(|it| it.position() == 0.0) {
            return Err(Error::invalid("The audio has not been started."));
        }
        let (Some(place), Some(ebook)) = (self.audio_place().await, &self.ebook) else {
            return Err(self.no_source());
        };
        let saved = (ebook.progress_item.clone()).zip(ebook.text.location_at(place.reached));
        let fraction = place.reached as f64 / ebook.text.end() as f64;
        Ok(EbookDestination {
            saved: saved.map(|(item, location)| (item, location.into(), fraction)),
            phrase: phrase_before(ebook.text.words(), place.reached),
            margin: place.margin,
        })
    }

    fn check_has_both(&self) -> Result<()> {
        match (&self.audio, &self.ebook) {
            (None, _) => Err(no_recording()),
            (_, Some(ebook)) if ebook.is_timed => Ok(()),
            _ => Err(Error::invalid(self.ebook_problem())),
        }
    }

    async fn time_of(&mut self, offset: usize) -> Result<AudioDestination> {
        let estimate = |book: &Self| {
            let ebook = book.ebook.as_ref().ok_or_else(|| book.no_source())?;
            // Half a word is of no use to a listener.
            let seconds = ebook.seconds_at(offset).floor();
            let margin = Some(ebook.timeline.margin_at(seconds));
            Ok::<_, Error>(AudioDestination {
                seconds,
                margin,
                words: None,
            })
        };
        let extent = self.ebook.as_ref().map(|ebook| ebook.extent());
        if extent.is_some_and(|extent| offset > extent.end) {
            return Err(Error::invalid(
                "This place comes after the recording's end.",
            ));
        }
        let length = (self.audio.as_ref()).map_or(0.0, |audio| audio.recording.duration());
        for _ in 0..MAX_PINS {
            let before = estimate(self)?.seconds;
            let end = (before + PIN_LEAD_SECONDS).min(length);
            let is_pinned = self.pin(end, end).await.is_some();
            if !is_pinned || (estimate(self)?.seconds - before).abs() < NEAR_PIN_SECONDS {
                break;
            }
        }
        estimate(self)
    }
}

fn no_recording() -> Error {
    Error::invalid("This book has no audio, so it has no positions.")
}

/// Returns the only match. An error shows only matches before the offset `open`.
fn only_match(
    query: &Query,
    text: &str,
    spelling: Spelling,
    open: usize,
    seconds_at: impl Fn(usize) -> f64,
) -> Result<Range<usize>> {
    let matches = query.find(text, spelling).matches;
    let candidate = |found: &Range<usize>| Candidate {
        id: None,
        name: text[with_context(&text[..open.min(text.len())], found, 0)]
            .trim()
            .into(),
        detail: Some(format!("current_time {:.0}", seconds_at(found.start))),
    };
    match &matches[..] {
        [only] => Ok(only.clone()),
        [] => Err(Error::not_found(
            "No passage has these words, so nothing was changed. Give five to ten words as the \
             book has them.",
        )),
        all => {
            let heard = all.iter().rev().filter(|found| found.end <= open);
            let message = "More than one passage has these words, so nothing was changed. Give \
                more of its words, or the current_time of a candidate.";
            let candidates = heard.take(MAX_CANDIDATES).map(candidate).collect();
            Err(Error::new(Code::Ambiguous, message).with_candidates(candidates))
        }
    }
}

/// Returns a few words shortly before `offset` that an e-reader will find once. They have no
/// punctuation, whose forms differ between a keyboard and a book.
fn phrase_before(text: &str, offset: usize) -> String {
    let recent = &text[word_start(text, offset.saturating_sub(PHRASE_REACH))..offset];
    let runs = recent.rsplit(|c: char| !c.is_alphanumeric() && c != ' ');
    let phrases = runs.flat_map(|run| {
        // A run that starts or ends inside "don't" has a piece of it for a word.
        let words = Vec::from_iter(run.split(' ').skip(1).filter(|word| !word.is_empty()));
        let letters = Vec::from_iter(run.chars().filter(|c| is_unspaced_script(*c)));
        let unspaced = letters
            .rchunks_exact(UNSPACED_PHRASE_CHARS)
            .map(String::from_iter);
        let spaced = words
            .windows(PHRASE_WORDS)
            .rev()
            .map(|words| words.join(" "));
        Vec::from_iter(spaced.chain(unspaced))
    });
    let lower_case = text.to_ascii_lowercase();
    let is_unique = |phrase: &String| {
        let phrase = phrase.to_ascii_lowercase();
        memmem::find_iter(lower_case.as_bytes(), &phrase)
            .take(2)
            .count()
            == 1
    };
    let last_words = || &text[word_start(text, offset.saturating_sub(PHRASE_WORDS * 8))..offset];
    let phrase = phrases.take(PHRASE_WORDS * 4).find(is_unique);
    phrase.unwrap_or_else(|| collapse_spaces(last_words()))
}
