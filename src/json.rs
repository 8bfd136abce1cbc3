//! JSON from outside, as a tree of bounded size. A value of two bytes can take a hundred as a tree,
//! so a limit on bytes is no limit on memory.

use serde_json::Value;

pub const MAX_VALUES: usize = 50_000;

#[derive(Debug)]
pub enum ParseError {
    TooManyValues,
    Syntax(serde_json::Error),
}

pub fn tree(json: &[u8]) -> Result<Value, ParseError> {
    // Each value but the first takes two bytes or more.
    if json.len() >= 2 * MAX_VALUES && count_values(json) > MAX_VALUES {
        return Err(ParseError::TooManyValues);
    }
    serde_json::from_slice(json).map_err(ParseError::Syntax)
}

/// Counts without building anything. An empty list or object counts twice.
pub fn count_values(json: &[u8]) -> usize {
    let (mut count, mut is_in_text, mut bytes) = (1, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_text = !is_in_text,
            b'\\' => _ = bytes.next(),
            b',' | b'[' | b'{' if !is_in_text => count += 1,
            _ => {}
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_in_a_text_is_not_a_value() {
        assert_eq!(
            count_values(br#"{"a,[\"{": [1, "\\", ",,"], "b": null}"#),
            6
        );
    }
}
