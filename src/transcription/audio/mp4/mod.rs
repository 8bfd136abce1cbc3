//! M4B and M4A. The index of a 30-hour book has 20 MB, so only the entries that a clip needs are read.

mod index;
mod write;

use std::ops::Range;

use self::index::Index;
pub(in crate::transcription) use self::write::silence;
use super::clip::Clip;
use super::file::{RemoteFile, damaged};
use crate::error::Result;

pub(super) struct Mp4File<'a> {
    file: RemoteFile<'a>,
    index: Index,
}

impl<'a> Mp4File<'a> {
    pub(super) async fn open(mut file: RemoteFile<'a>) -> Result<Self> {
        let index = Index::read(&mut file).await?;
        Ok(Self { file, index })
    }

    pub(super) async fn cut(&self, seconds: Range<f64>) -> Result<Option<Clip>> {
        let frames = self.index.frames(&self.file, seconds).await?;
        let start = frames.iter().map(|frame| frame.bytes.start).min();
        let end = frames.iter().map(|frame| frame.bytes.end).max();
        let Some((start, end)) = start.zip(end) else {
            return Ok(None);
        };
        // Other tracks, such as the chapters' titles, can lie between the frames.
        let region = self.file.read(start..end).await?;
        let total = frames
            .iter()
            .map(|frame| frame.bytes.end - frame.bytes.start);
        if end > self.file.length || total.sum::<u64>() > end - start {
            return Err(damaged());
        }
        let frames = frames.iter().map(|frame| {
            let bytes = (frame.bytes.start - start) as usize..(frame.bytes.end - start) as usize;
            (&region[bytes], frame.ticks)
        });
        let index = &self.index;
        write::m4a(index.description.clone(), index.timescale, frames).map(Some)
    }
}
