//! Finds the lines that publishers, printers and transcribers add to a book. Each is known by its
//! fixed wording, so a sentence that only mentions rights or printing is kept.

use std::collections::{HashMap, HashSet};

use super::shapes::{MAX_ENTRY_BYTES, ending, has_any, is_prose, is_year, spoken_size};
use crate::text::labels::{is_in, letters, words};
use crate::text::model::{Location, Matter, Paragraph};

/// How a notice of rights starts, in lower case and with `|` between them.
const RIGHTS_OPENINGS: &str = "all rights reserved.|\
    permission to make digital or hard copies of|permission to make digital/hard cop|\
    permission to copy without fee|general permission to make fair use|\
    reproduced with permission of the copyright owner|\
    this work is licensed under a creative commons|this work is licensed under the creative commons|\
    this article is published under a creative commons|\
    this is an open access article|this is an open-access article|\
    copyright: this work is available for countries|note: this book is brought to you by feedbooks|\
    this is an authorised free edition from|although you do not have to pay for this book|\
    图书在版编目|中国版本图书馆cip";
/// How the lines of a publisher's invitation to its mailing list start.
const INVITATION_OPENINGS: &str = "get a free ebook when you join our mailing list|\
    already a subscriber? provide your email again";
/// A transcriber's note has one of these. A note without any may be part of a story.
const TRANSCRIPTION_PHRASES: &str = "e-book|ebook|e-text|etext|html|spelling|punctuation|\
    typograph|hyphenat|italic|corrections|been corrected|original reads|copyright";
/// The first line of a website's closing page, and words that the page also has.
const CLOSING_PAGES: [(&str, &str); 4] = [
    (
        "Текст предоставлен ООО «ЛитРес».",
        "Прочитайте эту книгу целиком",
    ),
    ("www.feedbooks.com", "Food for the mind"),
    ("Hope you have enjoyed the reading!", "Come back to http"),
    (
        "À propos de cette édition électronique",
        "Ebooks libres et gratuits",
    ),
];
const MAX_CLOSING_LINES: usize = 25;
const MAX_CLOSING_BYTES: usize = 2000;
const MAX_NOTICE_BYTES: usize = 700;
/// A transcriber's list of corrections is shorter than this.
const MAX_LIST_BYTES: usize = 5000;
const MIN_STAMPED_FILES: usize = 8;
/// An imprint is looked for in this much of the spoken text at each end of a book.
const IMPRINT_BYTES: usize = 6000;

pub(super) fn mark_notices(paragraphs: &mut [&mut Paragraph]) {
    let total: usize = paragraphs.iter().map(|p| spoken_size(p)).sum();
    let (mut before, mut follows_rights) = (0, false);
    for paragraph in paragraphs.iter_mut() {
        let size = spoken_size(paragraph);
        let text = &paragraph.text;
        let is_outer = before < IMPRINT_BYTES || total - before < IMPRINT_BYTES;
        let is_notice = (1..MAX_NOTICE_BYTES).contains(&size)
            && (is_picture_credit(text)
                || ((is_outer || follows_rights) && (opens_rights(text) || is_imprint(text)))
                || (is_outer && (is_invitation(text) || is_authors_claim(text)))
                || (follows_rights && text == "CLICK HERE TO SIGN UP")
                || (matches!(paragraph.location, Location::Page(1 | 2))
                    && (opens_rights(text) || is_journal_line(text))));
        if is_notice {
            paragraph.matter = Some(Matter::Copyright);
        } else if paragraph.location == Location::Page(1) && is_affiliation(text) {
            paragraph.matter.get_or_insert(Matter::Notes);
        }
        follows_rights = paragraph.matter == Some(Matter::Copyright);
        before += size;
    }
    mark_closing_page(paragraphs);
}

/// Marks the lines with which a website closes each of its books.
fn mark_closing_page(paragraphs: &mut [&mut Paragraph]) {
    let last = paragraphs.iter().rev().take(MAX_CLOSING_LINES);
    let length = CLOSING_PAGES.iter().find_map(|(first_line, signature)| {
        let length = last.clone().position(|line| line.text == *first_line)? + 1;
        let page = || last.clone().take(length);
        (page().any(|line| line.text.contains(signature))
            && page().map(|line| line.text.len()).sum::<usize>() < MAX_CLOSING_BYTES)
            .then_some(length)
    });
    for paragraph in paragraphs.iter_mut().rev().take(length.unwrap_or(0)) {
        paragraph.matter.get_or_insert(Matter::Copyright);
    }
}

/// Marks the name of a website that is stamped on a line of its own in many of an EPUB's files.
pub(super) fn mark_site_stamps(paragraphs: &mut [&mut Paragraph]) {
    let mut files: HashMap<String, HashSet<u32>> = HashMap::new();
    for paragraph in paragraphs.iter().filter(|p| is_site(&p.text)) {
        if let Location::Epub { spine_index, .. } = paragraph.location {
            files
                .entry(paragraph.text.clone())
                .or_default()
                .insert(spine_index);
        }
    }
    for paragraph in paragraphs {
        if files
            .get(&paragraph.text)
            .is_some_and(|files| files.len() >= MIN_STAMPED_FILES)
        {
            paragraph.matter.get_or_insert(Matter::Copyright);
        }
    }
}

fn is_site(text: &str) -> bool {
    text.len() < 40
        && !text.contains([' ', '@'])
        && [".com", ".net", ".org"]
            .iter()
            .any(|ending| text.ends_with(ending))
}

pub(super) fn mark_transcribers_notes(paragraphs: &mut [&mut Paragraph]) {
    let is_about_transcription = |paragraph: &Paragraph| {
        paragraph.text.len() < MAX_NOTICE_BYTES && has_any(TRANSCRIPTION_PHRASES, &paragraph.text)
    };
    let ending = ending(paragraphs, MAX_LIST_BYTES);
    let mut at = 0;
    while let Some(first) = paragraphs.get(at) {
        let opening = letters(&first.text[..first.text.floor_char_boundary(40)]);
        let opening = opening.trim_start_matches("original");
        let is_note = opening.starts_with("transcribersnote");
        let length = if is_in("transcribersnote transcribersnotes", opening) {
            let under = paragraphs[at + 1..].iter();
            // After the story, a note goes on to list its corrections under headings of its own.
            if at >= ending && under.clone().take(3).any(|p| is_about_transcription(p)) {
                paragraphs.len() - at
            } else {
                let notes = under.take_while(|p| !p.is_heading && is_about_transcription(p));
                Some(notes.count()).filter(|n| *n > 0).map_or(0, |n| n + 1)
            }
        } else {
            usize::from(is_placeholder(&first.text) || (is_note && is_about_transcription(first)))
        };
        for paragraph in &mut paragraphs[at..at + length] {
            paragraph.matter.get_or_insert(Matter::TranscribersNotes);
        }
        at += length.max(1);
    }
}

/// Returns true for what an edition without pictures has in place of one, such as "image012".
fn is_placeholder(text: &str) -> bool {
    let number = text.strip_prefix("image");
    text == "[Image unavailable.]" || number.is_some_and(|number| number.parse::<u16>().is_ok())
}

/// Returns true if `text` starts as a notice of rights does.
pub(in crate::text) fn opens_rights(text: &str) -> bool {
    let text = text.trim_matches(['[', ']', '(', ')']).to_lowercase();
    let is_claim = text.starts_with("copyright ©") || text.starts_with('©');
    text == "all rights reserved"
        || (is_claim && text.contains("creative commons"))
        || RIGHTS_OPENINGS
            .split('|')
            .any(|opening| text.starts_with(opening))
}

fn is_invitation(text: &str) -> bool {
    let text = text.to_lowercase();
    let is_thanks = [
        "thank you for downloading this ",
        "we hope you enjoyed reading this ",
    ]
    .iter()
    .any(|opening| text.starts_with(opening))
        && text.ends_with(" ebook.")
        && words(&text).count() <= 10;
    is_thanks
        || INVITATION_OPENINGS
            .split('|')
            .any(|opening| text.starts_with(opening))
}

/// Returns true if a line of rights opens `text`, or follows a dash after a short title or a date.
fn is_authors_claim(text: &str) -> bool {
    let after_dash = [" - ", " – ", " — "]
        .iter()
        .filter_map(|dash| text.split_once(dash))
        .filter(|(before, _)| words(before).count() <= 4)
        .map(|(_, rest)| rest);
    after_dash.chain([text]).any(|rest| {
        rest.starts_with("All rights reserved by the author")
            || rest.starts_with("جميع الحقوق محفوظة")
    })
}

/// Returns true for a note such as "[1]Student, Department of Tides, University of Leith".
fn is_affiliation(text: &str) -> bool {
    text.starts_with("[1]")
        && text.len() < MAX_NOTICE_BYTES
        && text.contains("Department of ")
        && text.contains("University")
        && words(text)
            .all(|word| !word.starts_with(char::is_lowercase) || is_in("and at for of the", word))
}

/// Returns true for a line such as "Tides, Vol. 3, No. 2, 1999, pp. 7-9" or "Tides © 1999".
pub(in crate::text) fn is_journal_line(text: &str) -> bool {
    let has = |list: &str| words(text).any(|word| is_in(list, word));
    let has_year = words(text).any(is_year);
    text.len() < MAX_ENTRY_BYTES
        && !is_prose(text)
        && ((has_year && (text.contains('©') || text.starts_with("Copyright")))
            || (has("vol volume") && has("no number") && has_year && has("pp pages"))
            || (has("vol volume") && has("issn doi")))
}

/// Returns true for a line such as "[Copyright 1894 by Tide Press.]".
fn is_picture_credit(text: &str) -> bool {
    let credit = text.strip_prefix("[Copyright");
    credit.is_some_and(|rest| rest.len() < 80 && rest.ends_with(']') && words(rest).any(is_year))
}

/// Returns true for a line that gives a printer, an identifier, a licence or a trademark.
fn is_imprint(text: &str) -> bool {
    let lower = text.to_lowercase();
    let has_only_names = || {
        words(text).all(|word| {
            !word.starts_with(char::is_lowercase) || is_in("and at bound by for in of the", word)
        })
    };
    let names_printer = ["Printed in ", "Printed by ", "Printed and bound "]
        .iter()
        .any(|opening| text.starts_with(opening) || text.starts_with(&opening.to_uppercase()))
        || text.contains(", Printers, ")
        || (text.contains("PRINTED BY ") && words(text).any(|word| is_in("press ltd", word)));
    let is_identifier = words(text)
        .next()
        .is_some_and(|word| is_in("isbn eisbn issn doi", word))
        && text.matches(|c: char| c.is_ascii_digit()).count() >= 7
        && words(text)
            .filter(|word| word.starts_with(char::is_lowercase))
            .count()
            <= 2;
    let names_licence = lower.contains("creative commons")
        && [" 2.0", " 2.5", " 3.0", " 4.0"]
            .iter()
            .any(|version| text.contains(version))
        && !is_prose(text);
    text.len() < MAX_ENTRY_BYTES
        && ((names_printer && has_only_names())
            || is_identifier
            || (text.len() == 13 && text.starts_with("978") && text.parse::<u64>().is_ok())
            || names_licence
            || lower.starts_with("(c) by ")
            || (text.starts_with("Published: ") && text.contains(" Categorie(s): "))
            || text
                .split_once(" is a registered trademark of ")
                .is_some_and(|(name, _)| words(name).count() <= 3 && !is_prose(text)))
}
