//! Finds lists of references and publishers' advertisements by the shape of their entries.

use super::citations::{has_volume, is_citation, opens_with_surname};
use super::shapes::{ending, is_prose};
use super::titled::mark_list;
use super::titles::kind_of;
use crate::text::headings::is_title;
use crate::text::labels::{is_in, letters, words};
use crate::text::model::{Matter, Paragraph};

const MAX_OFFER_BYTES: usize = 600;
/// A list of references ends where this much text has no citation.
const MAX_CITATION_GAP: usize = 400;
/// An advertisement's blurb and reviews are shorter than this.
const MAX_BLURB_BYTES: usize = 1500;
const MIN_ENTRIES: usize = 3;
/// A list's title is looked for this many lines above its first entry.
const MAX_TITLE_LINES: usize = 8;

/// Marks each run of citations that has a title such as "References", or that ends the book.
pub(super) fn mark_references(paragraphs: &mut [&mut Paragraph]) {
    let ending = ending(paragraphs, MAX_CITATION_GAP);
    let mut at = 0;
    while let Some(skipped) = paragraphs[at..].iter().position(|p| is_citation(&p.text)) {
        let first = at + skipped;
        let (mut last, mut gap, mut citations, mut sourced) = (first, 0, 0, 0);
        for (index, paragraph) in paragraphs.iter().enumerate().skip(first) {
            let text = &paragraph.text;
            if is_citation(text) {
                (last, gap, citations) = (index, 0, citations + 1);
                sourced += usize::from(
                    has_volume(text)
                        || opens_with_surname(text)
                        || words(text).any(|word| is_in("pp proc proceedings", word)),
                );
                continue;
            }
            gap += text.len();
            if gap > MAX_CITATION_GAP || is_full_heading(paragraph) || kind_of(text).is_some() {
                break;
            }
        }
        let start = title_above(&paragraphs[at..first]).map(|title| at + title);
        let ends_book = last + 1 >= ending && sourced >= MIN_ENTRIES;
        if let Some(start) = start.or(ends_book.then_some(first))
            && citations >= MIN_ENTRIES
        {
            let list = paragraphs[start..=last]
                .iter_mut()
                .map(|entry| &mut **entry);
            mark_list(list, Matter::Bibliography);
        }
        at = last + 1;
    }
}

/// Keeps the prose that opens a bibliography. If it ends in a colon, the list completes its
/// sentence and is kept too.
pub(super) fn keep_introductions(paragraphs: &mut [&mut Paragraph]) {
    let is_listed = |line: &Paragraph| line.matter == Some(Matter::Bibliography);
    for list in paragraphs.chunk_by_mut(|a, b| is_listed(a) && is_listed(b)) {
        let is_introduction = |line: &&&mut Paragraph| {
            let text = &line.text;
            is_listed(line)
                && is_prose(text)
                && !text.contains(char::is_numeric)
                && !opens_with_surname(text)
        };
        let title = usize::from(list[0].is_heading);
        let prose = list[title..].iter().take_while(is_introduction).count();
        let kept = match prose {
            0 => 0,
            _ if list[title + prose - 1].text.ends_with(':') => list.len(),
            _ => title + prose,
        };
        list[..kept].iter_mut().for_each(|line| line.matter = None);
    }
}

/// Returns the index of the title of a bibliography, if one is just before the end of `above`.
fn title_above(above: &[&mut Paragraph]) -> Option<usize> {
    let mut gap = 0;
    for (index, paragraph) in above.iter().enumerate().rev().take(MAX_TITLE_LINES) {
        if kind_of(&paragraph.text) == Some(Matter::Bibliography) {
            return Some(index);
        }
        gap += paragraph.text.len();
        if gap > MAX_CITATION_GAP || is_full_heading(paragraph) {
            break;
        }
    }
    None
}

/// OCR turns a label such as "[3]" into a heading of a few letters.
fn is_full_heading(paragraph: &Paragraph) -> bool {
    paragraph.is_heading && paragraph.text.len() > 5
}

/// Marks the priced list of books that a publisher binds in after the end of a book.
pub(super) fn mark_advertisements(paragraphs: &mut [&mut Paragraph]) {
    let mut spoken = Vec::from_iter(paragraphs.iter_mut().filter(|p| p.matter.is_none()));
    let (mut first, mut gap, mut offers) = (spoken.len(), 0, 0);
    for (index, paragraph) in spoken.iter().enumerate().rev() {
        if is_offer(&paragraph.text) {
            (first, gap, offers) = (index, 0, offers + 1);
        } else {
            gap += paragraph.text.len();
        }
        if gap > MAX_BLURB_BYTES {
            break;
        }
    }
    if offers < MIN_ENTRIES {
        return;
    }
    // The lines above the first price are its titles only if a break parts them from the story.
    let is_title_line = |index: &usize| {
        let Paragraph { text, .. } = &**spoken[*index];
        (spoken[*index].is_heading || is_title(text)) && !is_in("theend finis", &letters(text))
    };
    let above = (0..first).rev().take(MAX_TITLE_LINES);
    let start = above
        .take_while(is_title_line)
        .filter(|index| spoken[*index].follows_scene_break || spoken[*index].is_heading)
        .last();
    let (story, list) = spoken.split_at_mut(start.unwrap_or(first));
    let size = |part: &[&mut &mut Paragraph]| part.iter().map(|p| p.text.len()).sum::<usize>();
    // A book that is itself a catalogue is kept.
    if size(list) * 5 < size(story) {
        for paragraph in list {
            paragraph.matter = Some(Matter::OtherBooks);
        }
    }
}

/// Returns true for a line that has a book's format and its price, such as "Crown 8vo, 6s.".
fn is_offer(text: &str) -> bool {
    let is_price = |word: &str| {
        word.strip_suffix(['s', 'd'])
            .is_some_and(|amount| amount.parse::<u8>().is_ok())
    };
    text.len() < MAX_OFFER_BYTES
        && words(text).any(|word| is_in("4to 8vo 12mo 16mo 18mo", word))
        && (text.contains(['$', '£']) || words(text).any(|word| is_price(word) || word == "cents"))
}
