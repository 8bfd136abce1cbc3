//! Reads a provider's `verbose_json` as phrases of a few seconds.

use serde::Deserialize;

use super::transcript::Segment;
use crate::strings::collapse_spaces;

/// A clip has a few thousand bytes of text, so a reply with more than this is no transcript of one.
const MAX_TEXT_BYTES: usize = 30_000;
/// A phrase ends at the first punctuation after the shorter time, or else at the longer.
const MIN_PHRASE_SECONDS: f64 = 1.5;
const MAX_PHRASE_SECONDS: f64 = 6.0;
/// Chinese and Japanese have no space after these.
const FULL_WIDTH_STOPS: [char; 5] = ['。', '，', '、', '！', '？'];

#[derive(Deserialize)]
struct Verbose {
    segments: Vec<Segment>,
    words: Option<Vec<Word>>,
}

/// OpenAI gives a word without its punctuation, so only its times and its length are used.
#[derive(Deserialize)]
struct Word {
    word: String,
    start: f64,
    end: f64,
}

/// Returns `None` if `json` is not a transcript with times.
pub(super) fn segments_of(json: &[u8]) -> Option<Vec<Segment>> {
    // whisper.cpp can cut a character in two.
    let reply: Verbose = serde_json::from_str(&String::from_utf8_lossy(json)).ok()?;
    let segments = with_whole_words(reply.segments);
    let text = Vec::from_iter(segments.iter().map(|segment| &*segment.text)).join(" ");
    if text.len() > MAX_TEXT_BYTES {
        return None;
    }
    let words = reply.words.unwrap_or_default();
    let word_letters: usize = words.iter().map(|word| letters(&word.word)).sum();
    let mut segments = match word_letters == letters(&text) {
        true => phrases(&text, &words),
        false => segments,
    };
    for segment in &mut segments {
        segment.text = collapse_spaces(&segment.text);
    }
    segments.retain(|segment| letters(&segment.text) > 0);
    Some(segments)
}

/// whisper.cpp wraps segments at 60 characters, even inside a word. Whisper starts a word with a space.
fn with_whole_words(mut segments: Vec<Segment>) -> Vec<Segment> {
    let starts_word = |segment: &Segment| segment.text.starts_with(' ');
    if segments.iter().filter(|one| starts_word(one)).count() * 2 >= segments.len() {
        segments.dedup_by(|next, previous| {
            if !starts_word(next) {
                previous.text += &next.text;
                previous.end = next.end;
            }
            !starts_word(next)
        });
    }
    segments
}

/// Divides `text` between its words. Both must have the same number of letters.
fn phrases(text: &str, words: &[Word]) -> Vec<Segment> {
    let mut phrases = Vec::new();
    let mut open: Option<Segment> = None;
    let mut rest = text;
    for word in words.iter().filter(|word| letters(&word.word) > 0) {
        let next_word = rest
            .match_indices(char::is_alphanumeric)
            .nth(letters(&word.word));
        let (spoken, _) = rest.split_at(next_word.map_or(rest.len(), |(at, _)| at));
        // A quotation mark after a space belongs to the next word.
        let stem = spoken
            .trim_end_matches(|c: char| !c.is_alphanumeric())
            .len();
        let space = spoken[stem..].find(' ').filter(|_| next_word.is_some());
        let (spoken, after) = rest.split_at(space.map_or(spoken.len(), |at| stem + at));
        rest = after;
        let phrase = open.get_or_insert(Segment {
            start: word.start,
            end: word.end,
            text: String::new(),
        });
        phrase.text += spoken;
        phrase.end = word.end;
        let longest = match spoken.len() > stem {
            true => MIN_PHRASE_SECONDS,
            false => MAX_PHRASE_SECONDS,
        };
        let may_end = space.is_some() || spoken.ends_with(FULL_WIDTH_STOPS);
        if may_end && phrase.end - phrase.start >= longest {
            phrases.extend(open.take());
        }
    }
    phrases.extend(open);
    phrases
}

fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphanumeric()).count()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(reply: &Value) -> Vec<(f64, f64, String)> {
        let segments = segments_of(reply.to_string().as_bytes()).unwrap();
        Vec::from_iter(segments.into_iter().map(|s| (s.start, s.end, s.text)))
    }

    /// Returns one long segment, and its words at one a second.
    fn with_words(text: &str, words: &str) -> Value {
        let word = |(word, at): (&str, u32)| json!({"word": word, "start": at, "end": at + 1});
        let words = Vec::from_iter(words.split(' ').zip(0..).map(word));
        json!({"segments": [{"start": 0, "end": 30, "text": text}], "words": words})
    }

    #[test]
    fn a_long_segment_is_divided_by_the_times_of_words_that_lack_its_punctuation() {
        let text = " Well, don't go. \"A well-known one two three four five six.\"";
        let words = "Well don't go A well known one two three four five six";
        let expected = [
            (0.0, 3.0, "Well, don't go.".into()),
            (3.0, 9.0, "\"A well-known one two three".into()),
            (9.0, 12.0, "four five six.\"".into()),
        ];
        assert_eq!(read(&with_words(text, words)), expected);
        let japanese = read(&with_words(
            "猫である。名前はない。",
            "猫 である 名前 はない",
        ));
        assert_eq!(japanese[1], (2.0, 4.0, "名前はない。".into()));
    }

    #[test]
    fn words_that_differ_from_the_text_are_ignored() {
        let reply = with_words(" One, two, three.", "One two");
        assert_eq!(read(&reply), [(0.0, 30.0, "One, two, three.".into())]);
    }

    #[test]
    fn a_word_that_whisper_cpp_has_wrapped_is_joined() {
        let segment = |(text, at): (&str, u32)| json!({"start": at, "end": at + 1, "text": text});
        let reply = |texts: [&str; 3]| json!({"segments": Vec::from_iter(texts.into_iter().zip(0..).map(segment))});
        let expected = [(0.0, 2.0, "said Filby.".into()), (2.0, 3.0, "Yes".into())];
        assert_eq!(read(&reply([" said Fil", "by.", " Yes"])), expected);
        assert_eq!(read(&reply(["A server", "that trims", "spaces"])).len(), 3);
    }

    #[test]
    fn silence_is_a_transcript_and_text_without_times_is_not() {
        assert_eq!(read(&json!({"segments": [], "words": null})), []);
        assert!(segments_of(br#"{"text": "Hello."}"#).is_none());
    }
}
