//! Random access to a file in Audiobookshelf.

use std::ops::Range;

use super::clip::MAX_CLIP_BYTES;
use crate::abs::{Client, Id};
use crate::error::{Code, Error, Result};

/// Headers are small and lie close together, so one request reads many.
pub(super) const READ_AHEAD_BYTES: u64 = 16 * 1024;

pub(super) struct RemoteFile<'a> {
    pub abs: &'a Client,
    item: &'a Id,
    id: &'a Id,
    pub length: u64,
    buffer: Vec<u8>,
    buffer_start: u64,
}

impl<'a> RemoteFile<'a> {
    pub(super) async fn open(abs: &'a Client, item: &'a Id, id: &'a Id) -> Result<Self> {
        let first = abs.file_part(item, id, 0..READ_AHEAD_BYTES).await?;
        Ok(Self {
            abs,
            item,
            id,
            length: first.file_length,
            buffer: first.bytes,
            buffer_start: 0,
        })
    }

    /// Reads `range`, or as much of it as the file has.
    pub(super) async fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let range = range.start..range.end.min(self.length);
        if range.is_empty() {
            return Ok(Vec::new());
        }
        if let Some(bytes) = self.buffered(&range) {
            return Ok(bytes.to_vec());
        }
        if range.end - range.start > MAX_CLIP_BYTES {
            return Err(too_dense());
        }
        let part = self.abs.file_part(self.item, self.id, range).await?;
        if part.file_length != self.length {
            let message = "The audio file changed while it was being read. Repeat the call.";
            return Err(Error::new(Code::Conflict, message));
        }
        Ok(part.bytes)
    }

    /// Reads a few bytes, and keeps those that follow them for later reads.
    pub(super) async fn read_header(&mut self, start: u64, length: u64) -> Result<Vec<u8>> {
        let range = start..start.saturating_add(length).min(self.length);
        if self.buffered(&range).is_none() {
            self.buffer = self
                .read(start..start.saturating_add(READ_AHEAD_BYTES))
                .await?;
            self.buffer_start = start;
        }
        self.read(range).await
    }

    fn buffered(&self, range: &Range<u64>) -> Option<&[u8]> {
        let index = |offset: u64| usize::try_from(offset.checked_sub(self.buffer_start)?).ok();
        self.buffer.get(index(range.start)?..index(range.end)?)
    }
}

pub(super) fn too_dense() -> Error {
    let megabytes = MAX_CLIP_BYTES / 1_000_000;
    let message = format!(
        "This stretch takes more than {megabytes} MB of its file, which is too much to \
         transcribe at once. Ask for one minute at a time."
    );
    Error::new(Code::TooLarge, message)
}

/// The error for a file that cannot be cut. `fault` completes the sentence "The audio file …".
pub(super) fn unusable(fault: &str) -> Error {
    Error::invalid(format!(
        "The audio file {fault}, so it cannot be transcribed. Ordinary M4B, M4A and MP3 files \
         can. Audiobookshelf converts a book to M4B under Edit → Tools."
    ))
}

pub(super) fn damaged() -> Error {
    unusable("is damaged or incomplete")
}
