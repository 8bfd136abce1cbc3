//! Finds the matter that stands under a title such as "Contents". A title alone is never enough:
//! the text under it must also have the shape of that kind of matter.

use super::copyright::{self, is_claim, is_legal, is_registration};
use super::endnotes::{is_numbered_note, mark_notes_section};
use super::shapes::{
    MAX_ENTRY_BYTES, MAX_PAGE_BYTES, Place, is_biography, is_dedication, is_prose, is_same_page,
    is_year, size,
};
use super::titles::{kind_of, names_own_words};
use crate::text::labels::{is_caption, is_label, names_chapter, words};
use crate::text::model::{Matter, Metadata, Paragraph, Section};

/// Marks a book's contents, copyright page, index and the like.
pub(super) fn mark_titled(sections: &mut [Section], book: &Metadata) {
    let total: usize = sections
        .iter()
        .map(|section| size(&section.paragraphs))
        .sum();
    let (mut before, mut spoken) = (0, 0);
    for section in sections {
        let title = section.title.as_deref().unwrap_or_default();
        let (is_chapter, named) = (names_chapter(title) || is_label(title), kind_of(title));
        let mut open = named;
        if named == Some(Matter::Notes) && before > total / 3 {
            mark_notes_section(&mut section.paragraphs);
        }
        let passages = section
            .paragraphs
            .chunk_by_mut(|a, b| !b.is_heading && is_same_page(a, b) && kind_of(&b.text).is_none());
        for passage in passages {
            let first = &passage[0];
            let place = Place {
                is_front: Place::new(spoken, total - spoken).is_front,
                is_back: Place::new(before, total - before).is_back,
            };
            let is_outer = place.is_outer();
            // Inside a book, only a heading or a line in capitals is a title.
            let own = kind_of(&first.text).filter(|_| {
                first.is_heading || is_outer || !first.text.contains(char::is_lowercase)
            });
            // The letters of an index are headings too.
            let continues = !first.is_heading || first.text.chars().count() <= 2;
            open = own
                .or(open.filter(|_| continues))
                .or(named.filter(|_| open.is_some()));

            before += size(passage);
            match open.map(|kind| (kind, extent(kind, passage, is_outer || named.is_some()))) {
                Some((kind, length)) if length > 0 => {
                    match kind {
                        Matter::Copyright => copyright::mark_page(passage, place, book),
                        _ => mark_list(&mut passage[..length], kind),
                    }
                    open = open.filter(|_| length == passage.len() && spans_pages(kind, passage));
                }
                _ => open = None,
            }
            if is_outer && !is_chapter {
                copyright::mark_untitled(passage, place, book);
            }
            for paragraph in passage
                .iter_mut()
                .filter(|paragraph| paragraph.matter.is_none())
            {
                if is_claim(paragraph)
                    && (is_outer
                        || (paragraph.text.contains('©') && words(&paragraph.text).any(is_year)))
                {
                    paragraph.matter = Some(Matter::Copyright);
                } else {
                    spoken += paragraph.text.len();
                }
            }
        }
    }
}

/// Returns how many paragraphs at the start of `passage` are matter of this kind.
fn extent(kind: Matter, passage: &[Paragraph], is_outer: bool) -> usize {
    let has_title = passage[0].is_heading || kind_of(&passage[0].text).is_some();
    let entries = &passage[usize::from(has_title)..];
    let most = |test: fn(&str) -> bool| {
        let fitting = entries
            .iter()
            .filter(|entry| entry.matter.is_some() || test(&entry.text));
        fitting.map(|entry| entry.text.len()).sum::<usize>() * 2 >= size(entries)
    };
    let fits = match kind {
        Matter::Contents | Matter::OtherBooks => {
            let is_entry = |entry: &&Paragraph| entry.matter.is_some() || !is_prose(&entry.text);
            let mut length = passage.iter().take_while(is_entry).count();
            if length < passage.len() {
                length = before_story(&passage[..length]);
            }
            if kind == Matter::OtherBooks {
                length = before_own_words(&passage[..length]);
            }
            let is_announced = kind == Matter::OtherBooks && passage[0].text.ends_with(':');
            let is_list = length > 2 || length == passage.len() || (length == 2 && is_announced);
            return if is_list && (is_outer || kind == Matter::Contents) {
                length
            } else {
                0
            };
        }
        Matter::Praise => false,
        Matter::Cover | Matter::Diagram | Matter::Supplement | Matter::TranscribersNotes => {
            size(passage) < MAX_ENTRY_BYTES
        }
        Matter::Copyright | Matter::Licence => {
            is_outer
                && size(passage) < MAX_PAGE_BYTES
                && (entries.is_empty()
                    || passage
                        .iter()
                        .any(|line| is_legal(line) || is_registration(line))
                    || is_addresses(entries))
        }
        Matter::Notes => most(is_numbered_note) && is_outer,
        Matter::Bibliography => {
            let is_list = most(|text| text.len() < 600 && words(text).any(is_year));
            let listed = passage.iter().take_while(|line| !is_biography(&line.text));
            return if is_list { listed.count() } else { 0 };
        }
        Matter::Index => most(|text| {
            !is_prose(text)
                || words(text)
                    .filter(|word| word.parse::<u16>().is_ok())
                    .count()
                    * 40
                    > text.len()
        }),
    };
    if fits { passage.len() } else { 0 }
}

/// Marks a list, but not the figures and tables that a paper prints among its references. Each of
/// those runs from its caption to the next entry that has a year.
pub(super) fn mark_list<'a>(list: impl IntoIterator<Item = &'a mut Paragraph>, kind: Matter) {
    let mut is_in_float = false;
    for paragraph in list {
        is_in_float = kind == Matter::Bibliography
            && (is_caption(&paragraph.text)
                || (is_in_float && !words(&paragraph.text).any(is_year)));
        if !is_in_float {
            paragraph.matter.get_or_insert(kind);
        }
    }
}

/// Returns the length of a list of books without the dedication or the thanks that follow it.
fn before_own_words(list: &[Paragraph]) -> usize {
    let titled = list.iter().position(|line| names_own_words(&line.text));
    let is_dedicated = list.last().is_some_and(|last| is_dedication(&last.text));
    titled.unwrap_or(list.len() - usize::from(is_dedicated))
}

/// Returns the length of a list that runs straight into the story, without the story's first lines.
fn before_story(list: &[Paragraph]) -> usize {
    let has_page = |line: &Paragraph| line.text.ends_with(|c: char| c.is_ascii_digit());
    let is_paged = list.iter().filter(|line| has_page(line)).count() * 2 > list.len();
    let is_sentence = |text: &str| {
        text.ends_with(['.', '!', '?', '"', '”'])
            && words(text)
                .filter(|word| word.starts_with(char::is_lowercase))
                .count()
                > 6
    };
    let last = list.iter().rposition(|line| {
        line.matter.is_some() || has_page(line) || !(is_paged || is_sentence(&line.text))
    });
    last.map_or(0, |last| last + 1)
}

/// Returns true if matter of this kind may go on past the end of `passage`.
fn spans_pages(kind: Matter, passage: &[Paragraph]) -> bool {
    matches!(kind, Matter::Notes | Matter::Bibliography | Matter::Index)
        || (passage.len() == 1 && passage[0].is_heading && kind != Matter::Cover)
}

/// Returns true for short lines with a web address among them, as a publisher lists its offices.
fn is_addresses(lines: &[Paragraph]) -> bool {
    lines.iter().any(|line| line.text.contains("www."))
        && !lines.iter().any(|line| is_prose(&line.text))
}
