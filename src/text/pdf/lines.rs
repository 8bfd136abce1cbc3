//! Groups a page's glyphs into lines of words. Distances are in units of the font's size.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

use super::glyphs::Glyph;
use crate::text::note_marks::raised_text;

/// A wider gap between two glyphs is a space. A justified line can squeeze one to 0.12.
const SPACE: f32 = 0.11;
/// A wider gap lies between columns or the cells of a table.
const GUTTER: f32 = 1.4;
/// A line of a column of prose has at least this many letters, and a table's cell usually fewer.
pub(super) const PROSE_LETTERS: usize = 28;

#[derive(Default)]
pub(super) struct Page {
    pub lines: Vec<Line>,
    /// The marks that refer to the page's footnotes.
    pub marks: Vec<String>,
    pub footnotes: Vec<Line>,
    /// The publisher's small print at the foot of a paper's first page.
    pub imprint: Vec<Line>,
}

#[derive(Default)]
pub(super) struct Line {
    pub text: String,
    pub left: f32,
    pub right: f32,
    /// The baseline, which grows down the page.
    pub y: f32,
    pub size: f32,
    pub is_bold: bool,
    pub starts_with_mark: bool,
    /// The number of wide gaps in it, which a row of a table has between its cells.
    pub gaps: usize,
    pub is_in_diagram: bool,
    /// The edges of its column.
    pub column: (f32, f32),
    /// The title of the chapter that starts here.
    pub chapter: Option<String>,
}

impl Line {
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right && other.left < self.right
    }
}

/// Returns the lines in the order that they were drawn. Text that runs in another direction than
/// most of the page does is a stamp or a label, and is left out.
pub(super) fn page(mut glyphs: Vec<Glyph>) -> Page {
    let count = |turns: &u8| glyphs.iter().filter(|glyph| glyph.turns == *turns).count();
    let turns = (0..4).rev().max_by_key(count);
    glyphs.retain(|glyph| Some(glyph.turns) == turns);
    lower_bracketed_marks(&mut glyphs);
    let mut rows: Vec<Vec<Glyph>> = Vec::new();
    let mut runs = runs(glyphs).into_iter().peekable();
    while let Some(mut row) = runs.next() {
        let mut last_length = row.len();
        // The cells of a table are one line, but two columns of prose are not.
        while let Some(next) = runs.next_if(|next| {
            row.last()
                .is_some_and(|end| is_level(end, &next[0]) && next[0].x > end.x)
                && last_length.min(next.len()) < PROSE_LETTERS
        }) {
            last_length = next.len();
            row.extend(next);
        }
        rows.push(row);
    }
    let mut page = Page::default();
    page.lines = rows
        .into_iter()
        .filter_map(|row| line(row, &mut page.marks))
        .collect();
    page
}

/// Puts a raised mark such as `[3]` on the line of the word before it. Calibre raises its marks so
/// far that they would cut the line in three.
fn lower_bracketed_marks(glyphs: &mut [Glyph]) {
    for at in 1..glyphs.len() {
        let Glyph {
            x, y, size, width, ..
        } = glyphs[at - 1];
        let first = &glyphs[at];
        if first.text != "["
            || !(0.3..1.5).contains(&((y - first.y) / size))
            || (first.x - x - width).abs() > size
        {
            continue;
        }
        let is_digit = |glyph: &&Glyph| glyph.text.starts_with(|c: char| c.is_ascii_digit());
        let end = at + 1 + glyphs[at + 1..].iter().take(3).take_while(is_digit).count();
        if end > at + 1 && glyphs.get(end).is_some_and(|last| last.text == "]") {
            for glyph in &mut glyphs[at..=end] {
                (glyph.y, glyph.size) = (y, size);
            }
        }
    }
}

/// Cuts the glyphs wherever the next is not beside those before it.
fn runs(glyphs: Vec<Glyph>) -> Vec<Vec<Glyph>> {
    let mut runs: Vec<Vec<Glyph>> = Vec::new();
    let (mut left, mut right) = (0.0, 0.0);
    for glyph in glyphs {
        let reach = glyph.size * GUTTER;
        let is_near = glyph.x < right + reach && glyph.x + glyph.width > left - reach;
        let (start, end) = (glyph.x, glyph.x + glyph.width);
        match runs.last_mut() {
            Some(run) if is_near && is_drop_cap(run, &glyph) => {
                for cap in run.iter_mut() {
                    (cap.y, cap.size, cap.width) = (glyph.y, glyph.size, glyph.x - cap.x);
                }
                run.push(glyph);
                right = end;
            }
            Some(run) if is_near && run.iter().rev().take(6).any(|last| is_level(last, &glyph)) => {
                (left, right) = (start.min(left), end.max(right));
                run.push(glyph);
            }
            _ if glyph.text.trim().is_empty() => {}
            _ => {
                (left, right) = (start, end);
                runs.push(vec![glyph]);
            }
        }
    }
    runs
}

fn is_level(a: &Glyph, b: &Glyph) -> bool {
    (a.y - b.y).abs() < a.size.max(b.size) * 0.55 && a.size.max(b.size) < a.size.min(b.size) * 3.0
}

fn is_drop_cap(run: &[Glyph], next: &Glyph) -> bool {
    run.len() <= 2
        && run.last().is_some_and(|cap| {
            cap.size > next.size * 1.8
                && cap.text.starts_with(char::is_uppercase)
                && next.x > cap.x
                && (-1.0..cap.size).contains(&(cap.y - next.y))
        })
}

fn line(mut glyphs: Vec<Glyph>, marks: &mut Vec<String>) -> Option<Line> {
    // In the text layer of a scan, a word may start a little before the last one has ended.
    for index in 1..glyphs.len() {
        let back = glyphs[index - 1].x - glyphs[index].x;
        let is_mirrored = glyphs[index - 1..=index]
            .iter()
            .any(|glyph| glyph.text.starts_with(is_right_to_left));
        if (0.0..glyphs[index].size * 2.0).contains(&back) && !is_mirrored {
            glyphs[index].x += back;
            glyphs[index].width -= back.min(glyphs[index].width / 2.0);
        }
    }
    glyphs.sort_by(|a, b| a.x.total_cmp(&b.x));
    // Bold is sometimes made by drawing a glyph twice.
    glyphs.dedup_by(|b, a| a.text == b.text && b.x - a.x < a.width * 0.3);
    attach_accents(&mut glyphs);
    let mut inked: Vec<_> = glyphs
        .iter()
        .filter(|glyph| !glyph.text.trim().is_empty())
        .collect();
    let (left, right) = (
        inked.first()?.x,
        inked.last().map(|last| last.x + last.width)?,
    );
    inked.sort_by(|a, b| a.size.total_cmp(&b.size));
    let usual = inked[inked.len() * 2 / 3];
    let mut line = Line {
        left,
        right,
        y: usual.y,
        size: usual.size,
        is_bold: inked
            .iter()
            .all(|glyph| glyph.is_bold || !glyph.text.starts_with(char::is_alphabetic))
            && usual.is_bold,
        ..Line::default()
    };
    // Letters that are spaced out need a wider gap to make a space.
    let mut gaps: Vec<_> = glyphs
        .windows(2)
        .filter(|pair| {
            pair.iter()
                .all(|glyph| glyph.text.starts_with(char::is_alphabetic))
        })
        .map(|pair| pair[1].x - pair[0].x - pair[0].width)
        .collect();
    gaps.sort_by(f32::total_cmp);
    let tracking = gaps
        .get(gaps.len() / 4)
        .filter(|_| gaps.len() > 4)
        .map_or(0.0, |gap| gap.clamp(0.0, line.size * 0.3));
    let is_right_to_left = inked
        .iter()
        .filter(|glyph| glyph.text.starts_with(is_right_to_left))
        .count()
        * 2
        > inked.len();
    let is_raised =
        |glyph: &Glyph| glyph.size < usual.size * 0.87 && glyph.y < usual.y - usual.size * 0.15;
    let (mut pieces, mut end) = (Vec::new(), left);
    for glyph in &glyphs {
        if glyph.x - end > tracking + glyph.size * SPACE {
            pieces.push((" ", false));
            line.gaps += usize::from(glyph.x - end > glyph.size * GUTTER);
        }
        pieces.push((&glyph.text, is_raised(glyph)));
        end = end.max(glyph.x + glyph.width);
    }
    if is_right_to_left {
        pieces.reverse();
        // Numbers and Latin words inside it still run from the left.
        let is_latin = |piece: &(&str, bool)| {
            piece
                .0
                .starts_with(|c: char| c.is_numeric() || c.is_ascii_alphabetic())
        };
        pieces
            .chunk_by_mut(|a, b| is_latin(a) && is_latin(b))
            .for_each(<[_]>::reverse);
    }
    let spans = pieces.chunk_by(|a, b| a.1 == b.1);
    let spans: Vec<_> = spans
        .map(|span| {
            (
                String::from_iter(span.iter().flat_map(|piece| plain_letters(piece.0))),
                span[0].1,
            )
        })
        .collect();
    for (index, (text, is_raised)) in spans.iter().enumerate() {
        let after = spans.get(index + 1).map_or("", |(text, _)| text);
        let before = &line.text[line
            .text
            .floor_char_boundary(line.text.len().saturating_sub(40))..];
        let meaning = is_raised
            .then(|| raised_text(before, text.trim(), after))
            .flatten();
        if *is_raised && line.text.trim().is_empty() {
            line.starts_with_mark = true;
        } else if meaning.is_some() && marks.len() < 100 {
            marks.push(text.trim().into());
        }
        line.text += meaning.as_ref().unwrap_or(text);
        if meaning.is_some() && text.ends_with(' ') {
            line.text.push(' ');
        }
    }
    line.text = Vec::from_iter(line.text.split_whitespace()).join(" ");
    (!line.text.is_empty()).then_some(line)
}

/// Joins an accent that is drawn as a glyph of its own, as TeX does, to the letter under it.
fn attach_accents(glyphs: &mut [Glyph]) {
    const ACCENTS: &str = "`\u{300}´\u{301}ˆ\u{302}˜\u{303}¯\u{304}˘\u{306}˙\u{307}¨\u{308}˚\u{30a}˝\u{30b}ˇ\u{30c}¸\u{327}";
    for index in 0..glyphs.len() {
        let accent = &glyphs[index];
        let Some(mark) = ACCENTS
            .chars()
            .step_by(2)
            .zip(ACCENTS.chars().skip(1).step_by(2))
            .find(|(own, _)| accent.text.starts_with(*own))
        else {
            continue;
        };
        let middle = accent.x + accent.width / 2.0;
        let is_under = |at: &usize| {
            glyphs.get(*at).is_some_and(|letter| {
                letter.text.starts_with(char::is_alphabetic)
                    && (letter.x..letter.x + letter.width).contains(&middle)
            })
        };
        if let Some(at) = [index.wrapping_sub(1), index + 1]
            .into_iter()
            .find(is_under)
        {
            glyphs[at].text = format!("{}{}", glyphs[at].text.replace('ı', "i"), mark.1);
            glyphs[index].text.clear();
        }
    }
}

/// Undoes ligatures and the shaped forms of letters, and drops glyphs that have no meaning.
fn plain_letters(glyph: &str) -> Vec<char> {
    let is_shaped = |c: char| matches!(c, '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{2f00}'..='\u{2fd5}' | '\u{1d400}'..='\u{1d7ff}');
    match glyph.contains(is_shaped) {
        true => glyph.nfkc().collect(),
        false => glyph
            .chars()
            .filter(|c| !matches!(c, '\u{e000}'..='\u{f8ff}' | '\u{fffd}'))
            .collect(),
    }
}

pub(super) fn is_right_to_left(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
}

/// Returns the size in which most of the text is set.
pub(super) fn body_size(pages: &[Page]) -> f32 {
    let mut letters = BTreeMap::new();
    for line in pages.iter().flat_map(|page| &page.lines) {
        *letters.entry((line.size * 4.0).round() as u32).or_insert(0) += line.text.len();
    }
    let most = letters.into_iter().max_by_key(|(_, count)| *count);
    most.map_or(10.0, |(size, _)| size as f32 / 4.0)
}
