//! Splits a chapter title into words, and reads the numbers among them.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

use super::word_list::WordList;
use crate::library::normalize::fold;
use crate::text::roman;

/// A number comes early in a title, so the rest of a very long one is not read.
const MAX_CHARS: usize = 200;

const SMALL: WordList = WordList::new(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen",
);
const SMALL_ORDINALS: WordList = WordList::new(
    "zeroth first second third fourth fifth sixth seventh eighth ninth \
    tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth",
);
const TENS: WordList = WordList::new("twenty thirty forty fifty sixty seventy eighty ninety");
const TENS_ORDINALS: WordList =
    WordList::new("twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth");
/// Books in these languages often spell out the first number only: "Chapitre premier", "Chapitre II".
const FIRST: WordList =
    WordList::new("premier premiere primero primera primo prima primeiro primeira");
const ORDINAL_SUFFIXES: WordList = WordList::new("st nd rd th");
const HAN_DIGITS: &str = "零一二三四五六七八九";
const HAN_UNITS: &str = "十百千";

/// The spaces and punctuation that follow a word.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gap {
    Nothing,
    Spaces,
    Hyphen,
    Point,
    PointAndSpaces,
    /// An apostrophe or the like, which joins two words.
    Joiner,
    Other,
}

impl Gap {
    fn of(text: &str) -> Self {
        match text {
            " " => Self::Spaces,
            "-" => Self::Hyphen,
            "." => Self::Point,
            "‐" | "_" | "'" | "’" => Self::Joiner,
            _ => match text.trim() {
                "" => Self::Spaces,
                "." => Self::PointAndSpaces,
                _ => Self::Other,
            },
        }
    }

    pub(super) fn is_blank(self) -> bool {
        matches!(self, Self::Nothing | Self::Spaces)
    }

    pub(super) fn is_point(self) -> bool {
        matches!(self, Self::Point | Self::PointAndSpaces)
    }

    /// Returns true for what stands inside "12.5" and "3-1".
    pub(super) fn joins_numbers(self) -> bool {
        matches!(self, Self::Point | Self::Hyphen)
    }
}

pub(super) struct Token<'a> {
    /// The word without accents. A word in ASCII is borrowed from the title, and so keeps its case.
    text: Cow<'a, str>,
    pub gap: Gap,
}

impl Token<'_> {
    /// Returns true if the next word continues the same phrase, as in "Twenty-One" but not "Twenty
    /// - One".
    pub(super) fn runs_on(&self) -> bool {
        self.gap.is_blank() || matches!(self.gap, Gap::Hyphen | Gap::Joiner)
    }

    pub(super) fn is_digits(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    pub(super) fn digits(&self) -> Option<u32> {
        self.text.parse().ok()
    }

    pub(super) fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub(super) fn is_same_word(&self, other: &Token) -> bool {
        self.is(&other.text)
    }

    /// Returns the word as `list` has it.
    pub(super) fn entry_in(&self, list: &WordList) -> Option<&'static str> {
        Some(list.find(&self.text)?.1)
    }

    pub(super) fn is_in(&self, list: &WordList) -> bool {
        self.entry_in(list).is_some()
    }

    /// Returns the word as [`fold`] gives it.
    pub(super) fn folded(&self) -> String {
        self.text.to_ascii_lowercase()
    }
}

/// Returns the words as [`fold`] gives them, without spaces.
pub(super) fn joined(tokens: &[Token]) -> String {
    let mut text = String::from_iter(tokens.iter().map(|token| &*token.text));
    text.make_ascii_lowercase();
    text
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Digit,
    HanNumeral,
    /// Chinese, Japanese and Korean put no space around "章" or "장", so each character is a word.
    Ideograph,
    Letter,
    Gap,
}

fn class(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' => Class::Letter,
        '0'..='9' => Class::Digit,
        _ if !c.is_alphanumeric() => Class::Gap,
        _ if c < '\u{3000}' => Class::Letter,
        _ if HAN_DIGITS.contains(c) || HAN_UNITS.contains(c) => Class::HanNumeral,
        _ => Class::Ideograph,
    }
}

pub(super) fn tokenize(title: &str) -> Vec<Token<'_>> {
    if title.is_ascii() || is_nfkc_quick(title.chars()) == IsNormalized::Yes {
        return tokenize_normalized(title);
    }
    let title = String::from_iter(title.nfkc().take(MAX_CHARS));
    let owned = |Token { text, gap }| Token {
        text: Cow::Owned(text.into_owned()),
        gap,
    };
    tokenize_normalized(&title).into_iter().map(owned).collect()
}

fn tokenize_normalized(title: &str) -> Vec<Token<'_>> {
    let mut rest = match title.len() > MAX_CHARS {
        true => title
            .char_indices()
            .nth(MAX_CHARS)
            .map_or(title, |(end, _)| &title[..end]),
        false => title,
    };
    let mut tokens: Vec<Token> = Vec::new();
    while let Some(first) = rest.chars().next() {
        let own = class(first);
        let end = match own {
            Class::Ideograph => first.len_utf8(),
            _ => rest.find(|c| class(c) != own).unwrap_or(rest.len()),
        };
        let text;
        (text, rest) = rest.split_at(end);
        match (own, tokens.last_mut()) {
            (Class::Gap, Some(last)) => last.gap = Gap::of(text),
            (Class::Gap, None) => {}
            _ => tokens.push(Token {
                text: if text.is_ascii() {
                    text.into()
                } else {
                    fold(text).into()
                },
                gap: Gap::Nothing,
            }),
        }
    }
    tokens
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Notation {
    Words,
    Roman,
    Digits,
}

#[derive(Clone, Copy)]
pub(super) struct Number {
    pub value: u32,
    pub notation: Notation,
    /// True for "12.5" and "3-1", whose value is the first of their two numbers.
    pub is_subdivided: bool,
    /// The index of the token after the number.
    pub end: usize,
}

/// Returns the number that begins at `tokens[at]`.
pub(super) fn number_at(tokens: &[Token], at: usize) -> Option<Number> {
    let token = tokens.get(at)?;
    let number = |value, notation, length| Number {
        value,
        notation,
        is_subdivided: false,
        end: at + length,
    };
    if let Some(value) = token.digits() {
        let next = tokens.get(at + 1);
        let is_subdivided = token.gap.joins_numbers() && next.is_some_and(Token::is_digits);
        let is_ordinal =
            token.gap == Gap::Nothing && next.is_some_and(|next| next.is_in(&ORDINAL_SUFFIXES));
        let length = 1 + usize::from(is_subdivided || is_ordinal);
        return Some(Number {
            is_subdivided,
            ..number(value, Notation::Digits, length)
        });
    }
    if let Some(value) = roman(&token.text) {
        return Some(number(value, Notation::Roman, 1));
    }
    let first = token.is_in(&FIRST).then_some(1);
    let in_one_word = first.or_else(|| han(&token.text)).map(|value| (value, 1));
    let (value, length) = in_one_word.or_else(|| english(&tokens[at..]))?;
    Some(number(value, Notation::Words, length))
}

fn han(word: &str) -> Option<u32> {
    if word.is_ascii() {
        return None;
    }
    let place = |list: &str, c| list.chars().zip(0..).find(|entry| entry.0 == c);
    let (mut total, mut digits) = (0_u32, 0_u32);
    for c in word.chars() {
        if let Some((_, digit)) = place(HAN_DIGITS, c) {
            digits = digits.checked_mul(10)?.checked_add(digit)?;
        } else {
            let unit = 10_u32.pow(place(HAN_UNITS, c)?.1 + 1);
            (total, digits) = (total.checked_add(digits.max(1).checked_mul(unit)?)?, 0);
        }
    }
    total.checked_add(digits)
}

/// Returns the value of a number such as "one hundred and twenty-first", and how many words it
/// takes.
fn english(tokens: &[Token]) -> Option<(u32, usize)> {
    let mut read = None;
    for (token, length) in tokens.iter().zip(1..) {
        let position = |list: &WordList| Some(list.find(&token.text)?.0);
        let small = position(&SMALL).or_else(|| position(&SMALL_ORDINALS));
        let tens = position(&TENS).or_else(|| position(&TENS_ORDINALS));
        let addend = small.or(tens.map(|tens| (tens + 2) * 10));
        let value = match (read.map(|(value, _)| value), addend) {
            (None, Some(addend)) => addend,
            (Some(value @ 1..=9), None) if token.is("hundred") => value * 100,
            (Some(value @ 100..), None) if token.is("and") && value % 100 == 0 => continue,
            (Some(value @ 100..), Some(addend)) if value % 100 == 0 => value + addend,
            (Some(value), Some(unit @ 1..=9)) if value % 100 >= 20 && value % 10 == 0 => {
                value + unit
            }
            _ => break,
        };
        read = Some((value, length));
        if !token.runs_on() {
            break;
        }
    }
    read
}
