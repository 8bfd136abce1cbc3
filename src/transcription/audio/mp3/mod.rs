//! MP3. At a constant bit rate, a time gives an offset. At a variable rate, only counting frames
//! does: the file's own table steps by a hundredth of its length, which is minutes in a long book.

mod scan;
mod seek_index;

use std::ops::Range;

use self::scan::{Frame, TICKS_PER_SECOND, frames_in};
use self::seek_index::{Point, SeekIndex};
use super::clip::{Clip, MAX_CLIP_BYTES};
use super::file::{READ_AHEAD_BYTES, RemoteFile, damaged, too_dense};
use crate::error::Result;
use crate::mp3::{Header, summary, tag_length};
use crate::ports::{Key, Ports};

const MAX_TAGS: usize = 8;
/// Some taggers leave padding that the tag's length does not count.
const MAX_PADDING_BYTES: u64 = 256 * 1024;
/// Padding moves a frame of a constant rate this far from its computed offset.
const SLACK_BYTES: u64 = 4;
/// An ID3v1 or a small APE tag may follow the frames that the summary counts.
const MAX_TRAILER_BYTES: u64 = 1024;
/// Fewer frames than this cannot be told from other bytes.
const MIN_FRAMES: u64 = 4;

pub(super) struct Mp3File<'a> {
    file: RemoteFile<'a>,
    audio_start: u64,
    /// The first frame's header, until the file proves not to have a constant bit rate.
    constant: Option<Header>,
    /// How far a frame of a constant rate may be from its computed offset.
    slack: u64,
    index: SeekIndex<'a>,
}

impl<'a> Mp3File<'a> {
    /// `seconds` is the duration by Audiobookshelf, and `key` is where seek points are kept.
    pub(super) async fn open(
        mut file: RemoteFile<'a>,
        seconds: f64,
        ports: &'a Ports,
        key: Key,
    ) -> Result<Self> {
        let mut start = 0;
        for _ in 0..MAX_TAGS {
            let head = file.read_header(start, READ_AHEAD_BYTES / 2).await?;
            start += tag_length(&head).unwrap_or(0) as u64;
        }
        let mut head = file.read_header(start, READ_AHEAD_BYTES / 2).await?;
        if frames_in(&head, false).len() < MIN_FRAMES as usize {
            head = file.read(start..start + MAX_PADDING_BYTES).await?;
        }
        let frames = frames_in(&head, false);
        let first = frames.first().ok_or_else(damaged)?;
        let summary = summary(first.header.format, &head[first.bytes.clone()]);
        let audio = &frames[usize::from(summary.is_some())..];
        let Frame { header, bytes } = audio.first().ok_or_else(damaged)?;
        let audio_start = start + bytes.start as u64;

        let summary = summary.unwrap_or_default();
        let counted_end = start + first.bytes.start as u64 + u64::from(summary.bytes);
        // A file that was joined or cut after its encoding has a summary that no longer fits it.
        let trailer = file.length.checked_sub(counted_end);
        let end = trailer.filter(|trailer| *trailer <= MAX_TRAILER_BYTES && summary.frames > 0);
        let end = end.map(|_| Point {
            tick: u64::from(summary.frames) * scan::ticks(header),
            offset: counted_end,
        });
        let start = Point {
            tick: 0,
            offset: audio_start,
        };
        let is_constant =
            !summary.is_variable && audio.iter().all(|frame| frame.header.has_rate_of(header));
        // Each join in a file that was made of several moves the later frames by up to a byte.
        let computed_end = audio_start as f64 + f64::from(summary.frames) * header.mean_bytes();
        let drift = end.map(|end| end.offset.abs_diff(computed_end as u64));
        let drift =
            drift.filter(|drift| drift.saturating_add(SLACK_BYTES) < header.length as u64 / 2);
        let known = [start].into_iter().chain(end).collect();
        Ok(Self {
            constant: is_constant.then_some(*header),
            slack: SLACK_BYTES + drift.unwrap_or(0),
            index: SeekIndex::new(ports, key, known, file.length as f64 / seconds),
            audio_start,
            file,
        })
    }

    pub(super) async fn cut(&mut self, seconds: Range<f64>) -> Result<Option<Clip>> {
        let tick = |seconds| (seconds * TICKS_PER_SECOND as f64) as u64;
        let ticks = tick(seconds.start)..tick(seconds.end);
        if let Some(header) = self.constant
            && let Some(frames) = self.cut_at_constant_rate(&header, &ticks).await?
        {
            return Ok(frames.into_clip());
        }
        self.constant = None;
        Ok(self.cut_by_counting(&ticks).await?.into_clip())
    }

    /// Returns `None` unless every frame has this rate and the first is where that rate puts it.
    async fn cut_at_constant_rate(
        &self,
        header: &Header,
        ticks: &Range<u64>,
    ) -> Result<Option<ClipFrames>> {
        let first = ticks.start.div_ceil(scan::ticks(header));
        let count = (ticks.end / scan::ticks(header)).saturating_sub(first);
        let offset = |frame| self.audio_start + (frame as f64 * header.mean_bytes()) as u64;
        let mut clip = ClipFrames::default();
        if offset(first + MIN_FRAMES) + MAX_TRAILER_BYTES > self.file.length {
            return Ok(Some(clip));
        }
        let start = offset(first).saturating_sub(self.slack);
        let end = offset(first + count + MIN_FRAMES);
        let bytes = self.file.read(start..end).await?;
        let mut frames = frames_in(&bytes, false);
        frames.truncate(count as usize);
        let is_in_place = |(frame, number): (&Frame, u64)| {
            let drift = (start + frame.bytes.start as u64).abs_diff(offset(number));
            frame.header.has_rate_of(header) && drift <= self.slack
        };
        if frames.is_empty() || !frames.iter().zip(first..).all(is_in_place) {
            return Ok(None);
        }
        frames.iter().for_each(|frame| clip.push(frame, &bytes));
        Ok(Some(clip))
    }

    async fn cut_by_counting(&mut self, ticks: &Range<u64>) -> Result<ClipFrames> {
        let mut clip = ClipFrames::default();
        let mut point = self.index.seek(&self.file, ticks.start).await?;
        let start = point.offset;
        while point.tick < ticks.end && point.offset < self.file.length {
            let block = self.index.read_after(&self.file, point, ticks.end).await?;
            for (start, frame) in &block.frames {
                if ticks.start <= *start && start + scan::ticks(&frame.header) <= ticks.end {
                    clip.push(frame, &block.bytes);
                }
            }
            if block.end.offset - start > MAX_CLIP_BYTES {
                return Err(too_dense());
            }
            point = block.end;
        }
        self.index.save().await?;
        Ok(clip)
    }
}

#[derive(Default)]
struct ClipFrames {
    first: Option<Header>,
    count: u32,
    bytes: Vec<u8>,
}

impl ClipFrames {
    fn push(&mut self, frame: &Frame, block: &[u8]) {
        self.first.get_or_insert(frame.header);
        self.count += 1;
        self.bytes.extend_from_slice(&block[frame.bytes.clone()]);
    }

    /// A summary frame goes first, so that the provider need not guess the duration that it bills.
    fn into_clip(self) -> Option<Clip> {
        let first = self.first.filter(|_| u64::from(self.count) >= MIN_FRAMES)?;
        let xing = [*b"Xing", 1_u32.to_be_bytes(), self.count.to_be_bytes()];
        Some(Clip {
            file_name: "clip.mp3",
            media_type: "audio/mpeg",
            bytes: [first.format.xing_frame(1, xing.as_flattened()), self.bytes].concat(),
        })
    }
}
