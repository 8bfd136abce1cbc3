//! Normalizes names and words, so that different spellings compare as equal.

use std::borrow::Cow;
use std::mem::replace;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const MIN_SIMILARITY: f64 = 0.5;
/// The most that [`errors_in_word`] returns.
pub(super) const MAX_ERRORS_IN_WORD: usize = 2;
/// These words may follow the name of a series, and are removed from the end inwards. Audible lists
/// the dramatizations of a series as a series of their own.
#[rustfmt::skip]
const SERIES_SUFFIXES: &[&str] = &[
    " editions", " edition", " adaptations", " adaptation", " dramatized", " dramatised", " full cast",
    " unabridged", " abridged", " the", " series", " trilogy", " saga", " novels", " books", " reihe",
];

/// Returns [`words`] without the spaces, so that "H. G. Wells" equals "HG Wells".
pub fn fold(name: &str) -> String {
    let mut folded = words(name);
    folded.retain(|c| c != ' ');
    folded
}

/// Returns the words of a text in lower case, without accents or punctuation, one space apart. A
/// text that has none is kept as it is.
pub fn words(text: &str) -> String {
    let letters = letters(text);
    let mut words = String::with_capacity(letters.len());
    let mut rest = &*letters;
    loop {
        let plain;
        (plain, rest) = rest.split_at(leading_plain_words(rest));
        words.push_str(plain);
        let Some(c) = rest.chars().next() else { break };
        rest = &rest[c.len_utf8()..];
        let is_open = !words.is_empty() && !words.ends_with(' ');
        match c {
            _ if is_letter(c) => words.push(c),
            '\'' => {}
            '&' => words.push_str(if is_open { " and " } else { "and " }),
            // "20,000" is "20000", but "1.5" is not "15".
            '.' | ',' if ends_in_digit(&words) && leading_digits(rest) == 3 => {}
            '.' | ',' | '-' | '/' | '–' if ends_in_digit(&words) && leading_digits(rest) > 0 => {
                words.push('.');
            }
            // "C++" is not "C#".
            '+' | '#' if is_open && !ends_in_digit(&words) && !rest.starts_with(is_letter) => {
                words.push(c);
            }
            _ if is_open => words.push(' '),
            _ => {}
        }
    }
    words.truncate(words.trim_end().len());
    words.make_ascii_lowercase();
    if words.is_empty() {
        text.trim().to_owned()
    } else {
        words
    }
}

/// Returns the length of the ASCII words, each with at most one space after it, that begin `text`.
fn leading_plain_words(text: &str) -> usize {
    let mut may_be_space = false;
    let end = text.bytes().position(|byte| {
        let is_in_word = byte.is_ascii_alphanumeric();
        // Without branches, because the lengths of words cannot be predicted.
        !(is_in_word | (replace(&mut may_be_space, is_in_word) & (byte == b' ')))
    });
    end.unwrap_or(text.len())
}

/// Returns true for a character that is part of a word. The combining marks that are left, as in
/// Devanagari, Thai and kana, count because they tell words apart.
fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c))
}

fn ends_in_digit(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit())
}

fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Normalizes each letter to one spelling, except for the case of ASCII letters.
fn letters(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    // One curly apostrophe must not send a whole description through Unicode normalization.
    let each = text.split_inclusive(' ').map(|word| match word.is_ascii() {
        true => Cow::from(word),
        false => unicode_letters(word).into(),
    });
    String::from_iter(each).into()
}

fn unicode_letters(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    // These two would decompose into "TM" and a space.
    let kept = text.chars().filter(|c| !matches!(c, '™' | '´'));
    for c in kept.nfkd().flat_map(char::to_lowercase) {
        match c {
            // й, ў and ї are letters of their own.
            '\u{306}' if letters.ends_with(['и', 'у']) => letters.push(c),
            '\u{308}' if letters.ends_with('і') => letters.push(c),
            _ if is_optional(c) => {}
            'ß' => letters.push_str("ss"),
            'æ' => letters.push_str("ae"),
            'œ' => letters.push_str("oe"),
            'þ' => letters.push_str("th"),
            'ø' => letters.push('o'),
            'ł' => letters.push('l'),
            'đ' | 'ð' => letters.push('d'),
            'ħ' => letters.push('h'),
            'ı' => letters.push('i'),
            'ς' => letters.push('σ'),
            '’' | '‘' | 'ʼ' | 'ʻ' => letters.push('\''),
            // Katakana as hiragana.
            'ァ'..='ヶ' => letters.extend(char::from_u32(u32::from(c) - 0x60)),
            _ => letters.push(c),
        }
    }
    letters.nfc().collect()
}

/// Returns true for a character that writers can leave out without changing the word.
fn is_optional(c: char) -> bool {
    match c {
        // Accents, and marks on symbols.
        '\u{300}'..='\u{36f}' | '\u{1dc0}'..='\u{1dff}' | '\u{20d0}'..='\u{20ff}' => true,
        // Hebrew and Arabic vowel points, and the Arabic stretch.
        '\u{591}'..='\u{5c7}' => is_combining_mark(c),
        '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}' => true,
        // Soft hyphen, joiners, direction marks and variation selectors.
        '\u{ad}' | '\u{200c}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' => true,
        _ => false,
    }
}

/// Returns true if `c` is of a script whose words no spaces mark, or in which it is a whole
/// syllable.
pub fn is_unspaced_script(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{d7af}' | '\u{20000}'..='\u{3ffff}')
}

/// Returns true if two words differ by no more typing errors than their length allows.
pub(super) fn is_alike(typed: &str, word: &str) -> bool {
    if typed == word {
        return true;
    }
    if typed.len().abs_diff(word.len()) > 2 * MAX_ERRORS_IN_WORD || !shares_an_end(typed, word) {
        return false;
    }
    let allowed = errors_in_word(count_letters(typed).max(count_letters(word)));
    allowed > 0
        && typed.len().abs_diff(word.len()) <= 2 * allowed
        && !typed.bytes().any(|byte| byte.is_ascii_digit())
        && is_within_edits(typed, word, allowed)
}

/// Counts characters. For a word, this loop is quicker than the standard library's.
pub(super) fn count_letters(word: &str) -> usize {
    word.chars().fold(0, |count, _| count + 1)
}

/// Returns how many typing errors [`is_alike`] allows, given the letters in the longer word.
pub(super) fn errors_in_word(length: usize) -> usize {
    usize::from(length >= 4) + usize::from(length >= 8)
}

/// Returns true if [`strsim::osa_distance`] is at most `edits`.
pub(super) fn is_within_edits(a: &str, b: &str, edits: usize) -> bool {
    match a.is_ascii() && b.is_ascii() {
        true => try_edits(a.as_bytes(), b.as_bytes(), edits),
        false => try_edits(
            &Vec::from_iter(a.chars()),
            &Vec::from_iter(b.chars()),
            edits,
        ),
    }
}

/// Tries each edit at the first difference. For up to three edits, that is many times quicker than
/// computing the distance.
fn try_edits<T: Eq>(mut a: &[T], mut b: &[T], edits: usize) -> bool {
    if a.len().abs_diff(b.len()) > edits {
        return false;
    }
    while let ([x, after_a @ ..], [y, after_b @ ..]) = (a, b) {
        if x != y {
            let is_rest_within = |a, b| edits > 0 && try_edits(a, b, edits - 1);
            let is_swap = after_a.first() == Some(y) && after_b.first() == Some(x);
            return is_rest_within(after_a, after_b)
                || is_rest_within(after_a, b)
                || is_rest_within(a, after_b)
                || (is_swap && is_rest_within(&a[2..], &b[2..]));
        }
        (a, b) = (after_a, after_b);
    }
    true
}

/// Returns true if the words begin or end alike. That holds for nearly every mistyped word, and is
/// far cheaper to check than an edit distance.
pub(super) fn shares_an_end(a: &str, b: &str) -> bool {
    a.chars().next() == b.chars().next() || a.chars().next_back() == b.chars().next_back()
}

/// Removes a leading English article.
pub(super) fn without_article(words: &str) -> &str {
    let mut rests = ["the ", "a ", "an "]
        .iter()
        .map(|article| words.strip_prefix(article));
    rests.find_map(|rest| rest).unwrap_or(words)
}

/// Returns a key that is the same for "The Expanse", "Expanse, The" and "Expanse Series".
pub fn series_key(name: &str) -> String {
    let words = words(name);
    let stem = SERIES_SUFFIXES
        .iter()
        .fold(without_article(&words), |stem, suffix| {
            stem.strip_suffix(suffix).unwrap_or(stem)
        });
    stem.replace(' ', "")
}

/// Returns true if each of the words `wanted` is a whole one of `words`.
pub(super) fn has_each(words: &str, wanted: &str) -> bool {
    wanted.split(' ').all(|wanted| {
        words.split(' ').any(|word| word == wanted)
            || (wanted.starts_with(is_unspaced_script) && words.contains(wanted))
    })
}

/// Returns true if `words` without its spaces is `key`.
pub(super) fn spells(words: &str, key: &str) -> bool {
    words.bytes().filter(|byte| *byte != b' ').eq(key.bytes())
}

/// Returns up to `limit` of the entries whose name is like `wanted`, best first.
pub fn nearest<T>(
    wanted: &str,
    entries: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> &str,
    limit: usize,
) -> Vec<T> {
    let (wanted_words, wanted) = (words(wanted), fold(wanted));
    let similarity = |entry: &T| {
        let words = words(name(entry));
        let name = words.replace(' ', "");
        let lengths = [&wanted, &name].map(|text| text.chars().count() as f64);
        let longer = lengths[0].max(lengths[1]).max(1.0);
        let at_best = lengths[0].min(lengths[1]) / longer;
        let has = |typed| words.split(' ').any(|word| is_alike(typed, word));
        if name.contains(&wanted) {
            2.0 + at_best
        } else if wanted_words.split(' ').all(has) {
            1.0 + at_best
        } else if at_best < MIN_SIMILARITY {
            0.0
        } else {
            1.0 - strsim::osa_distance(&wanted, &name) as f64 / longer
        }
    };
    let scored = entries.into_iter().map(|entry| (similarity(&entry), entry));
    let mut scored: Vec<_> = scored
        .filter(|(score, _)| *score >= MIN_SIMILARITY)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored
        .into_iter()
        .take(limit)
        .map(|(_, entry)| entry)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_punctuation_do_not_count() {
        for (a, b) in [
            ("Clara NYSTRÖM", "clara  nystrom"),
            ("H. G. Wells", "hg wells"),
            ("Jürgen Weiß", "JURGEN WEISS"),
            ("Jo Nesbø", "jo nesbo"),
            ("Stanisław Lem", "stanislaw lem"),
            ("Æsop’s Œuvre™", "aesops oeuvre"),
            ("İstanbul Hatırası", "istanbul hatirasi"),
            ("Pride & Prejudice", "pride and prejudice"),
            ("Οδυσσέας", "ΟΔΥΣΣΕΑΣ"),
            ("Мёртвые души", "мертвые души"),
            ("שָׁלוֹם", "שלום"),
            ("أَلْف لَيْلَة", "الف ليلة"),
            ("ﾉﾙｳｪｲの森", "のるうぇいの森"),
            ("20,000 Leagues", "20 000 leagues"),
            ("11/22/63", "11.22.63"),
        ] {
            assert_eq!(fold(a), fold(b));
        }
    }

    #[test]
    fn what_tells_words_apart_is_kept() {
        for (a, b) in [
            ("バス", "パス"),
            ("कर्म", "करम"),
            ("ข้าว", "ขาว"),
            ("мой", "мои"),
            ("C++ Primer", "C# Primer"),
            ("Book 1.5", "Book 15"),
            ("🌙", "🌞"),
        ] {
            assert_ne!(fold(a), fold(b));
        }
    }

    #[test]
    fn the_bounded_comparison_agrees_with_the_edit_distance() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut word = || {
            String::from_iter(
                (0..random.usize(..7)).map(|_| ['a', 'b', 'a', 'b', 'c', 'я'][random.usize(..6)]),
            )
        };
        for (a, b) in (0..2000).map(|_| (word(), word())) {
            let least = (0..).find(|edits| is_within_edits(&a, &b, *edits));
            assert_eq!(least, Some(strsim::osa_distance(&a, &b)), "{a} {b}");
        }
    }

    #[test]
    fn a_mistyped_name_has_a_near_miss() {
        let names = ["Fiction", "Science Fiction", "Jane Austen"];
        assert_eq!(nearest("austin", names, |name| name, 5), ["Jane Austen"]);
    }
}
