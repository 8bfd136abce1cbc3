//! Puts opening words that are set in capitals into ordinary case, so that no voice spells them out.

use std::collections::HashMap;

use super::labels::{COMMON_WORDS, is_in, is_roman, words};
use super::model::Section;

const MAX_WORDS: usize = 15;
const MAX_KNOWN_WORDS: usize = 50_000;

pub(super) fn lower_opening_words(sections: &mut [Section]) {
    let texts = || {
        sections
            .iter()
            .flat_map(|section| &section.paragraphs)
            .map(|p| &*p.text)
    };
    let openings = texts().flat_map(|text| words(&text[..opening_length(text)]));
    // How the rest of the book writes each of these words tells a name or an acronym.
    let mut usual: HashMap<_, Option<String>> = openings
        .take(MAX_KNOWN_WORDS)
        .map(|word| (word.to_lowercase(), None))
        .collect();
    if usual.is_empty() {
        return;
    }
    let prose = texts().filter(|text| text.contains(char::is_lowercase));
    for word in prose.flat_map(|text| words(&text[opening_length(text)..]).skip(1)) {
        // Lower case sorts last.
        if let Some(form) = usual.get_mut(&word.to_lowercase())
            && form.as_deref() < Some(word)
        {
            *form = Some(word.into());
        }
    }
    for section in sections {
        let mut opens_passage = true;
        for paragraph in &mut section.paragraphs {
            let (opening, rest) = paragraph.text.split_at(opening_length(&paragraph.text));
            let is_word = |word: &str| {
                let form = usual.get(&word.to_lowercase()).and_then(Option::as_deref);
                is_in(COMMON_WORDS, word) || form.is_some_and(|form| form != word)
            };
            let is_styled = match opens_passage || paragraph.follows_scene_break {
                true => words(opening).any(is_word) || words(opening).count() > 2,
                false => {
                    words(opening)
                        .filter(|word| word.len() > 1 && is_in(COMMON_WORDS, word))
                        .count()
                        > 1
                }
            };
            if is_styled && !paragraph.is_heading {
                paragraph.text = in_usual_case(opening, &usual) + rest;
            }
            opens_passage = paragraph.is_heading;
        }
    }
}

/// Returns the length of the words in capitals that start `text`, or 0 if no other word follows.
fn opening_length(text: &str) -> usize {
    let mut length = 0;
    for word in text.split_inclusive([' ', '—']).take(MAX_WORDS) {
        if word.contains(char::is_lowercase) {
            let capitals = text[..length].matches(char::is_uppercase).count();
            return if capitals > 1 { length } else { 0 };
        }
        length += word.len();
    }
    0
}

fn in_usual_case(opening: &str, usual: &HashMap<String, Option<String>>) -> String {
    let (mut result, mut starts_sentence) = (String::new(), true);
    for piece in opening.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        let lower = word.to_lowercase();
        let is_ending = result.ends_with(['\'', '’']) && !starts_sentence && word.len() <= 2;
        let is_acronym =
            word.chars().count() <= 3 || is_roman(word) || word.contains(char::is_numeric);
        let form = match usual.get(&lower) {
            _ if is_ending => &lower,
            _ if word == "I" || (word.len() == 1 && piece.ends_with('.')) => word,
            _ if is_in(COMMON_WORDS, word) => &lower,
            Some(Some(form)) => form,
            _ if is_acronym => word,
            _ => &lower,
        };
        let mut letters = form.chars();
        if starts_sentence {
            result.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        }
        result.extend([letters.as_str(), &piece[word.len()..]]);
        starts_sentence = (starts_sentence && word.is_empty()) || piece.ends_with(['.', '!', '?']);
    }
    result
}
