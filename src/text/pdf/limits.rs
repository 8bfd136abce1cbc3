//! Bounds the memory and the work that a PDF can cost. The parser unpacks a stream whole, however
//! large it grows, so every stream is measured before the parser may unpack it.

use std::borrow::Cow;
use std::io::{self, Read};

use flate2::bufread::DeflateDecoder;
use hayro_syntax::Filter;
use hayro_syntax::bit_reader::BitReader;
use hayro_syntax::object::Stream;
use hayro_syntax::reader::{Reader, ReaderContext, ReaderExt};

use crate::error::{Code, Error, Result};

pub(super) const MAX_PAGES: usize = 5000;
pub(super) const MAX_LINES: usize = 200_000;
const MAX_STREAM_MB: usize = 16;
/// The limit on what stays in memory: the fonts and the tables of objects.
const MAX_KEPT_MB: usize = 32;
/// The limit on all that is read. A drawing counts each time that a page shows it.
const MAX_READ_MB: usize = 256;

#[derive(Default)]
pub(super) struct Budget {
    kept: usize,
    read: usize,
}

impl Budget {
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
            [Filter::LzwDecode] => lzw_length(&raw),
            [Filter::Ascii85Decode, Filter::LzwDecode] if raw.len() < 4 << 20 => {
                lzw_length(&from_ascii85(&raw))
            }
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

    /// Unpacks a stream that the parser will unpack again and keep.
    pub(super) fn keep<'a>(&mut self, stream: &Stream<'a>) -> Result<Cow<'a, [u8]>> {
        let content = self.unpack(stream)?;
        self.hold(content.len()).map(|()| content)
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
                && u16::from_be_bytes([*method, *flags]).is_multiple_of(31)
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

/// Returns the length that LZW unpacks `data` to, whichever of its two variants the stream uses.
fn lzw_length(data: &[u8]) -> usize {
    const FIRST_ENTRY: usize = 258;
    let length = |early_change: usize| {
        let mut bits = BitReader::new(data);
        // The length of each code's text. The newest entry is the last text and one more byte.
        let mut entries = vec![1_usize; FIRST_ENTRY];
        let mut total = 0_usize;
        loop {
            let width = (entries.len() - 1 + early_change).ilog2() + 1;
            match bits.read(width.min(12) as u8).map(|code| code as usize) {
                Some(256) => entries.truncate(FIRST_ENTRY),
                Some(code) if code != 257 && code < entries.len() => {
                    total = total.saturating_add(entries[code]);
                    if entries.len() < 4096 {
                        entries.push(entries[code] + 1);
                    }
                }
                _ => return total,
            }
        }
    };
    length(0).max(length(1))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lzw_is_measured_without_being_unpacked() {
        // This is the example of ISO 32000-1, section 7.4.4.2.
        assert_eq!(
            lzw_length(&[0x80, 0x0b, 0x60, 0x50, 0x22, 0x0c, 0x0c, 0x85, 0x01]),
            10
        );
    }
}
