//! Small conversions of text that several layers need.

use html5gum::{DefaultEmitter, Token, Tokenizer};
use sha2::{Digest, Sha256};

/// Returns the text of an HTML fragment, with a line for each block.
pub fn plain_text(html: &str) -> String {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut text = String::new();
    let mut in_code = false;
    for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
        match token {
            Token::String(words) if !in_code => text.push_str(&String::from_utf8_lossy(&words)),
            Token::StartTag(tag) => {
                in_code = matches!(tag.name.as_slice(), b"script" | b"style");
                text.push_str(separator(&tag.name));
            }
            Token::EndTag(tag) => {
                in_code = false;
                text.push_str(separator(&tag.name));
            }
            _ => {}
        }
    }
    let lines = text.lines().map(collapse_spaces);
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    lines.join("\n")
}

fn separator(tag: &[u8]) -> &'static str {
    match tag {
        b"p" | b"br" | b"div" | b"li" | b"tr" | b"hr" | b"blockquote" | [b'h', b'1'..=b'6'] => "\n",
        b"td" | b"th" => " ",
        _ => "",
    }
}

pub fn collapse_spaces(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Truncates `text` to `max_chars` characters, the last of them `…` if any were cut.
pub fn clip(text: &str, max_chars: usize) -> String {
    if text.chars().nth(max_chars).is_none() {
        return text.to_owned();
    }
    text.chars().take(max_chars - 1).chain(['…']).collect()
}

/// Formats a number with its noun, as in "1 book" and "2 books".
pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// Returns a SHA-256 of `parts` in hexadecimal. Moving text from one part to the next changes it.
pub fn digest(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    hex::encode(hasher.finalize())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_text_keeps_words_and_blocks_and_nothing_else() {
        let html = "<p><b>Tom</b> &amp;  Huck</p><script>let a = '<p>';</script><p>1 < 2<br>ok</p>";
        assert_eq!(plain_text(html), "Tom & Huck\n1 < 2\nok");
    }

    #[test]
    fn clip_counts_characters() {
        assert_eq!(clip("日本語", 3), "日本語");
        assert_eq!(clip("日本語だ", 3), "日本…");
    }

    #[test]
    fn digest_tells_parts_apart() {
        assert_ne!(digest(&["ab", "c"]), digest(&["a", "bc"]));
    }
}
