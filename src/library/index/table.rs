//! Rows of text in one buffer. The stored form is the buffer itself, so loading copies no field.

use std::fmt::{Display, Write};
use std::iter::from_fn;
use std::str::FromStr;

use memchr::memchr2_iter;

const END_OF_FIELD: char = '\u{1f}';
const END_OF_ENTRY: char = '\u{1e}';

pub struct Table {
    text: String,
    /// The offset of each field, followed by the length of the text.
    starts: Vec<u32>,
    columns: usize,
}

impl Table {
    /// Returns `None` unless `text` consists of whole rows.
    pub fn parse(mut text: String, columns: usize) -> Option<Self> {
        text.shrink_to_fit();
        let ends = text.match_indices(END_OF_FIELD);
        let mut starts = vec![0];
        starts.extend(ends.map(|(at, _)| at as u32 + 1));
        starts.shrink_to_fit();
        let is_whole = (starts.len() - 1).is_multiple_of(columns)
            && starts.last() == Some(&(text.len() as u32));
        is_whole.then_some(Self {
            text,
            starts,
            columns,
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn bytes_in_memory(&self) -> usize {
        self.text.len() + size_of_val(self.starts.as_slice())
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let rows = self.starts.windows(self.columns + 1).step_by(self.columns);
        rows.map(|starts| Row {
            text: &self.text,
            starts,
        })
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    text: &'a str,
    starts: &'a [u32],
}

impl<'a> Row<'a> {
    pub fn text(self, column: usize) -> &'a str {
        &self.text[self.starts[column] as usize..self.starts[column + 1] as usize - 1]
    }

    pub fn optional(self, column: usize) -> Option<&'a str> {
        Some(self.text(column)).filter(|text| !text.is_empty())
    }

    pub fn number<T: FromStr>(self, column: usize) -> Option<T> {
        self.text(column).parse().ok()
    }

    pub fn list(self, column: usize) -> impl Iterator<Item = &'a str> + Clone {
        let mut rest = self.text(column);
        // Entries are so short that a plain loop finds their ends faster than `str::split` does.
        from_fn(move || {
            let end = rest.bytes().position(|byte| byte == END_OF_ENTRY as u8)?;
            let entry = &rest[..end];
            rest = &rest[end + 1..];
            Some(entry)
        })
    }
}

/// Writes fields in the order of their columns.
#[derive(Default)]
pub struct Writer(String);

impl Writer {
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.push(text, END_OF_FIELD);
        self
    }

    pub fn optional(&mut self, text: Option<&String>) -> &mut Self {
        self.text(text.map_or("", String::as_str))
    }

    pub fn number(&mut self, number: Option<impl Display>) -> &mut Self {
        if let Some(number) = number {
            let _ = write!(self.0, "{number}");
        }
        self.text("")
    }

    pub fn list(&mut self, entries: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        for entry in entries {
            self.push(entry.as_ref(), END_OF_ENTRY);
        }
        self.text("")
    }

    fn push(&mut self, text: &str, end: char) {
        let mut start = 0;
        for at in memchr2_iter(END_OF_FIELD as u8, END_OF_ENTRY as u8, text.as_bytes()) {
            self.0.push_str(&text[start..at]);
            start = at + 1;
        }
        self.0.push_str(&text[start..]);
        self.0.push(end);
    }

    pub fn finish(self, columns: usize) -> Table {
        Table::parse(self.0, columns).expect("each row was given every column")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_separator_in_a_value_cannot_shift_the_columns() {
        let mut writer = Writer::default();
        writer.text("a\u{1f}b").list(["c\u{1e}d", "", "é"]);
        writer.number(Some(2.5)).list([""; 0]);
        let table = Table::parse(writer.finish(2).text().into(), 2).unwrap();
        let rows: Vec<_> = table.rows().collect();
        assert_eq!(rows.len(), 2);
        assert_eq!(rows[0].text(0), "ab");
        assert_eq!(Vec::from_iter(rows[0].list(1)), ["cd", "", "é"]);
        assert_eq!((rows[1].number(0), rows[1].list(1).count()), (Some(2.5), 0));
    }

    #[test]
    fn a_cut_table_is_refused() {
        assert!(Table::parse("a\u{1f}".into(), 2).is_none());
        assert!(Table::parse("a\u{1f}b\u{1f}c".into(), 2).is_none());
    }
}
