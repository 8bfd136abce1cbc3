//! Finds the front and back matter that a book's markup does not name. A title alone is never
//! enough: the text under it must also have the shape of that kind of matter.

use super::labels::{is_caption, is_label, names_chapter, words};
use super::model::{Location, Matter, Paragraph, Section};

/// Whole titles, in lower case and with `|` between them. One that ends in a space is a beginning.
const TITLES: &[(Matter, &str)] = &[
    (
        Matter::Cover,
        "cover|cover page|front cover|couverture|portada|表紙|封面",
    ),
    (
        Matter::Contents,
        "contents|table of contents|brief contents|detailed contents|toc|\
         illustrations|list of illustrations|list of the plates|list of plates|list of figures|list of tables|list of examples|\
         table des matières|sommaire|inhalt|inhaltsverzeichnis|índice|indice|índice general|\
         contenido|tabla de contenidos|sommario|sumário|cuprins|inhoud|inhoudsopgave|spis treści|\
         содержание|оглавление|目次|目录|目錄|목차|차례",
    ),
    (
        Matter::Copyright,
        "copyright|copyrights|copyright page|copyright notice|copyright information|imprint|\
         colophon|legal notice|about the publisher|\
         impressum|mentions légales|créditos|版权信息|版权页|奥付",
    ),
    (
        Matter::OtherBooks,
        "also by |also available|also available |books by |other books|other books |other titles|\
         other titles |other works by |more books |by the same author|novels by |titles by |\
         du même auteur|vom selben autor|del mismo autor",
    ),
    (
        Matter::Notes,
        "notes|endnotes|footnotes|end notes|notes to |anmerkungen|notas|примечания|注释",
    ),
    (
        Matter::Bibliography,
        "bibliography|select bibliography|selected bibliography|references|works cited|\
         bibliographie|références|literaturverzeichnis|bibliografía|bibliografia|参考文献",
    ),
    (
        Matter::Index,
        "index|index of |general index|subject index|concept index|register|索引",
    ),
];
const COPYRIGHT_PHRASES: &str = "©|copyright (c)|copyright 1|copyright 2|copyright, 1|\
    rights reserved|isbn|printed in |library of congress|british library|first published|\
    published by|no part of this|is a work of fiction|moral right|permission is granted|\
    licensed under|is free software|without any warranty|general public license|\
    trademark|may be purchased|no responsibility|may be freely|cover design|in the public domain|版权所有|在版编目|tous droits|rechte vorbehalten|derechos reservados";
const MAX_COPYRIGHT_BYTES: usize = 5000;
/// An entry of a list is shorter than this, and a paragraph of prose is usually longer.
pub(super) const MAX_ENTRY_BYTES: usize = 200;

/// Marks a book's contents, copyright page, index and the like.
pub(super) fn mark_apparatus(sections: &mut [Section]) {
    let total: usize = sections
        .iter()
        .map(|section| size(&section.paragraphs))
        .sum();
    let (mut before, mut spoken) = (0, 0);
    for section in sections {
        let title = section.title.as_deref().unwrap_or_default();
        let (is_chapter, named) = (names_chapter(title) || is_label(title), kind_of(title));
        let mut open = named;
        if named == Some(Matter::Notes) && before > total / 2 {
            mark_notes_by_chapter(&mut section.paragraphs);
        }
        let passages = section
            .paragraphs
            .chunk_by_mut(|a, b| !b.is_heading && !is_new_page(a, b));
        for passage in passages {
            let first = &passage[0];
            let is_outer =
                spoken < (total / 20).max(6000) || total - before < (total / 20).max(3000);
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
                    mark_list(&mut passage[..length], kind);
                    open = open.filter(|_| length == passage.len() && spans_pages(kind, passage));
                }
                _ => open = None,
            }
            if is_outer && !is_chapter {
                mark_copyright(passage);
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

/// Marks what Project Gutenberg puts before and after a book.
pub(super) fn mark_gutenberg(sections: &mut [Section]) {
    let mut paragraphs: Vec<_> = sections
        .iter_mut()
        .flat_map(|s| &mut s.paragraphs)
        .collect();
    let mut licence_from = Some(0);
    let mut has_end = false;
    for index in 0..paragraphs.len() {
        let text = &paragraphs[index].text;
        if text.len() > MAX_COPYRIGHT_BYTES
            || !(text.contains("***") || text.contains("END*") || text.starts_with("End of "))
        {
            continue;
        }
        let text = text.to_lowercase().replace("*** ", "***");
        let is_gutenberg = text.contains("project gutenberg");
        if (is_gutenberg && text.contains("***start of th"))
            || text.contains("*end*the small print")
        {
            let credit = paragraphs.get(index + 1).filter(|next| {
                let openings = [
                    "Produced by",
                    "E-text prepared by",
                    "Transcribed from",
                    "This etext was",
                ];
                openings
                    .iter()
                    .any(|opening| next.text.starts_with(opening))
            });
            let end = index + usize::from(credit.is_some());
            for paragraph in &mut paragraphs[licence_from.take().unwrap_or(index)..=end] {
                paragraph.matter = Some(Matter::Licence);
            }
            has_end = false;
        } else if is_gutenberg
            && !has_end
            && (text.contains("***end of th") || text.starts_with("end of "))
        {
            (licence_from, has_end) = (Some(index), true);
        }
    }
    if let Some(from) = licence_from.filter(|_| has_end) {
        for paragraph in &mut paragraphs[from..] {
            paragraph.matter = Some(Matter::Licence);
        }
    }
}

/// Returns the kind of matter that `title` would head.
pub(super) fn kind_of(title: &str) -> Option<Matter> {
    if title.len() > 80 {
        return None;
    }
    // A title may be numbered, as "7. References" and "Appendix B Index" are.
    let is_numbering = |word: &&str| {
        word.len() == 1
            || word.bytes().all(|b| b.is_ascii_digit())
            || word.eq_ignore_ascii_case("appendix")
    };
    let title = Vec::from_iter(words(title).skip_while(is_numbering))
        .join(" ")
        .to_lowercase();
    let matches =
        |known: &str| title == known || (known.ends_with(' ') && title.starts_with(known));
    let found = TITLES
        .iter()
        .find(|(_, titles)| titles.split('|').any(matches));
    found.map(|(kind, _)| *kind)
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
            let is_announced = kind == Matter::OtherBooks && passage[0].text.ends_with(':');
            let is_list = length > 2 || length == passage.len() || (length == 2 && is_announced);
            return if is_list && (is_outer || kind == Matter::Contents) {
                length
            } else {
                0
            };
        }
        Matter::Cover | Matter::Diagram | Matter::Supplement | Matter::TranscribersNotes => {
            size(passage) < MAX_ENTRY_BYTES
        }
        Matter::Copyright | Matter::Licence => {
            is_outer
                && size(passage) < MAX_COPYRIGHT_BYTES
                && (entries.is_empty() || passage.iter().any(is_legal) || is_addresses(entries))
        }
        Matter::Notes => most(is_note) && is_outer,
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

fn is_note(text: &str) -> bool {
    text.starts_with(|c: char| c.is_numeric() || "[*†".contains(c))
}

/// Marks the numbered endnotes that stand under headings such as "Chapter 1", and the title and
/// the one line that introduce them.
fn mark_notes_by_chapter(section: &mut [Paragraph]) {
    let mut groups = section.chunk_by_mut(|_, next| !next.is_heading);
    let Some(opening) = groups.next() else { return };
    let mut has_notes = false;
    for group in groups {
        let notes = group[1..].iter().filter(|entry| is_note(&entry.text));
        let numbered: usize = notes.map(|note| note.text.len()).sum();
        if names_chapter(&group[0].text) && numbered * 2 > size(group) {
            mark(group, Matter::Notes);
            has_notes = true;
        }
    }
    if has_notes && opening.len() <= 2 && size(opening) < MAX_ENTRY_BYTES {
        mark(opening, Matter::Notes);
    }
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

/// Marks the legal lines of a page that has no title, and the short lines between them.
fn mark_copyright(passage: &mut [Paragraph]) {
    let (Some(first), Some(last)) = (
        passage.iter().position(is_legal),
        passage.iter().rposition(is_legal),
    ) else {
        return;
    };
    let notice = &passage[first..=last];
    let phrases: usize = notice.iter().map(|p| legal_phrases(&p.text)).sum();
    let other: usize = notice
        .iter()
        .filter(|p| !is_legal(p))
        .map(|p| p.text.len())
        .sum();
    if phrases > 2
        && size(passage) < MAX_COPYRIGHT_BYTES
        && other < size(notice) * 2 / 3
        && size(notice) * 2 > size(passage)
    {
        mark(passage, Matter::Copyright);
    } else if phrases > 1 && notice.iter().any(is_claim) && other < phrases * MAX_ENTRY_BYTES {
        mark(&mut passage[first..=last], Matter::Copyright);
    }
}

/// Returns true for a line such as "Copyright © 1999 A. Writer".
fn is_claim(paragraph: &Paragraph) -> bool {
    let text = &paragraph.text;
    let starts_so = text.starts_with("Copyright") || text.starts_with('©');
    text.len() < MAX_ENTRY_BYTES * 2
        && !is_prose(text)
        && (starts_so || text.contains('©'))
        && legal_phrases(text) > usize::from(!starts_so)
}

/// Returns true for short lines with a web address among them, as a publisher lists its offices.
fn is_addresses(lines: &[Paragraph]) -> bool {
    lines.iter().any(|line| line.text.contains("www."))
        && !lines.iter().any(|line| is_prose(&line.text))
}

/// Returns true for "Ann Body is a professor…", which a journal prints after the references.
fn is_biography(text: &str) -> bool {
    let is_name = |word: &&str| {
        word.starts_with(|c: char| c.is_uppercase() || c == '(')
            && !word.ends_with(',')
            && (word.len() <= 2 || !word.ends_with('.'))
    };
    let names = text.split(' ').take(5).take_while(is_name).count();
    let verb = text.split(' ').nth(names).filter(|_| names > 1);
    text.len() > 100 && matches!(verb, Some("is" | "received"))
}

fn is_legal(paragraph: &Paragraph) -> bool {
    legal_phrases(&paragraph.text) > 0
}

fn legal_phrases(text: &str) -> usize {
    if text.len() > MAX_COPYRIGHT_BYTES {
        return 0;
    }
    let text = text.to_lowercase();
    COPYRIGHT_PHRASES
        .split('|')
        .filter(|phrase| text.contains(phrase))
        .count()
}

pub(super) fn is_prose(text: &str) -> bool {
    let is_sentence = text.ends_with(['.', '”', '。'])
        && words(text)
            .filter(|word| word.starts_with(char::is_lowercase))
            .count()
            > 12;
    is_sentence || (text.len() > MAX_ENTRY_BYTES && !text.ends_with(char::is_alphanumeric))
}

pub(super) fn is_year(word: &str) -> bool {
    word.get(..4)
        .and_then(|year| year.parse().ok())
        .is_some_and(|year: u16| (1500..2100).contains(&year))
}

fn is_new_page(before: &Paragraph, paragraph: &Paragraph) -> bool {
    let page = |paragraph: &Paragraph| match paragraph.location {
        Location::Epub {
            spine_index: page, ..
        }
        | Location::Page(page) => page,
        Location::Unknown => 0,
    };
    page(before) != page(paragraph) || kind_of(&paragraph.text).is_some()
}

/// Returns the index at which the last `bytes` of spoken text start, or its last tenth if that is
/// less.
pub(super) fn ending(paragraphs: &[&mut Paragraph], bytes: usize) -> usize {
    let total: usize = paragraphs.iter().map(|p| spoken_size(p)).sum();
    let mut tail = 0;
    let before = paragraphs.iter().rposition(|paragraph| {
        tail += spoken_size(paragraph);
        tail > bytes.min(total / 10)
    });
    before.map_or(0, |index| index + 1)
}

pub(super) fn spoken_size(paragraph: &Paragraph) -> usize {
    paragraph.matter.map_or(paragraph.text.len(), |_| 0)
}

fn mark(paragraphs: &mut [Paragraph], kind: Matter) {
    for paragraph in paragraphs {
        paragraph.matter.get_or_insert(kind);
    }
}

fn size(paragraphs: &[Paragraph]) -> usize {
    paragraphs
        .iter()
        .map(|paragraph| paragraph.text.len())
        .sum()
}
