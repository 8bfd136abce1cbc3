//! Encodes the WAV that some providers send as MP3.
//!
//! The header is read here because a provider that streams cannot know the lengths in it, and
//! writes zero or a huge number. WAV libraries take such a file for an empty or a damaged one.

use std::time::Duration;

use rusty_mp3::{Mp3Encoder, Mp3EncoderConfig};

use crate::mp3::{CUT_SHORT, NOT_MP3};
use crate::ports::Clock;

/// This is ample for one voice in mono, and half the storage of most providers' MP3.
const KBPS: u32 = 64;
/// Other work gets a turn after this many samples, which take some tens of milliseconds to encode.
const SAMPLES_PER_TURN: usize = 1 << 16;
/// No reply is this long, so such a length is a placeholder.
const PLACEHOLDER_BYTES: usize = 1 << 28;
const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
/// With this format, the real one is further on in the chunk.
const EXTENSIBLE: u16 = 0xfffe;

pub(crate) struct Wav<'a> {
    layout: Layout,
    data: &'a [u8],
}

struct Layout {
    channels: usize,
    sample_rate: u32,
    sample_bytes: usize,
    decode: fn(&[u8]) -> f32,
}

impl<'a> Wav<'a> {
    pub(crate) fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WAVE")
    }

    /// Finds the samples, or says what is wrong with the file.
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, &'static str> {
        let (mut rest, mut layout) = (bytes.get(12..).ok_or(CUT_SHORT)?, None);
        loop {
            let ([name @ .., a, b, c, d], body) = rest.split_first_chunk::<8>().ok_or(CUT_SHORT)?;
            let length = u32::from_le_bytes([*a, *b, *c, *d]) as usize;
            if name == b"data" {
                let data = match length {
                    0 | PLACEHOLDER_BYTES.. => body,
                    _ => body.get(..length).ok_or(CUT_SHORT)?,
                };
                let layout = layout.ok_or(NOT_MP3)?;
                return Ok(Self { layout, data });
            }
            let (chunk, after) = body.split_at_checked(length).ok_or(CUT_SHORT)?;
            if name == b"fmt " {
                layout = Layout::parse(chunk);
            }
            rest = after.get(length % 2..).ok_or(CUT_SHORT)?;
        }
    }

    /// Mixes the channels into one and encodes it.
    pub(crate) async fn to_mp3(&self, clock: &dyn Clock) -> Result<Vec<u8>, &'static str> {
        let Layout {
            channels,
            sample_rate,
            sample_bytes,
            decode,
        } = self.layout;
        let mix = |instant: &[u8]| {
            instant.chunks(sample_bytes).map(decode).sum::<f32>() / channels as f32
        };
        let mut encoder = Mp3Encoder::new(Mp3EncoderConfig {
            bitrate_kbps: KBPS,
            vbr_quality: None,
        });
        for piece in self.data.chunks(SAMPLES_PER_TURN * channels * sample_bytes) {
            let samples = Vec::from_iter(piece.chunks_exact(channels * sample_bytes).map(mix));
            // A sample rate that MP3 does not have is the only thing that the encoder refuses.
            let pushed = encoder.push_pcm_f32(&samples, 1, sample_rate);
            pushed.map_err(|_| NOT_MP3)?;
            clock.sleep(Duration::ZERO).await;
        }
        encoder.finish();
        Ok(Vec::from_iter(std::iter::from_fn(|| encoder.next_packet().ok())).concat())
    }
}

impl Layout {
    fn parse(chunk: &[u8]) -> Option<Self> {
        let field = |at: usize| Some(u16::from_le_bytes(*chunk.get(at..)?.first_chunk()?));
        let format = match field(0)? {
            EXTENSIBLE => field(24)?,
            format => format,
        };
        let bits = field(14)?;
        let decode: fn(&[u8]) -> f32 = match (format, bits) {
            (INTEGER, 8) => |bytes| (f32::from(bytes[0]) - 128.0) / 128.0,
            // The top 16 bits hold all that MP3 can keep.
            (INTEGER, 16 | 24 | 32) => |bytes| {
                bytes
                    .last_chunk()
                    .map_or(0.0, |top| f32::from(i16::from_le_bytes(*top)) / 32768.0)
            },
            (FLOAT, 32) => |bytes| {
                bytes
                    .last_chunk()
                    .map_or(0.0, |all| f32::from_le_bytes(*all))
            },
            _ => return None,
        };
        Some(Self {
            channels: field(2)
                .filter(|channels| (1..=8).contains(channels))?
                .into(),
            sample_rate: u32::from(field(4)?) | u32::from(field(6)?) << 16,
            sample_bytes: usize::from(bits / 8),
            decode,
        })
    }
}

#[cfg(test)]
pub(super) mod tests {
    use futures_executor::block_on;
    use rusty_mp3::Mp3Decoder;

    use super::super::frames_of;
    use super::*;
    use crate::testing::TestPorts;

    /// Returns a file with a 440 Hz tone at half of full scale, and an odd-sized chunk before it.
    fn file(format: u16, bits: u16, channels: u16, rate: u32, milliseconds: u32) -> Vec<u8> {
        let sample = |index: u32| {
            let level = (index as f32 * 440.0 * std::f32::consts::TAU / rate as f32).sin() / 2.0;
            let bytes = match format {
                FLOAT => level.to_le_bytes(),
                _ => ((level * i32::MAX as f32) as i32).to_le_bytes(),
            };
            bytes[4 - usize::from(bits / 8)..].repeat(channels.into())
        };
        let data = Vec::from_iter((0..rate * milliseconds / 1000).flat_map(sample));
        let fields = [format, channels, rate as u16, 0, 0, 0, 0, bits];
        [
            &b"RIFF\xff\xff\xff\xffWAVEfmt \x10\0\0\0"[..],
            &fields.map(u16::to_le_bytes).concat(),
            b"LIST\x01\0\0\0a\0data",
            &(data.len() as u32).to_le_bytes(),
            &data,
        ]
        .concat()
    }

    pub(crate) fn tone(milliseconds: u32) -> Vec<u8> {
        file(INTEGER, 16, 1, 8000, milliseconds)
    }

    fn encode(bytes: &[u8]) -> Result<Vec<u8>, &'static str> {
        let clock = TestPorts::new(|_| unreachable!()).ports.clock;
        block_on(Wav::parse(bytes)?.to_mp3(&*clock))
    }

    #[test]
    fn each_usual_layout_keeps_its_length_and_loudness() {
        for (format, bits, channels, rate) in [
            (INTEGER, 16, 1, 22_050),
            (INTEGER, 24, 2, 48_000),
            (FLOAT, 32, 1, 24_000),
        ] {
            let mp3 = encode(&file(format, bits, channels, rate, 500)).unwrap();
            let (clip, sound) = frames_of(&mp3).unwrap();
            assert!((500..600).contains(&clip.speech_milliseconds()), "{clip:?}");
            let mut decoder = Mp3Decoder::new();
            decoder.push(&sound);
            decoder.flush();
            let frames = std::iter::from_fn(|| decoder.next_frame().ok());
            let samples = frames.flat_map(|frame| frame.samples);
            let energy: f32 = samples.map(|level| level * level).sum();
            // The tone's mean square is an eighth, for half a second.
            let share = energy / (rate as f32 / 16.0);
            assert!((0.9..1.1).contains(&share), "{share} at {rate} Hz");
        }
    }

    #[test]
    fn a_streamed_file_is_read_to_its_end_and_a_truncated_one_is_refused() {
        let whole = tone(100);
        for placeholder in [0, 0x7fff_ffff, u32::MAX] {
            let mut streamed = whole.clone();
            streamed[50..54].copy_from_slice(&placeholder.to_le_bytes());
            assert_eq!(Wav::parse(&streamed).unwrap().data.len(), 1600);
        }
        for length in 0..whole.len() {
            assert_eq!(Wav::parse(&whole[..length]).err(), Some(CUT_SHORT));
        }
    }

    #[test]
    fn no_damage_makes_it_panic() {
        let (mut random, mut encoded) = (fastrand::Rng::with_seed(4), 0);
        for _ in 0..100 {
            let mut bytes = file(FLOAT, 32, 1, 8000, 20);
            bytes[random.usize(12..54)] = random.u8(..);
            random.fill(&mut bytes[54..]);
            encoded += usize::from(encode(&bytes).is_ok_and(|mp3| frames_of(&mp3).is_ok()));
        }
        assert!((10..100).contains(&encoded), "{encoded}");
    }
}
