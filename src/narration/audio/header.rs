//! Builds the start of an MP3 file: the ID3 tag with its chapters, and the Xing frame.

use id3::frame::{Chapter, TableOfContents};
use id3::{Frame, Tag, TagLike, Version};

use super::track::{Recording, Track};

/// A table of contents counts its entries in one byte.
const ENTRIES_PER_TABLE: usize = 255;

/// The title, author and track that go into a file's ID3 tag.
pub struct Id3Tags<'a> {
    pub book: &'a str,
    pub author: Option<&'a str>,
    /// The track's title and number, if the book has several files.
    pub track: Option<(&'a str, u32)>,
}

pub(super) fn of(tags: &Id3Tags, tracks: &[Track], recordings: &[&Recording]) -> Vec<u8> {
    [tag(tags, tracks), summary_frame(recordings)].concat()
}

fn tag(tags: &Id3Tags, tracks: &[Track]) -> Vec<u8> {
    let mut tag = Tag::new();
    tag.set_album(tags.book);
    tag.set_title(tags.track.map_or(tags.book, |(title, _)| title));
    if let Some((_, number)) = tags.track {
        tag.set_track(number);
    }
    if let Some(author) = tags.author {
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

/// Returns the Xing frame, from which a player knows the duration and where to seek.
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

/// Returns, for each hundredth of the time, how many 256ths of the bytes come before it.
pub(super) fn seek_table(recordings: &[&Recording], all_frames: u64, all_bytes: u64) -> Vec<u8> {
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
