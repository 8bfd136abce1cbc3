//! Bounds the memory and the work that a PDF can cost. The parser unpacks a stream whole, however
//! large it grows, so every stream is measured before the parser may unpack it.

use std::borrow::Cow;
use std::io::{self, Read};

use flate2::bufread::DeflateDecoder;
use hayro_syntax::Filter;
use hayro_syntax::object::{Array, Dict, Stream};
use hayro_syntax::reader::{Reader, ReaderContext, ReaderExt};

use crate::error::{Code, Error, Result};

pub(super) const MAX_PAGES: usize = 5000;
pub(super) const MAX_LINES: usize = 200_000;
const MAX_STREAM_MB: usize = 16;
/// The limit on what stays in memory: the fonts and the tables of objects.
const MAX_KEPT_MB: usize = 32;
/// The limit on all that is read. A drawing counts each time that a page shows it.
const MAX_READ_MB: usize = 256;
const MAX_OBJECTS: usize = 500_000;
/// Each object that cannot be parsed may cost a pass over the rest of the file.
const MAX_BROKEN_OBJECTS: usize = 20;
/// LZW writes at most 4,096 bytes for 12 bits.
const MAX_LZW_RATIO: usize = 2731;

#[derive(Default)]
pub(super) struct Budget {
    kept: usize,
    read: usize,
}

impl Budget {
    /// Checks the streams that the parser unpacks by itself: those of objects and cross-references.
    pub(super) fn check_structure(&mut self, file: &[u8]) -> Result<()> {
        let context = ReaderContext::dummy();
        let (mut broken, mut objects) = (0, 0_usize);
        let (mut is_encrypted, mut has_object_streams) = (false, false);
        let after = |word: &'static str| {
            memchr::memmem::find_iter(file, word).map(move |at| at + word.len())
        };
        for start in after("obj").chain(after("trailer")) {
            let mut reader = Reader::new(&file[start..]);
            reader.skip_white_spaces_and_comments();
            self.spend(reader.offset())?;
            if reader.peek_bytes(2) != Some(b"<<") {
                continue;
            }
            let Some(dict) = reader.clone().read::<Dict>(&context) else {
                broken += 1;
                if broken > MAX_BROKEN_OBJECTS {
                    return Err(damaged());
                }
                continue;
            };
            self.spend(dict.data().len())?;
            is_encrypted |= dict.contains_key("Encrypt");
            let holds_objects = dict.contains_key("First") && dict.contains_key("N");
            if !holds_objects && !(dict.contains_key("W") && dict.contains_key("Size")) {
                continue;
            }
            has_object_streams |= holds_objects;
            // A filter that is named in another object cannot be looked up yet.
            let is_indirect = |key| {
                let list = dict.get::<Array>(key);
                dict.get_ref(key).is_some()
                    || list
                        .is_some_and(|list| list.raw_iter().any(|item| item.as_obj_ref().is_some()))
            };
            let stream = reader.read_indirect::<Stream>(&context);
            let stream = stream
                .filter(|_| !is_indirect("Filter") && !is_indirect("F"))
                .ok_or_else(damaged)?;
            self.spend(reader.offset())?;
            let length = self.keep(&stream)?;
            let widths = dict
                .get::<[u8; 3]>("W")
                .map(|widths| widths.map(usize::from).iter().sum());
            objects += widths.map_or(0, |row: usize| length / row.max(1));
            if objects > MAX_OBJECTS {
                return Err(too_large(&format!("{MAX_OBJECTS} objects")));
            }
        }
        // An encrypted stream of objects cannot be measured before the parser opens the file.
        if is_encrypted && has_object_streams {
            return Err(locked());
        }
        Ok(())
    }

    /// Returns a stream's content, which is empty if the stream is damaged.
    pub(super) fn unpack<'a>(&mut self, stream: &Stream<'a>) -> Result<Cow<'a, [u8]>> {
        let raw = stream.raw_data();
        self.spend(raw.len())?;
        let length = match *stream.filters() {
            [] | [Filter::Crypt] | [Filter::AsciiHexDecode] => raw.len(),
            [Filter::Ascii85Decode] => raw.len() * 4,
            [Filter::FlateDecode] | [Filter::Crypt, Filter::FlateDecode] => inflated_length(&raw),
            [Filter::Ascii85Decode, Filter::FlateDecode] if raw.len() < 4 << 20 => {
                inflated_length(&from_ascii85(&raw))
            }
            [Filter::LzwDecode] => raw.len().saturating_mul(MAX_LZW_RATIO) / 2,
            _ => {
                return Err(Error::invalid(
                    "The PDF is compressed in a way that is not supported. Save it again as a PDF with another program.",
                ));
            }
        };
        if length > MAX_STREAM_MB << 20 {
            return Err(too_large(&format!(
                "{MAX_STREAM_MB} MB in one page or font"
            )));
        }
        let content = stream.decoded_data().unwrap_or_default();
        self.spend(content.len())?;
        Ok(content)
    }

    /// Checks a stream that the parser will unpack and keep, and returns its length.
    pub(super) fn keep(&mut self, stream: &Stream) -> Result<usize> {
        let length = self.unpack(stream)?.len();
        self.hold(length).map(|()| length)
    }

    pub(super) fn hold(&mut self, bytes: usize) -> Result<()> {
        self.kept = self.kept.saturating_add(bytes);
        match self.kept > MAX_KEPT_MB << 20 {
            true => Err(too_large(&format!("{MAX_KEPT_MB} MB of fonts and objects"))),
            false => Ok(()),
        }
    }

    /// Counts work that is as much as reading `bytes`.
    pub(super) fn spend(&mut self, bytes: usize) -> Result<()> {
        self.read = self.read.saturating_add(bytes);
        match self.read > MAX_READ_MB << 20 {
            true => Err(too_large(&format!("{MAX_READ_MB} MB of text and drawings"))),
            false => Ok(()),
        }
    }
}

/// Returns the length that the parser would inflate `data` to, or any length past the limit.
fn inflated_length(data: &[u8]) -> usize {
    const WINDOW: u64 = 1 << 15;
    let body = match data {
        [method, flags, body @ ..]
            if method & 0x0f == 8
                && u16::from_be_bytes([*method, *flags]) % 31 == 0
                && flags & 0x20 == 0 =>
        {
            body
        }
        _ => data,
    };
    // The parser reads a reference to before the start as zeros, so a stored block of them leads.
    let zeros = [0, 0x00, 0x80, 0xff, 0x7f].chain(io::repeat(0).take(WINDOW));
    let decoder = DeflateDecoder::new(io::BufReader::new(zeros.chain(body)));
    let limit = WINDOW + ((MAX_STREAM_MB as u64) << 20) + 1;
    let mut limited = decoder.take(limit);
    // What comes before a fault counts too.
    let _ = io::copy(&mut limited, &mut io::sink());
    (limit - limited.limit()).saturating_sub(WINDOW) as usize
}

/// Has the parser undo only the first filter of a stream.
fn from_ascii85(data: &[u8]) -> Vec<u8> {
    let head = format!("<</Filter/ASCII85Decode/Length {}>>stream\n", data.len());
    let object = [head.as_bytes(), data, b"\nendstream"].concat();
    let stream = Reader::new(&object).read_indirect::<Stream>(&ReaderContext::dummy());
    stream
        .and_then(|stream| Some(stream.decoded_data().ok()?.into_owned()))
        .unwrap_or_default()
}

pub(super) fn too_large(limit: &str) -> Error {
    Error::new(
        Code::TooLarge,
        format!("The PDF is past the limit of {limit}."),
    )
}

pub(super) fn damaged() -> Error {
    Error::invalid("The PDF is damaged, so its words cannot be read.")
}

pub(super) fn locked() -> Error {
    Error::invalid(
        "The PDF is locked with a password or DRM, so its words cannot be read. Use an unlocked copy.",
    )
}
