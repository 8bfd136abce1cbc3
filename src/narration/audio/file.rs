//! An MP3 file that exists only as a header and a list of stored clips.

use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use futures_util::stream;
use futures_util::stream::{LocalBoxStream, StreamExt};

use super::header::{self, Id3Tags};
use super::track::Track;
use crate::ports::{Store, StoreError};
use crate::storage::Blob;

pub struct AudioFile {
    partition: String,
    pieces: Vec<Piece>,
}

#[derive(Clone)]
enum Piece {
    Computed(Bytes),
    Stored(Blob),
}

impl Piece {
    fn length(&self) -> u64 {
        match self {
            Self::Computed(bytes) => bytes.len() as u64,
            Self::Stored(blob) => blob.length,
        }
    }
}

impl AudioFile {
    pub fn new(partition: &str, tags: &Id3Tags, tracks: &[Track]) -> Self {
        let recordings: Vec<_> = tracks.iter().flat_map(|track| &track.recordings).collect();
        let stored = |blob: &Blob| Piece::Stored(blob.clone());
        let mut pieces = vec![Piece::Computed(header::tag(tags, tracks).into())];
        pieces.extend(tags.cover.map(|cover| stored(&cover.blob)));
        pieces.push(Piece::Computed(header::summary_frame(&recordings).into()));
        pieces.extend(recordings.iter().map(|recording| stored(&recording.blob)));
        Self {
            partition: partition.into(),
            pieces,
        }
    }

    pub fn length(&self) -> u64 {
        self.pieces.iter().map(Piece::length).sum()
    }

    pub fn read(
        &self,
        store: &Rc<dyn Store>,
        range: Range<u64>,
    ) -> LocalBoxStream<'static, Result<Bytes, StoreError>> {
        let mut offset = 0;
        let overlap = |piece: &Piece| {
            let within = |position: u64| position.saturating_sub(offset).min(piece.length());
            let overlap = within(range.start)..within(range.end);
            offset += piece.length();
            (!overlap.is_empty()).then(|| (piece.clone(), overlap))
        };
        let wanted = Vec::from_iter(self.pieces.iter().filter_map(overlap));
        let (store, partition) = (store.clone(), self.partition.clone());
        let read = move |(piece, part): (Piece, Range<u64>)| match piece {
            Piece::Computed(bytes) => {
                let bytes = bytes.slice(part.start as usize..part.end as usize);
                stream::iter([Ok(bytes)]).boxed_local()
            }
            Piece::Stored(blob) => store.clone().read_blob(&partition, &blob, part),
        };
        stream::iter(wanted).flat_map(read).boxed_local()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use futures_executor::block_on;
    use futures_util::TryStreamExt;
    use id3::{Tag, TagLike};

    use super::super::frames_of;
    use super::*;
    use crate::mp3::tests::silence;
    use crate::narration::audio::{Cover, Recording};
    use crate::testing::TestPorts;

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
        let picture = vec![0xff; 70_000];
        let cover = Cover {
            media_type: "image/jpeg".into(),
            blob: block_on(store.put_blob("p", "cover".into(), &picture)).unwrap(),
        };
        let tags = Id3Tags {
            book: "Book",
            cover: Some(&cover),
            ..Id3Tags::default()
        };
        let file = AudioFile::new("p", &tags, &tracks);
        let read =
            |range| block_on(file.read(&store, range).map_ok(Vec::from).try_concat()).unwrap();

        let whole = read(0..file.length());
        assert_eq!(whole.len() as u64, file.length());
        assert_eq!(frames_of(&whole).unwrap().0.frames, 1500);
        let tag = Tag::read_from2(Cursor::new(&whole)).unwrap();
        let front = tag.get("APIC").unwrap().content().to_unknown().unwrap();
        assert!(front.data == [&b"\0image/jpeg\0\x03\0"[..], &picture].concat());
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
        let table = header::seek_table(&recordings, 1500, 1500 * 192);
        assert_eq!((table.len(), table[0], table[50]), (100, 0, 128));

        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..20 {
            let start = random.usize(..whole.len());
            let end = random.usize(start..=whole.len());
            assert!(read(start as u64..end as u64) == whole[start..end]);
        }
    }
}
