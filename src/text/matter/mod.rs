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
use super::model::{Metadata, Paragraph, Section};

pub(super) fn mark_matter(sections: &mut [Section], book: &Metadata) {
    mark_gutenberg(sections);
    titled::mark_titled(sections, book);
    mark_outer_pages(sections, book);
    let mut paragraphs = Vec::from_iter(sections.iter_mut().flat_map(|s| &mut s.paragraphs));
    notices::mark_site_stamps(&mut paragraphs);
    notices::mark_transcribers_notes(&mut paragraphs);
    notices::mark_notices(&mut paragraphs);
    book_lists::mark_references(&mut paragraphs);
    book_lists::keep_introductions(&mut paragraphs);
    endnotes::mark_closing_notes(&mut paragraphs);
    book_lists::mark_advertisements(&mut paragraphs);
    promotions::mark_after_the_end(&mut paragraphs);
    mark_bare_titles(&mut paragraphs);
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
