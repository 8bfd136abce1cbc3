//! How an audiobook is spoken, beyond its voice: speed, instructions and pronunciations.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::strings::{clip, collapse_spaces};
use crate::text::clean;

/// These models take the `instructions` field and do nothing with it.
const MODELS_WITHOUT_INSTRUCTIONS: [&str; 3] = ["tts-1", "kokoro", "piper"];

/// Two requests that mean the same have equal options.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SpeechOptions {
    /// `None` is the normal speed.
    pub speed: Option<f64>,
    pub instructions: Option<String>,
    /// Each word or phrase, with what is said in its place.
    pub pronunciations: BTreeMap<String, String>,
}

impl SpeechOptions {
    pub fn new(
        speed: Option<f64>,
        instructions: Option<&str>,
        pronunciations: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self> {
        let mut options = Self {
            speed: speed.filter(|speed| *speed != 1.0),
            instructions: instructions.map(collapse_spaces),
            pronunciations: BTreeMap::new(),
        };
        for (word, say) in pronunciations {
            let (word, say) = (clean(&word).replace('’', "'"), clean(&say));
            let quoted = clip(&word, 60);
            if word.is_empty() || !say.contains(char::is_alphanumeric) {
                let message = format!("pronunciations needs words to say for {quoted:?}.");
                return Err(Error::invalid(message));
            }
            let earlier = options.pronunciations.insert(word, say.clone());
            if earlier.is_some_and(|earlier| earlier != say) {
                let message = format!("pronunciations has two entries for {quoted:?}. Keep one.");
                return Err(Error::invalid(message));
            }
        }
        Ok(options)
    }

    pub(super) fn speed_factor(&self) -> f64 {
        self.speed.unwrap_or(1.0)
    }

    /// Fails if `model` is known to ignore the instructions, so that nobody pays for that.
    pub(super) fn check_model(&self, model: &str) -> Result<()> {
        let name = model.rsplit('/').next().unwrap_or(model).to_lowercase();
        let mut ignoring = MODELS_WITHOUT_INSTRUCTIONS.iter();
        if self.instructions.is_some() && ignoring.any(|known| name.starts_with(known)) {
            return Err(Error::invalid(format!(
                "The model {model} does not follow instructions. Leave them out, or choose a model \
                 that does, such as OpenAI's gpt-4o-mini-tts."
            )));
        }
        Ok(())
    }

    /// Returns `text` with the pronunciations in place. They match whole words, the longest first,
    /// and what they put in is not matched again.
    pub(super) fn pronounce(&self, text: &str) -> String {
        let mut entries = BTreeMap::<_, Vec<_>>::new();
        for entry @ (word, _) in &self.pronunciations {
            let initial = word.chars().next().map(lower);
            entries.entry(initial).or_default().push(entry);
        }
        let mut spoken = String::with_capacity(text.len());
        let (mut rest, mut before) = (text, None);
        while let Some(next) = rest.chars().next() {
            let candidates = entries.get(&Some(lower(next))).into_iter().flatten();
            let found = candidates
                .filter(|_| is_boundary(before, Some(next)))
                .filter_map(|(word, say)| Some((match_length(word, rest)?, say)))
                // Of two that are as long, the one with capitals comes first and is the more exact.
                .rev()
                .max_by_key(|(length, _)| *length);
            let (taken, after) = rest.split_at(found.map_or(next.len_utf8(), |(length, _)| length));
            spoken += found.map_or(taken, |(_, say)| say);
            (rest, before) = (after, taken.chars().last());
        }
        spoken
    }
}

/// Returns how many bytes at the start of `text` spell `word`. A small letter in `word` also matches
/// a capital, but not the other way round, so that "US" leaves "us" alone.
fn match_length(word: &str, text: &str) -> Option<usize> {
    let (mut rest, mut last) = (text.chars(), None);
    for wanted in word.chars() {
        let is_wanted = |c: &char| *c == wanted || lower(*c) == wanted;
        last = Some(rest.next().filter(is_wanted)?);
    }
    is_boundary(last, rest.clone().next()).then(|| text.len() - rest.as_str().len())
}

fn lower(c: char) -> char {
    match c {
        '’' => '\'',
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}

/// Returns false between two letters of one word. In scripts without spaces between a word and
/// what follows it, a word may end anywhere.
fn is_boundary(before: Option<char>, after: Option<char>) -> bool {
    let is_in_word = |c: char| {
        // Thai and Lao; kana and Han; Hangul.
        let has_no_spaces =
            matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}');
        c.is_alphanumeric() && !has_no_spaces
    };
    !(before.is_some_and(is_in_word) && after.is_some_and(is_in_word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(entries: &[(&str, &str)]) -> Result<SpeechOptions> {
        let entries = entries.iter().map(|&(word, say)| (word.into(), say.into()));
        SpeechOptions::new(None, None, entries)
    }

    #[test]
    fn a_pronunciation_replaces_whole_words_once() {
        let options = options(&[
            ("siobhan", "Shivawn"),
            ("US", "you ess"),
            ("St.", "Saint"),
            ("St. John", "Sinjin"),
            ("Sinjin", "never"),
            ("d'Arc", "dark"),
            ("nice", "pleasant"),
            ("Nice", "Neece"),
            ("C++", "see plus plus"),
            ("東海林", "しょうじ"),
        ]);
        let options = options.unwrap();
        for (text, spoken) in [
            (
                "SIOBHAN and Siobhan’s Siobhans",
                "Shivawn and Shivawn’s Siobhans",
            ),
            ("The US told us of USB.", "The you ess told us of USB."),
            ("St. John left St. Ives.", "Sinjin left Saint Ives."),
            (
                "Jeanne d’Arc likes C++.",
                "Jeanne dark likes see plus plus.",
            ),
            (
                "Nice is nice, like Venice.",
                "Neece is pleasant, like Venice.",
            ),
            ("あの東海林さん", "あのしょうじさん"),
        ] {
            assert_eq!(options.pronounce(text), spoken);
        }
    }

    #[test]
    fn requests_that_mean_the_same_are_equal_and_unclear_ones_are_refused() {
        let normal = SpeechOptions::new(Some(1.0), None, []).unwrap();
        assert!(normal == SpeechOptions::default());
        let (a, b) = (("a", "one"), ("b", "two"));
        assert!(options(&[a, b]).unwrap() == options(&[b, (" a ", "one"), a]).unwrap());
        assert!(options(&[a, ("a", "two")]).is_err() && options(&[("a", "-")]).is_err());
    }
}
