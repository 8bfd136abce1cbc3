//! The files of an EPUB, within a limit on what they unpack to.

use std::collections::HashMap;
use std::io::Read;

use flate2::bufread::DeflateDecoder;
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Code, Error, Result};
use crate::strings::digest;
use crate::text::encoding::decode_markup;
use crate::text::tree::{Syntax, Tree};

pub(super) const MAX_FILES: usize = 20_000;
const MAX_FILE_MB: u64 = 8;
const MAX_UNPACKED_MB: u64 = 32;

pub(super) struct Archive<'a> {
    zip: ZipSliceArchive<&'a [u8]>,
    /// The files, keyed by a digest of the path, which can be 64 KB long.
    files: HashMap<String, File>,
    unpacked: u64,
}

struct File {
    place: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
    is_encrypted: bool,
}

impl<'a> Archive<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self> {
        let not_a_zip = |_| damaged("it is not a ZIP archive");
        let zip = ZipArchive::from_slice(bytes).map_err(not_a_zip)?;
        let mut files = HashMap::new();
        let mut entries = zip.entries();
        while let Some(entry) = entries.next_entry().map_err(not_a_zip)? {
            let file = File {
                place: entry.wayfinder(),
                method: entry.compression_method(),
                is_encrypted: entry.flags().is_encrypted(),
            };
            let path = path_key(&String::from_utf8_lossy(entry.file_path().as_ref()));
            // EbookLib stores a file that is listed as "./a.xhtml" under "EPUB/./a.xhtml".
            files.insert(digest(&[&path.replace("/./", "/")]), file);
            if files.len() > MAX_FILES {
                let message = format!("The EPUB has more than {MAX_FILES} files.");
                return Err(Error::new(Code::TooLarge, message));
            }
        }
        Ok(Self {
            zip,
            files,
            unpacked: 0,
        })
    }

    /// Parses the file at `path`, which is in the form that [`path_key`] gives. Returns `None` if
    /// there is no such file.
    pub(super) fn parse(&mut self, path: &str, syntax: Syntax) -> Result<Option<Tree>> {
        let limit = (MAX_FILE_MB << 20).min((MAX_UNPACKED_MB << 20) - self.unpacked);
        let Some(bytes) = self.unpack(path, limit + 1)? else {
            return Ok(None);
        };
        let length = bytes.len() as u64;
        let markup = decode_markup(&bytes, "");
        drop(bytes);
        // In an old encoding, a byte can stand for three.
        let length = length.max(markup.as_ref().map_or(0, String::len) as u64);
        if length > limit {
            return Err(Error::new(
                Code::TooLarge,
                format!(
                    "The EPUB unpacks past the limit of {MAX_FILE_MB} MB for one file of text \
                     and {MAX_UNPACKED_MB} MB for all."
                ),
            ));
        }
        self.unpacked += length;
        Tree::parse(&markup?, syntax).map(Some)
    }

    /// Returns at most `limit` bytes of a file. The sizes that an archive declares may be false.
    pub(super) fn unpack(&self, path: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        let Some(file) = self.files.get(&digest(&[path])) else {
            return Ok(None);
        };
        if file.is_encrypted {
            return Err(locked());
        }
        let unreadable = || damaged("one of its files cannot be unpacked");
        let entry = self.zip.get_entry(file.place).map_err(|_| unreadable())?;
        let content: Box<dyn Read> = match file.method {
            CompressionMethod::STORE => Box::new(entry.data()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.data())),
            _ => return Err(unreadable()),
        };
        let mut bytes = Vec::new();
        let mut content = entry.verifying_reader(content).take(limit);
        content.read_to_end(&mut bytes).map_err(|_| unreadable())?;
        Ok(Some(bytes))
    }
}

/// Normalizes a path, because books that were made on Windows or macOS spell one path in several
/// ways.
pub(super) fn path_key(path: &str) -> String {
    path.replace('\\', "/").to_lowercase().nfc().collect()
}

pub(super) fn damaged(cause: &str) -> Error {
    Error::invalid(format!("The ebook is not a readable EPUB: {cause}."))
}

pub(super) fn locked() -> Error {
    Error::invalid("The EPUB is locked with DRM, so its words cannot be read. Use a DRM-free copy.")
}
