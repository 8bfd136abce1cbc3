//! Finds a table of contents that has no links and perhaps no title, by its page numbers and by its
//! agreement with the book's headings.

use std::collections::HashMap;

use super::shapes::{is_prose, mark};
use super::titles::kind_of;
use crate::text::labels::{is_label, names_chapter, words};
use crate::text::model::{Matter, Paragraph, Section};

/// A line and a heading are compared by this many letters, since an entry may go on after its title.
const KEY_LETTERS: usize = 20;
const MIN_ENTRIES: usize = 5;
/// This many other lines, such as authors and parts, may stand between two entries.
const MAX_GAP: usize = 4;
/// A larger number at the end of a line is more likely a year.
const MAX_PAGE: u16 = 1400;

/// The place of each chapter in the book, by the letters of its title. A title that several chapters
/// share, such as a narrator's name, has none.
pub(super) struct Headings(HashMap<String, Option<usize>>);

impl Headings {
    pub(super) fn of(sections: &[Section]) -> Self {
        let mut places = HashMap::new();
        for (place, section) in sections.iter().enumerate() {
            if let Some(key) = section.title.as_deref().and_then(key) {
                places
                    .entry(key)
                    .and_modify(|known| *known = None)
                    .or_insert(Some(place));
            }
        }
        Self(places)
    }

    fn place(&self, text: &str) -> Option<usize> {
        *self.0.get(&key(text)?)?
    }
}

/// Returns the first letters of a title, after a label such as "Chapter 2".
fn key(title: &str) -> Option<String> {
    let is_numbering = |word: &&str| is_label(word) || is_label(&format!("{word} 1"));
    let name = words(title).skip_while(is_numbering).flat_map(str::chars);
    let letters = name
        .filter(|c| c.is_alphabetic())
        .flat_map(char::to_lowercase);
    Some(String::from_iter(letters.take(KEY_LETTERS))).filter(|key| key.len() > 3)
}

/// Returns the number that ends a line such as "The Ferry, 12".
fn page_number(text: &str) -> Option<usize> {
    let (title, number) = text.rsplit_once([' ', '.', '…'])?;
    let number = number
        .parse::<u16>()
        .ok()
        .filter(|number| *number < MAX_PAGE)?;
    // The end of "Release 1.2" is no page.
    let is_decimal = title.ends_with(char::is_numeric) && text[title.len()..].starts_with('.');
    (title.contains(char::is_alphabetic) && !is_decimal && !is_label(text)).then_some(number.into())
}

/// Marks the lists in `section` that name chapters in their order or, in the front of a book, whose
/// page numbers rise.
pub(super) fn mark_unlinked(section: &mut [Paragraph], headings: &Headings, is_front: bool) {
    let is_short = |line: &Paragraph| !is_prose(&line.text);
    let (mut is_introduced, mut has_story) = (false, false);
    let mut prose = 0;
    for lines in section.chunk_by_mut(|a, b| is_short(a) && is_short(b)) {
        if lines.len() >= MIN_ENTRIES && !is_introduced {
            // A real heading has no page number.
            let chapter = |line: &Paragraph| {
                headings
                    .place(&line.text)
                    .filter(|_| !line.is_heading || page_number(&line.text).is_some())
            };
            mark_rising(lines, &chapter, 0);
            mark_bare_labels(lines);
            if is_front && !has_story {
                mark_rising(lines, &|line| page_number(&line.text), 2);
            }
        }
        // A list that a sentence leads up to is part of the text.
        is_introduced = lines[lines.len() - 1].text.ends_with(':');
        prose += usize::from(!is_short(&lines[0]) && lines[0].matter.is_none());
        has_story = prose > 5;
    }
}

/// Marks a run of lines such as "Chapter 7" that have no text between them. The last may head the
/// text that follows.
fn mark_bare_labels(lines: &mut [Paragraph]) {
    let is_bare = |line: &Paragraph| names_chapter(&line.text) && is_label(&line.text);
    for run in lines.chunk_by_mut(|a, b| is_bare(a) && is_bare(b)) {
        if let Some((_, list)) = run
            .split_last_mut()
            .filter(|(_, list)| list.len() >= MIN_ENTRIES)
        {
            mark(list, Matter::Contents);
        }
    }
}

/// Marks each list whose entries have a rising `rank`, by at least `step` each on average.
fn mark_rising(lines: &mut [Paragraph], rank: &dyn Fn(&Paragraph) -> Option<usize>, step: usize) {
    let ranked = lines.iter().enumerate();
    let entries = Vec::from_iter(ranked.filter_map(|(at, line)| Some((at, rank(line)?))));
    for list in entries.chunk_by(|a, b| b.0 - a.0 <= MAX_GAP + 1) {
        let (first, last) = (list[0], list[list.len() - 1]);
        let rises = list.windows(2).filter(|pair| pair[1].1 > pair[0].1).count();
        let falls = list.windows(2).filter(|pair| pair[1].1 < pair[0].1).count();
        let above = lines[..first.0].iter().rev().take(MAX_GAP + 1);
        let title = above.clone().position(|line| {
            line.matter == Some(Matter::Contents) || kind_of(&line.text) == Some(Matter::Contents)
        });
        let is_introduced = title.is_none()
            && above
                .take(1)
                .any(|line| line.text.len() > 60 && line.text.ends_with(':'));
        let highest = list.iter().map(|(_, rank)| *rank).max().unwrap_or_default();
        if rises + 1 >= MIN_ENTRIES
            && falls * 6 < rises
            && highest >= first.1 + rises * step
            && !is_introduced
        {
            let start = first.0 - title.map_or(0, |lines| lines + 1);
            mark(&mut lines[start..=last.0], Matter::Contents);
        }
    }
}
