//! Tells from a reply's length whether the provider left words out.

use serde::{Deserialize, Serialize};

const ORDINARY_MILLISECONDS_PER_LETTER: u64 = 80;
/// Faster speech must have left words out. A brisk voice takes about 60 ms, and this allows for a
/// provider that is set to twice that speed.
const MIN_MILLISECONDS_PER_LETTER: u64 = 30;
/// In a shorter text, pauses decide the length more than the words do.
const MIN_LETTERS_TO_COMPARE: u64 = 300;

/// How long a voice took for some text.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Pace {
    letters: u64,
    milliseconds: u64,
}

impl Pace {
    /// Returns true if `milliseconds` is too short for `words` in this voice, or in any that was
    /// asked for `speed`. A provider may ignore a request to slow down.
    pub(super) fn is_too_short(self, words: &str, milliseconds: u64, speed: f64) -> bool {
        let at_normal_speed = (milliseconds as f64 * speed.max(1.0)) as u64;
        at_normal_speed < letters(words) * MIN_MILLISECONDS_PER_LETTER
            || self.is_under_half(words, milliseconds)
    }

    /// Returns true if `milliseconds` is less than half of what `words` take at this pace.
    pub(super) fn is_under_half(self, words: &str, milliseconds: u64) -> bool {
        let letters = letters(words);
        let expected = (letters * self.milliseconds).checked_div(self.letters);
        let expected = expected.filter(|_| letters >= MIN_LETTERS_TO_COMPARE);
        expected.is_some_and(|expected| milliseconds < expected / 2)
    }

    /// Adds a sample if it is prose. Numbers, symbols, capitals that are spelled out and the pauses
    /// of a list all take longer, and would make the prose after them seem too short.
    pub(super) fn record(&mut self, words: &str, milliseconds: u64) {
        let letters = letters(words);
        let is_slow = |c: &char| *c != ' ' && (!c.is_alphabetic() || c.is_uppercase());
        let slow = words.chars().filter(is_slow).count() as u64;
        if letters >= MIN_LETTERS_TO_COMPARE && slow * 6 <= letters {
            self.letters += letters;
            self.milliseconds += milliseconds;
        }
    }
}

/// Estimates how long an ordinary voice takes for `words`.
pub fn ordinary_milliseconds(words: &str) -> u64 {
    letters(words) * ORDINARY_MILLISECONDS_PER_LETTER
}

/// Returns the length of `words` in letters and digits. A character that is a whole syllable counts
/// as two.
fn letters(words: &str) -> u64 {
    let weight = |c: char| match c {
        // Ethiopic; kana and Han; Hangul; more Han.
        '\u{1200}'..='\u{137f}'
        | '\u{3040}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}'
        | '\u{20000}'..='\u{3ffff}' => 2,
        _ => 1,
    };
    let spoken = words.chars().filter(|c| c.is_alphanumeric());
    spoken.map(weight).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sentences, each with an estimate of the milliseconds that it takes at an ordinary speed.
    const SENTENCES: [(&str, u64); 7] = [
        ("The ferry left the quay before the morning came. ", 2900),
        ("Паром отошёл от причала ещё до рассвета. ", 2700),
        ("غادرت العبارة الرصيف قبل طلوع الفجر. ", 3000),
        ("सुबह होने से पहले नाव घाट से चली गई। ", 2600),
        ("渡船在天亮之前就离开了码头。", 2900),
        ("夜が明ける前に船は岸を離れました。", 2800),
        ("배는 날이 밝기 전에 부두를 떠났다. ", 2500),
    ];

    #[test]
    fn whole_speech_passes_in_any_script_at_twice_the_speed_and_a_quarter_of_it_does_not() {
        for (sentence, milliseconds) in SENTENCES {
            let (words, ordinary) = (sentence.repeat(30), milliseconds * 30);
            let is_too_short = |length| Pace::default().is_too_short(&words, length, 1.0);
            let lengths = [ordinary * 4, ordinary, ordinary / 2, ordinary / 4];
            assert_eq!(
                lengths.map(is_too_short),
                [false, false, false, true],
                "{sentence}"
            );
        }
    }

    #[test]
    fn a_voice_is_held_to_its_own_pace_across_scripts() {
        for speed in [1, 2] {
            for (first, first_milliseconds) in SENTENCES {
                let mut pace = Pace::default();
                pace.record(&first.repeat(30), first_milliseconds * 30 / speed);
                assert!(pace.is_too_short(&first.repeat(30), first_milliseconds * 14 / speed, 1.0));
                for (next, milliseconds) in SENTENCES {
                    assert!(!pace.is_too_short(&next.repeat(30), milliseconds * 30 / speed, 1.0));
                }
            }
        }
    }

    #[test]
    fn a_slow_table_or_title_does_not_count_against_the_prose_after_it() {
        let (prose, milliseconds) = SENTENCES[0];
        let mut pace = Pace::default();
        pace.record("One.", 2000);
        pace.record(&"1987 23,456\n".repeat(100), 500_000);
        pace.record(&"BBC NHS FBI ".repeat(100), 300_000);
        assert!(!pace.is_too_short(&prose.repeat(30), milliseconds * 30, 1.0));
    }
}
