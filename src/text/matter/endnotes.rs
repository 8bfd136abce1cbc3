//! Finds the notes that no link leads to.

use super::citations::is_citation;
use super::shapes::{MAX_ENTRY_BYTES, ending, mark, size, spoken_size};
use crate::text::labels::{is_caption, names_chapter, words};
use crate::text::model::{Matter, Paragraph};

/// The words that a note quotes from the text, before its colon, are shorter than this.
const MAX_KEY_BYTES: usize = 150;
const MAX_NOTE_BYTES: usize = 1500;
/// A book's closing notes are looked for in this much of its end.
const MAX_CLOSING_BYTES: usize = 100_000;
const MIN_NOTES: usize = 3;

pub(super) fn is_numbered_note(text: &str) -> bool {
    text.starts_with(|c: char| c.is_numeric() || "[*†".contains(c))
}

/// Returns true if `text` is numbered, starts with the words that it is about, or cites a source.
fn is_note(text: &str) -> bool {
    let has_digit_before = |(at, _): (usize, &str)| text[..at].ends_with(char::is_numeric);
    let has_digit_after =
        |(at, mark): (usize, &str)| text[at + mark.len()..].starts_with(char::is_numeric);
    is_numbered_note(text)
        || is_citation(text)
        || text.find(": ").is_some_and(|at| at < MAX_KEY_BYTES)
        || text.match_indices(")").any(has_digit_before)
        || text.match_indices("p. ").any(has_digit_after)
        || words(text).any(|word| word.eq_ignore_ascii_case("ibid"))
}

/// Marks each group of notes in a section that is called "Notes", and the lines that introduce them.
pub(super) fn mark_notes_section(section: &mut [Paragraph]) {
    let mut has_notes = false;
    for group in section.chunk_by_mut(|_, next| !next.is_heading) {
        let entries = &group[usize::from(group[0].is_heading)..];
        let notes = || entries.iter().filter(|entry| is_note(&entry.text));
        let needed = if names_chapter(&group[0].text) {
            1
        } else {
            MIN_NOTES
        };
        if notes().count() >= needed
            && notes().map(|note| note.text.len()).sum::<usize>() * 2 > size(entries)
        {
            mark(group, Matter::Notes);
            has_notes = true;
        }
    }
    let opening = section.chunk_by_mut(|_, next| !next.is_heading).next();
    if let Some(opening) =
        opening.filter(|opening| has_notes && size(opening) < MAX_ENTRY_BYTES * 2)
    {
        mark(opening, Matter::Notes);
    }
}

/// Marks the notes "[1]", "[2]" and so on with which a book ends.
pub(super) fn mark_closing_notes(paragraphs: &mut [&mut Paragraph]) {
    let number = |text: &str| {
        let (label, _) = text.strip_prefix('[')?.split_once(']')?;
        label.trim_start_matches('←').parse::<u16>().ok()
    };
    let (mut first, mut next, mut gap) = (None, u16::MAX, 0);
    for at in (ending(paragraphs, MAX_CLOSING_BYTES)..paragraphs.len()).rev() {
        match number(&paragraphs[at].text) {
            Some(own) if own < next => (first, next, gap) = (Some(at), own, 0),
            _ => gap += spoken_size(paragraphs[at]),
        }
        // Without a later note, a long paragraph is more likely the text going on.
        let limit = if first.is_some() {
            MAX_NOTE_BYTES
        } else {
            MAX_ENTRY_BYTES
        };
        if next == 1 || gap > limit || (gap > 0 && paragraphs[at].is_heading) {
            break;
        }
    }
    let start = first.filter(|_| next == 1).unwrap_or(paragraphs.len());
    for note in paragraphs[start..]
        .iter_mut()
        .filter(|line| !is_caption(&line.text))
    {
        note.matter.get_or_insert(Matter::Notes);
    }
}
