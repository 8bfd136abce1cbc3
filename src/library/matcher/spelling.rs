//! Finds a sequence of tokens in a line, and tells a typing error from another word.

use std::ops::Range;

use strsim::osa_distance;

use crate::library::normalize::{
    count_letters, is_unspaced_script, is_within_edits, shares_an_end,
};
use crate::library::title::line::Line;

/// How closely two spellings match, closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    /// An error that seldom makes another word.
    Typo,
    /// An error that may make another word. It counts as a typo if the author, or a long title,
    /// confirms the match.
    Plausible,
    /// A difference that is as likely to be another word: "Last Night" for "Last Light".
    Doubtful,
}

/// The pairs of letters in a text, hashed, so that two texts are compared in a few instructions.
#[derive(Clone, Copy)]
pub(super) struct Bigrams([u64; 4]);

impl Bigrams {
    pub(super) fn of(key: &str) -> Self {
        let mut bits = [0; 4];
        for (a, b) in key.chars().zip(key.chars().skip(1)) {
            let hash = (u32::from(a) << 11 ^ u32::from(b)).wrapping_mul(0x9e37_79b1) >> 24;
            bits[hash as usize / 64] |= 1 << (hash % 64);
        }
        Self(bits)
    }

    pub(super) fn pairs(self) -> u32 {
        self.0.iter().map(|bits| bits.count_ones()).sum()
    }

    pub(super) fn pairs_not_in(self, other: Self) -> u32 {
        let missing = self.0.iter().zip(other.0).map(|(own, other)| own & !other);
        missing.map(u64::count_ones).sum()
    }
}

pub(super) fn allowed_errors(letters: usize) -> usize {
    match letters {
        0..4 => 0,
        4..10 => 1,
        10..20 => 2,
        _ => 3,
    }
}

/// Returns the runs of `line` that are `key`, but for the typing errors that its length allows.
pub(super) fn runs_like<'a>(line: &'a Line, key: &'a str) -> impl Iterator<Item = Range<usize>> {
    let allowed = allowed_errors(count_letters(key));
    let slack = allowed * key.chars().next().map_or(1, char::len_utf8);
    let digits = |text: &'a str| text.bytes().filter(u8::is_ascii_digit);
    let runs = line.runs_of_length(key.len().saturating_sub(slack)..=key.len() + slack);
    runs.filter(move |run| {
        let typed = line.key(run.clone());
        shares_an_end(typed, key)
            && is_within_edits(typed, key, allowed)
            && digits(typed).eq(digits(key))
    })
}

/// Returns the runs of `line` that spell the tokens `wanted` of `source`, closest first.
pub(super) fn find(line: &Line, source: &Line, wanted: Range<usize>) -> Vec<(Fit, Range<usize>)> {
    let key = source.key(wanted.clone());
    let fit_of = |run: Range<usize>| {
        let fit = match line.tokens(run.clone()).zip(source.tokens(wanted.clone())) {
            _ if line.key(run.clone()) == key => Fit::Exact,
            _ if run.len() != wanted.len() => Fit::Doubtful,
            pairs => pairs
                .map(|(typed, word)| fit(typed, word, wanted.len()))
                .max()?,
        };
        Some((fit, run))
    };
    let mut found = Vec::from_iter(runs_like(line, key).filter_map(fit_of));
    found.sort_by_key(|(fit, _)| *fit);
    found
}

fn fit(typed: &str, word: &str, words_in_title: usize) -> Fit {
    if typed == word {
        return Fit::Exact;
    }
    let letters = |text: &str| Vec::from_iter(text.chars());
    let (a, b) = (letters(typed), letters(word));
    let length = a.len().max(b.len());
    let errors = osa_distance(typed, word);
    let same_after = |change: fn(&mut Vec<char>)| {
        let (mut a, mut b) = (a.clone(), b.clone());
        change(&mut a);
        change(&mut b);
        a == b
    };
    let is_swap_or_double = same_after(|word| word.sort_unstable()) || same_after(Vec::dedup);
    // Another ending is another form of the word: "Foundations", "Martians".
    let has_other_ending = a.last() != b.last() && !is_swap_or_double;
    // Another consonant often makes another word: "Necromancer", "The Strangler".
    let consonants = |word: &[char]| Vec::from_iter(word.iter().copied().filter_map(consonant));
    let sounds_the_same =
        consonants(&a) == consonants(&b) || (a.len() < b.len() && words_in_title > 1);
    let keeps_consonants = a
        .iter()
        .zip(&b)
        .all(|(a, b)| consonant(*a) == consonant(*b));
    match errors {
        _ if typed.starts_with(is_unspaced_script) || word.starts_with(is_unspaced_script) => {
            Fit::Doubtful
        }
        // In a short word, only a swap of vowels is safe: "Files" is not "Flies".
        1 if is_swap_or_double && (length >= 6 || (words_in_title > 1 && keeps_consonants)) => {
            Fit::Typo
        }
        2 if length >= 7 && same_after(Vec::dedup) => Fit::Typo,
        1 if is_swap_or_double => Fit::Plausible,
        // From Hebrew on, scripts write few vowels as letters, so another letter is another word.
        _ if a[0] >= '\u{590}' && a.len() == b.len() => Fit::Doubtful,
        _ if a[0] != b[0] => Fit::Doubtful,
        1 if length >= 7 && !has_other_ending && sounds_the_same => Fit::Typo,
        1 if length >= 6 || (length >= 4 && a.len() != b.len()) => Fit::Plausible,
        1 if words_in_title >= 5 || (words_in_title == 4 && keeps_consonants) => Fit::Plausible,
        2 if length >= 9 && !has_other_ending && words_in_title > 1 => Fit::Plausible,
        _ => Fit::Doubtful,
    }
}

/// Maps the consonants that people confuse, because they sound alike, to one letter.
fn consonant(letter: char) -> Option<char> {
    match letter {
        'a' | 'e' | 'i' | 'o' | 'u' | 'y' | 'а' | 'е' | 'и' | 'о' | 'я' => None,
        'c' | 'k' | 'z' => Some('s'),
        other => Some(other),
    }
}
