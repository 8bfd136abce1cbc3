//! Reduces a web page to its article, by where its prose is.

use super::chapters::ChapterBuilder;
use super::headings::opening_heading;
use super::markup::blocks;
use super::model::{Location, Metadata, Text};
use super::silent::{is_never_spoken, is_silent};
use super::tree::{Node, Syntax, Tree};
use super::words::clean;
use crate::error::Result;

const SURROUNDING_ROLES: &[&str] = &[
    "banner",
    "complementary",
    "contentinfo",
    "search",
    "dialog",
    "alertdialog",
    "menu",
    "menubar",
];
/// These words in a class or an id mark an element that is not part of the article.
const SURROUNDING_WORDS: &[&str] = &[
    "nav",
    "navbar",
    "navigation",
    "navheader",
    "navfooter",
    "docnav",
    "navbox",
    "menu",
    "sidebar",
    "sphinxsidebar",
    "footer",
    "masthead",
    "banner",
    "breadcrumb",
    "breadcrumbs",
    "cookie",
    "cookies",
    "consent",
    "share",
    "sharing",
    "social",
    "related",
    "newsletter",
    "subscribe",
    "promo",
    "ad",
    "ads",
    "advert",
    "advertisement",
    "sponsor",
    "pagination",
    "popup",
    "modal",
    "skip",
    "jump",
    "infobox",
    "hatnote",
    "catlinks",
];
const BODY_CLASSES: &[&str] = &[
    "entry-content",
    "post-content",
    "post-body",
    "article-body",
    "article-content",
];
const COMMENT_WORDS: &[&str] = &["comments", "commentlist", "disqus"];
const CONTAINERS: &[&str] = &["html", "body", "div", "main", "article", "section", "form"];
const LISTS: &[&str] = &["ul", "ol", "dl", "table", "div", "section"];
/// A paragraph with this many letters outside links counts as part of the article.
const PARAGRAPH_LETTERS: usize = 40;

pub(super) fn from_html(markup: &str) -> Result<Text> {
    let tree = Tree::parse(markup, Syntax::Html)?;
    let (mut is_dropped, mut stats) = prune(&tree, true);
    // Some pages hide their article until a script shows it.
    if stats[0].paragraphs == 0 {
        let lenient = prune(&tree, false);
        if lenient.1[0].paragraphs > 0 {
            (is_dropped, stats) = lenient;
        }
    }
    let root = article_root(&tree, &stats);
    let body = marked_body(&tree, root, &stats);
    // Of what stands before a marked body, the title and the standfirst belong to it.
    let is_beside_body = |index: usize| {
        let (node, own) = (&tree.0[index], stats[index]);
        let is_trimming = node.is_block() && !own.has_title && own.paragraphs == 0;
        body.is_some_and(|body| index >= tree.0[body].end || (node.end <= body && is_trimming))
    };
    let is_link_list = |index: usize| {
        let ContentStats {
            prose,
            linked,
            paragraphs,
            has_title,
        } = stats[index];
        tree.0[index].is_any(LISTS) && paragraphs == 0 && linked > prose * 2 && !has_title
    };
    let blocks = blocks(&tree, root, |index| {
        is_dropped[index] || is_link_list(index) || is_beside_body(index)
    });
    let meta = |name: &str| {
        let is_named =
            |node: &&Node| node.attribute("property") == name || node.attribute("name") == name;
        let content = clean(tree.elements("meta").find(is_named)?.attribute("content"));
        (!content.is_empty()).then_some(content)
    };
    let title = meta("og:title").or_else(|| opening_heading(&blocks));
    Ok(Text {
        metadata: Metadata {
            title: title.or_else(|| tree.first_label("title")),
            authors: Vec::from_iter(meta("author")),
            ..Metadata::default()
        },
        chapters: ChapterBuilder::by_headings(blocks, |_| Location::Unknown)?.finish_text(),
    })
}

/// Returns which elements are not part of the article, and the content statistics of the others.
fn prune(tree: &Tree, is_strict: bool) -> (Vec<bool>, Vec<ContentStats>) {
    let is_unspoken = if is_strict {
        is_silent
    } else {
        is_never_spoken
    };
    let mut is_dropped: Vec<_> = (0..tree.0.len())
        .map(|index| is_unspoken(tree, index))
        .collect();
    let stats = measure(tree, &is_dropped);
    for (index, is_dropped) in is_dropped.iter_mut().enumerate().skip(1) {
        *is_dropped |= surrounds_article(tree, index, &stats, is_strict);
    }
    let stats = measure(tree, &is_dropped);
    (is_dropped, stats)
}

/// Counts of what an element contains.
#[derive(Clone, Copy, Default)]
struct ContentStats {
    /// The number of letters outside links.
    prose: usize,
    linked: usize,
    paragraphs: usize,
    has_title: bool,
}

fn measure(tree: &Tree, is_dropped: &[bool]) -> Vec<ContentStats> {
    let mut stats = vec![ContentStats::default(); tree.0.len()];
    // Backwards, so that an element is complete before it is added to its parent.
    for (index, node) in tree.0.iter().enumerate().skip(1).rev() {
        let mut own = std::mem::take(&mut stats[index]);
        if is_dropped[index] {
            continue;
        }
        let letters = node.text.chars().filter(|c| c.is_alphanumeric());
        own.prose += letters.map(char::len_utf8).sum::<usize>();
        if node.is("a") && node.has_attribute("href") {
            own.linked += std::mem::take(&mut own.prose);
            own.paragraphs = 0;
        } else if node.heading_level().is_some() {
            // Many a heading is a link to itself.
            own.prose += std::mem::take(&mut own.linked);
        }
        let is_paragraph = node.is_any(&["p", "pre", "blockquote"]) || node.name.is_empty();
        own.paragraphs += usize::from(is_paragraph && own.prose >= PARAGRAPH_LETTERS);
        own.has_title |= node.is("h1");
        stats[index] = own;
        let parent = &mut stats[node.parent];
        parent.prose += own.prose;
        parent.linked += own.linked;
        parent.paragraphs += own.paragraphs;
        parent.has_title |= own.has_title;
    }
    stats
}

fn surrounds_article(tree: &Tree, index: usize, stats: &[ContentStats], is_strict: bool) -> bool {
    let (node, own) = (&tree.0[index], stats[index]);
    // A post's own tags appear among its classes.
    let classes = node.attribute("class").split_whitespace();
    let classes =
        classes.filter(|class| !class.starts_with("tag-") && !class.starts_with("category-"));
    // Generators make a section's id from its heading, which may be about cookies or sharing.
    let is_section = node.is("section")
        || node.has_token("class", &["section"])
        || node.heading_level().is_some();
    let id = node.attribute("id");
    let id_counts = !is_section && (own.paragraphs == 0 || !id.contains(['-', '_']));
    let names = classes.chain(id_counts.then_some(id));
    let words = names.flat_map(|name| name.split(|c: char| !c.is_ascii_alphabetic()));
    let is_called = |known: &[&str]| {
        words
            .clone()
            .any(|word| known.iter().any(|known| word.eq_ignore_ascii_case(known)))
    };
    if !node.is_block() || node.is_any(&["body", "main", "article"]) {
        return node.is("a") && is_called(&["skip", "jump"]);
    }
    if is_strict
        && (is_called(COMMENT_WORDS)
            || (id == "comments" && !node.has_token("class", &["section"])))
    {
        return !own.has_title && own.prose < stats[0].prose;
    }
    let is_site_header = node.is("header")
        && !tree
            .ancestors(index)
            .any(|outer| tree.0[outer].is_any(&["article", "main", "section"]));
    let looks_so = is_site_header
        || node.is_any(&["aside", "footer", "form"])
        || node.has_token("role", SURROUNDING_ROLES)
        || is_called(SURROUNDING_WORDS);
    // A wrapper such as `<div class="has-sidebar">` holds the article itself.
    looks_so && own.prose * 2 < stats[0].prose
}

/// Descends for as long as one child holds the article, and nothing that matters is left behind.
fn article_root(tree: &Tree, stats: &[ContentStats]) -> usize {
    let largest = |under: usize, is_marked: &dyn Fn(&Node) -> bool| {
        let marked = tree
            .descendants(under)
            .filter(|index| is_marked(&tree.0[*index]));
        let largest = marked.max_by_key(|index| stats[*index].prose);
        largest.filter(|index| stats[*index].prose * 2 > stats[under].prose)
    };
    let is_main = |node: &Node| node.is("main") || node.attribute("role") == "main";
    let main = largest(0, &is_main).unwrap_or(0);
    let mut root = largest(main, &|node| node.is("article")).unwrap_or(main);
    loop {
        let whole = stats[root];
        let holds_all = |child: &usize| {
            let part = stats[*child];
            tree.0[*child].is_any(CONTAINERS)
                && part.prose * 10 > whole.prose * 8
                && (part.paragraphs, part.has_title) == (whole.paragraphs, whole.has_title)
        };
        match tree.children(root).find(holds_all) {
            Some(child) => root = child,
            None => return root,
        }
    }
}

/// Returns the element that the page marks as its article's text. With several, the article is in
/// pieces.
fn marked_body(tree: &Tree, root: usize, stats: &[ContentStats]) -> Option<usize> {
    let mut marked = tree.descendants(root).filter(|index| {
        let node = &tree.0[*index];
        stats[*index].paragraphs > 0
            && (node.has_token("itemprop", &["articleBody"])
                || node.has_token("class", BODY_CLASSES))
    });
    let only = marked.next().filter(|_| marked.next().is_none());
    only.filter(|body| stats[*body].prose * 6 > stats[root].prose)
}
