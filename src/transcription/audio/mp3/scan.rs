//! Finds the frames in any part of an MP3 file.

use std::ops::Range;

use crate::mp3::Header;

/// Every sample rate divides this, so time stays exact in a file that was joined from several rates.
pub(super) const TICKS_PER_SECOND: u64 = 14_112_000;
/// Bytes that look like a header are taken for one only if this many more follow in their places.
const CONFIRMING_HEADERS: usize = 2;

pub(super) struct Frame {
    pub header: Header,
    pub bytes: Range<usize>,
}

/// Returns the duration of a frame.
pub(super) fn ticks(Header { format, .. }: &Header) -> u64 {
    format.frame_samples() as u64 * TICKS_PER_SECOND / format.sample_rate() as u64
}

/// Lists the whole frames, and skips whatever lies between them.
pub(super) fn frames_in(bytes: &[u8], starts_with_frame: bool) -> Vec<Frame> {
    let (mut frames, mut offset, mut is_in_step) = (Vec::new(), 0, starts_with_frame);
    while offset < bytes.len() {
        let header = Header::at(bytes, offset);
        let header = header.filter(|header| is_in_step || is_confirmed(bytes, offset, header));
        is_in_step = header.is_some();
        let start = offset;
        offset += header.map_or(1, |header| header.length);
        if let Some(header) = header.filter(|_| offset <= bytes.len()) {
            frames.push(Frame {
                header,
                bytes: start..offset,
            });
        }
    }
    frames
}

fn is_confirmed(bytes: &[u8], offset: usize, first: &Header) -> bool {
    let next = |(offset, header): (usize, Header), _| {
        let offset = offset + header.length;
        let next = Header::at(bytes, offset).filter(|next| ticks(next) == ticks(first))?;
        Some((offset, next))
    };
    (0..CONFIRMING_HEADERS)
        .try_fold((offset, *first), next)
        .is_some()
}
