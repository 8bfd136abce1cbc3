//! A PDF's outline, which viewers call its bookmarks (ISO 32000-1, section 12.3).

use std::collections::{HashMap, HashSet};

use encoding_rs::{Encoding, WINDOWS_1252};
use hayro_syntax::Pdf;
use hayro_syntax::object::{Array, Dict, MaybeRef, Name, Object, ObjectIdentifier};

use super::lines::Page;
use crate::text::contents::Entry;
use crate::text::labels::{is_label, letters};
use crate::text::matter::kind_of;
use crate::text::model::Matter;
use crate::text::words::clean;

const MAX_ENTRIES: usize = 10_000;
const MAX_DEPTH: usize = 8;
/// The outline and the names of its targets are read up to this size.
const MAX_BYTES: usize = 16 << 20;
const MAX_STRING_BYTES: usize = 1000;
/// An entry's line is looked for among this many on its page.
const MAX_PAGE_LINES: usize = 300;

/// The index of a page, and the height on it, in the direction of a line's `y`.
type Target = (usize, Option<f32>);

pub(super) fn entries(pdf: &Pdf) -> Vec<Entry<Target>> {
    let catalog: Dict = pdf.xref().get(pdf.xref().root_id()).unwrap_or_default();
    let pages = pdf.pages().iter().enumerate();
    let mut reader = Reader {
        pages: pages
            .filter_map(|(index, page)| Some((page.raw().obj_id()?, index)))
            .collect(),
        ..Reader::default()
    };
    let names = reader.named_targets(&catalog);
    let first = catalog
        .get::<Dict>("Outlines")
        .and_then(|outline| outline.get::<Dict>("First"));
    let mut waiting = Vec::from_iter(first.map(|first| (0, first)));
    let mut entries = Vec::new();
    while let Some((depth, item)) = waiting.pop()
        && entries.len() < MAX_ENTRIES
    {
        if !reader.visit(&item) {
            continue;
        }
        waiting.extend(item.get("Next").map(|next| (depth, next)));
        waiting.extend(
            item.get("First")
                .filter(|_| depth < MAX_DEPTH)
                .map(|child| (depth + 1, child)),
        );
        let target = match item
            .get::<Object>("Dest")
            .or_else(|| item.get::<Dict>("A")?.get("D"))
        {
            Some(Object::Name(name)) => names.get(&*name).copied(),
            Some(Object::String(name)) => names.get(name.as_bytes()).copied(),
            other => other.and_then(|target| reader.target(target)),
        };
        if let Some((target, title)) = target.zip(item.get::<hayro_syntax::object::String>("Title"))
        {
            reader.bytes += title.as_bytes().len();
            entries.push(Entry {
                depth,
                title: text_string(title.as_bytes()),
                target,
                opens_file: false,
            });
        }
    }
    entries
}

#[derive(Default)]
struct Reader {
    pages: HashMap<ObjectIdentifier, usize>,
    visited: HashSet<(Option<ObjectIdentifier>, usize)>,
    bytes: usize,
}

impl Reader {
    /// Returns false if the node has been seen before, or enough has been read.
    fn visit(&mut self, node: &Dict) -> bool {
        self.bytes += node.data().len() + 16;
        self.bytes < MAX_BYTES
            && self
                .visited
                .insert((node.obj_id(), node.data().as_ptr().addr()))
    }

    fn named_targets(&mut self, catalog: &Dict) -> HashMap<Vec<u8>, Target> {
        let mut names = HashMap::new();
        let table: Dict = catalog.get("Dests").unwrap_or_default();
        for name in table.keys() {
            names.extend(
                table
                    .get(&name)
                    .and_then(|target| self.target(target))
                    .map(|target| (name.to_vec(), target)),
            );
        }
        let mut waiting = Vec::from_iter(
            catalog
                .get::<Dict>("Names")
                .and_then(|names| names.get::<Dict>("Dests")),
        );
        while let Some(node) = waiting.pop() {
            let kids = node.get::<Array>("Kids").unwrap_or_default();
            waiting.extend(kids.iter::<Dict>().take_while(|kid| self.visit(kid)));
            let pairs = node.get::<Array>("Names").unwrap_or_default();
            self.bytes += pairs.data().len();
            let mut pairs = pairs.iter::<Object>();
            while self.bytes < MAX_BYTES
                && let (Some(Object::String(name)), Some(target)) = (pairs.next(), pairs.next())
            {
                names.extend(
                    self.target(target)
                        .map(|target| (name.as_bytes().to_vec(), target)),
                );
            }
            if self.bytes >= MAX_BYTES {
                break;
            }
        }
        names
    }

    fn target(&mut self, destination: Object) -> Option<Target> {
        if self.bytes >= MAX_BYTES {
            return None;
        }
        let view = match destination {
            Object::Dict(dict) => {
                self.bytes += dict.data().len();
                dict.get("D")?
            }
            other => other.into_array()?,
        };
        self.bytes += view.data().len() + 32;
        let page = match view.raw_iter().next()? {
            MaybeRef::Ref(page) => *self.pages.get(&page.into())?,
            MaybeRef::NotRef(index) => usize::from(index.into_u16()?),
        };
        let mut rest = view.raw_iter().skip(1).map(|item| match item {
            MaybeRef::NotRef(item) => Some(item),
            MaybeRef::Ref(_) => None,
        });
        let kind: Option<Name> = rest.next().flatten().and_then(Object::into_name);
        let top = match kind.as_deref() {
            Some(b"XYZ") => rest.nth(1),
            Some(b"FitH" | b"FitBH") => rest.next(),
            _ => None,
        };
        Some((
            page,
            top.flatten()
                .and_then(Object::into_f32)
                .filter(|top| *top != 0.0)
                .map(|top| -top),
        ))
    }
}

/// Gives each entry's title to the line that it leads to, and returns how many lines have one.
pub(super) fn mark_entries(pages: &mut [Page], entries: Vec<Entry<Target>>) -> usize {
    let mut marked = 0;
    for Entry {
        title,
        target: (page, top),
        ..
    } in entries
    {
        let Some((own, later)) = pages.get_mut(page..).and_then(<[_]>::split_first_mut) else {
            continue;
        };
        let lines = &own.lines[..own.lines.len().min(MAX_PAGE_LINES)];
        let wanted = letters(&title);
        let is_below = |at: &usize| top.is_none_or(|top| lines[*at].y > top - lines[*at].size);
        let below = || (0..lines.len()).filter(is_below);
        let best = below()
            .filter_map(|at| Some((likeness(&lines[at].text, &wanted)?, at)))
            .min();
        // The words of a paper are not to be called "References" because its outline is wrong.
        if best.is_none() && kind_of(&title) == Some(Matter::Bibliography) {
            continue;
        }
        let found = best.map(|(_, at)| at).or_else(|| below().next());
        // "Chapter 3" may stand above the title that the outline gives.
        let is_above_title = |at: &usize| {
            let line = &lines[*at];
            // A number in much smaller print is a diagram's.
            let is_small = found.is_some_and(|title| line.size < lines[title].size * 0.7);
            line.chapter.is_none()
                && !line.is_in_diagram
                && !(is_small && line.text.starts_with(char::is_numeric))
                && (is_label(&line.text) || (*at == 0 && line.text.len() < 20 && line.is_bold))
        };
        let found = found.map(|at| {
            (0..at)
                .rev()
                .take(2)
                .take_while(is_above_title)
                .last()
                .unwrap_or(at)
        });
        let line = match found {
            Some(at) => own.lines.get_mut(at),
            None => later.iter_mut().find_map(|page| page.lines.first_mut()),
        };
        marked += usize::from(line.is_some_and(|line| line.chapter.replace(title).is_none()));
    }
    marked
}

/// How a line resembles an entry's title, from the surest to the least sure.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    /// It is the title or the title's first line, perhaps after a number.
    Heading,
    Fragment,
    /// It is numbered and starts as the title does, whose formulas or ligatures may be garbled.
    FirstLetters,
}

/// Compares a line with the `letters` of a title.
fn likeness(text: &str, title: &str) -> Option<Likeness> {
    if text.len() >= 300 {
        return None;
    }
    let line = letters(text);
    let [opening, name] = [&line, title].map(|text| text.trim_start_matches(char::is_numeric));
    let is_numbered = text.split_once(' ').is_some_and(|(number, rest)| {
        number.trim_end_matches('.').parse::<u8>().is_ok() && rest.starts_with(char::is_uppercase)
    });
    if (line.ends_with(title) && line.len() < title.len() + 12)
        || (opening.len() > 8 && name.starts_with(opening))
    {
        Some(Likeness::Heading)
    } else if line.len() > 8 && title.contains(&line) {
        Some(Likeness::Fragment)
    } else {
        (is_numbered && opening.chars().take(2).eq(name.chars().take(2)))
            .then_some(Likeness::FirstLetters)
    }
}

/// Decodes a title or another text string, which has a byte-order mark or is in PDFDocEncoding.
pub(super) fn text_string(bytes: &[u8]) -> String {
    const FROM_0X80: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž €";
    let bytes = &bytes[..bytes.len().min(MAX_STRING_BYTES)];
    if Encoding::for_bom(bytes).is_some() {
        return clean(&WINDOWS_1252.decode(bytes).0);
    }
    let letter = |byte: &u8| {
        let own = byte
            .checked_sub(0x80)
            .and_then(|index| FROM_0X80.chars().nth(index.into()));
        own.unwrap_or(char::from(*byte))
    };
    clean(&String::from_iter(bytes.iter().map(letter)))
}
