//! The sample tables of an MP4 file's audio track (ISO/IEC 14496-12, 8.5 to 8.7).

use std::num::NonZeroU32;
use std::ops::Range;

use shiguredo_mp4::boxes::{
    ElstBox, ElstEntry, HdlrBox, MdhdBox, MvhdBox, StscBox, StscEntry, SttsBox, SttsEntry,
    UnknownBox,
};
use shiguredo_mp4::{BoxHeader, Decode};

use crate::error::Result;
use crate::transcription::audio::file::{RemoteFile, damaged, too_dense, unusable};

const MAX_BOXES: usize = 200;
/// The tables of durations and of chunks are read whole. They have a few kilobytes in most files.
const MAX_TABLE_BYTES: u64 = 12_000_000;
/// A clip of AAC has at most 17,000 frames.
const MAX_FRAMES: usize = 100_000;
const COPY_PROTECTED: [&[u8]; 3] = [b"aavd", b"drms", b"enca"];

pub(super) struct Index {
    /// The codec and its settings, which a clip repeats unchanged.
    pub description: UnknownBox,
    /// The number of ticks in a second.
    pub timescale: NonZeroU32,
    /// The time in the track at which players start, in seconds.
    start_time: f64,
    durations: Vec<SttsEntry>,
    chunk_runs: Vec<StscEntry>,
    sizes: Sizes,
    chunk_offsets: Table,
}

enum Sizes {
    Constant(u64),
    Table(Table),
}

/// An array of big-endian numbers that stays in the file.
struct Table {
    bytes: Range<u64>,
    entry_bytes: u64,
}

pub(super) struct Frame {
    pub bytes: Range<u64>,
    pub ticks: u32,
}

/// Frames that lie one after another in the file.
struct Chunk {
    number: u64,
    frames: Range<u64>,
}

/// The boxes of one track that have been found so far.
#[derive(Default)]
struct TrackBoxes {
    end: u64,
    is_audio: bool,
    edits: Vec<ElstEntry>,
    timescale: Option<NonZeroU32>,
    description: Option<UnknownBox>,
    durations: Option<Vec<SttsEntry>>,
    chunk_runs: Option<Vec<StscEntry>>,
    sizes: Option<Sizes>,
    chunk_offsets: Option<Table>,
}

impl Index {
    /// Walks the boxes up to the last table of the first audio track, and skips over all that are large.
    pub(super) async fn read(file: &mut RemoteFile<'_>) -> Result<Self> {
        let mut track = TrackBoxes::default();
        let mut movie_timescale = NonZeroU32::MIN;
        let mut next = 0;
        for _ in 0..MAX_BOXES {
            let start = next;
            let head = file.read_header(start, BoxHeader::MAX_SIZE as u64).await?;
            let (header, header_bytes) = BoxHeader::decode(&head).map_err(|_| damaged())?;
            let body = start + header_bytes as u64;
            next = match header.box_size.get() {
                0 => file.length,
                size => start.saturating_add(size),
            };
            let whole = start..next;
            // A table's body starts with its version and flags, and then its number of entries.
            let table = |fields: u64, entry_bytes| Table {
                bytes: body + fields * 4..whole.end,
                entry_bytes,
            };
            match header.box_type.as_bytes() {
                b"moov" | b"edts" | b"mdia" | b"minf" | b"stbl" => next = body,
                b"trak" => {
                    track = TrackBoxes::default();
                    (track.end, next) = (next, body);
                }
                b"mvhd" => movie_timescale = decode::<MvhdBox>(file, whole).await?.timescale,
                b"elst" => track.edits = decode::<ElstBox>(file, whole).await?.entries,
                b"mdhd" => track.timescale = Some(decode::<MdhdBox>(file, whole).await?.timescale),
                // A QuickTime track has a second handler, for its data.
                b"hdlr" if !track.is_audio => {
                    let handler = decode::<HdlrBox>(file, whole).await?.handler_type;
                    track.is_audio = handler == HdlrBox::HANDLER_TYPE_SOUN;
                    if !track.is_audio {
                        next = next.max(track.end);
                    }
                }
                b"stsd" => track.description = Some(decode(file, body + 8..next).await?),
                b"stts" => track.durations = Some(decode::<SttsBox>(file, whole).await?.entries),
                b"stsc" => track.chunk_runs = Some(decode::<StscBox>(file, whole).await?.entries),
                b"stsz" => {
                    track.sizes = Some(match decode::<u32>(file, body + 4..body + 8).await? {
                        0 => Sizes::Table(table(3, 4)),
                        size => Sizes::Constant(size.into()),
                    });
                }
                b"stco" => track.chunk_offsets = Some(table(2, 4)),
                b"co64" => track.chunk_offsets = Some(table(2, 8)),
                _ => {}
            }
            if track.is_complete() {
                return track
                    .into_index(movie_timescale)
                    .ok_or_else(damaged)?
                    .checked();
            }
        }
        Err(damaged())
    }

    fn checked(self) -> Result<Self> {
        if COPY_PROTECTED.contains(&self.description.box_type.as_bytes()) {
            return Err(unusable("is copy-protected"));
        }
        Ok(self)
    }

    /// Finds the frames that lie wholly within `seconds`.
    pub(super) async fn frames(
        &self,
        file: &RemoteFile<'_>,
        seconds: Range<f64>,
    ) -> Result<Vec<Frame>> {
        let (first, durations) = self.durations_in(seconds)?;
        if durations.is_empty() {
            return Ok(Vec::new());
        }
        let end = first + durations.len() as u64;
        let chunks = self.chunks_from(first);
        let chunks = Vec::from_iter(chunks.take_while(|chunk| chunk.frames.start < end));
        let first_chunk = chunks.first().ok_or_else(damaged)?;
        let numbers = first_chunk.number..first_chunk.number + chunks.len() as u64;
        let offsets = self.chunk_offsets.read(file, numbers).await?;
        // A frame's offset is its chunk's, plus the sizes of the frames before it in that chunk.
        let mut sizes = self.sizes.read(file, first_chunk.frames.start..end).await?;
        let mut durations = durations.into_iter();
        let mut frames = Vec::new();
        for (chunk, mut offset) in chunks.iter().zip(offsets) {
            for (number, size) in chunk.frames.clone().zip(&mut sizes) {
                let bytes = offset..offset.saturating_add(size);
                offset = bytes.end;
                if number >= first {
                    frames.extend(durations.next().map(|ticks| Frame { bytes, ticks }));
                }
            }
        }
        Ok(frames)
    }

    /// Returns the number of the first frame within `seconds`, and the durations of all that are.
    fn durations_in(&self, seconds: Range<f64>) -> Result<(u64, Vec<u32>)> {
        let tick = |seconds| ((seconds + self.start_time) * f64::from(self.timescale.get())) as u64;
        let (start, end) = (tick(seconds.start), tick(seconds.end));
        let (mut first, mut time, mut durations) = (0, 0_u64, Vec::new());
        for run in &self.durations {
            let (count, ticks) = (u64::from(run.sample_count), run.sample_delta.max(1));
            let before = start.saturating_sub(time).div_ceil(ticks.into()).min(count);
            let ended = (end.saturating_sub(time) / u64::from(ticks)).min(count);
            first += before;
            let length = durations.len() as u64 + ended.saturating_sub(before);
            if length > MAX_FRAMES as u64 {
                return Err(too_dense());
            }
            durations.resize(length as usize, ticks);
            time = time.saturating_add(count * u64::from(ticks));
        }
        // The rest of such a file is indexed in fragments, between its frames.
        if time == 0 || time.saturating_add(self.timescale.get().into()) < start {
            return Err(unusable("is a fragmented MP4, or shorter than it claims"));
        }
        Ok((first, durations))
    }

    /// Lists the chunks, from the one that holds the frame numbered `first`.
    fn chunks_from(&self, first: u64) -> impl Iterator<Item = Chunk> {
        let start_of = |run: &StscEntry| u64::from(run.first_chunk.get()) - 1;
        let ends = self.chunk_runs.iter().skip(1).map(start_of);
        let runs = self.chunk_runs.iter().zip(ends.chain([u32::MAX.into()]));
        let mut frames_before = 0_u64;
        runs.flat_map(move |(run, end)| {
            let (start, base) = (start_of(run), frames_before);
            let (count, each) = (
                end.saturating_sub(start),
                u64::from(run.sample_per_chunk.max(1)),
            );
            frames_before = base.saturating_add(count * each);
            (first.saturating_sub(base) / each..count).map(move |index| Chunk {
                number: start + index,
                frames: base + index * each..base + (index + 1) * each,
            })
        })
    }
}

impl TrackBoxes {
    fn is_complete(&self) -> bool {
        self.description.is_some()
            && self.durations.is_some()
            && self.chunk_runs.is_some()
            && self.sizes.is_some()
            && self.chunk_offsets.is_some()
    }

    fn into_index(self, movie_timescale: NonZeroU32) -> Option<Index> {
        let timescale = self.timescale?;
        // An edit with no media delays the track, and the first with media skips the encoder's lead-in.
        let empty = self.edits.iter().take_while(|edit| edit.media_time < 0);
        let delay: f64 = empty.map(|edit| edit.edit_duration as f64).sum();
        let played = self.edits.iter().find(|edit| edit.media_time >= 0);
        let skipped = played.map_or(0.0, |edit| edit.media_time as f64);
        Some(Index {
            description: self.description?,
            timescale,
            start_time: skipped / f64::from(timescale.get())
                - delay / f64::from(movie_timescale.get()),
            durations: self.durations?,
            chunk_runs: self.chunk_runs?,
            sizes: self.sizes?,
            chunk_offsets: self.chunk_offsets?,
        })
    }
}

impl Sizes {
    async fn read(
        &self,
        file: &RemoteFile<'_>,
        frames: Range<u64>,
    ) -> Result<Box<dyn Iterator<Item = u64>>> {
        match *self {
            Self::Table(ref table) => Ok(Box::new(table.read(file, frames).await?)),
            Self::Constant(_) if frames.end - frames.start > MAX_TABLE_BYTES => Err(too_dense()),
            Self::Constant(size) => Ok(Box::new(frames.map(move |_| size))),
        }
    }
}

impl Table {
    async fn read(
        &self,
        file: &RemoteFile<'_>,
        entries: Range<u64>,
    ) -> Result<impl Iterator<Item = u64> + use<>> {
        let offset = |entry: u64| self.bytes.start.saturating_add(entry * self.entry_bytes);
        if offset(entries.end) > self.bytes.end.min(file.length) {
            return Err(damaged());
        }
        let bytes = file
            .read(offset(entries.start)..offset(entries.end))
            .await?;
        let width = self.entry_bytes as usize;
        Ok((0..bytes.len() / width).map(move |index| {
            let entry = bytes[index * width..][..width].iter();
            entry.fold(0, |number, byte| number << 8 | u64::from(*byte))
        }))
    }
}

async fn decode<T: Decode>(file: &RemoteFile<'_>, bytes: Range<u64>) -> Result<T> {
    if bytes.end.saturating_sub(bytes.start) > MAX_TABLE_BYTES {
        return Err(unusable("has an index that is too irregular"));
    }
    let (value, _) = T::decode(&file.read(bytes).await?).map_err(|_| damaged())?;
    Ok(value)
}
