//! What the rules for front and back matter ask of a line or a page.

use crate::text::labels::{is_in, letters, words};
use crate::text::model::{Location, Matter, Metadata, Paragraph};

/// An entry of a list is shorter than this, and a paragraph of prose is usually longer.
pub(super) const MAX_ENTRY_BYTES: usize = 200;
/// A page of matter, such as the copyright page, is shorter than this.
pub(super) const MAX_PAGE_BYTES: usize = 5000;

/// Where in a book something is. A short text is all front and all back.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub is_front: bool,
    pub is_back: bool,
}

impl Place {
    /// `before` and `after` are the bytes of text on each side.
    pub(super) fn new(before: usize, after: usize) -> Self {
        let margin = (before + after) / 20;
        Self {
            is_front: before < margin.max(6000),
            is_back: after < margin.max(3000),
        }
    }

    pub(super) fn is_outer(self) -> bool {
        self.is_front || self.is_back
    }
}

/// Returns true for two paragraphs in one file of an EPUB or on one page of a PDF.
pub(super) fn is_same_page(a: &Paragraph, b: &Paragraph) -> bool {
    let page = |paragraph: &Paragraph| match paragraph.location {
        Location::Epub {
            spine_index: page, ..
        }
        | Location::Page(page) => page,
        Location::Unknown => 0,
    };
    page(a) == page(b)
}

pub(in crate::text) fn is_prose(text: &str) -> bool {
    let is_sentence = text.ends_with(['.', '”', '。'])
        && words(text)
            .filter(|word| word.starts_with(char::is_lowercase))
            .count()
            > 12;
    is_sentence || (text.len() > MAX_ENTRY_BYTES && !text.ends_with(char::is_alphanumeric))
}

/// Returns true if `text` has one of `phrases`, which are in lower case with `|` between them.
pub(super) fn has_any(phrases: &str, text: &str) -> bool {
    let text = text.to_lowercase();
    phrases.split('|').any(|phrase| text.contains(phrase))
}

pub(super) fn is_quotation(text: &str) -> bool {
    text.starts_with(['“', '‘', '"', '\'', '«', '„'])
}

pub(super) fn is_year(word: &str) -> bool {
    word.get(..4)
        .and_then(|year| year.parse().ok())
        .is_some_and(|year: u16| (1500..2100).contains(&year))
}

/// Returns true for "Ann Body is a professor…", which a journal prints after the references.
pub(super) fn is_biography(text: &str) -> bool {
    let is_name = |word: &&str| {
        word.starts_with(|c: char| c.is_uppercase() || c == '(')
            && !word.ends_with(',')
            && (word.len() <= 2 || !word.ends_with('.'))
    };
    let names = text.split(' ').take(5).take_while(is_name).count();
    let verb = text.split(' ').nth(names).filter(|_| names > 1);
    text.len() > 100 && matches!(verb, Some("is" | "received"))
}

/// Returns true for a line that is only a web address or an account's name.
pub(super) fn is_address(text: &str) -> bool {
    !text.contains(' ') && has_address(text)
}

pub(super) fn has_address(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    text.starts_with('@')
        || ["www.", "://", ".com", ".net", ".org", ".co."]
            .iter()
            .any(|part| text.contains(part))
}

/// Returns true for a line such as "For Nora" or "To my father".
pub(super) fn is_dedication(text: &str) -> bool {
    let mut words = words(text);
    let (first, second) = (
        words.next().unwrap_or_default(),
        words.next().unwrap_or_default(),
    );
    text.starts_with(['D', 'F', 'T'])
        && (is_in("dedicated dedication", first)
            || (is_in("for to", first)
                && (is_in("my our", second) || second.starts_with(char::is_uppercase))))
}

/// Returns true if the author speaks in `text`.
pub(super) fn is_personal(text: &str) -> bool {
    let is_pronoun = |pair: (&str, &str)| {
        pair.0 == "my" || (pair.0 == "I" && pair.1.starts_with(char::is_lowercase))
    };
    text.split(' ').zip(text.split(' ').skip(1)).any(is_pronoun)
}

/// Returns true if `text` has the last word of an author's name.
pub(super) fn names_author(text: &str, book: &Metadata) -> bool {
    let names = book
        .authors
        .iter()
        .take(10)
        .filter_map(|name| words(name).next_back());
    names
        .map(str::to_lowercase)
        .any(|name| words(text).any(|word| is_in(&name, word)))
}

pub(super) fn is_byline(text: &str, book: &Metadata) -> bool {
    text.len() < 60
        && words(text).next().is_some_and(|first| is_in("by", first))
        && names_author(text, book)
}

/// Returns true if `text` is the book's title or a part of it, such as its subtitle.
pub(super) fn is_own_title(text: &str, book: &Metadata) -> bool {
    let title = book.title.as_deref().unwrap_or_default();
    (4..=title.len()).contains(&text.len())
        && title.len() < MAX_ENTRY_BYTES * 2
        && letters(title).contains(&letters(text))
}

/// Returns the index at which the last `bytes` of spoken text start, or its last tenth if that is
/// less.
pub(super) fn ending(paragraphs: &[&mut Paragraph], bytes: usize) -> usize {
    let total: usize = paragraphs.iter().map(|p| spoken_size(p)).sum();
    let mut tail = 0;
    let before = paragraphs.iter().rposition(|paragraph| {
        tail += spoken_size(paragraph);
        tail > bytes.min(total / 10)
    });
    before.map_or(0, |index| index + 1)
}

pub(super) fn spoken_size(paragraph: &Paragraph) -> usize {
    paragraph.matter.map_or(paragraph.text.len(), |_| 0)
}

pub(super) fn mark(paragraphs: &mut [Paragraph], kind: Matter) {
    for paragraph in paragraphs {
        paragraph.matter.get_or_insert(kind);
    }
}

pub(super) fn size(paragraphs: &[Paragraph]) -> usize {
    paragraphs
        .iter()
        .map(|paragraph| paragraph.text.len())
        .sum()
}
