//! Restores the drop caps that are pictures with no description, from the book's own words.

use std::collections::{BTreeMap, HashMap};

use super::blocks::Initial;
use super::labels::words;
use super::model::Section;

/// Each is compared with much of the book, so later ones are left as they are.
const MAX_INITIALS: usize = 200;
/// This many of the book's words are enough to tell a letter.
const MAX_WORDS: usize = 200_000;
/// What follows the drop cap of "I’d".
const APOSTROPHES: [char; 2] = ['’', '\''];

/// The start of a paragraph without its first letter.
struct Opening {
    place: usize,
    initial: Initial,
    /// Its second and third words.
    next: Vec<String>,
    /// For each letter, how often the book has that letter with three, two and one of the words.
    counts: BTreeMap<char, [u32; 3]>,
}

/// Gives each paragraph in `lost` the letter with which the book most often has its first words, so
/// that "he ferry left" becomes "The ferry left".
pub(super) fn restore_initials(sections: &mut [Section], lost: &[(usize, Initial)]) {
    if lost.is_empty() {
        return;
    }
    let mut paragraphs = Vec::from_iter(sections.iter_mut().flat_map(|s| &mut s.paragraphs));
    // The openings, by what is left of their first word.
    let mut openings: HashMap<String, Vec<Opening>> = HashMap::new();
    for &(place, initial) in lost.iter().take(MAX_INITIALS) {
        let Some(paragraph) = paragraphs.get(place).filter(|p| {
            p.text
                .trim_start_matches(APOSTROPHES)
                .starts_with(char::is_lowercase)
        }) else {
            continue;
        };
        let mut own = words(&paragraph.text).map(String::from);
        let rest = match initial {
            _ if paragraph.text.starts_with(APOSTROPHES) => String::new(),
            Initial::Letter => own.next().unwrap_or_default(),
            Initial::Word => String::new(),
        };
        let next = own.take(2).collect();
        let counts = BTreeMap::new();
        openings.entry(rest).or_default().push(Opening {
            place,
            initial,
            next,
            counts,
        });
    }
    let mut unread = MAX_WORDS;
    for paragraph in &paragraphs {
        let all = Vec::from_iter(words(&paragraph.text).take(unread));
        unread -= all.len();
        for (at, word) in all.iter().enumerate() {
            let mut letters = word.chars();
            let letter = letters.next().filter(|c| c.is_alphabetic());
            let letter = letter.and_then(|c| c.to_uppercase().next());
            let Some((letter, matching)) = letter.zip(openings.get_mut(letters.as_str())) else {
                continue;
            };
            // Alone, another letter is an initial or the end of a word such as "don't".
            if word.len() == 1 && !"AIO".contains(letter) {
                continue;
            }
            for opening in matching {
                let pairs = opening.next.iter().zip(&all[at + 1..]);
                let shared = pairs.take_while(|(own, other)| own == *other).count();
                opening.counts.entry(letter).or_default()[2 - shared] += 1;
            }
        }
    }
    for opening in openings.into_values().flatten() {
        if let Some((letter, _)) = opening.counts.into_iter().max_by_key(|(_, counts)| *counts) {
            let space = if opening.initial == Initial::Word {
                " "
            } else {
                ""
            };
            paragraphs[opening.place]
                .text
                .insert_str(0, &format!("{letter}{space}"));
        }
    }
}
