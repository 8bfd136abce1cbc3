//! The words around titles that mean something of their own. All are in their folded form.

pub type Words = &'static [&'static str];

pub fn is_in(list: Words, word: &str) -> bool {
    list.contains(&word)
}

/// In bytes, of [`DROPPED`] and [`FOREIGN_ARTICLES`].
pub const LONGEST_ARTICLE: usize = 3;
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

pub fn is_number(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_digit())
}

/// A number that is not a year.
pub fn is_volume(token: &str) -> bool {
    token.parse().is_ok_and(|number: f32| number < 1000.0) && is_number(token)
}
