//! An EPUB 2 or 3, in reading order and with the chapters of its table of contents.

mod archive;
mod html_dom;
mod metadata;

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;

use self::archive::{Archive, MAX_FILES, damaged, locked, path_key};
use self::html_dom::HtmlDom;
use super::blocks::{Block, Words};
use super::chapters::ChapterBuilder;
use super::contents::{self, chapter_entries};
use super::labels::names_chapter;
use super::legibility::is_gibberish;
use super::linked_notes::NoteLinks;
use super::markup::book_blocks;
use super::matter::is_prose;
use super::model::{Cover, Location, Matter, Metadata, Text};
use super::silent::is_silent_in_book;
use super::tree::{Node, Syntax, Tree};
use crate::error::{Error, Result};

const MAX_LINK_BYTES: usize = 1024;
const MAX_COVER_BYTES: usize = 4 * 1024 * 1024;

/// This many paragraphs in a row that are only links are a table of contents.
const MIN_CONTENTS_LINKS: usize = 4;
const MIN_FULL_CONTENTS: usize = 5;
const MAX_CONTENTS_LINE_BYTES: usize = 400;

/// A line of the table of contents, which leads to a file and a fragment.
type Entry = contents::Entry<(String, String)>;

/// Chapter titles by file, then by fragment. The empty fragment is the top of the file.
type Starts = HashMap<String, HashMap<String, String>>;

pub fn from_epub(bytes: &[u8]) -> Result<Text> {
    let mut archive = Archive::open(bytes)?;
    let package = Package::read(&mut archive)?;
    let files = package.reading_order();
    refuse_encrypted(&mut archive, &files)?;
    let mut starts = chapter_starts(package.contents(&mut archive)?);
    let metadata = Metadata {
        cover: package.cover(&archive),
        ..metadata::read(&package.tree)
    };
    let contents_pages = package.contents_pages();
    drop(package);
    let entries: usize = files
        .iter()
        .filter_map(|file| starts.get(&file.path))
        .map(HashMap::len)
        .sum();

    let mut chapters = ChapterBuilder::default();
    let mut notes = NoteLinks::new();
    for SpineItem {
        index: spine_index,
        path,
        is_linear,
    } in &files
    {
        let tree = archive.parse(path, Syntax::Html)?;
        if tree.is_none() && !is_linear {
            continue;
        }
        let tree = tree.ok_or_else(|| damaged("one of its chapters is missing"))?;
        let name = path.rsplit('/').next().unwrap_or_default();
        let mut titles = starts.remove(path).unwrap_or_default();
        let is_anchor = |id: &str| titles.contains_key(id);
        let mut blocks = book_blocks(&tree, 0, name, &mut notes, &is_anchor, &|index| {
            is_silent_in_book(&tree, index)
        });
        mark_contents(
            &mut blocks,
            files.len() > 1 && contents_pages.contains(path),
        );
        let is_target = |block: &Block| matches!(block, Block::Anchor(_));
        // A link to a fragment that is not there leads to the top.
        let is_stray = titles.len() == 1 && !blocks.iter().any(is_target);
        let top = titles
            .get("")
            .or(titles.values().next().filter(|_| is_stray));
        // Without contents, a file is a chapter, unless it was cut from one for its size. A lone
        // entry, such as "Start", is no contents.
        let first = blocks.iter().find(|block| matches!(block, Block::Words(_)));
        let is_chapter = match first.and_then(Block::heading) {
            Some(level) => entries <= 1 && (level <= 2 || !chapters.is_in_numbered_chapter()),
            None => entries == 0 && !chapters.is_in_numbered_chapter(),
        };
        if top.is_some() || is_chapter {
            chapters.start(top.cloned());
        }
        let dom = HtmlDom::of(&tree, path);
        for block in blocks {
            match block {
                Block::Anchor(id) => {
                    if let Some(title) = titles.remove(&id) {
                        chapters.start(Some(title));
                    }
                }
                Block::SceneBreak => chapters.scene_break(),
                Block::Words(mut words) => {
                    // Short contents may lack the chapters themselves.
                    if entries < MIN_FULL_CONTENTS
                        && words.heading.is_some()
                        && names_chapter(&words.text)
                    {
                        chapters.start_unless_new();
                    }
                    words.matter = words.matter.or((!is_linear).then_some(Matter::Supplement));
                    let steps = match &dom {
                        Some(dom) => dom.cfi_steps(words.element),
                        None => tree.cfi_steps(words.element),
                    };
                    let spine_index = *spine_index;
                    chapters.add(words, Location::Epub { spine_index, steps })?;
                }
            }
        }
    }
    let chapters = chapters.finish_book(&metadata);
    let paragraphs = chapters.iter().flat_map(|section| &section.paragraphs);
    if is_gibberish(paragraphs.map(|paragraph| &*paragraph.text)) {
        return Err(Error::invalid(
            "The EPUB's text is not in Unicode: it reads as words only in a legacy font, such as \
             Kruti Dev for Hindi. Convert it to Unicode, or use another edition.",
        ));
    }
    Ok(Text { metadata, chapters })
}

/// Marks lists of links as contents, and every line of a page that the package calls its contents.
fn mark_contents(blocks: &mut [Block], is_contents_page: bool) {
    let lines = blocks.iter_mut().filter_map(|block| match block {
        Block::Words(words) => Some(words),
        _ => None,
    });
    let mut lines: Vec<_> = lines.collect();
    let is_all_contents = is_contents_page
        && lines
            .iter()
            .all(|line| line.is_link || line.text.len() < MAX_CONTENTS_LINE_BYTES);
    // A heading may link back to the contents.
    let is_entry = |line: &Words| line.is_link && line.heading.is_none();
    let mut is_introduced = false;
    for run in lines.chunk_by_mut(|a, b| is_entry(a) && is_entry(b)) {
        // A list that a sentence leads up to is part of the text.
        let is_contents = run.len() >= MIN_CONTENTS_LINKS && !is_introduced;
        is_introduced =
            run[0].heading.is_none() && run[0].text.len() > 30 && run[0].text.ends_with(':');
        if is_all_contents || is_contents {
            // A manual may print its abstract above its contents.
            for line in run
                .iter_mut()
                .filter(|line| line.is_link || !is_prose(&line.text))
            {
                line.matter.get_or_insert(Matter::Contents);
            }
        }
    }
}

/// A file of text in the reading order.
struct SpineItem {
    index: u32,
    path: String,
    /// False if the book marks it as auxiliary.
    is_linear: bool,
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

    /// Returns each file of text once.
    fn reading_order(&self) -> Vec<SpineItem> {
        let items = self.tree.elements("item");
        let texts = items.filter(|item| {
            let media_type = item.attribute("media-type");
            !media_type.starts_with("image/") || media_type == "image/svg+xml"
        });
        let mut items: HashMap<_, _> = texts.map(|item| (item.attribute("id"), item)).collect();
        let spine = (0..).zip(self.tree.elements("itemref"));
        let file = |(index, entry): (u32, &Node)| {
            Some(SpineItem {
                index,
                path: self.path_of(items.remove(entry.attribute("idref"))?),
                is_linear: entry.attribute("linear") != "no",
            })
        };
        let mut files: Vec<_> = spine.filter_map(file).take(MAX_FILES + 1).collect();
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(file.path.clone()));
        files
    }

    fn contents_pages(&self) -> HashSet<String> {
        // With a fragment, the file holds more than the table of contents.
        let is_contents_page =
            |node: &&Node| node.attribute("type") == "toc" && !node.attribute("href").contains('#');
        let guide = self.tree.elements("reference").filter(is_contents_page);
        let pages = guide.take(MAX_FILES).map(|node| self.path_of(node));
        pages.chain(self.navigation_path()).collect()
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
            target: resolve(base, link),
            opens_file: true,
        }
    }
}

fn chapter_starts(mut entries: Vec<Entry>) -> Starts {
    for index in 1..entries.len() {
        entries[index].opens_file = entries[index].target.0 != entries[index - 1].target.0;
    }
    let mut starts = Starts::new();
    // Where a part and its first chapter point to one place, the chapter names it.
    for Entry {
        title,
        target: (path, fragment),
        ..
    } in chapter_entries(entries)
    {
        starts.entry(path).or_default().insert(fragment, title);
    }
    starts
}

/// Fails if one of `files` is encrypted. Fonts are often listed as encrypted too, and that is not
/// DRM.
fn refuse_encrypted(archive: &mut Archive, files: &[SpineItem]) -> Result<()> {
    let Some(tree) = archive.parse("meta-inf/encryption.xml", Syntax::Xml)? else {
        return Ok(());
    };
    let references = tree.elements("cipherreference");
    let encrypted: HashSet<_> = references
        .map(|node| resolve("", node.attribute("uri")).0)
        .collect();
    if files.iter().any(|file| encrypted.contains(&file.path)) {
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
