//! An EPUB 2 or 3, in reading order and with the chapters of its table of contents.

mod archive;
mod metadata;

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;

use self::archive::{Archive, MAX_FILES, damaged, locked, path_key};
use super::blocks::{Block, blocks, is_silent};
use super::chapters::ChapterBuilder;
use super::model::{Cover, Location, Metadata, Text};
use super::pdf::refuse_pdf;
use super::tree::{Node, Syntax, Tree};
use crate::error::Result;

const MAX_LINK_BYTES: usize = 1024;
const MAX_COVER_BYTES: usize = 4 * 1024 * 1024;

/// A line of the table of contents.
struct Entry {
    depth: usize,
    title: String,
    path: String,
    fragment: String,
}

/// Chapter titles by file, then by fragment. The empty fragment is the top of the file.
type Starts = HashMap<String, HashMap<String, String>>;

pub fn from_epub(bytes: &[u8]) -> Result<Text> {
    refuse_pdf(bytes)?;
    let mut archive = Archive::open(bytes)?;
    let package = Package::read(&mut archive)?;
    let files = package.reading_order();
    refuse_encrypted(&mut archive, &files)?;
    let mut starts = chapter_starts(package.contents(&mut archive)?);
    let metadata = Metadata {
        cover: package.cover(&archive),
        ..metadata::read(&package.tree)
    };
    drop(package);
    let has_contents = files.iter().any(|(_, path)| starts.contains_key(path));

    let mut chapters = ChapterBuilder::default();
    for (spine_index, path) in &files {
        let tree = archive.parse(path, Syntax::Html)?;
        let tree = tree.ok_or_else(|| damaged("one of its chapters is missing"))?;
        let blocks = blocks(&tree, 0, |index| is_silent(&tree, index));
        let mut titles = starts.remove(path).unwrap_or_default();
        let is_target =
            |block: &Block| matches!(block, Block::Anchor(id) if titles.contains_key(id));
        // A link to a fragment that is not there leads to the top.
        let is_stray = titles.len() == 1 && !blocks.iter().any(is_target);
        let top = titles
            .get("")
            .or(titles.values().next().filter(|_| is_stray));
        if top.is_some() || !has_contents {
            chapters.start(top.cloned());
        }
        for block in blocks {
            match block {
                Block::Anchor(id) => {
                    if let Some(title) = titles.remove(&id) {
                        chapters.start(Some(title));
                    }
                }
                Block::SceneBreak => chapters.scene_break(),
                Block::Words(words) => {
                    let (spine_index, steps) = (*spine_index, tree.cfi_steps(words.element));
                    chapters.add(words, Location::Epub { spine_index, steps })?;
                }
            }
        }
    }
    Ok(Text {
        metadata,
        chapters: chapters.finish(),
    })
}

struct Package {
    path: String,
    tree: Tree,
}

impl Package {
    fn read(archive: &mut Archive) -> Result<Self> {
        let missing = || damaged("it has no package file");
        let container = archive.parse("meta-inf/container.xml", Syntax::Xml)?;
        let container = container.ok_or_else(missing)?;
        let root = container.elements("rootfile").next().ok_or_else(missing)?;
        let (path, _) = resolve("", root.attribute("full-path"));
        let tree = archive.parse(&path, Syntax::Xml)?.ok_or_else(missing)?;
        Ok(Self { path, tree })
    }

    fn path_of(&self, node: &Node) -> String {
        resolve(&self.path, node.attribute("href")).0
    }

    fn item_path(&self, is_wanted: impl Fn(&&Node) -> bool) -> Option<String> {
        let item = self.tree.elements("item").find(is_wanted)?;
        Some(self.path_of(item))
    }

    fn cover(&self, archive: &Archive) -> Option<Cover> {
        let id = metadata::named_meta(&self.tree, "cover");
        let path = self
            .item_path(|item| item.has_token("properties", &["cover-image"]))
            .or_else(|| self.item_path(|item| Some(item.attribute("id")) == id.as_deref()))?;
        let bytes = archive.unpack(&path, MAX_COVER_BYTES as u64 + 1).ok()??;
        Cover::new(bytes).filter(|cover| cover.bytes.len() <= MAX_COVER_BYTES)
    }

    fn navigation_path(&self) -> Option<String> {
        self.item_path(|item| item.has_token("properties", &["nav"]))
    }

    /// Returns each file of text once, without the table of contents and what the book marks as
    /// auxiliary.
    fn reading_order(&self) -> Vec<(u32, String)> {
        let items = self.tree.elements("item");
        let texts = items.filter(|item| !item.attribute("media-type").starts_with("image/"));
        let mut items: HashMap<_, _> = texts.map(|item| (item.attribute("id"), item)).collect();
        let spine = (0..).zip(self.tree.elements("itemref"));
        let linear = spine.filter(|(_, entry)| entry.attribute("linear") != "no");
        let mut paths: Vec<_> = linear
            .filter_map(|(index, entry)| Some((index, items.remove(entry.attribute("idref"))?)))
            .take(MAX_FILES + 1)
            .map(|(index, item)| (index, self.path_of(item)))
            .collect();
        // With a fragment, the file holds more than the table of contents.
        let is_contents_page =
            |node: &&Node| node.attribute("type") == "toc" && !node.attribute("href").contains('#');
        let guide = self.tree.elements("reference").filter(is_contents_page);
        let mut seen: HashSet<_> = guide
            .take(MAX_FILES)
            .map(|node| self.path_of(node))
            .collect();
        if paths.len() == 1 {
            return paths;
        }
        seen.extend(self.navigation_path());
        paths.retain(|(_, path)| seen.insert(path.clone()));
        paths
    }

    fn contents(&self, archive: &mut Archive) -> Result<Vec<Entry>> {
        if let Some(path) = self.navigation_path()
            && let Some(tree) = archive.parse(&path, Syntax::Html)?
            && let Some(nav) = tree
                .named(0, "nav")
                .find(|nav| tree.0[*nav].has_token("epub:type", &["toc"]))
        {
            let links = tree.named(nav, "a");
            let entry = |link| Entry::new(&tree, link, "li", &path, tree.0[link].attribute("href"));
            return Ok(links.take(MAX_FILES).map(entry).collect());
        }
        if let Some(path) = self.item_path(|item| item.attribute("media-type").contains("dtbncx"))
            && let Some(tree) = archive.parse(&path, Syntax::Xml)?
        {
            let entry = |point| {
                let child = |name| tree.children(point).find(|child| tree.0[*child].is(name));
                let link = tree.0[child("content")?].attribute("src");
                Some(Entry::new(
                    &tree,
                    child("navlabel")?,
                    "navpoint",
                    &path,
                    link,
                ))
            };
            return Ok(tree
                .named(0, "navpoint")
                .take(MAX_FILES)
                .filter_map(entry)
                .collect());
        }
        Ok(Vec::new())
    }
}

impl Entry {
    /// Reads an entry. `level` is the element whose nesting gives the depth.
    fn new(tree: &Tree, label: usize, level: &str, base: &str, link: &str) -> Self {
        let (path, fragment) = resolve(base, link);
        // A line that links to nothing only groups others.
        let is_group = |outer| {
            tree.children(outer)
                .take(2)
                .any(|child| tree.0[child].is("span"))
        };
        let is_level = |outer: &usize| tree.0[*outer].is(level) && !is_group(*outer);
        Self {
            depth: tree.ancestors(label).filter(is_level).count(),
            title: tree.label(label),
            path,
            fragment,
        }
    }
}

/// Finds where chapters start: at each entry of the highest level that has several, and at the
/// first entry of each file. So a book's parts have chapters, and a chapter keeps its sections.
fn chapter_starts(entries: Vec<Entry>) -> Starts {
    let mut depths: Vec<_> = entries.iter().map(|entry| entry.depth).collect();
    depths.sort_unstable();
    let deepest = depths.get(1).copied().unwrap_or(usize::MAX);
    let mut starts = Starts::new();
    for entry in entries.into_iter().filter(|entry| !entry.title.is_empty()) {
        let titles = starts.entry(entry.path).or_default();
        // Where a part and its first chapter point to one place, the chapter names it.
        if titles.is_empty() || entry.depth <= deepest || titles.contains_key(&entry.fragment) {
            titles.insert(entry.fragment, entry.title);
        }
    }
    starts
}

/// Fails if one of `files` is encrypted. Fonts are often listed as encrypted too, and that is not
/// DRM.
fn refuse_encrypted(archive: &mut Archive, files: &[(u32, String)]) -> Result<()> {
    let Some(tree) = archive.parse("meta-inf/encryption.xml", Syntax::Xml)? else {
        return Ok(());
    };
    let references = tree.elements("cipherreference");
    let encrypted: HashSet<_> = references
        .map(|node| resolve("", node.attribute("uri")).0)
        .collect();
    if files.iter().any(|(_, path)| encrypted.contains(path)) {
        return Err(locked());
    }
    Ok(())
}

/// Returns the file and the fragment that a link in the file at `base` points to. One that is too
/// long points to nothing.
fn resolve(base: &str, link: &str) -> (String, String) {
    if link.len() > MAX_LINK_BYTES {
        return Default::default();
    }
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (path, fragment) = link.split_once('#').unwrap_or((link, ""));
    let path = path_key(&decode(path));
    let mut segments: Vec<_> = base.split('/').collect();
    if !path.is_empty() {
        segments.truncate(if path.starts_with('/') {
            0
        } else {
            segments.len() - 1
        });
    }
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    (segments.join("/"), decode(fragment))
}
