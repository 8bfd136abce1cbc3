//! Names and titles: pasted lines, queries, joined credits and sequences, through a real index.
//!
//! The first line is what someone typed. Each other is a book: `title¦authors¦subtitle¦series`.

use std::rc::Rc;

use audiobookshelf_mcp::abs::records::User;
use audiobookshelf_mcp::abs::{Client, Id};
use audiobookshelf_mcp::auth::ApiKey;
use audiobookshelf_mcp::config::Secret;
use audiobookshelf_mcp::library::{
    Book, BookMatches, Facet, Index, IndexBudget, Indexer, Medium, NameKind, NameMatch, Query,
    Resolution, Terms, duplicates, match_titles, nearest, resolve, resolve_books, series_progress,
};
use audiobookshelf_mcp::strings::clip;
use audiobookshelf_mcp::testing::TestPorts;
use futures_executor::block_on;
use http::Response;
use serde_json::{Value, json};

use crate::world::{API_KEY, config};

const MAX_BOOKS: usize = 8;
/// As `check_owned` allows.
const MAX_TYPED_CHARS: usize = 300;

pub(crate) fn check(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let mut lines = input.lines().map(str::trim).filter(|line| !line.is_empty());
    let typed = &clip(lines.next().unwrap_or("Emma"), MAX_TYPED_CHARS);
    let index = index_of(lines.take(MAX_BOOKS).enumerate().map(item).collect());
    let books: Vec<_> = index.books().collect();

    let titles: Vec<_> = books.iter().map(|book| book.title()).collect();
    let matches = &match_titles(&[typed], index.books(), 3)[0];
    let sure = matches.iter().filter(|found| found.doubt.is_none()).count();
    assert!(matches.len() <= 3 && (sure == 0 || sure == matches.len()));
    assert!(sure > 0 || !titles.contains(&typed.as_str()));
    let found = &resolve_books(&[typed], &books, NameMatch::Exact, Medium::Audio)[0];
    assert!(!matches!(found, BookMatches::Unknown(_)) || !titles.contains(&typed.as_str()));
    assert!(nearest(typed, &titles, |title| title, 3).len() <= 3);

    let (query, terms) = (Query::new(typed), Terms::new(typed));
    for book in &books {
        query.rank(book.title(), book.title_words(), book.other_words());
        terms.are_in(book.title_words());
        assert_found_by_its_own_names(*book);
    }
    let mut copies = Vec::from_iter(duplicates(&books).into_iter().flatten().map(Book::id));
    copies.sort_unstable();
    assert!(copies.is_sorted_by(|a, b| a < b), "{copies:?}");

    let user = User::default();
    for series in series_progress(index.books(), &user.progress_index()) {
        assert!(series.next().is_some(), "nothing has been heard");
        let gaps = series.gaps();
        assert!(gaps.iter().all(|gap| !gap.is_empty()), "{gaps:?}");
        assert!(gaps.is_sorted_by(|a, b| a.end() < b.start()), "{gaps:?}");
    }
}

fn assert_found_by_its_own_names(book: Book) {
    for name in book.names(Facet::Authors).chain([book.title()]) {
        if name.contains(char::is_alphanumeric) {
            for kind in [NameKind::Person, NameKind::Series, NameKind::Genre] {
                let found = resolve(kind, name, [name], |name| name, NameMatch::Exact);
                assert!(matches!(found, Resolution::Found(_)), "{name:?}");
            }
            assert!(Query::new(name).rank_name(name).is_some(), "{name:?}");
        }
    }
}

fn item((id, line): (usize, &str)) -> Value {
    let names = ["title", "authorName", "subtitle", "seriesName", "isbn"];
    let metadata = Value::from_iter(names.into_iter().zip(line.split('¦')));
    let media = json!({"metadata": metadata, "duration": 3600});
    json!({"id": id.to_string(), "libraryId": "library", "mediaType": "book", "media": media})
}

fn index_of(items: Vec<Value>) -> Index {
    let test = TestPorts::new(move |request| {
        let address = request.uri().to_string();
        let body = match items.last() {
            _ if !address.contains("/items") => json!({"genres": [], "narrators": []}),
            Some(newest) if address.contains("desc=") => {
                json!({"total": items.len(), "results": [newest]})
            }
            _ => json!({"results": items}),
        };
        Ok(Response::new(body.to_string().into()))
    });
    let key = Rc::new(ApiKey(Secret::new(API_KEY)));
    let abs = Client::new(test.ports.clone(), config().upstream.unwrap(), key);
    let budget = IndexBudget::default();
    let indexer = Indexer::new(&abs, &test.ports, &|_, _, _| {}, &budget);
    let user =
        r#"{"id": "u", "permissions": {"accessAllTags": true, "accessExplicitContent": true}}"#;
    let user: User = serde_json::from_str(user).unwrap();
    block_on(indexer.index(&user, &Id::parse("library").unwrap())).unwrap()
}
