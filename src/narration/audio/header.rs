//! Builds the start of an MP3 file: the ID3 tag with its chapters, and the Xing frame.

use id3::frame::{Chapter, Comment, ExtendedText, TableOfContents};
use id3::{Frame, Tag, TagLike, Version};
use serde::{Deserialize, Serialize};

use super::track::{Recording, Track};
use crate::storage::Blob;

/// A table of contents counts its entries in one byte.
const ENTRIES_PER_TABLE: usize = 255;
const ID3_HEADER_BYTES: usize = 10;
const FRONT_COVER: u8 = 3;

/// What a file's ID3 tag says about it.
#[derive(Default)]
pub struct Id3Tags<'a> {
    pub book: &'a str,
    pub subtitle: Option<&'a str>,
    pub publisher: Option<&'a str>,
    pub genres: &'a [String],
    pub authors: &'a [String],
    pub narrator: Option<&'a str>,
    pub description: Option<&'a str>,
    /// The name of the series, and the book's place in it.
    pub series: Option<(&'a str, Option<&'a str>)>,
    pub year: Option<u16>,
    pub language: Option<&'a str>,
    pub cover: Option<&'a Cover>,
    /// The track's title and number, if the book has several files.
    pub track: Option<(&'a str, u32)>,
}

/// A picture that is stored in the same partition as the audio.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cover {
    pub media_type: String,
    pub blob: Blob,
}

/// Returns the ID3 tag. With a cover, it stops where the picture's own bytes begin, so that they
/// are read from the store only when they are sent.
pub(super) fn tag(tags: &Id3Tags, tracks: &[Track]) -> Vec<u8> {
    let mut tag = description(tags);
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
    if let Some(cover) = tags.cover {
        begin_picture(&mut bytes, cover);
    }
    bytes
}

/// Returns the frames that describe the book, under the names that Audiobookshelf reads.
fn description(tags: &Id3Tags) -> Tag {
    let mut tag = Tag::new();
    tag.set_album(tags.book);
    tag.set_title(tags.track.map_or(tags.book, |(title, _)| title));
    if let Some((_, number)) = tags.track {
        tag.set_track(number);
    }
    if !tags.authors.is_empty() {
        tag.set_artist(tags.authors.join(", "));
    }
    let year = tags.year.map(|year| year.to_string());
    let genres = (!tags.genres.is_empty()).then(|| tags.genres.join("; "));
    // By custom, an audiobook's narrator is its composer.
    let texts = [
        ("TCOM", tags.narrator),
        ("TIT3", tags.subtitle),
        ("TPUB", tags.publisher),
        ("TCON", genres.as_deref()),
        ("TYER", year.as_deref()),
        ("TLAN", tags.language),
    ];
    for (id, text) in texts {
        tag.extend(text.map(|text| Frame::text(id, text)));
    }
    let (series, place) = tags.series.unzip();
    for (name, value) in [("SERIES", series), ("SERIES-PART", place.flatten())] {
        if let Some(value) = value {
            tag.add_frame(ExtendedText {
                description: name.into(),
                value: value.into(),
            });
        }
    }
    if let Some(text) = tags.description {
        tag.add_frame(Comment {
            lang: "XXX".into(),
            description: String::new(),
            text: text.into(),
        });
    }
    tag
}

/// Appends the start of an `APIC` frame, and makes the tag's size include the picture.
fn begin_picture(tag: &mut Vec<u8>, cover: &Cover) {
    let picture_bytes = cover.blob.length as usize;
    // The fields are the text encoding, the media type, the picture's role and an empty caption.
    let fields = [&[0], cover.media_type.as_bytes(), &[0, FRONT_COVER, 0]].concat();
    let frame_size = (fields.len() + picture_bytes) as u32;
    tag.extend([b"APIC", &frame_size.to_be_bytes()[..], &[0, 0], &fields].concat());
    let size = tag.len() + picture_bytes - ID3_HEADER_BYTES;
    let size = [21, 14, 7, 0].map(|shift| (size >> shift) as u8 & 0x7f);
    tag[6..ID3_HEADER_BYTES].copy_from_slice(&size);
}

/// Returns the Xing frame, from which a player knows the duration and where to seek.
pub(super) fn summary_frame(recordings: &[&Recording]) -> Vec<u8> {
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
    // At a constant rate a player can compute a position, which is finer than any table.
    let (name, bit_rate, table) = match Recording::constant_bit_rate(recordings.iter().copied()) {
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
