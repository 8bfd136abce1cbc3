//! The smallest EPUB that holds some chapters.

use std::io::Write;

pub fn epub(chapter: &str) -> Vec<u8> {
    of(&[chapter.into()], 0)
}

/// A file for each chapter's markup, and `empty_files` more that nothing links to.
pub fn of(chapters: &[String], empty_files: usize) -> Vec<u8> {
    let listed = |n| format!("<item id='{n}' href='{n}.xhtml'/><itemref idref='{n}'/>");
    let package = String::from_iter((0..chapters.len()).map(listed));
    let texts = chapters.iter().map(String::as_str);
    let numbered = texts
        .chain(std::iter::repeat_n("", empty_files))
        .enumerate();
    let files = [
        ("META-INF/container.xml", "<rootfile full-path='book.opf'/>"),
        ("book.opf", &package),
    ];
    let files = files.map(|(name, content)| (name.to_owned(), content));
    let numbered = numbered.map(|(n, content)| (format!("{n}.xhtml"), content));

    let mut bytes = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
    for (name, content) in files.into_iter().chain(numbered) {
        let (mut entry, config) = archive.new_file(&*name).start().expect("a file");
        let mut writer = config.wrap(&mut entry);
        writer.write_all(content.as_bytes()).expect("memory");
        let (_, descriptor) = writer.finish().expect("a checksum");
        entry.finish(descriptor).expect("a descriptor");
    }
    archive.finish().expect("an archive");
    bytes
}
