//! EPUB: the archive, the package, both kinds of contents, and links.
//!
//! An input that starts with `PK` is an archive. Any other is zipped first, since the fuzzer cannot
//! keep a checksum right: form feeds part its files, and the first line of each is its name.

use std::io::Write;

use audiobookshelf_mcp::text::from_epub;
use rawzip::ZipArchiveWriter;

use super::markup::assert_speakable;
use crate::world::first_line;

pub(crate) fn check(input: &[u8]) {
    let book = if input.starts_with(b"PK") {
        from_epub(input)
    } else {
        from_epub(&zip(input))
    };
    if let Ok(text) = book {
        assert_speakable(&text);
    }
}

fn zip(input: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = ZipArchiveWriter::new(&mut bytes);
    for (name, content) in input.split(|byte| *byte == b'\x0c').map(first_line) {
        let name = String::from_utf8_lossy(name);
        if let Ok((mut entry, config)) = archive.new_file(&*name).start() {
            let mut writer = config.wrap(&mut entry);
            writer.write_all(content).unwrap();
            let (_, descriptor) = writer.finish().unwrap();
            entry.finish(descriptor).unwrap();
        }
    }
    archive.finish().unwrap();
    bytes
}
