//! The words around titles that mean something of their own. All are in their folded form.

pub(crate) type Words = &'static [&'static str];

pub(crate) fn is_in(list: Words, word: &str) -> bool {
    list.contains(&word)
}

/// The length in bytes of the longest word in [`DROPPED`] and [`FOREIGN_ARTICLES`].
pub(crate) const LONGEST_ARTICLE: usize = 3;
/// People add and omit these words freely, and write "&" for any of the conjunctions.
pub(crate) const DROPPED: Words = &["the", "a", "an", "and", "und", "et", "y", "и"];
pub(crate) const FOREIGN_ARTICLES: Words = &[
    "der", "die", "das", "le", "la", "les", "el", "los", "las", "il", "het",
];
/// These words are dropped before a number.
pub(crate) const VOLUME: Words = &[
    "book",
    "bk",
    "vol",
    "volume",
    "part",
    "no",
    "number",
    "band",
    "teil",
    "tome",
    "tomo",
    "libro",
    "том",
    "книга",
    "часть",
];
/// These words describe the recording, wherever they stand.
pub(crate) const FORMAT: Words = &[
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
/// These words are not part of a title where punctuation sets them apart from it.
pub(crate) const FILLER: Words = &[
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
/// These words stand between a title and its author.
pub(crate) const LINKS: Words = &[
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
    "doctor",
    "sir",
    "автор",
    "の",
    "著",
    "的",
];
/// These words follow the name of a series.
pub(crate) const SERIES: Words = &[
    "series",
    "saga",
    "trilogy",
    "cycle",
    "chronicles",
    "of",
    "in",
];
pub(crate) const PERFORMED: Words = &["read", "narrated", "performed", "translated", "illustrated"];
pub(crate) const OPENS_A_DESCRIPTION: Words = &["or", "how", "why"];
pub(crate) const DESCRIBES: Words = &[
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
/// These words mark another book that is named after the title, or contains more than it.
pub(crate) const DERIVED: Words = &[
    "summary",
    "analysis",
    "workbook",
    "companion",
    "study",
    "sequel",
    "prequel",
    "graphic",
    "manga",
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

/// These words stand beside the name of someone who is not the author.
#[rustfmt::skip]
pub(crate) const ROLES: Words = &[
    "translator", "translated", "translation", "trans", "tr", "illustrator", "narrator", "editor",
];
/// A tagline that has only these before its last word could be on any edition of a book.
#[rustfmt::skip]
pub(crate) const GENRES: Words = &[
    "psychological", "litrpg", "gamelit", "fantasy", "progression", "crime", "cozy", "historical",
];
/// These words mark the title of an item that holds several books.
#[rustfmt::skip]
pub(crate) const COLLECTIONS: Words = &["collection", "collected", "complete", "omnibus", "boxed", "boxset"];
/// These words are common in titles in other languages, and rare in English titles and in names.
#[rustfmt::skip]
pub(crate) const NOT_ENGLISH: Words = &[
    "das", "und", "ein", "eine", "les", "et", "une", "el", "los", "una", "il", "het", "och", "og",
];

/// Returns the word that an abbreviation stands for, or else the word itself.
pub(crate) fn written_out(word: &str) -> &str {
    match word {
        "mr" => "mister",
        "mrs" => "missus",
        "dr" => "doctor",
        "st" => "saint",
        "mt" => "mount",
        "vs" => "versus",
        "prof" => "professor",
        "capt" => "captain",
        "sgt" => "sergeant",
        "lt" => "lieutenant",
        "bros" => "brothers",
        "dept" => "department",
        "xmas" => "christmas",
        _ => word,
    }
}

pub(crate) fn is_number(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_digit())
}

/// Returns true for a number that is not a year.
pub(crate) fn is_volume(token: &str) -> bool {
    token.parse().is_ok_and(|number: f32| number < 1000.0) && is_number(token)
}
