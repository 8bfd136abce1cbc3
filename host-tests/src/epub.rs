//! The smallest EPUB that has a chapter.

pub fn epub(chapter: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = rawzip::ZipArchiveWriter::new(&mut bytes);
    for (name, content) in [
        ("META-INF/container.xml", "<rootfile full-path='book.opf'/>"),
        (
            "book.opf",
            "<item id='a' href='a.xhtml'/><itemref idref='a'/>",
        ),
        ("a.xhtml", chapter),
    ] {
        let (mut entry, config) = archive.new_file(name).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        std::io::Write::write_all(&mut writer, content.as_bytes()).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}
