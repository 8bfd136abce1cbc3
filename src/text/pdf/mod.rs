//! A PDF's text layer, in reading order and with the chapters of its outline.
//!
//! A PDF has only glyphs at positions. Each page goes from glyphs to lines to columns. Then the
//! pages are compared to find their running heads, and the lines are joined into paragraphs.

mod columns;
mod floats;
mod fonts;
mod glyphs;
mod limits;
mod lines;
mod margins;
mod outline;
mod paragraphs;
mod structure;

use hayro_syntax::object::{self, Dict};
use hayro_syntax::{LoadPdfError, Pdf};

use self::glyphs::Interpreter;
use self::limits::{Budget, MAX_LINES, MAX_PAGES, damaged, locked, too_large};
use self::lines::Page;
use self::outline::text_string;
use super::blocks::Block;
use super::chapters::ChapterBuilder;
use super::contents::chapter_entries;
use super::legibility::is_gibberish;
use super::matter::kind_of;
use super::model::{Location, Metadata, Text};
use super::words::clean;
use crate::error::{Error, Result};

/// A page that shows a picture and has fewer letters than this is taken for a scan.
const MIN_PAGE_LETTERS: usize = 100;

pub(super) fn is_pdf(bytes: &[u8]) -> bool {
    bytes.trim_ascii_start().starts_with(b"%PDF-")
}

pub fn from_pdf(bytes: Vec<u8>) -> Result<Text> {
    let mut budget = Budget::default();
    structure::check(&bytes, &mut budget)?;
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => locked(),
        LoadPdfError::Invalid => damaged(),
    })?;
    let mut pages = read_pages(&pdf, budget)?;
    let body_size = lines::body_size(&pages);
    margins::remove_running_heads(&mut pages, body_size);
    margins::separate_footnotes(&mut pages, body_size);
    floats::mark_diagrams(&mut pages, body_size);
    let entries = outline::mark_entries(&mut pages, chapter_entries(outline::entries(&pdf)));
    let mut metadata = metadata(&pdf);
    metadata.title = metadata.title.or_else(|| printed_title(&pages, body_size));
    let blocks = paragraphs::blocks(pages, body_size);
    let locate = |page: usize| Location::Page(page as u32);
    let chapters = if entries < 2 {
        ChapterBuilder::by_headings(blocks, locate)?
    } else {
        let mut chapters = ChapterBuilder::default();
        for block in blocks {
            match block {
                Block::Anchor(title) => chapters.start(Some(title)),
                Block::SceneBreak => chapters.scene_break(),
                Block::Words(words) => {
                    let location = locate(words.element);
                    chapters.add(words, location)?;
                }
            }
        }
        chapters
    };
    Ok(Text {
        chapters: chapters.finish_book(&metadata),
        metadata,
    })
}

/// Returns each page's lines in reading order, or fails if the PDF has no usable text layer.
fn read_pages(pdf: &Pdf, budget: Budget) -> Result<Vec<Page>> {
    if pdf.pages().len() > MAX_PAGES {
        return Err(too_large(&format!("{MAX_PAGES} pages")));
    }
    let mut interpreter = Interpreter::new(budget);
    let mut pages = Vec::new();
    let (mut line_count, mut bytes, mut scanned, mut known, mut unknown) = (0, 0, 0, 0, 0);
    for page in pdf.pages().iter() {
        let drawn = interpreter.read(page)?;
        scanned += usize::from(drawn.has_picture && drawn.glyphs.len() < MIN_PAGE_LETTERS);
        (known, unknown) = (known + drawn.glyphs.len(), unknown + drawn.unknown);
        let mut page = lines::page(drawn.glyphs);
        page.lines = columns::in_reading_order(page.lines);
        line_count += page.lines.len();
        bytes += page.lines.iter().map(|line| line.text.len()).sum::<usize>();
        if line_count > MAX_LINES || bytes > 6 << 20 {
            return Err(too_large(&format!("4 MB of words or {MAX_LINES} lines")));
        }
        pages.push(page);
    }
    let lines = pages.iter().flat_map(|page| &page.lines);
    if unknown > known / 4 || is_gibberish(lines.map(|line| &*line.text)) {
        return Err(Error::invalid(
            "The PDF's fonts do not say which letters they draw, so its words cannot be read. Run \
             it through OCR, such as `ocrmypdf --force-ocr`, or use an EPUB.",
        ));
    }
    // A scan may still have a typed cover sheet, or a stamp on each page.
    if known == 0 || scanned * 10 > pages.len() * 9 {
        return Err(Error::invalid(
            "The PDF is a scan: its pages are pictures with no text layer. Add one with OCR, such \
             as `ocrmypdf`, or use an EPUB.",
        ));
    }
    Ok(pages)
}

/// Returns the largest words on the first page that has any.
fn printed_title(pages: &[Page], body_size: f32) -> Option<String> {
    let lines = &pages.iter().find(|page| !page.lines.is_empty())?.lines;
    let size = lines.iter().map(|line| line.size).reduce(f32::max)?;
    let largest = lines.iter().filter(|line| line.size > size * 0.97).take(3);
    let title = clean(&Vec::from_iter(largest.map(|line| &*line.text)).join(" "));
    (size > body_size * paragraphs::HEADING_SIZE
        && title.contains(char::is_alphabetic)
        && kind_of(&title).is_none())
    .then_some(title)
}

fn metadata(pdf: &Pdf) -> Metadata {
    let field = |bytes: &Option<Box<[u8]>>| {
        Some(text_string(bytes.as_deref()?)).filter(|text| !text.is_empty())
    };
    // Programs fill an empty title with the name of the file.
    let is_file_name = |title: &String| {
        let extension = title
            .rsplit_once('.')
            .map_or("", |(_, extension)| extension);
        super::labels::is_in(
            "doc docx odt rtf txt pdf dvi tex indd qxd qxp fm ps",
            extension,
        ) || title.eq_ignore_ascii_case("untitled")
            || !title.contains(char::is_alphabetic)
    };
    let info = pdf.metadata();
    let catalog = pdf.xref().get::<Dict>(pdf.xref().root_id());
    let language = catalog.and_then(|catalog| catalog.get::<object::String>("Lang"));
    let authors = field(&info.author).unwrap_or_default();
    let authors = authors
        .split(';')
        .map(str::trim)
        .filter(|name| !name.is_empty());
    Metadata {
        title: field(&info.title).filter(|title| !is_file_name(title)),
        authors: authors.map(String::from).collect(),
        description: field(&info.subject),
        language: language
            .map(|tag| text_string(tag.as_bytes()))
            .filter(|tag| !tag.is_empty()),
        // The date of a PDF is when the file was made, and not when the book was published.
        ..Metadata::default()
    }
}
