//! MPEG audio layer III, a frame at a time.

use std::time::Duration;

use serde::{Deserialize, Serialize};

const MPEG1_KBPS: [usize; 15] = [
    0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320,
];
const MPEG2_KBPS: [usize; 15] = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
const ID3V1_BYTES: usize = 128;

/// What every frame of a file must share: its header, less the bits that may vary.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Format(u32);

impl Format {
    fn of(header: u32) -> Option<Self> {
        let is_layer_3 = header & 0xffe6_0000 == 0xffe2_0000;
        let is_defined = (header >> 19) & 3 != 1 && (header >> 10) & 3 != 3;
        let mono = if header & 0xc0 == 0xc0 { 0xc0 } else { 0 };
        // With the bit that says there is no checksum.
        (is_layer_3 && is_defined).then_some(Self(header & 0xfffe_0c00 | 0x1_0000 | mono))
    }

    fn is_mpeg1(self) -> bool {
        (self.0 >> 19) & 3 == 3
    }

    pub fn sample_rate(self) -> usize {
        let full = [44_100, 48_000, 32_000, 32_000][(self.0 >> 10) as usize & 3];
        full / [4, 4, 2, 1][(self.0 >> 19) as usize & 3]
    }

    pub fn frame_samples(self) -> usize {
        if self.is_mpeg1() { 1152 } else { 576 }
    }

    /// Returns a frame's size without padding, or `None` for the free and the forbidden bit rate.
    fn frame_bytes(self, bit_rate: u8) -> Option<usize> {
        self.bytes_of(1, bit_rate)
    }

    /// Returns the size of `frames` frames, with the padding that keeps them at their bit rate.
    fn bytes_of(self, frames: u64, bit_rate: u8) -> Option<usize> {
        let table = if self.is_mpeg1() {
            MPEG1_KBPS
        } else {
            MPEG2_KBPS
        };
        let kbps = table.get(usize::from(bit_rate)).filter(|kbps| **kbps > 0)?;
        let bytes = frames * (self.frame_samples() * 125 * kbps) as u64 / self.sample_rate() as u64;
        Some(bytes as usize)
    }

    /// Returns the offset of a Xing header, which follows the frame's own header and side
    /// information.
    fn xing_offset(self) -> usize {
        match (self.is_mpeg1(), self.0 & 0xc0 == 0xc0) {
            (true, false) => 36,
            (false, true) => 13,
            _ => 21,
        }
    }

    pub fn milliseconds(self, frames: u64) -> u64 {
        frames * self.frame_samples() as u64 * 1000 / self.sample_rate() as u64
    }

    /// Returns a silent frame that holds `xing`, at `bit_rate` or the lowest above it that has
    /// room.
    pub fn xing_frame(self, bit_rate: u8, xing: &[u8]) -> Vec<u8> {
        let needed = self.xing_offset() + xing.len();
        let mut sizes = (bit_rate..15).filter_map(|rate| Some((rate, self.frame_bytes(rate)?)));
        let (rate, length) = sizes
            .find(|(_, length)| *length >= needed)
            .unwrap_or((14, needed));
        let mut frame = (self.0 | u32::from(rate) << 12).to_be_bytes().to_vec();
        frame.resize(self.xing_offset(), 0);
        frame.extend(xing);
        frame.resize(length, 0);
        frame
    }
}

/// The header of one frame.
#[derive(Clone, Copy)]
pub struct Header {
    pub format: Format,
    bit_rate: u8,
    /// The frame's size, with this header and any padding.
    pub length: usize,
}

impl Header {
    pub fn at(bytes: &[u8], offset: usize) -> Option<Self> {
        let word = word_at(bytes, offset)?;
        let (format, bit_rate) = (Format::of(word)?, (word >> 12) as u8 & 15);
        Some(Self {
            format,
            bit_rate,
            length: format.frame_bytes(bit_rate)? + (word >> 9) as usize % 2,
        })
    }

    /// True if both frames have the same bit rate and sample rate.
    pub fn has_rate_of(&self, other: &Self) -> bool {
        (self.bit_rate, self.format.sample_rate()) == (other.bit_rate, other.format.sample_rate())
    }

    /// Returns the mean size of such frames, which an encoder keeps to by padding some.
    pub fn mean_bytes(&self) -> f64 {
        // As many frames as the sample rate have a whole number of bytes.
        let frames = self.format.sample_rate() as u64;
        self.format.bytes_of(frames, self.bit_rate).unwrap_or(0) as f64 / frames as f64
    }
}

/// What a Xing, Info or VBRI frame says about its file. A number that it does not give is 0.
#[derive(Default)]
pub struct Summary {
    pub frames: u32,
    /// The size of all frames, this one included.
    pub bytes: u32,
    pub is_variable: bool,
}

/// The format and length of a sequence of frames.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    pub format: Format,
    pub frames: u64,
    /// The index of the bit rate, if that is constant.
    pub bit_rate: Option<u8>,
    /// How many of the last frames are a pause that this server added.
    #[serde(default)]
    pause_frames: u64,
}

impl Clip {
    /// Returns the length without the pause.
    pub fn speech_milliseconds(&self) -> u64 {
        let frames = self.frames.saturating_sub(self.pause_frames);
        self.format.milliseconds(frames)
    }

    /// Appends silence to the clip and to its `sound`. A constant bit rate stays constant.
    pub fn add_pause(&mut self, sound: &mut Vec<u8>, pause: Duration) {
        let (format, bit_rate) = (self.format, self.bit_rate.unwrap_or(1));
        let samples = pause.as_millis() as u64 * format.sample_rate() as u64 / 1000;
        let frames = samples / format.frame_samples() as u64;
        let (start, bytes_of) = (sound.len(), |frames| format.bytes_of(frames, bit_rate));
        for end in (1..=frames).filter_map(bytes_of) {
            let is_padded = Some(start + end - sound.len()) != bytes_of(1);
            let header = format.0 | u32::from(bit_rate) << 12 | u32::from(is_padded) << 9;
            // Side information of zeros means that the frame has no sound.
            sound.extend(header.to_be_bytes());
            sound.resize(start + end, 0);
        }
        self.frames += frames;
        self.pause_frames += frames;
    }

    /// Undoes [`Self::add_pause`].
    pub fn remove_pause(&mut self, sound: &mut Vec<u8>) {
        let frames = std::mem::take(&mut self.pause_frames);
        let bytes = self.format.bytes_of(frames, self.bit_rate.unwrap_or(1));
        sound.truncate(sound.len().saturating_sub(bytes.unwrap_or_default()));
        self.frames = self.frames.saturating_sub(frames);
    }
}

pub(crate) const NOT_MP3: &str = "is not MP3 or WAV audio";
pub(crate) const CUT_SHORT: &str = "is cut short";

/// Returns the sound frames of an MP3, without tags and summary frames, or what is wrong with it.
pub fn frames_of(mut rest: &[u8]) -> Result<(Clip, Vec<u8>), &'static str> {
    let mut sound = Vec::with_capacity(rest.len());
    let mut clip: Option<Clip> = None;
    let mut announced_frames = 0;
    while !rest.is_empty() {
        let fault = if clip.is_some() { CUT_SHORT } else { NOT_MP3 };
        if let Some(length) = tag_length(rest) {
            rest = rest.get(length..).ok_or(CUT_SHORT)?;
            continue;
        }
        word_at(rest, 0).ok_or(fault)?;
        let Header {
            format,
            bit_rate,
            length,
        } = Header::at(rest, 0).ok_or(NOT_MP3)?;
        let (frame, after) = rest.split_at_checked(length).ok_or(CUT_SHORT)?;
        rest = after;
        if let Some(Summary { frames, .. }) = summary(format, frame) {
            announced_frames += u64::from(frames);
            continue;
        }
        let clip = clip.get_or_insert(Clip {
            format,
            frames: 0,
            bit_rate: Some(bit_rate),
            pause_frames: 0,
        });
        if clip.format != format {
            return Err("changes its sample rate or channels");
        }
        clip.frames += 1;
        clip.bit_rate = clip.bit_rate.filter(|constant| *constant == bit_rate);
        sound.extend_from_slice(frame);
    }
    match clip {
        None => Err("holds no sound"),
        // Encoders differ on whether the summary frame counts.
        Some(clip) if clip.frames + 1 < announced_frames => Err(CUT_SHORT),
        Some(clip) => Ok((clip, sound)),
    }
}

fn word_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// Returns the size of the ID3 tag that `bytes` starts with.
pub fn tag_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'I', b'D', b'3', _, _, flags, a, b, c, d, ..] => {
            let size = [a, b, c, d]
                .into_iter()
                .fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f));
            let footer = if flags & 0x10 == 0 { 0 } else { 10 };
            Some(10 + size + footer)
        }
        [b'T', b'A', b'G', ..] => Some(ID3V1_BYTES),
        _ => None,
    }
}

/// Reads a summary frame, or returns `None` for any other frame.
pub fn summary(format: Format, frame: &[u8]) -> Option<Summary> {
    let offset = format.xing_offset();
    match (&word_at(frame, offset)?.to_be_bytes(), frame.get(36..40)) {
        (name @ (b"Xing" | b"Info"), _) => {
            let flags = word_at(frame, offset + 4)?;
            let field = |flag, at| word_at(frame, offset + at).filter(|_| flags & flag == flag);
            Some(Summary {
                frames: field(1, 8).unwrap_or(0),
                bytes: field(3, 12).unwrap_or(0),
                is_variable: name == b"Xing",
            })
        }
        (_, Some(b"VBRI")) => Some(Summary {
            is_variable: true,
            ..Summary::default()
        }),
        _ => None,
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Returns silent frames of MPEG-2 at 24 kHz, mono and 64 kbit/s: 192 bytes and 24 ms each.
    pub(crate) fn silence(frames: usize) -> Vec<u8> {
        let mut frame = vec![0xff, 0xf3, 0x84, 0xc0];
        frame.resize(192, 0);
        frame.repeat(frames)
    }

    fn announcing(frames: u8) -> Vec<u8> {
        let format = frames_of(&silence(1)).unwrap().0.format;
        format.xing_frame(8, &[b'I', b'n', b'f', b'o', 0, 0, 0, 1, 0, 0, 0, frames])
    }

    #[test]
    fn tags_and_summaries_are_left_out_wherever_they_stand() {
        let tag = b"ID3\x04\0\0\0\0\0\x02ab".to_vec();
        let piece = [tag, announcing(5), silence(5)].concat();
        let trailer = [&b"TAG"[..], &[0; 125]].concat();
        let (clip, sound) = frames_of(&[&piece[..], &piece, &trailer].concat()).unwrap();
        assert_eq!(sound, silence(10));
        assert_eq!(
            (clip.format.milliseconds(clip.frames), clip.bit_rate),
            (240, Some(8))
        );
    }

    #[test]
    fn anything_but_whole_audio_is_refused() {
        let fault = |bytes: &[u8]| frames_of(bytes).unwrap_err();
        assert_eq!(fault(&silence(3)[..400]), "is cut short");
        assert_eq!(fault(&[announcing(9), silence(3)].concat()), "is cut short");
        assert_eq!(fault(b"<html>Sign in</html>"), NOT_MP3);
        assert_eq!(fault(b"OggS\0\0\0\0"), NOT_MP3);
        assert_eq!(fault(b""), "holds no sound");
    }

    #[test]
    fn a_pause_is_whole_frames_at_the_clips_bit_rate() {
        // At 44.1 kHz and 128 kbit/s, most frames need a byte of padding.
        let mut frame = vec![0xff, 0xfb, 0x90, 0x00];
        frame.resize(417, 0);
        let (mut clip, mut sound) = frames_of(&frame).unwrap();
        clip.add_pause(&mut sound, Duration::from_secs(32));
        let (read, _) = frames_of(&sound).unwrap();
        assert_eq!((read.frames, read.bit_rate), (1226, Some(9)));
        assert_eq!((clip.frames, clip.speech_milliseconds()), (1226, 26));
        assert_eq!(sound.len(), 417 + 32 * 16_000);
    }

    #[test]
    fn no_damage_makes_it_panic_or_pass_on_a_broken_frame() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let mut bytes = [announcing(2), silence(2)].concat();
            bytes[random.usize(..3) * 192 + random.usize(..24)] = random.u8(..);
            if let Ok((clip, sound)) = frames_of(&bytes) {
                assert_eq!(frames_of(&sound).unwrap().0, clip);
            }
        }
    }
}
