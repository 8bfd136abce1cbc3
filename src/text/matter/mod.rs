//! Finds the front and back matter that a book's markup does not name.
//!
//! Losing the book's own words is worse than speaking matter, so each rule asks for two signs, such
//! as a title and a shape, or a place and a wording.

mod book_lists;
mod citations;
mod contents;
mod copyright;
mod endnotes;
mod gutenberg;
mod links;
mod notices;
mod promotions;
mod shapes;
mod titled;
mod titles;

pub(super) use self::gutenberg::mark_gutenberg;
pub(super) use self::notices::{is_journal_line, opens_rights};
pub(super) use self::shapes::is_prose;
use self::shapes::{Place, is_same_page, spoken_size};
pub(super) use self::titles::kind_of;
use super::labels::{is_label, names_chapter};
use super::model::{Location, Matter, Metadata, Paragraph, Section};

pub(super) fn mark_matter(sections: &mut [Section], book: &Metadata) {
    copyright::keep_own_words(sections.iter_mut().flat_map(|s| &mut s.paragraphs));
    mark_gutenberg(sections);
    titled::mark_titled(sections, book);
    notices::mark_site_stamps(&mut all_paragraphs(sections));
    mark_outer_pages(sections, book);
    let mut paragraphs = all_paragraphs(sections);
    notices::mark_transcribers_notes(&mut paragraphs);
    notices::mark_notices(&mut paragraphs);
    book_lists::mark_references(&mut paragraphs);
    book_lists::keep_introductions(&mut paragraphs);
    endnotes::mark_closing_notes(&mut paragraphs);
    book_lists::mark_advertisements(&mut paragraphs);
    promotions::mark_after_the_end(&mut paragraphs);
    mark_bare_titles(&mut paragraphs);
    mark_titles_of_notes(&mut paragraphs);
    keep_epigraphs(&mut paragraphs);
}

fn all_paragraphs(sections: &mut [Section]) -> Vec<&mut Paragraph> {
    Vec::from_iter(sections.iter_mut().flat_map(|s| &mut s.paragraphs))
}

/// Marks the matter that is known by the shape of a page near either end of the book.
fn mark_outer_pages(sections: &mut [Section], book: &Metadata) {
    let size = |lines: &[Paragraph]| lines.iter().map(spoken_size).sum::<usize>();
    let headings = contents::Headings::of(sections);
    let mut after: usize = sections.iter().map(|s| size(&s.paragraphs)).sum();
    let mut before = 0;
    for Section {
        title, paragraphs, ..
    } in sections
    {
        let whole = size(paragraphs);
        let is_front = Place::new(before, after).is_front;
        let is_back = Place::new(before + whole, after - whole).is_back;
        let mut title = title.as_deref().unwrap_or_default();
        let is_chapter = names_chapter(title) || is_label(title);
        for page in paragraphs.chunk_by_mut(is_same_page) {
            let own = size(page);
            let place = Place::new(before, after);
            let place = Place {
                is_back: Place::new(before + own, after - own).is_back,
                ..place
            };
            if place.is_outer() {
                if !is_chapter {
                    copyright::mark_between_notices(page);
                }
                copyright::extend_notices(page, book);
                if place.is_front && !is_chapter {
                    copyright::mark_registration(page, book);
                }
                promotions::mark_page(page, title, place, book);
            }
            (before, after, title) = (before + size(page), after - own, "");
        }
        if is_front || is_back {
            contents::mark_unlinked(paragraphs, &headings, is_front);
        }
    }
}

/// Marks a title such as "Notes" if what follows it is that kind of matter.
fn mark_bare_titles(paragraphs: &mut [&mut Paragraph]) {
    for at in 1..paragraphs.len() {
        let kind = paragraphs[at].matter;
        let title = &mut paragraphs[at - 1];
        if kind.is_some() && title.matter.is_none() && kind_of(&title.text) == kind {
            title.matter = kind;
        }
    }
}

/// Marks the one word, in any language, that heads an EPUB's file of notes.
fn mark_titles_of_notes(paragraphs: &mut [&mut Paragraph]) {
    for page in paragraphs.chunk_by_mut(|a, b| is_same_page(a, b)) {
        if let [title, notes @ ..] = page
            && matches!(title.location, Location::Epub { .. })
            && title.text.len() < 30
            && title.text.chars().all(char::is_alphabetic)
            && !notes.is_empty()
            && notes.iter().all(|note| note.matter == Some(Matter::Notes))
        {
            title.matter.get_or_insert(Matter::Notes);
        }
    }
}

/// Keeps a quotation and its credit that stand right under the heading of an index.
fn keep_epigraphs(paragraphs: &mut [&mut Paragraph]) {
    for at in 0..paragraphs.len() {
        if let [heading, quotation, credit, ..] = &mut paragraphs[at..]
            && heading.is_heading
            && quotation.matter == Some(Matter::Index)
            && is_prose(&quotation.text)
            && credit.text.starts_with(['—', '–', '―'])
        {
            (quotation.matter, credit.matter) = (None, None);
        }
    }
}
