//! A page's bytes as text.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// How far into a file its declared encoding is looked for.
const DECLARATION_BYTES: usize = 2048;

/// Decodes by the byte-order mark, or else by the encoding that `media_type` or the file declares.
pub fn decode(bytes: &[u8], media_type: &str) -> String {
    let in_file = || {
        // No other encoding makes valid UTF-8 by chance, whereas prose may well say "encoding=".
        if !bytes.is_ascii() && str::from_utf8(bytes).is_ok() {
            return Some(UTF_8);
        }
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION_BYTES)]);
        let declared = label_after("charset=", &start).or_else(|| label_after("encoding=", &start));
        declared.map(Encoding::output_encoding)
    };
    let encoding = label_after("charset=", media_type).or_else(in_file);
    // What browsers take an old page for.
    let (text, ..) = encoding.unwrap_or(WINDOWS_1252).decode(bytes);
    // The tokenizer would turn each into three bytes.
    text.replace('\0', "")
}

fn label_after(keyword: &str, text: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let value = text.split_once(keyword)?.1.trim_start_matches(['"', '\'']);
    let label = value.split(['"', '\'', ';', '>', '/', ' ']).next()?;
    Encoding::for_label(label.as_bytes())
}
