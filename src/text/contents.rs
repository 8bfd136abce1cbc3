//! Decides which entries of a table of contents are chapters, and which are sections of one.

use super::labels::{names_chapter, names_part};

/// A line of an EPUB's table of contents or of a PDF's outline.
pub(super) struct Entry<Target> {
    pub depth: usize,
    pub title: String,
    pub target: Target,
    /// True if it leads to another file than the entry before it does.
    pub opens_file: bool,
}

/// Keeps the entries of the highest level that has several, and the chapters of a part.
pub(super) fn chapter_entries<Target>(mut entries: Vec<Entry<Target>>) -> Vec<Entry<Target>> {
    entries.retain(|entry| !entry.title.is_empty());
    let mut depths: Vec<_> = entries.iter().map(|entry| entry.depth).collect();
    depths.sort_unstable();
    let top = depths.get(1).copied().unwrap_or(usize::MAX);
    // The depth of each open entry, and whether the entries under it are chapters.
    let mut open: Vec<(usize, bool)> = Vec::new();
    let mut is_kept = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        while open.pop_if(|(depth, _)| *depth >= entry.depth).is_some() {}
        let is_chapter = entry.depth <= top || open.last().is_none_or(|(_, holds)| *holds);
        open.push((
            entry.depth,
            is_chapter && holds_chapters(entry, &entries[index + 1..]),
        ));
        is_kept.push(is_chapter || names_chapter(&entry.title));
    }
    let marked = entries.into_iter().zip(is_kept);
    marked
        .filter_map(|(entry, is_kept)| is_kept.then_some(entry))
        .collect()
}

fn holds_chapters<Target>(parent: &Entry<Target>, later: &[Entry<Target>]) -> bool {
    let depth = later.first().map_or(0, |first| first.depth);
    let inside = later.iter().take_while(|entry| entry.depth > parent.depth);
    let children: Vec<_> = inside.filter(|entry| entry.depth == depth).collect();
    let most = |test: fn(&Entry<Target>) -> bool| {
        children.iter().filter(|child| test(child)).count() * 2 > children.len()
    };
    let is_part = names_part(&parent.title)
        || most(|child| names_chapter(&child.title))
        || most(|child| child.opens_file);
    is_part && !names_chapter(&parent.title) && !most(|child| is_subsection(&child.title))
}

/// Returns true for a title such as "2.1 Tides".
fn is_subsection(title: &str) -> bool {
    title.split_once('.').is_some_and(|(chapter, rest)| {
        chapter.len() <= 2 && rest.starts_with(|c: char| c.is_ascii_digit())
    })
}
