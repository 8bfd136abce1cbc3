//! Decodes a file in the encoding that it declares, or else as UTF-8.

use encoding_rs::{Encoding, UTF_8};

use super::tree::{Syntax, Tree};
use crate::error::{Error, Result};

/// How far into a file its declaration is looked for.
const DECLARATION_BYTES: usize = 2048;

/// Decodes plain text, for which only `media_type` can declare an encoding.
pub(super) fn decode_text(bytes: &[u8], media_type: &str) -> Result<String> {
    decode(bytes, parameter("charset", media_type))
}

/// Decodes HTML or XML, which can also declare an encoding itself.
pub(super) fn decode_markup(bytes: &[u8], media_type: &str) -> Result<String> {
    let declared = parameter("charset", media_type).or_else(|| declared_in(bytes));
    decode(bytes, declared)
}

/// Decodes `bytes`. A byte-order mark overrides `declared`, and a few stray bytes become U+FFFD.
fn decode(bytes: &[u8], declared: Option<&'static Encoding>) -> Result<String> {
    // Text in a single-byte encoding is hardly ever valid UTF-8, so such a declaration is a mistake.
    let declared =
        declared.filter(|encoding| !encoding.is_single_byte() || str::from_utf8(bytes).is_err());
    let (text, encoding, is_malformed) = declared.unwrap_or(UTF_8).decode(bytes);
    let max_stray = (bytes.len() / 1000).clamp(2, 5);
    // A single-byte encoding decodes anything, but a tenth of compressed data is control codes.
    let is_binary = |c: char| c.is_ascii_control() && !c.is_whitespace() && c != '\0';
    if text.matches(is_binary).count() > max_stray.max(bytes.len() / 50) {
        return Err(Error::invalid(
            "The content is not text. It may be compressed data that is labelled as text. Pass \
             its words as text instead.",
        ));
    }
    if is_malformed && text.matches(char::REPLACEMENT_CHARACTER).count() > max_stray {
        return Err(Error::invalid(format!(
            "The content is not valid {}. It is read in the encoding that it declares, or else as \
             UTF-8. Have its source declare the right encoding, or pass its words as text instead.",
            encoding.name()
        )));
    }
    // The tokenizer would turn each NUL into three bytes.
    Ok(text.replace('\0', ""))
}

fn declared_in(markup: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&markup[..markup.len().min(DECLARATION_BYTES)]);
    let declared = match start.trim_start().strip_prefix("<?xml") {
        Some(declaration) => parameter("encoding", declaration.split("?>").next()?),
        None => {
            let tree = Tree::parse(&start, Syntax::Html).ok()?;
            tree.elements("meta").find_map(|meta| {
                let content = meta.attribute("content");
                Encoding::for_label(meta.attribute("charset").as_bytes()).or_else(|| {
                    parameter("charset", content).filter(|_| meta.has_attribute("http-equiv"))
                })
            })
        }
    };
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    declared.map(Encoding::output_encoding)
}

/// Returns the encoding that `name=value` names in `text`.
fn parameter(name: &str, text: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let value = text.split_once(name)?.1.trim_start().strip_prefix('=')?;
    let mut words = value.split(['"', '\'', ';', ' ']);
    Encoding::for_label(words.find(|word| !word.is_empty())?.as_bytes())
}
