//! Reduces a web page to its article with `dom_smoothie`, a port of Mozilla's Readability.

use dom_smoothie::{Config, Readability};

use super::blocks::{Block, Words};
use super::chapters::ChapterBuilder;
use super::labels::letters;
use super::markup::blocks;
use super::model::{Location, Metadata, Text};
use super::silent::{is_never_spoken, is_silent};
use super::tree::{Node, Syntax, Tree, VOID};
use super::words::clean;
use crate::error::Result;

/// The library keeps several copies of a page, so one with more nodes or bytes is read whole.
const MAX_NODES: usize = 50_000;
const MAX_BYTES: usize = 2 * 1024 * 1024;
/// A page that shows less text than this is waiting for a script to show the rest.
const MIN_SHOWN_BYTES: usize = 50;
/// The library takes more of the page until it has this much. Its own 500 would add the page's
/// surroundings to a short post.
const MIN_ARTICLE_CHARS: usize = 140;
/// The attributes that the library or the reading of its result looks at.
const ATTRIBUTES: [&str; 9] = [
    "class", "id", "role", "href", "itemprop", "rel", "src", "alt", "alttext",
];
/// A browser's parser copies these into each later paragraph, or reads their content as text.
const COSTLY_ELEMENTS: &[&str] = &[
    "b",
    "big",
    "em",
    "font",
    "i",
    "nobr",
    "s",
    "small",
    "strike",
    "strong",
    "tt",
    "u",
    "xmp",
    "plaintext",
    "noembed",
    "noframes",
    "frameset",
];

pub(super) fn from_html(markup: &str) -> Result<Text> {
    let page = Tree::parse(markup, Syntax::Html)?;
    let shown = |is_dropped| kept(&page, is_dropped).map(|index| page.0[index].text.trim().len());
    let is_dropped: IsDropped = match shown(is_silent).sum::<usize>() < MIN_SHOWN_BYTES {
        true if shown(is_never_spoken).sum::<usize>() >= MIN_SHOWN_BYTES => is_never_spoken,
        _ => is_silent,
    };
    let meta = |name: &str| {
        let is_named =
            |node: &&Node| node.attribute("property") == name || node.attribute("name") == name;
        let content = clean(page.elements("meta").find(is_named)?.attribute("content"));
        (!content.is_empty()).then_some(content)
    };
    let (declared, window) = (meta("og:title"), page.first_label("title"));
    let headline = headline(&page, declared.as_ref().or(window.as_ref()));
    let metadata = Metadata {
        title: declared.or(headline.clone()).or(window),
        authors: Vec::from_iter(meta("author")),
        ..Metadata::default()
    };
    let mut blocks = match article(&page, is_dropped) {
        Some(article) => blocks(&article, 0, |_| false),
        None => blocks(&page, 0, |index| is_dropped(&page, index)),
    };
    if let Some(text) = headline {
        // The library drops the headline, or keeps it as a lower heading.
        let first = blocks
            .iter()
            .position(|block| matches!(block, Block::Words(_)));
        let is_headline = |at: &usize| matches!(&blocks[*at], Block::Words(own) if letters(&own.text) == letters(&text));
        if let Some(at) = first.filter(is_headline) {
            blocks.remove(at);
        }
        blocks.insert(
            0,
            Block::Words(Words {
                text,
                heading: Some(1),
                ..Words::default()
            }),
        );
    }
    let chapters = ChapterBuilder::by_headings(blocks, |_| Location::Unknown)?;
    Ok(Text {
        metadata,
        chapters: chapters.finish_text(),
    })
}

type IsDropped = fn(&Tree, usize) -> bool;

/// Returns the nodes that are neither dropped nor inside one that is.
fn kept(page: &Tree, is_dropped: IsDropped) -> impl Iterator<Item = usize> {
    let mut dropped_until = 0;
    page.descendants(0).filter(move |index| {
        if *index >= dropped_until && is_dropped(page, *index) {
            dropped_until = page.0[*index].end;
        }
        *index >= dropped_until
    })
}

/// Returns the `h1` that heads the article, and not one that names the site.
fn headline(page: &Tree, title: Option<&String>) -> Option<String> {
    let words = |heading: usize| match blocks(page, heading, |index| is_silent(page, index))
        .into_iter()
        .find(|block| matches!(block, Block::Words(_)))
    {
        Some(Block::Words(words)) => Some(words.text),
        _ => None,
    };
    let is_in_article = |heading: usize| {
        page.ancestors(heading)
            .any(|outer| page.0[outer].is_any(&["article", "main"]))
    };
    let title = title.map(|title| letters(title));
    let headings = page
        .named(0, "h1")
        .take(10)
        .filter_map(|heading| Some((heading, words(heading)?)));
    let mut fitting = headings.filter(|(heading, text)| {
        is_in_article(*heading)
            || title
                .as_ref()
                .is_none_or(|title| title.starts_with(&letters(text)))
    });
    fitting.next().map(|(_, text)| text)
}

/// Returns the article, or `None` if the page is too large for the library or has no article.
fn article(page: &Tree, is_dropped: IsDropped) -> Option<Tree> {
    let config = Config {
        keep_classes: true,
        char_threshold: MIN_ARTICLE_CHARS,
        ..Config::default()
    };
    let mut library = Readability::new(simplified(page, is_dropped)?, None, Some(config)).ok()?;
    Tree::parse(&library.parse().ok()?.content, Syntax::Html).ok()
}

/// Writes the page again without what is never spoken. Its size and depth are then bounded, which
/// the library's parser does not see to.
fn simplified(page: &Tree, is_dropped: IsDropped) -> Option<String> {
    let escaped = |text: &str| {
        text.replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('"', "&quot;")
    };
    let mut markup = format!(
        "<!doctype html><title>{}</title>",
        escaped(&page.first_label("title").unwrap_or_default())
    );
    let mut open: Vec<(&str, usize)> = Vec::new();
    for (count, index) in kept(page, is_dropped).enumerate() {
        while let Some((name, _)) = open.pop_if(|(_, end)| *end <= index) {
            markup.extend(["</", name, ">"]);
        }
        let node = &page.0[index];
        if count > MAX_NODES || markup.len() + node.text.len() > MAX_BYTES {
            return None;
        }
        if node.name.is_empty() {
            markup += &escaped(&node.text);
            continue;
        }
        let name = match node.local_name() {
            // It is one of the costly elements too, but its text is read differently.
            "code" => "samp",
            name if COSTLY_ELEMENTS.contains(&name)
                || !name.starts_with(|c: char| c.is_ascii_alphabetic()) =>
            {
                "span"
            }
            name => name,
        };
        markup.extend(["<", name]);
        for key in ATTRIBUTES.into_iter().filter(|key| node.has_attribute(key)) {
            // The library would take a wrapper of class `with-sidebar` for the sidebar.
            let is_layout = |class: &&str| {
                key == "class"
                    && ["with-", "has-", "no-"]
                        .iter()
                        .any(|start| class.starts_with(start))
            };
            let value = node
                .attribute(key)
                .split(' ')
                .take(50)
                .filter(|word| !is_layout(word));
            let value = Vec::from_iter(value).join(" ");
            markup.extend([
                " ",
                key,
                "=\"",
                &escaped(&value[..value.floor_char_boundary(300)]),
                "\"",
            ]);
        }
        markup.push('>');
        if !VOID.contains(&name) {
            open.push((name, node.end));
        }
    }
    Some(markup)
}
