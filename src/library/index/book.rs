//! A book or podcast as a row of the index.

use std::collections::BTreeMap;
use std::iter::from_fn;
use std::ops::Range;

use jiff::Timestamp;

use super::table::{Row, Table, Writer};
use crate::abs::Id;
use crate::abs::records::Item;
use crate::library::credits::{Credits, KnownNames};
use crate::library::ebook::{has_ebook, is_ebook_only};
use crate::library::isbn::to_isbn_13;
use crate::library::normalize::{fold, spells, words};
use crate::library::title::names::names_of;
use crate::library::title::{Title, Titled, title_keys};
use crate::strings::plain_text;

pub(super) const COLUMNS: usize = Column::OtherWords as usize + 1;

#[derive(Clone, Copy)]
enum Column {
    Id,
    Title,
    Subtitle,
    Authors,
    Contributors,
    Narrators,
    /// Series names alternate with their sequences.
    Series,
    Genres,
    Tags,
    Languages,
    Publishers,
    Year,
    Duration,
    AddedAt,
    Size,
    Tracks,
    Codes,
    Flags,
    TitleWords,
    /// This column and the next four hold the parsed title, which is too slow to make on each call.
    BaseWords,
    TitleTokens,
    /// The start of each name among the title's tokens alternates with its end.
    PartNames,
    PlaceKeys,
    TitleKeys,
    OtherWords,
}

const PODCAST: &str = "p";
const ABRIDGED: &str = "a";
const EBOOK_ONLY: &str = "e";
const BROKEN: &str = "b";
const PIECE: &str = "v";
const HAS_EBOOK: &str = "E";
const HAS_COVER: &str = "C";
const HAS_DESCRIPTION: &str = "D";
const HAS_ISBN: &str = "I";
const HAS_ASIN: &str = "A";

/// Turns a page of items into two tables: their fields, and all their words with descriptions.
pub(super) fn tables(items: &[Item], names: &KnownNames) -> (Table, Table) {
    let (mut fields, mut texts) = (Writer::default(), Writer::default());
    for item in items {
        let (media, metadata) = (&item.media, &item.media.metadata);
        let credits = names.credits(metadata);
        let series = credits.series.iter();
        let description = metadata.description.as_deref().map(plain_text);
        let is_given =
            |text: &Option<String>| text.as_ref().is_some_and(|text| !text.trim().is_empty());
        let title_words = words(item.title());
        let record = Record {
            item,
            title_words: &title_words,
            credits: &credits,
        };
        let title = Title::without_subtitle(record);
        let is_piece = title.marks.part.is_some() || title.is_volume_of_a_work(record);
        let flags = [
            (PODCAST, item.is_podcast()),
            (ABRIDGED, metadata.abridged),
            (EBOOK_ONLY, is_ebook_only(item)),
            (BROKEN, item.is_missing || item.is_invalid),
            (PIECE, is_piece),
            (HAS_EBOOK, has_ebook(item)),
            (HAS_COVER, is_given(&media.cover_path)),
            (HAS_DESCRIPTION, is_given(&description)),
            (HAS_ISBN, is_given(&metadata.isbn)),
            (HAS_ASIN, is_given(&metadata.asin)),
        ];
        let people = credits.authors.iter().chain(&credits.contributors);
        let other_words = words_of(metadata.subtitle.iter().chain(people));
        fields
            .text(&item.id)
            .text(item.title())
            .optional(metadata.subtitle.as_ref())
            .list(&credits.authors)
            .list(&credits.contributors)
            .list(&credits.narrators)
            .list(
                series
                    .clone()
                    .flat_map(|place| [&place.name, place.sequence.as_deref().unwrap_or_default()]),
            )
            .list(&metadata.genres)
            .list(&media.tags)
            .list(&metadata.language)
            .list(&metadata.publisher)
            .number(metadata.year())
            .number(item.audio_length())
            .number(item.added_at.map(Timestamp::as_millisecond))
            .number(item.size)
            .number(media.num_tracks.or(media.num_episodes))
            .list(
                metadata
                    .isbn
                    .iter()
                    .chain(&metadata.asin)
                    .map(|code| Book::code(code)),
            )
            .text(&String::from_iter(
                flags.iter().filter(|flag| flag.1).map(|flag| flag.0),
            ))
            .text(&title_words);
        record.write_names(&title, &mut fields);
        fields.text(&other_words);
        let labels = metadata.genres.iter().chain(&media.tags);
        let rest = series.map(|place| &place.name).chain(&credits.narrators);
        let rest = words_of(rest.chain(labels).chain(&description));
        texts.text(&format!("{title_words} {other_words} {rest}"));
    }
    (fields.finish(COLUMNS), texts.finish(1))
}

fn words_of<'a>(texts: impl Iterator<Item = &'a String>) -> String {
    Vec::from_iter(texts.map(|text| words(text))).join(" ")
}

/// An item whose row is being written.
#[derive(Clone, Copy)]
struct Record<'a> {
    item: &'a Item,
    title_words: &'a str,
    credits: &'a Credits,
}

impl<'a> Record<'a> {
    /// Writes the columns from [`Column::BaseWords`] to [`Column::TitleKeys`].
    fn write_names(self, parsed: &Title<'a>, fields: &mut Writer) {
        let (title, names) = names_of(self, parsed);
        let parts = names.iter().skip(1).filter(|name| name.place.is_none());
        let ends = parts.flat_map(|name| [name.tokens.start, name.tokens.end]);
        let places = names.iter().filter_map(|name| name.place.as_ref());
        fields
            .list((parsed.base != self.title()).then(|| words(&parsed.base)))
            .list(title.tokens(title.all()))
            .list(ends.map(|at| at.to_string()))
            .list(places.map(|place| place.key(place.all())))
            .list(title_keys(self.title(), parsed));
    }
}

impl<'a> Titled<'a> for Record<'a> {
    fn title(self) -> &'a str {
        self.item.title()
    }

    fn title_words(self) -> &'a str {
        self.title_words
    }

    fn subtitle(self) -> Option<&'a str> {
        given(self.item.media.metadata.subtitle.as_deref())
    }

    fn authors(self) -> impl Iterator<Item = &'a str> {
        self.credits.authors.iter().map(String::as_str)
    }

    fn places(self) -> impl Iterator<Item = (&'a str, Option<&'a str>)> + Clone {
        let places = self.credits.series.iter();
        places.map(|place| (&*place.name, given(place.sequence.as_deref())))
    }
}

/// A row cannot tell an empty text from an absent one.
fn given(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !text.is_empty())
}

/// A kind of name that many books share.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Facet {
    Authors,
    Narrators,
    Series,
    Genres,
    Tags,
    Languages,
    Publishers,
}

impl Facet {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Authors => "author",
            Self::Narrators => "narrator",
            Self::Series => "series",
            Self::Genres => "genre",
            Self::Tags => "tag",
            Self::Languages => "language",
            Self::Publishers => "publisher",
        }
    }
}

/// Returns each name of a facet with its number of books.
pub fn distinct<'a>(
    books: impl IntoIterator<Item = Book<'a>>,
    facet: Facet,
) -> BTreeMap<&'a str, u64> {
    let mut counts = BTreeMap::new();
    for name in books.into_iter().flat_map(|book| book.names(facet)) {
        *counts.entry(name).or_default() += 1;
    }
    counts
}

#[derive(Clone, Copy)]
pub struct Book<'a> {
    pub(super) row: Row<'a>,
    pub library: &'a Id,
}

impl<'a> Book<'a> {
    pub fn id(self) -> &'a str {
        self.row.text(Column::Id as usize)
    }

    pub fn owned_id(self) -> Id {
        Id::parse(self.id()).unwrap_or_default()
    }

    pub fn title(self) -> &'a str {
        self.row.text(Column::Title as usize)
    }

    pub fn subtitle(self) -> Option<&'a str> {
        self.row.optional(Column::Subtitle as usize)
    }

    pub fn names(self, facet: Facet) -> impl Iterator<Item = &'a str> + Clone {
        let (column, step) = match facet {
            Facet::Authors => (Column::Authors, 1),
            Facet::Narrators => (Column::Narrators, 1),
            Facet::Series => (Column::Series, 2),
            Facet::Genres => (Column::Genres, 1),
            Facet::Tags => (Column::Tags, 1),
            Facet::Languages => (Column::Languages, 1),
            Facet::Publishers => (Column::Publishers, 1),
        };
        self.row.list(column as usize).step_by(step)
    }

    /// Returns translators, editors and the like, each with the role in the name.
    pub fn contributors(self) -> impl Iterator<Item = &'a str> + Clone {
        self.row.list(Column::Contributors as usize)
    }

    /// Works like [`Self::names`], but counts contributors as authors, as Audiobookshelf does.
    pub fn credited(self, facet: Facet) -> impl Iterator<Item = &'a str> {
        let contributors = (facet == Facet::Authors).then(|| self.contributors());
        self.names(facet).chain(contributors.into_iter().flatten())
    }

    /// Returns each series with the book's sequence in it.
    pub fn places(self) -> impl Iterator<Item = (&'a str, Option<&'a str>)> + Clone {
        let mut entries = self.row.list(Column::Series as usize);
        from_fn(move || Some((entries.next()?, given(entries.next()))))
    }

    pub fn year(self) -> Option<u16> {
        self.row.number(Column::Year as usize)
    }

    /// Returns the length in seconds, for a book with audio.
    pub fn duration(self) -> Option<f64> {
        self.row.number(Column::Duration as usize)
    }

    pub fn added_at(self) -> Option<Timestamp> {
        Timestamp::from_millisecond(self.row.number(Column::AddedAt as usize)?).ok()
    }

    pub fn size(self) -> Option<u64> {
        self.row.number(Column::Size as usize)
    }

    /// Returns the number of a book's audio files, or of a podcast's episodes.
    pub fn tracks(self) -> Option<u64> {
        self.row.number(Column::Tracks as usize)
    }

    /// Returns the ISBN and ASIN, in the form of [`Self::code`].
    pub fn codes(self) -> impl Iterator<Item = &'a str> {
        let codes = self.row.list(Column::Codes as usize);
        // Taggers also write "0" and "N/A".
        codes.filter(|code| code.len() >= 10)
    }

    /// Normalizes an ISBN or ASIN for comparison.
    pub fn code(text: &str) -> String {
        let code = text
            .replace(['-', '‐', '‑', '–', ' ', ':'], "")
            .to_lowercase();
        let labels = ["isbn13", "isbn10", "isbn", "asin"].iter();
        let mut bare = labels.filter_map(|label| code.strip_prefix(label));
        let code = bare
            .find(|bare| matches!(bare.len(), 10 | 13))
            .unwrap_or(&code);
        to_isbn_13(code).unwrap_or_else(|| code.to_owned())
    }

    pub fn is_podcast(self) -> bool {
        self.has(PODCAST)
    }

    pub fn is_abridged(self) -> bool {
        self.has(ABRIDGED)
    }

    pub fn is_ebook_only(self) -> bool {
        self.has(EBOOK_ONLY)
    }

    /// Returns true if the item's files are missing or unreadable.
    pub fn is_broken(self) -> bool {
        self.has(BROKEN)
    }

    /// Returns true if the title says that the item is a part or a volume of one work.
    pub fn is_piece(self) -> bool {
        self.has(PIECE)
    }

    pub fn has_ebook(self) -> bool {
        self.has(HAS_EBOOK)
    }

    pub fn has_cover(self) -> bool {
        self.has(HAS_COVER)
    }

    pub fn has_description(self) -> bool {
        self.has(HAS_DESCRIPTION)
    }

    pub fn has_isbn(self) -> bool {
        self.has(HAS_ISBN)
    }

    pub fn has_asin(self) -> bool {
        self.has(HAS_ASIN)
    }

    fn has(self, flag: &str) -> bool {
        self.row.text(Column::Flags as usize).contains(flag)
    }

    pub fn title_words(self) -> &'a str {
        self.row.text(Column::TitleWords as usize)
    }

    /// Returns the words of the title without its marks and its series, if it has any of those.
    pub fn base_words(self) -> Option<&'a str> {
        self.row.list(Column::BaseWords as usize).next()
    }

    /// Returns the tokens of the title that [`names_of`] gives.
    pub fn title_tokens(self) -> impl Iterator<Item = &'a str> {
        self.row.list(Column::TitleTokens as usize)
    }

    /// Returns the runs of [`Self::title_tokens`] that name the book by themselves.
    pub fn part_names(self) -> impl Iterator<Item = Range<usize>> {
        let mut ends = self
            .row
            .list(Column::PartNames as usize)
            .flat_map(str::parse);
        from_fn(move || Some(ends.next()?..ends.next()?))
    }

    /// Returns each series with the book's number in it, as tokens without spaces.
    pub fn place_keys(self) -> impl Iterator<Item = &'a str> {
        self.row.list(Column::PlaceKeys as usize)
    }

    /// Returns the [`title_keys`], of which two copies of one work share at least one.
    pub fn title_keys(self) -> impl Iterator<Item = &'a str> {
        self.row.list(Column::TitleKeys as usize)
    }

    /// Returns the words of the subtitle and the authors.
    pub fn other_words(self) -> &'a str {
        self.row.text(Column::OtherWords as usize)
    }

    /// Returns true if `key`, a folded name, is the title, alone or with the subtitle.
    pub fn is_named(self, key: &str) -> bool {
        let mut title = self.title_words().split(' ');
        let rest = title.try_fold(key, |rest, word| rest.strip_prefix(word));
        rest.is_some_and(|rest| {
            rest.is_empty()
                || self
                    .subtitle()
                    .is_some_and(|subtitle| fold(subtitle) == rest)
        })
    }

    /// Returns true if `key`, a folded name, is the whole title.
    pub fn is_titled(self, key: &str) -> bool {
        spells(self.title_words(), key)
    }
}

impl<'a> Titled<'a> for Book<'a> {
    fn title(self) -> &'a str {
        self.title()
    }

    fn title_words(self) -> &'a str {
        self.title_words()
    }

    fn subtitle(self) -> Option<&'a str> {
        self.subtitle()
    }

    fn authors(self) -> impl Iterator<Item = &'a str> {
        self.names(Facet::Authors)
    }

    fn places(self) -> impl Iterator<Item = (&'a str, Option<&'a str>)> + Clone {
        self.places()
    }
}
