//! The words around titles that mean something of their own. All are in their folded form.

pub type Words = &'static [&'static str];

pub fn is_in(list: Words, word: &str) -> bool {
    list.contains(&word)
}

/// People add and omit these freely, and write "&" for any of the conjunctions.
pub const DROPPED: Words = &["the", "a", "an", "and", "und", "et", "y", "и"];
pub const FOREIGN_ARTICLES: Words = &[
    "der", "die", "das", "le", "la", "les", "el", "los", "las", "il", "het",
];
/// Dropped before a number.
pub const VOLUME: Words = &[
    "book",
    "bk",
    "vol",
    "volume",
    "part",
    "no",
    "band",
    "teil",
    "tome",
    "tomo",
    "libro",
    "том",
    "книга",
    "часть",
];
/// About the recording, wherever they stand.
pub const FORMAT: Words = &[
    "unabridged",
    "abridged",
    "audiobook",
    "audible",
    "mp3",
    "m4b",
    "ungekurzt",
    "horbuch",
    "аудиокнига",
];
/// No part of a title where punctuation sets them apart from it.
pub const FILLER: Words = &[
    "memoir",
    "biography",
    "thriller",
    "novel",
    "roman",
    "роман",
    "edition",
    "audio",
    "book",
    "anniversary",
    "paperback",
    "hardcover",
    "kindle",
    "or",
    "by",
];
/// Between a title and its author.
pub const LINKS: Words = &[
    "by",
    "written",
    "author",
    "from",
    "von",
    "de",
    "par",
    "di",
    "van",
    "av",
    "af",
    "jr",
    "dr",
    "sir",
    "автор",
    "の",
    "著",
    "的",
];
/// After the name of a series.
pub const SERIES: Words = &[
    "series",
    "saga",
    "trilogy",
    "cycle",
    "chronicles",
    "of",
    "in",
];
pub const PERFORMED: Words = &["read", "narrated", "performed", "translated", "illustrated"];
pub const OPENS_A_DESCRIPTION: Words = &["or", "how", "why"];
pub const DESCRIBES: Words = &[
    "power",
    "art",
    "novel",
    "memoir",
    "biography",
    "autobiography",
    "history",
    "story",
    "science",
    "guide",
];
/// Another book that is named after the title, or more than it.
pub const DERIVED: Words = &[
    "summary",
    "analysis",
    "workbook",
    "companion",
    "study",
    "sequel",
    "prequel",
    "graphic",
    "cookbook",
    "journal",
    "retelling",
    "parody",
    "screenplay",
    "collection",
    "omnibus",
    "boxed",
    "books",
    "untold",
    "making",
    "unofficial",
    "official",
    "readers",
];

const UNITS: Words = &[
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: Words = &[
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];
const ROMAN: Words = &[
    "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv", "xv",
];

/// The number that `words` begin with, in digits, and how many words it took.
pub fn number<'a>(words: impl Iterator<Item = &'a str>) -> Option<(String, usize)> {
    let mut words = words.peekable();
    let place = |list: Words, word: &str| Some(list.iter().position(|known| *known == word)? + 1);
    let first = words.next()?;
    if first.bytes().all(|byte| byte.is_ascii_digit()) {
        let digits = first.trim_start_matches('0');
        return Some((if digits.is_empty() { "0" } else { digits }.to_owned(), 1));
    }
    if let Some(value) = place(ROMAN, first) {
        return Some((value.to_string(), 1));
    }
    let tens = place(TENS, first).map(|place| (place + 1) * 10);
    let (mut value, mut used) = (tens.or_else(|| place(UNITS, first))?, 1);
    if let Some(units) = words
        .peek()
        .and_then(|word| place(&UNITS[..9], word))
        .filter(|_| tens.is_some())
    {
        words.next();
        (value, used) = (value + units, 2);
    }
    for (name, factor) in [("hundred", 100), ("thousand", 1000)] {
        if words.next_if_eq(&name).is_some() {
            (value, used) = (value * factor, used + 1);
        }
    }
    Some((value.to_string(), used))
}

pub fn is_number(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_digit())
}

/// A number that is not a year.
pub fn is_volume(token: &str) -> bool {
    token.parse().is_ok_and(|number: f32| number < 1000.0) && is_number(token)
}
