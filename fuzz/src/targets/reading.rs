//! A reader's saved place, and searching a book.
//!
//! The first line is both a saved place and a query. The rest is the book.

use audiobookshelf_mcp::reading::{EbookPosition, Query, Spelling};

pub(crate) fn check(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let (typed, text) = input.split_once('\n').unwrap_or((&input, ""));
    if let Some(position) = EbookPosition::parse(typed) {
        let saved = EbookPosition::saved_form(&position.location).unwrap();
        let reread = EbookPosition::parse(&saved).unwrap();
        assert_eq!(reread.location, position.location);
    }
    let Ok(query) = Query::new(typed) else {
        return;
    };
    for spelling in [Spelling::Edited, Spelling::Transcribed] {
        let matches = query.find(text, spelling).matches;
        assert!(matches.iter().all(|found| !text[found.clone()].is_empty()));
        assert!(matches.is_sorted_by(|earlier, later| earlier.end <= later.start));
        assert!(!query.find(typed, spelling).matches.is_empty());
    }
}
