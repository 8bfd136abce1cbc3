//! Small audio files whose frames hold their own time in place of sound, and a listener who hears
//! the word `wN` at second N. A test can therefore tell exactly which audio was sent.

use std::ops::Range;

use serde_json::{Value, json};

const STAMP_BYTES: usize = 11;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// With an ID3 tag, an Info frame, and padding that starts afresh as at each join of a long book.
    ConstantMp3,
    /// With a Xing frame. The second half is much denser than the first.
    VariableMp3,
    /// A constant-rate file with no summary, and then a tag and frames of another sample rate.
    JoinedMp3,
    /// With the index before the audio, and chunks of equal length.
    M4bIndexFirst,
    /// With the index last, another track first, 64-bit offsets, an edit list and uneven chunks.
    M4bIndexLast,
}

impl Layout {
    pub const ALL: [Self; 5] = [
        Self::ConstantMp3,
        Self::VariableMp3,
        Self::JoinedMp3,
        Self::M4bIndexFirst,
        Self::M4bIndexLast,
    ];

    /// The file's extension and its codec.
    pub fn format(self) -> (&'static str, &'static str) {
        match self {
            Self::M4bIndexFirst | Self::M4bIndexLast => ("m4b", "aac"),
            _ => ("mp3", "mp3"),
        }
    }

    /// Returns a file that plays these seconds of its book.
    pub fn file(self, seconds: Range<u32>) -> Vec<u8> {
        let seconds = f64::from(seconds.start)..f64::from(seconds.end);
        match self.format() {
            ("mp3", _) => mp3(self, seconds),
            _ => m4b(self == Self::M4bIndexLast, seconds),
        }
    }
}

/// Returns the time at which each frame in `audio` starts.
pub fn frame_times(audio: &[u8]) -> Vec<f64> {
    let stamps = audio.windows(STAMP_BYTES).filter(|bytes| bytes[0] == b'@');
    let times = stamps.filter_map(|stamp| str::from_utf8(&stamp[1..]).ok()?.parse().ok());
    times.collect()
}

/// Returns `verbose_json` with a word for each second that starts in `audio`, four to a segment.
pub fn transcript(audio: &[u8]) -> Value {
    let times = frame_times(audio);
    let start = times.first().copied().unwrap_or(0.0);
    let seconds = (start + 0.2) as u32..times.last().map_or(0, |last| *last as u32 + 1);
    // A word that the clip's start has cut is misheard, unless hardly any of it is left.
    let word = |second: &u32| match start - f64::from(*second) {
        ..0.2 => format!(" w{second}"),
        _ => " cut".into(),
    };
    let segment = |seconds: &[u32]| {
        let first = f64::from(seconds[0]) - start;
        let text = String::from_iter(seconds.iter().map(word));
        json!({"start": first.max(0.0), "end": first + seconds.len() as f64, "text": text})
    };
    json!({"segments": Vec::from_iter(Vec::from_iter(seconds).chunks(4).map(segment))})
}

fn stamp(time: f64) -> Vec<u8> {
    format!("@{time:010.3}").into_bytes()
}

fn mp3(layout: Layout, seconds: Range<f64>) -> Vec<u8> {
    // These are MPEG-2 frames in mono, of 576 samples.
    let frame = |kbps: u8, rate: u32, padding: u8, content: &[u8]| {
        let rate_index = u8::from(rate == 24_000);
        let mut frame = vec![
            0xff,
            0xf3,
            (kbps / 8) << 4 | rate_index << 2 | padding << 1,
            0xc0,
        ];
        frame.resize(13, 0);
        frame.extend(content);
        frame.resize(
            (72_000 * u32::from(kbps) / rate + u32::from(padding)) as usize,
            0,
        );
        frame
    };
    let tag = [&b"ID3\x03\0\0\0\x01\x20\0"[..], &[0xff; 0x5000]].concat();
    let middle = seconds.start.midpoint(seconds.end);
    let (mut audio, mut count, mut time) = (Vec::new(), 0_u32, seconds.start);
    let mut later_tag = Some(&tag).filter(|_| layout == Layout::JoinedMp3);
    while time < seconds.end {
        let since_join = count % 5000;
        let padding = ((since_join + 1) * 12 / 49 - since_join * 12 / 49) as u8;
        let (kbps, rate, padding) = match (layout, time < middle) {
            (Layout::VariableMp3, true) => (8 + 8 * (count % 2) as u8, 22_050, 0),
            (Layout::VariableMp3, false) => (32 + 8 * (count % 3) as u8, 22_050, 0),
            (Layout::JoinedMp3, false) => (24, 24_000, 0),
            // A frame of 16 kbit/s has 52 and 12/49 bytes.
            _ => (16, 22_050, padding),
        };
        audio.extend(later_tag.take_if(|_| time >= middle).into_iter().flatten());
        audio.extend(frame(kbps, rate, padding, &stamp(time)));
        (count, time) = (count + 1, time + 576.0 / f64::from(rate));
    }
    let summary = |name: &[u8]| {
        let fields = numbers(&[3, count, audio.len() as u32 + 52]);
        frame(16, 22_050, 0, &[name, &fields].concat())
    };
    let summary = match layout {
        Layout::ConstantMp3 => summary(b"Info"),
        Layout::VariableMp3 => summary(b"Xing"),
        _ => Vec::new(),
    };
    [&tag[..], &summary, &audio, b"TAG", &[0; 125]].concat()
}

fn m4b(is_index_last: bool, seconds: Range<f64>) -> Vec<u8> {
    const RATE: u32 = 22_050;
    const FRAME_SECONDS: f64 = 1024.0 / RATE as f64;
    let lead_in = if is_index_last { 40 } else { 0 };
    let count = ((seconds.end - seconds.start) / FRAME_SECONDS) as u32 + lead_in;
    let frames = Vec::from_iter((0..count).map(|number| {
        let time = |number| stamp(seconds.start + f64::from(number) * FRAME_SECONDS);
        let mut frame = number.checked_sub(lead_in).map(time).unwrap_or_default();
        frame.resize(60 + number as usize * 7 % 40, 0);
        frame
    }));
    let (mut media, mut offsets, mut rest) = (Vec::new(), Vec::new(), &frames[..]);
    let mut runs: Vec<[u32; 3]> = Vec::new();
    while !rest.is_empty() {
        let length = if is_index_last {
            5 + offsets.len() / 3 % 50
        } else {
            21
        };
        let (chunk, after) = rest.split_at(length.min(rest.len()));
        if runs
            .last()
            .is_none_or(|&[_, last, _]| last != chunk.len() as u32)
        {
            runs.push([offsets.len() as u32 + 1, chunk.len() as u32, 1]);
        }
        media.extend(b"another track");
        offsets.push(media.len() as u32);
        media.extend(chunk.concat());
        rest = after;
    }
    let full =
        |name, fields: &[u32], rest: &[u8]| mp4_box(name, &[&[0; 4], &numbers(fields), rest]);
    let handler = |kind: &[u8]| full(b"hdlr", &[0], &[kind, &[0; 13]].concat());
    let index = |media_start: u32| {
        let chunks = [offsets.len() as u32];
        let offsets = offsets.iter().map(|offset| media_start + offset);
        let offsets = match is_index_last {
            true => full(
                b"co64",
                &chunks,
                &numbers(&Vec::from_iter(offsets.flat_map(|low| [0, low]))),
            ),
            false => full(b"stco", &chunks, &numbers(&Vec::from_iter(offsets))),
        };
        let sizes = Vec::from_iter(frames.iter().map(|frame| frame.len() as u32));
        let description = mp4_box(b"mp4a", &[&numbers(&[0, 1, 0, 0, 0x1_0010, 0, RATE << 16])]);
        let tables = mp4_box(
            b"stbl",
            &[
                &full(b"stsd", &[1], &description),
                &full(b"stts", &[2, 1, 1024, count - 1, 1024], &[]),
                &full(b"stsc", &[runs.len() as u32], &numbers(runs.as_flattened())),
                &full(b"stsz", &[0, count], &numbers(&sizes)),
                &offsets,
            ],
        );
        let header = full(b"mdhd", &[0, 0, RATE, count * 1024, 0], &[]);
        let media = mp4_box(
            b"mdia",
            &[&header, &handler(b"soun"), &mp4_box(b"minf", &[&tables])],
        );
        let edits = mp4_box(
            b"edts",
            &[&full(b"elst", &[1, 0, lead_in * 1024, 1 << 16], &[])],
        );
        let titles = mp4_box(b"trak", &[&mp4_box(b"mdia", &[&handler(b"text"), &tables])]);
        let titles = if is_index_last { &titles[..] } else { &[] };
        mp4_box(b"moov", &[titles, &mp4_box(b"trak", &[&edits, &media])])
    };
    let (kind, media) = (
        mp4_box(b"ftyp", &[b"M4B \0\0\0\0"]),
        mp4_box(b"mdat", &[&media]),
    );
    let start = kind.len() as u32 + 8;
    match is_index_last {
        true => [kind, media, index(start)].concat(),
        false => [kind, index(start + index(0).len() as u32), media].concat(),
    }
}

fn mp4_box(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [&numbers(&[body.len() as u32 + 8])[..], name, &body].concat()
}

fn numbers(numbers: &[u32]) -> Vec<u8> {
    Vec::from_iter(numbers.iter().flat_map(|number| number.to_be_bytes()))
}
