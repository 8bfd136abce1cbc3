//! Chooses one of an item's ebook files, and keeps its text so that it is downloaded once.

use std::time::Duration;

use super::book_text::{self, BookText, COLUMNS};
use super::reader::Reader;
use crate::abs::records::{Item, LibraryFile};
use crate::error::{Code, Result};
use crate::library::{Cache, Cached, Keep};
use crate::strings::digest;
use crate::text::from_ebook;

const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The formats that can be read, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Format {
    Epub,
    Pdf,
}

pub(super) struct EbookFile<'a> {
    pub item: &'a Item,
    file: &'a LibraryFile,
    pub format: Format,
    /// True for the item's main ebook, the only one whose position Audiobookshelf saves.
    pub is_main: bool,
}

impl<'a> EbookFile<'a> {
    /// Returns the best of the item's ebooks. The user must have read `item` in this call, because
    /// that is what checks their access to the stored text.
    pub(super) fn of(item: &'a Item) -> Option<Self> {
        let main = item.media.ebook_file.as_ref();
        let main = main.and_then(|file| file.ino.as_deref());
        let files = item.library_files.iter().filter_map(|file| {
            let format = match &*file.metadata.ext.to_ascii_lowercase() {
                ".epub" => Format::Epub,
                ".pdf" => Format::Pdf,
                _ => return None,
            };
            Some(Self {
                item,
                file,
                format,
                is_main: main == Some(&*file.ino),
            })
        });
        files.min_by_key(Self::rank)
    }

    /// A sort key that puts the best file first.
    pub(super) fn rank(&self) -> (Format, bool) {
        (self.format, !self.is_main)
    }

    /// Returns the text, or the reason why this file has none.
    pub(super) async fn text(&self, reader: &Reader<'_>) -> Result<Result<BookText, String>> {
        let details = &self.file.metadata;
        // Another release may extract other words, and a changed file has them.
        let identity = digest(&[
            env!("CARGO_PKG_VERSION"),
            &self.item.id,
            &self.file.ino,
            &format!("{} {}", details.size, details.mtime_ms),
        ]);
        let cache = Cache::in_partition(reader.ports, format!("text-{identity}"));
        if let Some(cached) = cache.get("text", COLUMNS, Keep::InMemory).await {
            return Ok(BookText::new(cached));
        }
        let file = match self.is_main {
            true => reader.abs.ebook(&self.item.id).await,
            false => {
                (reader
                    .abs
                    .supplementary_ebook(&self.item.id, &self.file.ino))
                .await
            }
        };
        let table = match file.and_then(from_ebook) {
            Ok(mut text) => {
                text.leave_out_matter();
                book_text::table(Ok(&text))
            }
            // The same file would fail again.
            Err(error) if matches!(error.code, Code::InvalidArgument | Code::TooLarge) => {
                book_text::table(Err(&error.message))
            }
            Err(error) => return Err(error),
        };
        let cached = Cached {
            table,
            read_at: reader.ports.clock.now(),
            expires: reader.ports.clock.after(LIFETIME),
        };
        Ok(BookText::new(
            cache.put("text", cached, Keep::InMemory).await,
        ))
    }
}
