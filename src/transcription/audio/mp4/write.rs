//! Writes frames as an M4A file, because OpenAI and Groq do not take bare AAC.

use std::num::NonZeroU32;

use shiguredo_mp4::boxes::{SampleEntry, UnknownBox};
use shiguredo_mp4::mux::{
    Mp4FileMuxer, Mp4FileMuxerOptions, MuxError, Sample, estimate_maximum_moov_box_size,
};
use shiguredo_mp4::{Decode, TrackKind};

use crate::error::Result;
use crate::transcription::audio::clip::Clip;
use crate::transcription::audio::file::damaged;

/// The sample description of AAC-LC in mono at 16 kHz.
const AAC_MONO: &[u8] = b"\0\0\0\x4bmp4a\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0\0\0\x01\0\x10\0\0\0\0\x3e\x80\0\0\
    \0\0\0\x27esds\0\0\0\0\x03\x19\0\x01\0\x04\x11\x40\x15\0\0\0\0\0\0\0\0\0\0\0\x05\x02\x14\x08\x06\x01\x02";
const SILENT_AAC_FRAME: &[u8] = b"\x01\x18\x20\x07";

/// Returns about a second of silence.
pub(in crate::transcription) fn silence() -> Result<Clip> {
    const TIMESCALE: NonZeroU32 = NonZeroU32::new(16_000).unwrap();
    let (description, _) = UnknownBox::decode(AAC_MONO).map_err(|_| damaged())?;
    m4a(
        description,
        TIMESCALE,
        [(SILENT_AAC_FRAME, 1024); 16].into_iter(),
    )
}

/// Each frame comes with its duration, in ticks of `timescale`.
pub(super) fn m4a<'a>(
    description: UnknownBox,
    timescale: NonZeroU32,
    frames: impl ExactSizeIterator<Item = (&'a [u8], u32)>,
) -> Result<Clip> {
    let mux = || {
        // The index goes first, because a provider that reads from a pipe cannot seek.
        let mut muxer = Mp4FileMuxer::with_options(Mp4FileMuxerOptions {
            reserved_moov_box_size: estimate_maximum_moov_box_size(&[frames.len()]),
            ..Mp4FileMuxerOptions::default()
        })?;
        let mut bytes = muxer.initial_boxes_bytes().to_vec();
        let mut description = Some(SampleEntry::Unknown(description));
        for (frame, duration) in frames {
            muxer.append_sample(&Sample {
                track_kind: TrackKind::Audio,
                sample_entry: description.take(),
                keyframe: true,
                timescale,
                duration,
                composition_time_offset: None,
                data_offset: bytes.len() as u64,
                data_size: frame.len(),
            })?;
            bytes.extend_from_slice(frame);
        }
        for (offset, boxes) in muxer.finalize()?.offset_and_bytes_pairs() {
            let start = offset as usize;
            let replaced = start..bytes.len().min(start + boxes.len());
            bytes.splice(replaced, boxes.iter().copied());
        }
        Ok::<_, MuxError>(bytes)
    };
    Ok(Clip {
        file_name: "clip.m4a",
        media_type: "audio/mp4",
        bytes: mux().map_err(|_| damaged())?,
    })
}
