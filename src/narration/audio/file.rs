//! An MP3 file that exists only as a header and a list of stored clips.

use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use futures_util::stream::{self, LocalBoxStream, StreamExt};
use id3::frame::{Chapter, TableOfContents};
use id3::{Frame, Tag, TagLike, Version};
use serde::{Deserialize, Serialize};

use super::Clip;
use crate::ports::{Blob, Record, Store, StoreError};

/// A table of contents counts its entries in one byte.
const ENTRIES_PER_TABLE: usize = 255;

/// One spoken part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    pub clip: Clip,
    pub blob: Blob,
}

impl Record for Recording {
    const FORMAT: u32 = 1;
}

/// One spoken chapter.
#[derive(Clone, Serialize, Deserialize)]
pub struct Track {
    pub title: String,
    pub recordings: Vec<Recording>,
}

impl Track {
    /// Where each track starts and ends, in milliseconds.
    pub fn spans(tracks: &[Self]) -> Vec<Range<u64>> {
        let (mut frames, mut end) = (0, 0);
        let span = |track: &Self| {
            let start = end;
            for Recording { clip, .. } in &track.recordings {
                frames += clip.frames;
                end = clip.format.milliseconds(frames);
            }
            start..end
        };
        tracks.iter().map(span).collect()
    }
}

/// What a file says about itself.
pub struct Label<'a> {
    pub book: &'a str,
    pub author: Option<&'a str>,
    /// For one file of several: its title and its number.
    pub track: Option<(&'a str, u32)>,
}

pub struct AudioFile {
    header: Bytes,
    partition: String,
    blobs: Vec<Blob>,
}

impl AudioFile {
    pub fn new(partition: &str, label: &Label, tracks: &[Track]) -> Self {
        let recordings: Vec<_> = tracks.iter().flat_map(|track| &track.recordings).collect();
        Self {
            header: [tag(label, tracks), summary_frame(&recordings)]
                .concat()
                .into(),
            partition: partition.into(),
            blobs: recordings
                .iter()
                .map(|recording| recording.blob.clone())
                .collect(),
        }
    }

    pub fn length(&self) -> u64 {
        self.header.len() as u64 + self.blobs.iter().map(|blob| blob.length).sum::<u64>()
    }

    pub fn read(
        &self,
        store: &Rc<dyn Store>,
        range: Range<u64>,
    ) -> LocalBoxStream<'static, Result<Bytes, StoreError>> {
        let mut offset = 0;
        let mut overlap = |length: u64| {
            let within = |position: u64| position.saturating_sub(offset).min(length);
            let overlap = within(range.start)..within(range.end);
            offset += length;
            (!overlap.is_empty()).then_some(overlap)
        };
        let header = overlap(self.header.len() as u64)
            .map(|part| Ok(self.header.slice(part.start as usize..part.end as usize)));
        let blobs = self.blobs.iter();
        let pieces: Vec<_> = blobs
            .filter_map(|blob| Some((blob.clone(), overlap(blob.length)?)))
            .collect();
        let (store, partition) = (store.clone(), self.partition.clone());
        let sound = stream::iter(pieces)
            .flat_map(move |(blob, part)| store.clone().read_blob(&partition, &blob, part));
        stream::iter(header).chain(sound).boxed_local()
    }
}

fn tag(label: &Label, tracks: &[Track]) -> Vec<u8> {
    let mut tag = Tag::new();
    tag.set_album(label.book);
    tag.set_title(label.track.map_or(label.book, |(title, _)| title));
    if let Some((_, number)) = label.track {
        tag.set_track(number);
    }
    if let Some(author) = label.author {
        tag.set_artist(author);
    }
    let table = |element_id: &str, elements: &[String]| TableOfContents {
        element_id: element_id.into(),
        top_level: element_id == "toc",
        ordered: true,
        elements: elements.into(),
        frames: Vec::new(),
    };
    let chapters: Vec<_> = (0..tracks.len())
        .map(|index| format!("ch{index}"))
        .collect();
    if chapters.len() <= ENTRIES_PER_TABLE {
        tag.add_frame(table("toc", &chapters));
    } else {
        let groups = chapters.chunks(ENTRIES_PER_TABLE);
        let names: Vec<_> = (0..groups.len())
            .map(|index| format!("toc{index}"))
            .collect();
        tag.add_frame(table("toc", &names));
        for (name, group) in names.iter().zip(groups) {
            tag.add_frame(table(name, group));
        }
    }
    for ((element_id, track), span) in chapters.into_iter().zip(tracks).zip(Track::spans(tracks)) {
        tag.add_frame(Chapter {
            element_id,
            start_time: span.start as u32,
            end_time: span.end as u32,
            start_offset: u32::MAX,
            end_offset: u32::MAX,
            frames: vec![Frame::text("TIT2", &track.title)],
        });
    }
    let mut bytes = Vec::new();
    // Writing to memory cannot fail.
    let _ = tag.write_to(&mut bytes, Version::Id3v23);
    bytes
}

/// The Xing frame, from which a player knows the duration and where to seek.
fn summary_frame(recordings: &[&Recording]) -> Vec<u8> {
    let Some(Recording { clip: first, .. }) = recordings.first() else {
        return Vec::new();
    };
    let frames: u64 = recordings
        .iter()
        .map(|recording| recording.clip.frames)
        .sum();
    let bytes: u64 = recordings
        .iter()
        .map(|recording| recording.blob.length)
        .sum();
    let is_constant = |rate: &u8| {
        recordings
            .iter()
            .all(|recording| recording.clip.bit_rate == Some(*rate))
    };
    // At a constant rate a player can compute a position, which is finer than any table.
    let (name, bit_rate, table) = match first.bit_rate.filter(is_constant) {
        Some(rate) => (b"Info", rate, Vec::new()),
        None => (b"Xing", 1, seek_table(recordings, frames, bytes)),
    };
    let frame = |own_length: usize| {
        let size = u32::try_from(bytes + own_length as u64).ok();
        let flags = 1 | u32::from(size.is_some()) << 1 | u32::from(!table.is_empty()) << 2;
        let fields = [flags, frames as u32]
            .into_iter()
            .chain(size)
            .flat_map(u32::to_be_bytes);
        let xing: Vec<_> = name
            .iter()
            .copied()
            .chain(fields)
            .chain(table.clone())
            .collect();
        first.format.xing_frame(bit_rate, &xing)
    };
    frame(frame(0).len())
}

/// For each hundredth of the time, how many 256ths of the bytes come before it.
fn seek_table(recordings: &[&Recording], all_frames: u64, all_bytes: u64) -> Vec<u8> {
    let mut table = Vec::new();
    let (mut frames, mut bytes) = (0, 0);
    for Recording { clip, blob } in recordings {
        loop {
            let into = all_frames * table.len() as u64 / 100 - frames;
            if into >= clip.frames {
                break;
            }
            table.push(((bytes + blob.length * into / clip.frames) * 256 / all_bytes) as u8);
        }
        (frames, bytes) = (frames + clip.frames, bytes + blob.length);
    }
    table
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use futures_executor::block_on;
    use futures_util::TryStreamExt;

    use super::super::frames::tests::silence;
    use super::super::frames_of;
    use super::*;
    use crate::ports::testing::TestPorts;

    #[test]
    fn a_file_of_many_chapters_reads_back_whole_and_in_any_range() {
        let store = TestPorts::new(|_| unreachable!()).ports.store;
        let track = |index: usize| {
            let (mut clip, sound) = frames_of(&silence(5)).unwrap();
            clip.bit_rate = None;
            let blob = block_on(store.put_blob("p", index.to_string(), &sound)).unwrap();
            Track {
                title: format!("章 {index}"),
                recordings: vec![Recording { clip, blob }],
            }
        };
        let tracks: Vec<_> = (0..300).map(track).collect();
        let file = AudioFile::new(
            "p",
            &Label {
                book: "Book",
                author: None,
                track: None,
            },
            &tracks,
        );
        let read =
            |range| block_on(file.read(&store, range).map_ok(Vec::from).try_concat()).unwrap();

        let whole = read(0..file.length());
        assert_eq!(whole.len() as u64, file.length());
        assert_eq!(frames_of(&whole).unwrap().0.frames, 1500);
        let tag = Tag::read_from2(Cursor::new(&whole)).unwrap();
        let last = tag.chapters().last().unwrap();
        assert_eq!(
            (last.title(), last.start_time, last.end_time),
            (Some("章 299"), 35_880, 36_000)
        );
        let listed: Vec<_> = tag
            .tables_of_contents()
            .map(|table| table.elements.len())
            .collect();
        assert_eq!(listed, [2, 255, 45]);

        let recordings: Vec<_> = tracks.iter().flat_map(|track| &track.recordings).collect();
        let table = seek_table(&recordings, 1500, 1500 * 192);
        assert_eq!((table.len(), table[0], table[50]), (100, 0, 128));

        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..20 {
            let start = random.usize(..whole.len());
            let end = random.usize(start..=whole.len());
            assert!(read(start as u64..end as u64) == whole[start..end]);
        }
    }
}
