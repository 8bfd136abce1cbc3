//! Which elements a person reading aloud would pass over.

use super::labels::{is_in, is_roman};
use super::model::Matter;
use super::note_marks::is_small_number;
use super::tree::{Node, Tree};
use super::words::is_speakable;

const SILENT_ELEMENTS: &[&str] = &[
    "head",
    "title",
    "script",
    "style",
    "template",
    "noscript",
    "iframe",
    "svg",
    "canvas",
    "video",
    "audio",
    "nav",
    "button",
    "select",
    "textarea",
    "dialog",
    "del",
    "rt",
    "rp",
    "annotation",
    "annotation-xml",
    "desc",
    "metadata",
];
const SILENT_ROLES: &[&str] = &[
    "navigation",
    "doc-toc",
    "doc-noteref",
    "doc-backlink",
    "doc-footnote",
    "doc-endnote",
    "doc-endnotes",
    "doc-pagebreak",
    "doc-pagelist",
    "doc-index",
];
const SILENT_EPUB_TYPES: &[&str] = &[
    "toc",
    "landmarks",
    "page-list",
    "pagebreak",
    "noteref",
    "backlink",
    "footnote",
    "footnotes",
    "endnote",
    "endnotes",
    "rearnote",
    "rearnotes",
    "index",
];
/// The class names that common publishing tools give to notes, page numbers and tables of contents.
const SILENT_CLASSES: &[&str] = &[
    "footnote",
    "footnotes",
    "footnote-ref",
    "footnote-reference",
    "fnanchor",
    "noteref",
    "references",
    "mw-editsection",
    "headerlink",
    "pagenum",
    "toc",
    "toctree-wrapper",
    "sr-only",
    "visually-hidden",
    "screen-reader-text",
    "noprint",
    "familylinks",
    "navheader",
    "navfooter",
    "msofootnotetext",
    "msoendnotetext",
    "msofootnotereference",
    "msoendnotereference",
];

/// The values of `epub:type`, and of `role` after its `doc-`, that name front or back matter.
const MATTER_TYPES: &[(Matter, &[&str])] = &[
    (Matter::Contents, &["toc", "toc-brief", "loi", "lot"]),
    (
        Matter::Copyright,
        &["copyright-page", "imprint", "colophon"],
    ),
    (Matter::OtherBooks, &["seriespage"]),
    (
        Matter::Notes,
        &[
            "endnotes",
            "endnote",
            "rearnotes",
            "rearnote",
            "footnotes",
            "footnote",
        ],
    ),
    (Matter::Bibliography, &["bibliography"]),
    (Matter::Index, &["index"]),
];

/// Returns the kind of front or back matter that an element's markup names.
pub(super) fn matter_of(node: &Node) -> Option<Matter> {
    if !node.is_block() {
        return None;
    }
    if node.has_token("class", &["pg-boilerplate"]) {
        return Some(Matter::Licence);
    }
    if is_word_processor_note(node)
        || node.has_token(
            "class",
            &["footnote", "footnotes", "msofootnotetext", "msoendnotetext"],
        )
    {
        return Some(Matter::Notes);
    }
    let role = node
        .attribute("role")
        .strip_prefix("doc-")
        .unwrap_or_default();
    let is_named = |types: &[&str]| node.has_token("epub:type", types) || types.contains(&role);
    let found = MATTER_TYPES.iter().find(|(_, types)| is_named(types));
    let is_contents = node.has_token("class", &["toc", "toctree-wrapper"])
        && node.is_any(&["div", "nav", "section", "table", "ol", "ul", "dl"]);
    found
        .map(|(kind, _)| *kind)
        .or(is_contents.then_some(Matter::Contents))
}

/// Returns true for what is not read even as front or back matter. A book's drawings can hold
/// its words, unlike a web page's.
pub(super) fn is_silent_in_book(tree: &Tree, index: usize) -> bool {
    let node = &tree.0[index];
    if node.name.is_empty() {
        return false;
    }
    let is_read = node.is("svg") || matter_of(node).is_some() || node.has_token("class", &["toc"]);
    is_hidden(node) || is_repetition(tree, index) || (!is_read && is_never_spoken(tree, index))
}

pub(super) fn is_silent(tree: &Tree, index: usize) -> bool {
    let node = &tree.0[index];
    let is_decoration = node.attribute("aria-hidden") == "true" && !node.is_any(&["html", "body"]);
    is_never_spoken(tree, index) || is_hidden(node) || is_decoration
}

/// Returns true for what a book hides from screen readers with good reason: a drawing, a formula's
/// second form, or a caption that is a file's name. Atticus hides each chapter's first words so,
/// and Pandoc every caption, and those are read.
fn is_repetition(tree: &Tree, index: usize) -> bool {
    let node = &tree.0[index];
    let is_file_name = || {
        let label = tree.label(index);
        label
            .rsplit_once('.')
            .is_some_and(|(_, extension)| is_in("png jpg jpeg gif svg webp", extension))
    };
    node.attribute("aria-hidden") == "true"
        && (node.is_any(&["svg", "mjx-math"])
            || node.has_token("class", &["katex-html"])
            || is_file_name())
}

pub(super) fn is_never_spoken(tree: &Tree, index: usize) -> bool {
    let node = &tree.0[index];
    !node.name.is_empty()
        && (node.is_any(SILENT_ELEMENTS)
            || node.has_token("role", SILENT_ROLES)
            || node.has_token("epub:type", SILENT_EPUB_TYPES)
            || (node.has_token("class", SILENT_CLASSES) && !node.is_any(&["html", "body"]))
            || is_note_mark(tree, index)
            || is_word_processor_note(node)
            || is_margin_number(tree, index))
}

fn is_hidden(node: &Node) -> bool {
    let style = node.attribute("style").replace(' ', "");
    // A page may hide all of itself until its script has run.
    !node.is_any(&["html", "body"])
        && ((node.has_attribute("hidden") && node.attribute("hidden") != "until-found")
            || style.contains("display:none")
            || style.contains("visibility:hidden"))
}

pub(super) fn is_note_mark(tree: &Tree, index: usize) -> bool {
    let node = &tree.0[index];
    if !node.is("a") || !node.attribute("href").contains('#') {
        return false;
    }
    let label = tree.label(index);
    let is_all_raised = |child: usize| tree.0[child].is("sup") && tree.label(child) == label;
    let is_raised =
        tree.0[node.parent].is("sup") || tree.children(index).take(2).any(is_all_raised);
    let bracketed = label
        .strip_prefix(['[', '{'])
        .and_then(|rest| rest.strip_suffix([']', '}']));
    let link = node.attribute("href");
    is_raised
        || node.has_token("epub:type", &["noteref"])
        || (is_small_number(&label)
            && ["note", "#fn", "ftn", "#_edn"]
                .iter()
                .any(|name| link.contains(name)))
        || bracketed.is_some_and(|mark| mark.len() == 1 || is_small_number(mark))
        || (!label.is_empty() && !is_speakable(&label))
}

/// Word and LibreOffice put each note in an element such as `<div id="ftn1">`.
fn is_word_processor_note(node: &Node) -> bool {
    let id = node.attribute("id");
    let name = id.trim_end_matches(|c: char| c.is_ascii_digit());
    node.is("div") && name != id && ["ftn", "edn", "sdfootnote", "sdendnote"].contains(&name)
}

/// Returns true for the number of a line, a verse or a printed page.
fn is_margin_number(tree: &Tree, index: usize) -> bool {
    const NAMES: [&str; 12] = [
        "lnum",
        "linenum",
        "lineno",
        "linenr",
        "versenum",
        "verseno",
        "vnum",
        "pagenum",
        "pageno",
        "pgnum",
        "pagebreak",
        "folio",
    ];
    let class = tree.0[index]
        .attribute("class")
        .to_ascii_lowercase()
        .replace(['-', '_'], "");
    if class != "ln" && !NAMES.iter().any(|name| class.contains(name)) {
        return false;
    }
    let label = tree.label(index);
    let number = label.trim_matches(|c: char| !c.is_alphanumeric());
    let number = ["Page", "Pg", "p."]
        .iter()
        .fold(number, |rest, word| rest.trim_start_matches(word))
        .trim();
    tree.descendants(index).len() < 6 && (number.parse::<u32>().is_ok() || is_roman(number))
}
