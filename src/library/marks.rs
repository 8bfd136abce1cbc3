//! What shops and taggers add to a title: "(Unabridged)", ", Book 3", ": A Novel", "(1 of 2)".

use super::normalize::words;
use super::numerals::value;

#[rustfmt::skip]
pub(super) const VOLUME_WORDS: &[&str] = &[
    "book", "bk", "volume", "vol", "band", "buch", "tome", "tomo", "livre", "libro", "том", "книга",
];
pub(super) const PART_WORDS: &[&str] = &[
    "part",
    "pt",
    "teil",
    "partie",
    "parte",
    "disc",
    "cd",
    "часть",
];
/// A mark that has one of these is about the recording or the file.
#[rustfmt::skip]
const FORMAT_WORDS: &[&str] = &[
    "unabridged", "audiobook", "audible", "ebook", "kindle", "epub", "mp3", "m4b", "retail",
    "ungekurzt", "ungekurzte", "horbuch", "аудиокнига",
];
const ABRIDGED_WORDS: &[&str] = &["abridged", "gekurzt", "gekurzte"];
/// These words may stand beside a word of the lists above without making the mark a subtitle.
#[rustfmt::skip]
const FILLER_WORDS: &[&str] = &[
    "a", "an", "the", "and", "audio", "bbc", "radio", "4", "full", "cast", "complete", "adaptation",
    "version", "original", "production", "recording", "drama", "ausgabe", "lesung", "fassung",
];
/// The words by which a tagline refers to a book.
#[rustfmt::skip]
const KINDS_OF_BOOK: &[&str] = &[
    "novel", "novella", "memoir", "thriller", "mystery", "romance", "adventure", "litrpg", "gamelit",
    "fantasy", "epic", "saga", "series", "story", "tale", "romcom", "pick",
];
/// A mark with one of these names another book than the title alone does.
#[rustfmt::skip]
const OTHER_BOOK_WORDS: &[&str] = &[
    "graphic", "prequel", "sequel", "companion", "parody", "summary", "readers", "junior", "short",
    "bonus", "omnibus", "boxed", "collection",
];
const MAX_MARK_WORDS: usize = 12;
/// At most this many marks are read, which bounds the work on a title that is nothing but marks.
pub(super) const MAX_MARKS: usize = 8;

/// One piece of a book that is sold in several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    pub number: u32,
    pub of: Option<u32>,
}

impl Part {
    /// Returns true if no part is known to be lacking. A book in parts has at least two.
    pub fn are_all(parts: &[Self]) -> bool {
        let last = parts
            .iter()
            .map(|part| part.of.unwrap_or(2).max(part.number))
            .max();
        last.is_some_and(|last| {
            (1..=last).all(|number| parts.iter().any(|part| part.number == number))
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Marks {
    pub part: Option<Part>,
    /// The number after "Book" or "Volume".
    pub volume: Option<f64>,
    pub is_dramatized: bool,
    pub is_abridged: bool,
    pub is_unabridged: bool,
}

impl Marks {
    /// Parses `text`, if all of it is one mark.
    pub(super) fn read(text: &str) -> Option<Self> {
        let is_fraction = text.trim_end().ends_with(|c: char| c.is_ascii_digit());
        let text = words(&text.replace('/', if is_fraction { " of " } else { " " }));
        let words: Vec<_> = text.split(' ').take(MAX_MARK_WORDS + 1).collect();
        if words.len() > MAX_MARK_WORDS {
            return None;
        }
        Self::numbered(&words).or_else(|| Self::edition(&words))
    }

    /// Parses a numbered mark: "Book 3", "Book One of the Salt Archive", "Part Two" or "1 of 2".
    fn numbered(words: &[&str]) -> Option<Self> {
        let is_label = |word: &&str| VOLUME_WORDS.contains(word) || PART_WORDS.contains(word);
        let label = words.first().copied().filter(is_label);
        let mut sides = words[usize::from(label.is_some())..]
            .splitn(2, |word| matches!(*word, "of" | "in" | "von"));
        let (number, rest) = (value(sides.next()?)?, sides.next());
        let of = rest.and_then(value).map(|of| of as u32);
        let part = Some(Part {
            number: number as u32,
            of,
        });
        match label {
            Some(label) if PART_WORDS.contains(&label) => Some(Self {
                part,
                ..Self::default()
            }),
            None | Some("volume" | "vol") if of.is_some_and(|of| f64::from(of) >= number) => {
                Some(Self {
                    part,
                    ..Self::default()
                })
            }
            Some(_) => Some(Self {
                volume: Some(number),
                ..Self::default()
            }),
            None => None,
        }
    }

    /// Parses an edition mark: "Unabridged", "Dramatized Adaptation", "10th Anniversary Edition" or
    /// "A Novel".
    fn edition(words: &[&str]) -> Option<Self> {
        let has = |list: &[&str]| words.iter().any(|word| list.contains(word));
        let is_drama = |word: &&str| {
            ["dramatiz", "dramatis", "horspiel", "graphicaudio"]
                .iter()
                .any(|stem| word.starts_with(stem))
        };
        let is_format = |word: &&str| {
            is_drama(word)
                || FORMAT_WORDS.contains(word)
                || ABRIDGED_WORDS.contains(word)
                || word.ends_with("kbps")
        };
        let is_drama_in_two_words = words.windows(2).any(|pair| {
            matches!(
                pair,
                ["audio" | "radio" | "cast" | "original", "drama"]
                    | ["graphic", "audio"]
                    | ["full", "cast"]
            )
        });
        let is_dramatized = is_drama_in_two_words || words.iter().any(is_drama);
        let is_mark = is_dramatized
            || (words.iter().any(is_format)
                && words
                    .iter()
                    .all(|word| is_format(word) || FILLER_WORDS.contains(word)))
            || (matches!(words, [_, .., "edition"]) && !has(OTHER_BOOK_WORDS))
            || matches!(
                words,
                ["narrated" | "read" | "performed", "by", _, ..] | ["roman" | "novel" | "роман"]
            )
            || is_tagline(words);
        is_mark.then(|| Self {
            is_dramatized,
            is_abridged: has(ABRIDGED_WORDS),
            is_unabridged: has(&["unabridged"]),
            ..Self::default()
        })
    }

    /// Parses a mark in brackets, which can also be a series with its number, a year, an ASIN or a
    /// publisher's collection.
    pub(super) fn read_bracket(text: &str) -> Option<Self> {
        let text = text.trim();
        let is_code = text.len() == 10
            && text.starts_with(['B', '0', '1'])
            && text.bytes().filter(u8::is_ascii_digit).count() > 1
            && !text.contains(' ');
        let is_year = text
            .parse()
            .is_ok_and(|year: u16| (1500..2100).contains(&year));
        let is_imprint = ["Classics", "Book Club", "Tie-in", "Tie-In"]
            .iter()
            .any(|end| text.ends_with(end));
        let each = || {
            text.split([',', ';'])
                .take(MAX_MARKS)
                .try_fold(Self::default(), |all, piece| {
                    Some(all.and(Self::read(piece)?))
                })
        };
        let in_series = || {
            let number = text
                .rsplit_once('#')
                .and_then(|(_, number)| value(&[number.trim()]));
            let marks = number.map(|number| Self {
                volume: Some(number),
                ..Self::default()
            });
            marks.or_else(|| split_numbered(text).map(|(_, marks)| marks))
        };
        Self::read(text)
            .or_else(each)
            .or_else(in_series)
            .or((is_code || is_year || is_imprint).then(Self::default))
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            part: self.part.or(other.part),
            volume: self.volume.or(other.volume),
            is_dramatized: self.is_dramatized || other.is_dramatized,
            is_abridged: self.is_abridged || other.is_abridged,
            is_unabridged: self.is_unabridged || other.is_unabridged,
        }
    }
}

/// Returns true if folded words are a label such as "A Novel of Rome" or "A LitRPG Adventure".
pub(super) fn is_tagline(words: &[impl AsRef<str>]) -> bool {
    let mut words = words.iter().map(AsRef::as_ref);
    let label = words.clone().take_while(|word| *word != "of");
    matches!(words.next(), Some("a" | "an"))
        && words.len() < MAX_MARK_WORDS
        && match (label.last(), words.clone().any(|word| word == "of")) {
            // "A Tale of Two Cities" is a title.
            (Some(kind), true) => matches!(kind, "novel" | "memoir"),
            (kind, _) => kind.is_some_and(|kind| KINDS_OF_BOOK.contains(&kind)),
        }
        // "A Father, a Son, and an Epic" is a subtitle.
        && !words.clone().take_while(|word| *word != "of").any(|word| matches!(word, "a" | "an"))
        && !words.any(|word| OTHER_BOOK_WORDS.contains(&word))
}

/// Returns true if a mark such as "Book 2" or "2 of 3" may begin with `word`.
pub(super) fn begins_a_number(word: &[u8]) -> bool {
    let is_label =
        |label: &&str| label.len() == word.len() && label.as_bytes().eq_ignore_ascii_case(word);
    word.first().is_some_and(u8::is_ascii_digit)
        || VOLUME_WORDS.iter().any(is_label)
        || PART_WORDS.iter().any(is_label)
}

/// Splits "Deep Helm Part 2" and "Deep Helm 2 of 2", where no punctuation sets the mark apart.
pub(super) fn split_numbered(text: &str) -> Option<(&str, Marks)> {
    let mut longest = None;
    let (mut rest, _) = text.rsplit_once(' ')?;
    // The longest such mark is "Part 2 of 3".
    for _ in 0..3 {
        let Some((before, word)) = rest.rsplit_once(' ') else {
            break;
        };
        let mark = &text[before.len()..];
        if begins_a_number(word.trim_end_matches('.').as_bytes()) && !mark.contains([')', ']']) {
            let marks =
                Marks::read(mark).filter(|marks| marks.part.is_some() || marks.volume.is_some());
            longest = marks.map(|marks| (before, marks)).or(longest);
        }
        rest = before;
    }
    longest
}
