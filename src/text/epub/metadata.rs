//! What an EPUB's package file says about the book.

use std::collections::HashMap;

use crate::strings::clip;
use crate::text::blocks::Block;
use crate::text::markup::blocks;
use crate::text::model::{Metadata, Series};
use crate::text::tree::{Syntax, Tree};
use crate::text::words::clean;

const MAX_AUTHORS: usize = 20;
const MAX_DESCRIPTION_CHARS: usize = 4000;

/// Reads everything but the cover.
pub(super) fn read(package: &Tree) -> Metadata {
    // EPUB 3 says more about an element in a `meta` that refines it.
    let refinements: HashMap<_, _> = package
        .named(0, "meta")
        .filter_map(|meta| {
            let node = &package.0[meta];
            let id = node.attribute("refines").strip_prefix('#')?;
            Some(((id, node.attribute("property")), meta))
        })
        .collect();
    let refined = |index: usize, property: &str| {
        let meta = refinements.get(&(package.0[index].attribute("id"), property))?;
        Some(package.label(*meta))
    };
    let is_author = |creator: &usize| {
        let node = &package.0[*creator];
        let role = node.attribute("opf:role");
        let roles = [
            role.to_owned(),
            refined(*creator, "role").unwrap_or_default(),
        ];
        !roles
            .iter()
            .any(|role| ["trl", "ill", "edt", "nrt", "art"].contains(&&**role))
    };
    let names = |creators: &mut dyn Iterator<Item = usize>| -> Vec<_> {
        let names = creators.map(|creator| package.label(creator));
        names
            .filter(|name| !name.is_empty())
            .take(MAX_AUTHORS)
            .collect()
    };
    let mut authors = names(&mut package.named(0, "creator").filter(is_author));
    if authors.is_empty() {
        authors = names(&mut package.named(0, "creator"));
    }
    let collection = package.named(0, "meta").find(|meta| {
        package.0[*meta].attribute("property") == "belongs-to-collection"
            && refined(*meta, "collection-type").is_none_or(|kind| kind == "series")
    });
    let series = match collection {
        Some(meta) => Some((package.label(meta), refined(meta, "group-position"))),
        None => named_meta(package, "calibre:series")
            .map(|name| (name, named_meta(package, "calibre:series_index"))),
    };
    Metadata {
        title: package.first_label("title"),
        authors,
        description: description(package),
        series: series
            .filter(|(name, _)| !name.is_empty())
            .map(|(name, sequence)| Series {
                name,
                // Calibre writes the first book as 1.0.
                sequence: sequence.map(|n| n.trim_end_matches(".00").trim_end_matches(".0").into()),
            }),
        year: year(package),
        language: package.first_label("language"),
        cover: None,
    }
}

/// Returns the content of an EPUB 2 `meta`.
pub(super) fn named_meta(package: &Tree, name: &str) -> Option<String> {
    let meta = package
        .elements("meta")
        .find(|meta| meta.attribute("name") == name)?;
    Some(clip(&clean(meta.attribute("content")), 300))
}

fn year(package: &Tree) -> Option<u16> {
    let is_publication = |date: &usize| {
        let event = package.0[*date].attribute("opf:event");
        event.is_empty() || event.contains("publication")
    };
    let date = package.label(package.named(0, "date").find(is_publication)?);
    // Calibre writes an unknown date as the year 101.
    date.get(..4)?.parse().ok().filter(|year| *year >= 1000)
}

/// Returns the description as plain text. Most books hold escaped HTML there.
fn description(package: &Tree) -> Option<String> {
    let nodes = &package.0[package.descendants(package.named(0, "description").next()?)];
    let markup = nodes.iter().flat_map(|node| node.text.chars());
    let markup: String = markup.take(MAX_DESCRIPTION_CHARS * 4).collect();
    let tree = Tree::parse(&markup, Syntax::Html).ok()?;
    let paragraphs = blocks(&tree, 0, |_| false)
        .into_iter()
        .filter_map(|block| match block {
            Block::Words(words) => Some(words.text),
            _ => None,
        });
    let text = Vec::from_iter(paragraphs).join("\n");
    (!text.is_empty()).then(|| clip(&text, MAX_DESCRIPTION_CHARS))
}
