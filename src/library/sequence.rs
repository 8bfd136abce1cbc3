//! A book's number in a series, as people and shops write it.

use super::marks::{Marks, PART_WORDS, Part, VOLUME_WORDS};
use super::numerals::number;

/// These words may stand before the number. Any other word, as in "Special 1", begins a count of
/// its own.
const LABELS: &[&str] = &[
    "books", "volumes", "vols", "no", "nr", "number", "episode", "ep", "folge", "season",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sequence {
    /// The first and last number that the book holds. They differ in an omnibus.
    pub span: (f64, f64),
    pub part: Option<Part>,
}

impl Sequence {
    /// Reads `2`, `02`, `2.5`, `2,5`, `Book Two`, `II`, `2-3`, `1 & 2`, `1a` and `1, Part 2`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        if let Ok(number) = text.parse::<u32>().map(f64::from) {
            return Some(Self {
                span: (number, number),
                part: None,
            });
        }
        let text = text
            .to_lowercase()
            .replace(", ", " ")
            .replace(',', ".")
            .replace('/', " of ");
        let tokens = tokens(&text);
        let is_label = |token: &str| {
            [LABELS, VOLUME_WORDS, PART_WORDS]
                .iter()
                .any(|list| list.contains(&token))
        };
        let start = tokens.iter().position(|token| !is_label(token))?;
        let (first, rest) = leading_number(&tokens[start..])?;
        let part = match rest {
            [letter] if matches!(letter.as_bytes(), [b'a'..=b'h']) => Some(Part {
                number: u32::from(letter.as_bytes()[0] - b'a') + 1,
                of: None,
            }),
            [_, _, ..] => Marks::read(&rest.join(" ")).and_then(|marks| marks.part),
            _ => None,
        };
        let mut last = first;
        let mut rest = rest;
        while let Some((token, after)) = rest.split_first().filter(|_| part.is_none()) {
            rest = match leading_number(rest) {
                Some((number, after)) => {
                    last = last.max(number);
                    after
                }
                None if matches!(*token, "and" | "to") => after,
                None => break,
            };
        }
        Some(Self {
            span: (first, last),
            part,
        })
    }
}

/// Returns the runs of letters and the numbers in `text`.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(start) = text.find(char::is_alphanumeric) {
        // The point of ".5" belongs to the number, and that of "vol.5" does not.
        let start = if text.starts_with('.') && start == 1 && tokens.is_empty() {
            0
        } else {
            start
        };
        text = &text[start..];
        let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
        let is_number = text.starts_with(is_numeric);
        let end = text.find(|c: char| {
            if is_number {
                !is_numeric(c)
            } else {
                is_numeric(c) || !c.is_alphanumeric()
            }
        });
        let (token, rest) = text.split_at(end.unwrap_or(text.len()));
        tokens.push(token.trim_end_matches('.'));
        text = rest;
    }
    tokens
}

fn leading_number<'a, 't>(tokens: &'a [&'t str]) -> Option<(f64, &'a [&'t str])> {
    let (first, rest) = tokens.split_first()?;
    if !first.starts_with(char::is_alphabetic) {
        return Some((first.parse().ok()?, rest));
    }
    let (digits, used) = number(tokens.iter().copied())?;
    Some((digits.parse().ok()?, &tokens[used..]))
}

pub(super) fn span_order(span: Option<(f64, f64)>) -> (u64, u64) {
    // Numbers that are not negative sort as their bits do.
    let (first, last) = span.unwrap_or((f64::INFINITY, 0.0));
    (first.to_bits(), last.to_bits())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sequence_is_a_number_a_range_or_a_part() {
        for (text, first, last, part) in [
            ("02", 2.0, 2.0, None),
            ("#2,5", 2.5, 2.5, None),
            (".5", 0.5, 0.5, None),
            ("Vol.5", 5.0, 5.0, None),
            ("XIV", 14.0, 14.0, None),
            ("Book Twenty-One", 21.0, 21.0, None),
            ("Books 1-3", 1.0, 3.0, None),
            ("I–III", 1.0, 3.0, None),
            ("1, 2 and 3", 1.0, 3.0, None),
            ("3 of 7", 3.0, 3.0, None),
            ("1, Dramatized Adaptation", 1.0, 1.0, None),
            ("1B", 1.0, 1.0, Some(2)),
            ("1, Part 2", 1.0, 1.0, Some(2)),
            ("4 (2 of 3)", 4.0, 4.0, Some(2)),
        ] {
            let sequence = Sequence::parse(text).unwrap();
            let found = (sequence.span, sequence.part.map(|part| part.number));
            assert_eq!(found, ((first, last), part), "{text}");
        }
        for text in ["Special 1", "Prequel", "Book", "", ".", ".x", "½"] {
            assert_eq!(Sequence::parse(text), None, "{text}");
        }
    }
}
