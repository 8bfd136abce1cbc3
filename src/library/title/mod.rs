//! A book's title, apart from the marks and the name of a series around it.

pub(super) mod line;
pub(super) mod names;
pub(super) mod vocabulary;

use std::borrow::Cow;

use self::line::{Line, Separator};
use self::vocabulary::{self as known, is_in, is_volume};
use super::marks::{MAX_MARKS, Marks, begins_a_number, split_numbered};
use super::normalize::series_key;
use super::numerals::value;

/// The details of a book that decide how its title is read. The index reads each title before the
/// book has a row, so these come from a row or from a record.
pub(super) trait Titled<'a>: Copy {
    fn title(self) -> &'a str;
    /// Returns the [`words`](super::normalize::words) of the title.
    fn title_words(self) -> &'a str;
    fn subtitle(self) -> Option<&'a str>;
    fn authors(self) -> impl Iterator<Item = &'a str>;
    /// Returns each series with the book's sequence in it.
    fn places(self) -> impl Iterator<Item = (&'a str, Option<&'a str>)> + Clone;

    fn series(self) -> impl Iterator<Item = &'a str> + Clone {
        self.places().map(|(name, _)| name)
    }
}

pub(super) struct Title<'a> {
    /// The title without its marks, and without the name of its series before or after it.
    pub base: Cow<'a, str>,
    /// The subtitle, or an empty string if it consists only of marks.
    pub subtitle: &'a str,
    pub marks: Marks,
    /// The series that the title or subtitle names beside a volume number.
    series_note: Option<&'a str>,
}

impl<'a> Title<'a> {
    pub(super) fn of(book: impl Titled<'a>) -> Self {
        Self::with_subtitle(book, book.subtitle())
    }

    /// Parses only the title, which is quicker than [`Self::of`] for a caller that compares the
    /// subtitle by itself.
    pub(super) fn without_subtitle(book: impl Titled<'a>) -> Self {
        Self::with_subtitle(book, None)
    }

    fn with_subtitle(book: impl Titled<'a>, subtitle: Option<&'a str>) -> Self {
        if subtitle.is_none() && is_plain(book) {
            return Self {
                base: book.title().into(),
                subtitle: "",
                marks: Marks::default(),
                series_note: None,
            };
        }
        let mut title = Self::parse(book.title(), subtitle, book.series());
        // "Brine: The Salt Archive, Book 2" names a series, even if the library does not know it.
        if let Cow::Borrowed(base) = title.base
            && title.marks.volume.is_some()
            && let Some((base, note)) = base.rsplit_once(": ")
            && book.title().contains(&format!("{base}: {note}, Book "))
            && book
                .series()
                .all(|name| series_key(name) != series_key(base))
        {
            (title.base, title.subtitle, title.series_note) = (base.into(), note, Some(note));
        }
        title
    }

    /// Parses a typed title, for which no series is known.
    pub(super) fn typed(text: &'a str) -> Self {
        Self::parse(text, None, std::iter::empty())
    }

    pub(super) fn parse<'s>(
        title: &'a str,
        subtitle: Option<&'a str>,
        series: impl Iterator<Item = &'s str> + Clone,
    ) -> Self {
        let is_series = |text: &str| {
            series
                .clone()
                .any(|name| series_key(name) == series_key(text))
        };
        let (mut base, mut marks, mut series_note) = strip_marks(title, &is_series);
        // In "A Storm of Swords, Part 1: Steel and Snow", the last words name only the part.
        if let Some((head, _)) = base.split_once(": ").filter(|_| marks.part.is_none())
            && let Some((whole, own)) = split_numbered(head)
            && let whole = whole.trim_end_matches([' ', ',', '-', '–', '—'])
            && own.part.is_some()
            && !is_series(whole)
        {
            (base, marks) = (whole, marks.and(own));
        }
        // "Wren Hollow 02 - The Glass Stair" and "Mistborn: The Final Empire"
        if let Some((head, rest)) = base.split_once(": ").or_else(|| base.split_once(" - ")) {
            let bare = head
                .rsplit_once([' ', '#'])
                .and_then(|(name, number)| Some((name, value(&[number])?)));
            let numbered = split_numbered(head)
                .and_then(|(name, marks)| Some((name, marks.volume?)))
                .or(bare);
            if is_series(head) {
                base = rest;
            } else if let Some((_, volume)) = numbered.filter(|(name, _)| is_series(name)) {
                (base, marks.volume) = (rest, marks.volume.or(Some(volume)));
            }
        }
        let subtitle = subtitle.map_or("", |subtitle| {
            let (rest, more, _) = strip_marks(subtitle, &is_series);
            series_note = series_note.or(more.volume.map(|_| rest));
            let last = Marks::read(rest);
            marks = marks.and(more).and(last.unwrap_or_default());
            // "The Salt Archive, Book 1" is a place in a series.
            if last.is_some() || more.volume.is_some() || is_series(rest) {
                ""
            } else {
                rest
            }
        });
        // Calibre sorts "The Hobbit" as "Hobbit, The".
        let base = match base.rsplit_once(", ") {
            Some((rest, article @ ("The" | "the" | "A" | "An"))) => {
                format!("{article} {rest}").into()
            }
            _ => base.into(),
        };
        Self {
            base,
            subtitle,
            marks,
            series_note,
        }
    }

    /// Returns true for "War and Peace, Volume 2" if it is in no series, and so is a piece of one work.
    pub(super) fn is_volume_of_a_work(&self, book: impl Titled<'a>) -> bool {
        self.marks.volume.is_some() && book.places().next().is_none()
    }

    /// Returns false for "Diary, Volume 2", where the base may be the name of every volume.
    pub(super) fn names_one_book(&self, book: impl Titled<'a>) -> bool {
        self.marks.volume.is_none_or(|volume| {
            let base = series_key(&self.base);
            let mut series = book.series().chain(self.series_note).peekable();
            volume == 1.0
                || (series.peek().is_some() && series.all(|name| !series_key(name).contains(&base)))
        })
    }
}

/// Returns the keys that stay the same from one copy to another: the title with any volume number,
/// and the subtitle, which a copy may lack. Neither has articles or formats.
pub(super) fn identity(title: &Title) -> (String, String) {
    let (mut main, mut subtitle) = (String::new(), String::new());
    for (text, is_title) in [(&*title.base, true), (title.subtitle, false)] {
        let line = Line::of_title(text);
        for part in &line.parts {
            let tokens = line
                .tokens(part.tokens.clone())
                .filter(|token| !is_in(known::FORMAT, token));
            if is_volume(line.token(part.tokens.start))
                || (is_title && !part.is_description && part.separator != Separator::Bracket)
            {
                main.extend(tokens);
            } else if part.separator != Separator::Bracket {
                subtitle.extend(tokens.filter(|token| !is_in(known::FILLER, token)));
            }
        }
    }
    (main, subtitle)
}

/// Returns the keys of a book's title. "Mistborn: The Final Empire" is "The Final Empire", and also
/// itself in a copy that has no series.
pub(super) fn title_keys(title: &str, parsed: &Title) -> Vec<String> {
    let mut keys = vec![identity(parsed).0];
    if parsed.base != title {
        keys.push(identity(&Title::typed(title)).0);
        keys.dedup();
    }
    keys.retain(|key| !key.is_empty());
    keys
}

/// Returns true if the title needs no parsing. Most titles have neither punctuation nor a word that
/// begins a mark.
fn is_plain<'a>(book: impl Titled<'a>) -> bool {
    let is_separator = |byte: &u8| matches!(byte, b'(' | b'[' | b':' | b',' | b'-' | 0x80..);
    let words = book.title_words().as_bytes().rsplit(|byte| *byte == b' ');
    !book.title().as_bytes().iter().any(is_separator) && !words.skip(1).take(3).any(begins_a_number)
}

/// Takes marks off the end of `text`, but never all of it. Also gives a bracket that names a series.
fn strip_marks<'a>(
    text: &'a str,
    is_series: &dyn Fn(&str) -> bool,
) -> (&'a str, Marks, Option<&'a str>) {
    let (mut text, mut marks, mut series_note) = (text.trim(), Marks::default(), None);
    for _ in 0..MAX_MARKS {
        let read = |(rest, last): (&'a str, &str)| {
            let found = if text.ends_with([')', ']']) {
                Marks::read_bracket(last)
            } else {
                Marks::read(last)
            };
            Some((
                rest,
                found.or_else(|| is_series(last).then(Marks::default))?,
            ))
        };
        let Some((rest, found)) = last_segment(text)
            .and_then(read)
            .or_else(|| split_numbered(text))
        else {
            break;
        };
        let rest = rest.trim_end_matches([' ', ',', ':', '-', '–', '—']);
        if rest.is_empty() {
            break;
        }
        let mark = &text[rest.len()..];
        if found.volume.is_some() && Marks::read(mark).is_none() {
            series_note = Some(mark);
        }
        (text, marks) = (rest, marks.and(found));
    }
    (text, marks, series_note)
}

/// Splits `text` at the last bracket, colon, comma or dash.
fn last_segment(text: &str) -> Option<(&str, &str)> {
    if let Some(open) = text.strip_suffix([')', ']']) {
        return open.rsplit_once(['(', '[']);
    }
    let is_separator = |&(at, c): &(usize, char)| match c {
        ':' | ',' | '–' | '—' => true,
        '-' => text[..at].ends_with(' '),
        _ => false,
    };
    let (at, separator) = text.char_indices().rfind(is_separator)?;
    Some((&text[..at], &text[at + separator.len_utf8()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(title: &str) -> Title<'_> {
        Title::parse(title, None, ["The Salt Archive"].into_iter())
    }

    #[test]
    fn marks_come_off_in_any_order() {
        for title in [
            "The Brine (Unabridged)",
            "The Brine: A Novel [B002V0QK4C]",
            "The Brine: A Novel of the Sea",
            "The Brine: A Post-Apocalyptic LitRPG Adventure (Salt Archive Book 2)",
            "The Brine: Salt Archive, Book Two (Unabridged)",
            "The Brine: Book II of the Salt Archive",
            "The Brine (Other Series, #2.5)",
            "The Brine (Part 1 of 2) (Dramatized Adaptation): The Salt Archive, Book 2",
            "The Brine - 10th Anniversary Edition (2019)",
            "The Brine (Narrated by Bo Marsh)",
            "The Brine: A BBC Radio 4 Full-Cast Dramatisation",
            "The Brine: A LitRPG/Gamelit Adventure",
            "The Brine (Full-Cast Edition)",
            "The Brine part two",
            "The Salt Archive 02 - The Brine",
            "Salt Archive, Book 2: The Brine",
            "Brine, The",
        ] {
            assert_eq!(parse(title).base, "The Brine", "{title}");
        }
    }

    #[test]
    fn words_of_the_title_stay() {
        for title in [
            "A Novel",
            "Part Two",
            "The Jungle Book",
            "Fahrenheit 451",
            "The Book of Three",
            "Thrawn: Alliances",
            "Dune: A Graphic Novel",
            "Dickens: A Tale of Two Cities",
            "Hidden Figures (Young Readers' Edition)",
            "(Unabridged)",
        ] {
            assert_eq!(parse(title).base, title);
        }
    }

    #[test]
    fn a_part_is_not_a_volume() {
        for (title, part, volume) in [
            (
                "Helm (2 of 3) [Dramatized Adaptation]",
                Some((2, Some(3))),
                None,
            ),
            ("Helm, Part 2: Blood and Gold", Some((2, None)), None),
            ("Helm (2/3)", Some((2, Some(3))), None),
            ("Helm Part 2 of 3", Some((2, Some(3))), None),
            ("Helm, Book 4, Part II", Some((2, None)), Some(4.0)),
            ("Helm, Vol. 2", None, Some(2.0)),
            ("Helm (Book 1 of 3)", None, Some(1.0)),
        ] {
            let Title { base, marks, .. } = parse(title);
            let found = marks.part.map(|part| (part.number, part.of));
            assert_eq!(
                (&*base, found, marks.volume),
                ("Helm", part, volume),
                "{title}"
            );
        }
    }
}
