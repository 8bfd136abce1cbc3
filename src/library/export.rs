//! Reads a reading list that was exported as CSV, by Goodreads, StoryGraph or a spreadsheet.

use csv::{ReaderBuilder, StringRecord, Trim};

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
const STORYGRAPH_STATUSES: [&str; 5] = [
    "read",
    "to-read",
    "currently-reading",
    "did-not-finish",
    "paused",
];

/// One book of a list.
#[derive(Debug, Default, PartialEq)]
pub struct ListedTitle {
    /// The book as a person would type it, such as "Emma by Jane Austen".
    pub text: String,
    /// The same with the series that the row adds to its title, if it adds one.
    pub text_with_series: Option<String>,
    pub isbns: Vec<String>,
    /// The date on which the book was read, as the list spells it.
    pub date_read: Option<String>,
    /// The row's shelf or status, such as `read` or `to-read`.
    pub shelf: Option<String>,
}

impl ListedTitle {
    pub fn typed(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            ..Self::default()
        }
    }
}

/// Returns the books of an export, or `None` if `text` does not begin with a header or a row of
/// one.
pub(super) fn read_export(text: &str) -> Option<impl Iterator<Item = ListedTitle>> {
    // A spreadsheet or a chat can put these lines around the rows.
    let is_wrapper = |line: &str| line.starts_with("```") || line.starts_with("sep=");
    let mut text = text.trim_start_matches('\u{feff}').trim_end_matches('`');
    while let Some((first, rest)) = text.split_once(['\n', '\r'])
        && (first.trim().is_empty() || is_wrapper(first))
    {
        text = rest;
    }
    DELIMITERS.into_iter().find_map(|delimiter| {
        let mut reader = ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false);
        let reader = reader.flexible(true).trim(Trim::All);
        let mut rows = reader.from_reader(text.as_bytes()).into_records().flatten();
        let first = rows.next()?;
        let header = Columns::of_header(&first);
        header.or_else(|| Columns::of_row(&first))?;
        let rows = [first].into_iter().chain(rows);
        let rows =
            rows.filter(|row| !row.as_slice().is_empty() && Columns::of_header(row).is_none());
        Some(
            rows.map(move |row| match header.or_else(|| Columns::of_row(&row)) {
                Some(columns) => columns.read(&row),
                None => ListedTitle::typed(&Vec::from_iter(&row).join(", ")),
            }),
        )
    })
}

/// The column in which a row has each field.
#[derive(Clone, Copy)]
struct Columns {
    title: usize,
    author: Option<usize>,
    isbns: [Option<usize>; 2],
    date_read: Option<usize>,
    shelf: Option<usize>,
}

impl Columns {
    fn of_header(row: &StringRecord) -> Option<Self> {
        let column = |names: &[&str]| {
            let is_named = |field: &str| names.iter().any(|name| name.eq_ignore_ascii_case(field));
            row.iter().position(is_named)
        };
        let columns = Self {
            title: column(&["title", "book title"])?,
            author: column(&["author", "authors", "primary author"]),
            isbns: [
                column(&["isbn13", "isbn 13"]),
                column(&["isbn", "isbn/uid"]),
            ],
            date_read: column(&["date read", "last date read", "date finished"]),
            shelf: column(&["exclusive shelf", "read status"]),
        };
        (columns.author.is_some() || columns.isbns != [None, None]).then_some(columns)
    }

    /// Recognizes a row that came without its header.
    fn of_row(row: &StringRecord) -> Option<Self> {
        if STORYGRAPH_STATUSES.contains(&row.get(5)?) {
            return Some(Self {
                title: 0,
                author: Some(1),
                isbns: [Some(3), None],
                date_read: Some(7),
                shelf: Some(5),
            });
        }
        row[0].parse::<u64>().ok()?;
        // Goodreads has exports with and without an average rating. In both, the date read stands
        // before the date added, which every row has.
        let is_date = |field: &str| {
            field
                .split(['/', '-', '.'])
                .flat_map(str::parse::<u16>)
                .count()
                == 3
        };
        let date_added = [15, 14]
            .into_iter()
            .find(|at| row.get(*at).is_some_and(is_date))?;
        Some(Self {
            title: 1,
            author: Some(2),
            isbns: [Some(6), Some(5)],
            date_read: Some(date_added - 1),
            shelf: Some(date_added + 3),
        })
    }

    fn read(self, row: &StringRecord) -> ListedTitle {
        // Goodreads writes ="0141439580", so that a spreadsheet keeps the leading zero.
        let isbn = |field: &str| field.trim_matches(['=', '"']).to_owned();
        let field = |at: Option<usize>| row.get(at?).filter(|field| !field.is_empty());
        let whole_title = field(Some(self.title)).unwrap_or_default();
        let title = without_series(whole_title);
        // A library often credits fewer people than a catalogue does.
        let first_author = field(self.author).and_then(|names| names.split(',').next());
        let isbns = self.isbns.into_iter().filter_map(field).map(isbn);
        let line = |title: &str| {
            first_author.map_or(title.to_owned(), |author| format!("{title} by {author}"))
        };
        ListedTitle {
            text: line(title),
            text_with_series: (title != whole_title).then(|| line(whole_title)),
            isbns: isbns.filter(|isbn| !isbn.is_empty()).collect(),
            date_read: field(self.date_read).map(String::from),
            shelf: field(self.shelf).map(String::from),
        }
    }
}

/// Removes the "(Series, #2)" with which Goodreads ends a title, because a library may know that
/// series by another name.
fn without_series(title: &str) -> &str {
    match title.rsplit_once(" (") {
        Some((own, series)) if series.contains('#') && series.ends_with(')') => own,
        _ => title,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GOODREADS_HEADER: &str = "Book Id,Title,Author,Author l-f,Additional Authors,ISBN,ISBN13,\
        My Rating,Average Rating,Publisher,Binding,Number of Pages,Year Published,\
        Original Publication Year,Date Read,Date Added,Bookshelves,Bookshelves with positions,\
        Exclusive Shelf,My Review,Spoiler,Private Notes,Read Count,Owned Copies\n";
    const GOODREADS_ROWS: &str = "7,\"Oz, the Land (Oz, #2)\",L. Frank Baum,\"Baum, L. Frank\",,\
        \"=\"\"0688054390\"\"\",=\"9780688054397\",4,3.81,Harper,Paperback,294,1985,1904,2024/05/17,\
        2023/01/02,,,read,\"Fun.\nTitle, \"\"Author\"\"\",,,1,0\n\
        8,Emma,Jane Austen,\"Austen, Jane\",,=\"\",=\"\",0,4.05,,,,2003,1815,,2023/01/03,to-read,\
        to-read (#1),to-read,,,,0,0\n";

    fn read(text: &str) -> Vec<(String, Vec<String>, Option<String>)> {
        let rows = read_export(text).unwrap();
        rows.map(|row| (row.text, row.isbns, row.date_read))
            .collect()
    }

    fn saved_with(delimiter: u8, text: &str) -> String {
        let mut reader = ReaderBuilder::new();
        let mut writer = csv::WriterBuilder::new();
        let mut writer = writer.delimiter(delimiter).from_writer(Vec::new());
        for row in reader
            .has_headers(false)
            .from_reader(text.as_bytes())
            .records()
        {
            writer.write_record(&row.unwrap()).unwrap();
        }
        String::from_utf8(writer.into_inner().unwrap()).unwrap()
    }

    #[test]
    fn a_goodreads_export_reads_the_same_however_it_was_saved() {
        let whole = format!("{GOODREADS_HEADER}{GOODREADS_ROWS}");
        let expected = vec![
            (
                "Oz, the Land by L. Frank Baum".to_owned(),
                vec!["9780688054397".to_owned(), "0688054390".to_owned()],
                Some("2024/05/17".to_owned()),
            ),
            ("Emma by Jane Austen".to_owned(), vec![], None),
        ];
        for text in [
            whole.clone(),
            GOODREADS_ROWS.to_owned(),
            GOODREADS_ROWS.replace(",3.81,", ",").replace(",4.05,", ","),
            format!("\u{feff}{}\r\n\r\n,,,\r\n", whole.replace('\n', "\r\n")),
            whole.replace('\n', "\r"),
            format!("```csv\n{whole}```"),
            format!("sep=;\n{}", saved_with(b';', &whole)),
            saved_with(b';', GOODREADS_ROWS),
            saved_with(b'\t', &whole),
        ] {
            assert_eq!(read(&text), expected, "{text}");
            let shelves = read_export(&text).unwrap().filter_map(|row| row.shelf);
            assert_eq!(Vec::from_iter(shelves), ["read", "to-read"], "{text}");
        }
    }

    #[test]
    fn a_storygraph_export_reads_with_or_without_its_header() {
        let header =
            "Title,Authors,Contributors,ISBN/UID,Format,Read Status,Date Added,Last Date Read\n";
        let row = "Good Omens,\"Terry Pratchett, Neil Gaiman\",,9780060853983,audio,read,2021/03/01,2021/04/02";
        let expected = [(
            "Good Omens by Terry Pratchett".to_owned(),
            vec!["9780060853983".to_owned()],
            Some("2021/04/02".to_owned()),
        )];
        assert_eq!(read(&format!("{header}{row}")), expected);
        assert_eq!(read(row), expected);
    }

    #[test]
    fn a_typed_list_is_no_export() {
        for text in [
            "Hobbit, The\nEmma",
            "1984, George Orwell",
            "Title\nEmma",
            "",
        ] {
            assert!(read_export(text).is_none(), "{text}");
        }
    }
}
