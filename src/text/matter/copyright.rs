//! Finds a copyright page by its legal phrases, and keeps the book's own words that share it.

use std::ops::RangeInclusive;

use super::shapes::{
    MAX_ENTRY_BYTES, MAX_PAGE_BYTES, Place, has_address, has_any, is_biography, is_byline,
    is_dedication, is_own_title, is_personal, is_prose, is_quotation, size,
};
use super::titles::{kind_of, names_own_words};
use crate::text::model::{Matter, Metadata, Paragraph};

const COPYRIGHT_PHRASES: &str = "©|copyright (c)|copyright 1|copyright 2|copyright, 1|\
    rights reserved|isbn|printed in |library of congress|british library|first published|\
    published by|no part of this|is a work of fiction|moral right|permission is granted|\
    licensed under|is free software|without any warranty|general public license|\
    trademark|may be purchased|no responsibility|may be freely|cover design|in the public domain|\
    copyright law|copyright act|intellectual property|copyright infringement|copyright material|copyright holder|copyright owner|\
    copyrighted work|subject to copyright|rights are reserved|personal use only|permission is hereby granted|\
    cover art|cover photo|cover illustration|jacket design|typeset |acid-free|first edition|first printing|\
    cataloging-in|права защищены|版权所有|在版编目|tous droits|rechte vorbehalten|derechos reservados";
/// A paragraph on a copyright page is the publisher's if it has one of these.
const TRADE_STEMS: &str = "copyright|right|licen|permi|publish|ficti|coincid|ebook|e-book|print|\
    warrant|liab|edition|reproduc|redistribu|paper|title:|description:|subjects:|droit|прав|издат";
/// Unlike some of those, these are rare in a story.
const IMPRINT_STEMS: &str = "copyright|licen|permission|publisher|publication|edition|reproduc|\
    ebook|e-book|liable|catalog|identified as the author|patents act|responsibility for";
const MAX_RECORD_LINES: usize = 12;

/// Marks the legal lines of a passage that has no title, and the short lines around them.
pub(super) fn mark_untitled(passage: &mut [Paragraph], place: Place, book: &Metadata) {
    let Some(Notice {
        lines,
        phrases,
        other_bytes,
    }) = Notice::of(passage)
    else {
        return;
    };
    let (whole, notice) = (size(passage), size(&passage[lines.clone()]));
    if phrases > 2 && whole < MAX_PAGE_BYTES && other_bytes < notice * 2 / 3 && notice * 2 > whole {
        mark_page(passage, place, book);
    } else {
        mark_between_notices(passage);
    }
}

/// Marks the legal lines of a page that claims a copyright, and the short lines between them.
pub(super) fn mark_between_notices(page: &mut [Paragraph]) {
    if let Some(Notice {
        lines,
        phrases,
        other_bytes,
    }) = Notice::of(page)
        && phrases > 1
        && other_bytes < phrases * MAX_ENTRY_BYTES
        && page[lines.clone()].iter().any(is_claim)
    {
        mark_but_own_words(&mut page[lines]);
    }
}

/// The part of a page from its first legal line to its last.
struct Notice {
    lines: RangeInclusive<usize>,
    phrases: usize,
    /// The size of its lines that have no legal phrase.
    other_bytes: usize,
}

impl Notice {
    fn of(page: &[Paragraph]) -> Option<Self> {
        let counts = Vec::from_iter(page.iter().map(|line| legal_phrases(&line.text)));
        let lines = counts.iter().position(|n| *n > 0)?..=counts.iter().rposition(|n| *n > 0)?;
        let others = lines.clone().filter(|at| counts[*at] == 0);
        Some(Self {
            other_bytes: others.map(|at| page[at].text.len()).sum(),
            phrases: counts.iter().sum(),
            lines,
        })
    }
}

/// Marks a front page of short lines that gives several registration numbers, in any language.
pub(super) fn mark_registration(page: &mut [Paragraph], book: &Metadata) {
    if size(page) < MAX_PAGE_BYTES
        && page.iter().filter(|line| is_registration(line)).count() > 1
        && !page.iter().any(|line| is_prose(&line.text))
    {
        let title = page
            .iter()
            .take_while(|line| is_own_title(&line.text, book))
            .count();
        mark_but_own_words(&mut page[title..]);
    }
}

/// Returns true for a line that ends in a number as long as an ISBN.
pub(super) fn is_registration(line: &Paragraph) -> bool {
    let last = line.text.rsplit([' ', ':']).next().unwrap_or_default();
    last.chars().count() >= 9 && last.chars().all(char::is_numeric)
}

/// Marks a copyright page. In the front of a book, it may start as the title page, which is kept.
pub(super) fn mark_page(page: &mut [Paragraph], place: Place, book: &Metadata) {
    let is_of_title_page = |line: &&Paragraph| {
        let text = &line.text;
        place.is_front
            && kind_of(text).is_none()
            && !is_legal(line)
            && (line.is_heading || is_own_title(text, book) || is_byline(text, book))
    };
    let title = page.iter().take_while(is_of_title_page).count();
    mark_but_own_words(&mut page[title..]);
}

/// Marks all but the book's own words, such as a dedication, an abstract or the acknowledgements.
/// Those go on until a line is plainly the publisher's.
fn mark_but_own_words(lines: &mut [Paragraph]) {
    let mut is_own = false;
    for line in lines {
        let text = &line.text;
        let is_of_trade = has_address(text) || has_any(TRADE_STEMS, text);
        let is_of_author = is_personal(text) || is_biography_or_thanks(text);
        let opens = is_prose(text) || is_dedication(text) || names_own_words(text);
        is_own = match legal_phrases(text) {
            0 => is_of_author || (!is_of_trade && (is_own || opens)),
            // An author may give thanks for the "cover art".
            1 => is_personal(text),
            _ => false,
        };
        if !is_own {
            line.matter.get_or_insert(Matter::Copyright);
        }
    }
}

fn is_biography_or_thanks(text: &str) -> bool {
    (is_biography(text) && !has_any("fiction|ebook", text))
        || (is_prose(text) && has_any("thanks to|to thank|remerci", text))
}

/// Keeps the biographies and thanks in what a book's markup calls its copyright page.
pub(super) fn keep_own_words<'a>(lines: impl Iterator<Item = &'a mut Paragraph>) {
    for line in lines.filter(|line| line.matter == Some(Matter::Copyright)) {
        if is_biography_or_thanks(&line.text) && !is_legal(line) {
            line.matter = None;
        }
    }
}

/// Extends each notice that is already marked over the publisher's lines above and below it.
pub(super) fn extend_notices(page: &mut [Paragraph], book: &Metadata) {
    mark_catalogue_record(page);
    let extend = |is_in_notice: bool, line: &mut Paragraph| {
        if is_in_notice && line.matter.is_none() && continues_notice(line, book) {
            line.matter = Some(Matter::Copyright);
        }
        line.matter == Some(Matter::Copyright) && (is_in_notice || is_legal(line))
    };
    page.iter_mut().fold(false, extend);
    page.iter_mut().rfold(false, extend);
}

/// Marks a library's record of the book, from its title to the next legal line, such as the ISBN.
fn mark_catalogue_record(page: &mut [Paragraph]) {
    let is_title = |line: &Paragraph| {
        line.matter == Some(Matter::Copyright) && has_any("in-publication data", &line.text)
    };
    if let Some(title) = page.iter().position(is_title) {
        let record = &mut page[title + 1..];
        let length = record.iter().take(MAX_RECORD_LINES).position(is_legal);
        let record = record[..length.unwrap_or(0)].iter_mut();
        for line in record.filter(|line| !is_dedication(&line.text) && !is_prose(&line.text)) {
            line.matter.get_or_insert(Matter::Copyright);
        }
    }
}

/// The more a line reads as a sentence, the more of the trade's words it must have.
fn continues_notice(line: &Paragraph, book: &Metadata) -> bool {
    let text = &line.text;
    let needed = 1 + usize::from(text.ends_with(['.', '!', '?'])) + usize::from(is_prose(text));
    let stems = IMPRINT_STEMS.split('|').filter(|stem| has_any(stem, text));
    text.len() < MAX_ENTRY_BYTES * 3
        && !line.is_heading
        && legal_phrases(text) + stems.count() + usize::from(has_address(text)) >= needed
        && !(is_personal(text)
            || is_quotation(text)
            || is_dedication(text)
            || is_own_title(text, book)
            || is_biography_or_thanks(text))
}

/// Returns true for a line such as "Copyright © 1999 A. Writer".
pub(super) fn is_claim(paragraph: &Paragraph) -> bool {
    let text = &paragraph.text;
    let starts_so = text.starts_with("Copyright") || text.starts_with('©');
    text.len() < MAX_ENTRY_BYTES * 2
        && !is_prose(text)
        && (starts_so || text.contains('©'))
        && legal_phrases(text) > usize::from(!starts_so)
}

pub(super) fn is_legal(paragraph: &Paragraph) -> bool {
    legal_phrases(&paragraph.text) > 0
}

fn legal_phrases(text: &str) -> usize {
    if text.len() > MAX_PAGE_BYTES {
        return 0;
    }
    let text = text.to_lowercase();
    COPYRIGHT_PHRASES
        .split('|')
        .filter(|phrase| text.contains(phrase))
        .count()
}
