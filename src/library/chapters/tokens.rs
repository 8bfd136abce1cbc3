//! Splits a chapter title into words, and reads the numbers among them.

use unicode_normalization::UnicodeNormalization;

use crate::library::normalize::fold;

/// A number comes early in a title, so the rest of a very long one is not read.
const MAX_CHARS: usize = 200;

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const SMALL_ORDINALS: &str = "zeroth first second third fourth fifth sixth seventh eighth ninth \
    tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const TENS_ORDINALS: &str =
    "twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth";
/// Books in these languages often spell out the first number only: "Chapitre premier", "Chapitre II".
const FIRST: &str = "premier premiere primero primera primo prima primeiro primeira";
const ROMAN: [(&str, u32); 11] = [
    ("d", 500),
    ("cd", 400),
    ("c", 100),
    ("xc", 90),
    ("l", 50),
    ("xl", 40),
    ("x", 10),
    ("ix", 9),
    ("v", 5),
    ("iv", 4),
    ("i", 1),
];
const HAN_DIGITS: &str = "零一二三四五六七八九";
const HAN_UNITS: &str = "十百千";

pub(super) struct Token {
    /// The word, in lower case and without accents.
    pub text: String,
    /// The spaces and punctuation that follow the word.
    pub gap: String,
}

impl Token {
    /// Returns true if the next word continues the same phrase, as in "Twenty-One" but not "Twenty
    /// - One".
    pub(super) fn runs_on(&self) -> bool {
        self.gap.trim().is_empty() || matches!(&*self.gap, "-" | "‐" | "_" | "'" | "’")
    }

    pub(super) fn is_digits(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    /// Returns true if the word is in `list`, whose words are separated by spaces.
    pub(super) fn is_in(&self, list: &str) -> bool {
        position(list, &self.text).is_some()
    }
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
        '0'..='9' => Class::Digit,
        _ if !c.is_alphanumeric() => Class::Gap,
        _ if c < '\u{3000}' => Class::Letter,
        _ if HAN_DIGITS.contains(c) || HAN_UNITS.contains(c) => Class::HanNumeral,
        _ => Class::Ideograph,
    }
}

pub(super) fn tokenize(title: &str) -> Vec<Token> {
    let chars: Vec<_> = if title.is_ascii() {
        title.chars().take(MAX_CHARS).collect()
    } else {
        title.nfkc().take(MAX_CHARS).collect()
    };
    let mut tokens: Vec<Token> = Vec::new();
    for run in chars.chunk_by(|a, b| class(*a) == class(*b) && class(*a) != Class::Ideograph) {
        let text = String::from_iter(run);
        match (class(run[0]), tokens.last_mut()) {
            (Class::Gap, Some(last)) => last.gap = text,
            (Class::Gap, None) => {}
            _ => tokens.push(Token {
                text: fold(&text),
                gap: String::new(),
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
    if let Ok(value) = token.text.parse() {
        let next = tokens.get(at + 1);
        let is_subdivided = matches!(&*token.gap, "." | "-") && next.is_some_and(Token::is_digits);
        let is_ordinal = token.gap.is_empty() && next.is_some_and(|next| next.is_in("st nd rd th"));
        let length = 1 + usize::from(is_subdivided || is_ordinal);
        return Some(Number {
            is_subdivided,
            ..number(value, Notation::Digits, length)
        });
    }
    if let Some(value) = roman(&token.text) {
        return Some(number(value, Notation::Roman, 1));
    }
    let first = token.is_in(FIRST).then_some(1);
    let in_one_word = first.or_else(|| han(&token.text)).map(|value| (value, 1));
    let (value, length) = in_one_word.or_else(|| english(&tokens[at..]))?;
    Some(number(value, Notation::Words, length))
}

fn position(list: &str, word: &str) -> Option<u32> {
    // No list has digits, and most titles do.
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let mut entries = list.as_bytes().split(|byte| *byte == b' ').zip(0..);
    entries.find_map(|(entry, at)| (entry == word.as_bytes()).then_some(at))
}

/// Reads only the standard spelling of 1 to 899, so that "mix" and "civil" stay words.
fn roman(word: &str) -> Option<u32> {
    let (mut rest, mut value) = (word, 0);
    for (letters, worth) in ROMAN {
        let repeats = if matches!(worth, 1 | 10 | 100) { 3 } else { 1 };
        for _ in 0..repeats {
            if let Some(after) = rest.strip_prefix(letters) {
                (rest, value) = (after, value + worth);
            }
        }
    }
    (rest.is_empty() && value > 0).then_some(value)
}

fn han(word: &str) -> Option<u32> {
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
    total.checked_add(digits).filter(|_| !word.is_empty())
}

/// Returns the value of a number such as "one hundred and twenty-first", and how many words it
/// takes.
fn english(tokens: &[Token]) -> Option<(u32, usize)> {
    let mut read = None;
    for (token, length) in tokens.iter().zip(1..) {
        let word = &token.text;
        let small = position(SMALL, word).or_else(|| position(SMALL_ORDINALS, word));
        let tens = position(TENS, word).or_else(|| position(TENS_ORDINALS, word));
        let addend = small.or(tens.map(|tens| (tens + 2) * 10));
        let value = match (read.map(|(value, _)| value), addend) {
            (None, Some(addend)) => addend,
            (Some(value @ 1..=9), None) if word == "hundred" => value * 100,
            (Some(value @ 100..), None) if word == "and" && value % 100 == 0 => continue,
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
