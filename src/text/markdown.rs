//! Markdown, of which plain text is a special case.

use std::collections::HashMap;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use unicode_normalization::UnicodeNormalization;

use super::chapters::ChapterBuilder;
use super::headings::opening_heading;
use super::markup::blocks;
use super::model::{Location, Metadata, Text};
use super::silent::is_silent;
use super::tree::{Syntax, Tree, VOID};
use crate::error::{Code, Error, Result};

pub const MAX_TEXT_BYTES: usize = 2 * 1024 * 1024;

/// The parser takes memory for each of these characters before any of its output can be counted.
const MARKS: &[u8] = b"\n*_~`[]<>|&\\+-";
const MAX_MARKS: usize = 300_000;

/// The names that are read as HTML. Anything else in angle brackets, such as `<sighs>`, is part of
/// the text.
const HTML_ELEMENTS: &str = "a abbr article aside b blockquote body br center cite code dd del \
    details div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 head header hr html i \
    iframe img ins kbd li main mark nav ol p picture pre q rp rt ruby s script section small \
    source span strong style sub summary sup svg table tbody td th thead tr tt u ul var video";

pub fn from_markdown(source: &str) -> Result<Text> {
    if source.starts_with("%PDF-") {
        return Err(Error::invalid(
            "This text is the bytes of a PDF. Give its url or its library item instead.",
        ));
    }
    let source = source.trim_start_matches('\u{feff}').trim();
    let source: String = source
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .nfc()
        .collect();
    if source.len() > MAX_TEXT_BYTES {
        let message = "The text is over the limit of 2 MB. Add it in several parts.";
        return Err(Error::new(Code::TooLarge, message));
    }
    if source.bytes().filter(|byte| MARKS.contains(byte)).count() > MAX_MARKS {
        let message = format!("The text has more than {MAX_MARKS} line breaks and Markdown marks.");
        return Err(Error::new(Code::TooLarge, message));
    }
    let tree = Tree::parse(
        &to_html(&as_prose(without_front_matter(&source))),
        Syntax::Html,
    )?;
    let blocks = blocks(&tree, 0, |index| is_silent(&tree, index));
    Ok(Text {
        metadata: Metadata {
            title: opening_heading(&blocks),
            ..Metadata::default()
        },
        chapters: ChapterBuilder::by_headings(blocks, |_| Location::Unknown)?.finish_text(),
    })
}

/// Removes front matter. The parser's own option would also take the text between any two rules for
/// metadata.
fn without_front_matter(source: &str) -> &str {
    let is_field = |line: &str| {
        let key = line.split_once(':').map_or("", |(key, _)| key);
        line.starts_with([' ', '-', '#']) || !(key.is_empty() || key.contains(' '))
    };
    let is_rule = |line: &str| line.trim_end() == "---";
    let Some((_, rest)) = source.split_once('\n').filter(|(first, _)| is_rule(first)) else {
        return source;
    };
    let fields = rest.split_inclusive('\n').take_while(|line| !is_rule(line));
    let (fields, rest) = rest.split_at(fields.map(str::len).sum());
    match rest.split_once('\n') {
        Some((_, text))
            if fields.starts_with(char::is_alphabetic) && fields.lines().all(is_field) =>
        {
            text
        }
        _ => source,
    }
}

fn to_html(source: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_OLD_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    let tags = Tags::of(source);
    let mut is_in_note = false;
    let mut is_block_of_html = None;
    let events = Parser::new_ext(source, options).into_offset_iter();
    let events = events.flat_map(|(event, span)| match event {
        Event::Start(Tag::FootnoteDefinition(_)) | Event::End(TagEnd::FootnoteDefinition) => {
            is_in_note = matches!(event, Event::Start(_));
            vec![]
        }
        _ if is_in_note => vec![],
        Event::FootnoteReference(_) => vec![],
        Event::InlineHtml(markup) if !tags.is_markup(span.start, true) => vec![Event::Text(markup)],
        Event::Start(Tag::HtmlBlock) | Event::End(TagEnd::HtmlBlock) => {
            is_block_of_html = None;
            vec![Event::Html("<div></div>".into())]
        }
        Event::Html(line)
            if !*is_block_of_html.get_or_insert_with(|| tags.is_markup(span.start, false)) =>
        {
            vec![Event::Text(line)]
        }
        // A product, such as 2*3*4.
        Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
            if source[..span.start].ends_with(|c: char| c.is_ascii_digit()) =>
        {
            vec![Event::Text("*".into())]
        }
        // A number that starts a line may be a year, so it is spoken as it was written.
        Event::Start(Tag::Item) => {
            let marker = source[span].split_whitespace().next().unwrap_or_default();
            let is_number = marker.starts_with(|c: char| c.is_ascii_digit());
            let number = is_number.then(|| Event::Text(format!("{marker} ").into()));
            [event].into_iter().chain(number).collect()
        }
        event => vec![event],
    });
    let mut markup = String::new();
    html::push_html(&mut markup, events);
    markup
}

/// Tells a tag from text that only mentions one: markup is also closed.
struct Tags<'a> {
    source: &'a str,
    /// Where each element's end tags are, and under `!--` the ends of comments.
    ends: HashMap<&'static str, Vec<usize>>,
    blank_lines: Vec<usize>,
}

impl<'a> Tags<'a> {
    fn of(source: &'a str) -> Self {
        let places = |mark| Vec::from_iter(source.match_indices(mark).map(|(at, _)| at));
        let mut ends = HashMap::from([("!--", places("-->"))]);
        for at in places("</") {
            if let Some(name) = element_at(&source[at + 2..]) {
                ends.entry(name).or_default().push(at);
            }
        }
        Self {
            source,
            ends,
            blank_lines: places("\n\n"),
        }
    }

    fn is_markup(&self, at: usize, is_inline: bool) -> bool {
        let tag = self.source[at..].trim_start().trim_start_matches('<');
        if let Some(closing) = tag.strip_prefix('/') {
            return element_at(closing).is_some();
        }
        let Some(name) = tag
            .starts_with("!--")
            .then_some("!--")
            .or_else(|| element_at(tag))
        else {
            return tag.starts_with('!');
        };
        let next = |places: &[usize]| {
            places
                .get(places.partition_point(|place| *place < at))
                .copied()
        };
        let limit = next(&self.blank_lines)
            .filter(|_| is_inline)
            .unwrap_or(usize::MAX);
        let end = self.ends.get(name).and_then(|ends| next(ends));
        VOID.contains(&name) || (name == "p" && !is_inline) || end.is_some_and(|end| end < limit)
    }
}

fn element_at(text: &str) -> Option<&'static str> {
    let name = text[..text.floor_char_boundary(12)]
        .split([' ', '\n', '\t', '>', '/'])
        .next()?;
    HTML_ELEMENTS
        .split(' ')
        .find(|known| known.eq_ignore_ascii_case(name))
}

/// Undoes what plain text would mean as Markdown: an indented paragraph is no code, and
/// `[Alice]: Hello` defines no link.
fn as_prose(source: &str) -> String {
    let (mut prose, mut is_fenced) = (String::new(), false);
    for line in source.lines() {
        let words = line.trim_start_matches([' ', '\t']);
        is_fenced ^= ["```", "~~~"].iter().any(|fence| {
            words.starts_with(fence) && !words.trim_start_matches(['`', '~']).contains(fence)
        });
        let is_address = |target: &str| target.trim_end_matches('.').contains(['/', '.', '#', ':']);
        let definition = words
            .strip_prefix('[')
            .and_then(|rest| rest.split_once("]:"));
        let is_dialogue = definition
            .is_some_and(|(label, target)| !label.starts_with('^') && !is_address(target));
        let is_comment =
            words.starts_with('#') && (line.starts_with('\t') || line.starts_with("    "));
        let escape = if !is_fenced && (is_dialogue || is_comment) {
            "\\"
        } else {
            ""
        };
        prose.extend([escape, words, "\n"]);
    }
    prose
}
