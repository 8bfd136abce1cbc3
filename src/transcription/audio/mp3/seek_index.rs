//! The offsets of exact times in an MP3 file. They are found by counting frames from the nearest
//! known point, in either direction, and are stored, so that no part of a file is counted twice.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::scan::{self, Frame, TICKS_PER_SECOND, frames_in};
use crate::error::{Code, Error, Result};
use crate::ports::{Key, Ports};
use crate::storage::Record;
use crate::transcription::audio::file::{READ_AHEAD_BYTES, RemoteFile, damaged};

const POINT_SPACING_TICKS: u64 = 20 * TICKS_PER_SECOND;
const MAX_BLOCK_BYTES: u64 = 4 * 1024 * 1024;
/// A block without frames may still end with the start of some.
const UNCONFIRMED_BYTES: u64 = 4096;
const MAX_COUNTING_TIME: Duration = Duration::from_secs(25);
/// Counting leaves this many of a call's requests for the clips themselves.
const RESERVED_REQUESTS: usize = 15;
const LIFETIME: Duration = Duration::from_secs(90 * 24 * 60 * 60);

/// A frame, or the end of the audio, starts at this time and offset.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Point {
    pub tick: u64,
    pub offset: u64,
}

#[derive(Serialize, Deserialize)]
struct Points {
    points: Vec<Point>,
}

impl Record for Points {
    const FORMAT: u32 = 1;
}

pub(super) struct SeekIndex<'a> {
    ports: &'a Ports,
    key: Key,
    known: Points,
    /// The revision of the stored points, once they have been read or written.
    revision: Option<String>,
    mean_bytes_per_second: f64,
}

pub(super) struct Block {
    pub bytes: Vec<u8>,
    /// Each frame comes with the tick at which it starts.
    pub frames: Vec<(u64, Frame)>,
    pub end: Point,
}

impl<'a> SeekIndex<'a> {
    pub(super) fn new(
        ports: &'a Ports,
        key: Key,
        points: Vec<Point>,
        mean_bytes_per_second: f64,
    ) -> Self {
        Self {
            ports,
            key,
            known: Points { points },
            revision: None,
            mean_bytes_per_second,
        }
    }

    /// Returns a point at or shortly before `tick`, or else the end of the file.
    pub(super) async fn seek(&mut self, file: &RemoteFile<'_>, tick: u64) -> Result<Point> {
        if self.revision.is_none()
            && let Some(stored) = self.ports.store.get_record(&self.key).await?
        {
            (self.known, self.revision) = (stored.record, Some(stored.revision));
        }
        let started = self.ports.clock.now();
        loop {
            let points = || self.known.points.iter().copied();
            let before = points().filter(|point| point.tick <= tick);
            let before = before
                .max_by_key(|point| point.offset)
                .ok_or_else(damaged)?;
            if tick - before.tick <= 2 * POINT_SPACING_TICKS || before.offset >= file.length {
                return Ok(before);
            }
            let after = points().filter(|point| point.offset > before.offset);
            let after = after.min_by_key(|point| point.offset).filter(|after| {
                after.tick - tick < tick - before.tick
                    && self.block_bytes(after.tick - tick) < after.offset - before.offset
            });
            match after {
                Some(after) => self.count_before(file, after, tick).await?,
                None => _ = self.read_after(file, before, tick).await?,
            }
            self.save().await?;
            let requests = file.abs.requests_sent() + RESERVED_REQUESTS;
            let most_requests = self.ports.limits.requests_per_call.unwrap_or(usize::MAX);
            if self.ports.clock.since(started) > MAX_COUNTING_TIME || requests >= most_requests {
                let message = "This MP3 file has a variable bit rate, so it must be indexed once \
                    to find an exact time. Part of that is done. Repeat the call to continue.";
                return Err(Error::new(Code::IndexIncomplete, message));
            }
        }
    }

    /// Reads and counts one block, from `start` towards the later time `tick`.
    pub(super) async fn read_after(
        &mut self,
        file: &RemoteFile<'_>,
        start: Point,
        tick: u64,
    ) -> Result<Block> {
        let limit = start.offset + self.block_bytes(tick - start.tick);
        let bytes = file.read(start.offset..limit).await?;
        let (frames, tick) = self.count(frames_in(&bytes, true), start);
        let offset = match frames.last() {
            _ if limit >= file.length => file.length,
            Some((_, last)) => start.offset + last.bytes.end as u64,
            None => limit - UNCONFIRMED_BYTES,
        };
        let end = Point { tick, offset };
        self.known.points.push(end);
        Ok(Block { bytes, frames, end })
    }

    /// Counts one block, from `end` back towards the earlier time `tick`.
    async fn count_before(&mut self, file: &RemoteFile<'_>, end: Point, tick: u64) -> Result<()> {
        let offset = end.offset - self.block_bytes(end.tick - tick);
        let frames = frames_in(&file.read(offset..end.offset).await?, false);
        let ticks = frames.iter().map(|frame| scan::ticks(&frame.header)).sum();
        let tick = end.tick.checked_sub(ticks).ok_or_else(damaged)?;
        let skipped = frames.first().map_or(0, |first| first.bytes.start as u64);
        self.count(frames, Point { tick, offset });
        let offset = offset + skipped;
        self.known.points.push(Point { tick, offset });
        Ok(())
    }

    /// Times the frames of a block, notes points among them, and returns the tick after the last.
    fn count(&mut self, frames: Vec<Frame>, block: Point) -> (Vec<(u64, Frame)>, u64) {
        let mut next = block.tick;
        let timed = frames.into_iter().map(|frame| {
            let tick = next;
            next += scan::ticks(&frame.header);
            if tick / POINT_SPACING_TICKS != next / POINT_SPACING_TICKS {
                let offset = block.offset + frame.bytes.start as u64;
                self.known.points.push(Point { tick, offset });
            }
            (tick, frame)
        });
        (timed.collect(), next)
    }

    pub(super) async fn save(&mut self) -> Result<()> {
        self.known.points.sort_by_key(|point| point.offset);
        self.known.points.dedup_by_key(|point| point.offset);
        let (store, expires) = (&self.ports.store, Some(self.ports.clock.after(LIFETIME)));
        let written = store.write_record(&self.key, self.revision.as_deref(), &self.known, expires);
        self.revision = written.await?;
        Ok(())
    }

    /// Estimates how many bytes hold `ticks` of audio.
    fn block_bytes(&self, ticks: u64) -> u64 {
        let bytes = ticks as f64 / TICKS_PER_SECOND as f64 * self.mean_bytes_per_second;
        ((bytes * 1.05) as u64).clamp(READ_AHEAD_BYTES, MAX_BLOCK_BYTES)
    }
}
