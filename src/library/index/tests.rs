//! The index against a scripted library, where time and the number of requests are inputs.

mod limits;
mod revalidation;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use futures_executor::block_on;
use http::header::{ETAG, IF_NONE_MATCH};
use http::{Request, Response};
use jiff::Timestamp;
use serde_json::{Value, json};
use sha1::{Digest, Sha1};

use super::cache::{Cached, Keep};
use super::*;
use crate::abs::lenient::parse;
use crate::abs::{Client, Id};
use crate::auth::ApiKey;
use crate::config::Config;
use crate::error::{Code, Result};
use crate::library::KnownNames;
use crate::outbound::header_text;
use crate::ports::Body;
use crate::testing::TestPorts;

/// An index of books with this metadata, whose ids count from 0.
pub(crate) fn index_of(metadata: impl IntoIterator<Item = Value>) -> Index {
    let item = |(id, metadata): (usize, Value)| {
        parse(&json!({"id": id.to_string(), "media": {"metadata": metadata}}).to_string()).unwrap()
    };
    let items: Vec<_> = metadata.into_iter().enumerate().map(item).collect();
    let page = Cached {
        table: book::tables(&items, &KnownNames::default()).0,
        read_at: Timestamp::UNIX_EPOCH,
        expires: Timestamp::MAX,
    };
    Index {
        library: Id::default(),
        is_podcasts: false,
        indexed_at: page.read_at,
        pages: vec![Rc::new(page)],
        page_names: Vec::new(),
        keep_words: Keep::InMemory,
    }
}

#[derive(Default)]
struct Library {
    books: RefCell<Vec<usize>>,
    description: RefCell<String>,
    titles: RefCell<HashMap<usize, String>>,
    authors: RefCell<HashMap<usize, String>>,
    /// The pages that were asked for, and those of them that had not changed.
    pages_asked: Cell<usize>,
    pages_unchanged: Cell<usize>,
    /// The oldest book goes when this many pages have been read.
    removal_after: Cell<Option<usize>>,
    /// What the count is short by, as a real one is after an edit of tags.
    uncounted: Cell<usize>,
}

impl Library {
    fn pages_read(&self) -> usize {
        self.pages_asked.get() - self.pages_unchanged.get()
    }

    fn respond(&self, request: &Request<Body>) -> Response<Body> {
        let query = request.uri().query().unwrap_or_default();
        let body = self.answer(query).to_string();
        let hash = BASE64_STANDARD_NO_PAD.encode(Sha1::digest(&body));
        let etag = format!("W/\"{:x}-{hash}\"", body.len());
        let response = Response::builder().header(ETAG, &etag);
        if !header_text(request.headers(), IF_NONE_MATCH).is_some_and(|known| known.contains(&etag))
        {
            return response.body(body.into()).unwrap();
        }
        let is_page = usize::from(query.contains("limit=500"));
        self.pages_unchanged.update(|pages| pages + is_page);
        response.status(304).body(Body::empty()).unwrap()
    }

    fn answer(&self, query: &str) -> Value {
        let number = |name: &str| {
            let mut pairs = url::form_urlencoded::parse(query.as_bytes());
            pairs
                .find(|(key, _)| key == name)
                .map(|(_, value)| value.parse::<usize>().unwrap())
        };
        let Some(limit) = number("limit") else {
            return json!({"genres": [], "narrators": []});
        };
        if limit > 1 {
            if self.removal_after.get() == Some(self.pages_asked.get()) {
                self.books.borrow_mut().remove(0);
            }
            self.pages_asked.update(|pages| pages + 1);
        }
        let mut books = self.books.borrow().clone();
        if number("desc").is_some() {
            books.reverse();
        }
        let page = books
            .iter()
            .skip(limit * number("page").unwrap())
            .take(limit);
        let (titles, authors) = (self.titles.borrow(), self.authors.borrow());
        let item = |id: &usize| {
            let metadata = json!({"title": titles.get(id), "authorName": authors.get(id), "description": *self.description.borrow()});
            json!({"id": id.to_string(), "libraryId": "l", "mediaType": "book", "media": {"tags": ["family"], "metadata": metadata}})
        };
        json!({"results": Vec::from_iter(page.map(item)), "total": books.len() - self.uncounted.get()})
    }
}

struct Scene {
    library: Rc<Library>,
    test: TestPorts,
    user: Value,
}

impl Scene {
    fn with_books(count: usize) -> Self {
        let library = Rc::<Library>::default();
        library.books.borrow_mut().extend(0..count);
        let served = library.clone();
        let user = json!({"id": "u", "username": "ann", "permissions": {"accessAllTags": true, "accessExplicitContent": true}});
        let me = user.to_string();
        let test = TestPorts::new(move |request| {
            Ok(match request.uri().path() {
                "/api/me" => Response::new(me.clone().into()),
                "/api/items/batch/get" => Response::new(r#"{"libraryItems": []}"#.into()),
                _ => served.respond(&request),
            })
        });
        Self {
            library,
            test,
            user,
        }
    }

    fn client(&self) -> Client {
        let settings = [
            ("AUDIOBOOKSHELF_URL", "https://abs.example"),
            ("AUDIOBOOKSHELF_API_KEY", "key"),
        ];
        let config =
            Config::from_vars(settings.map(|(name, value)| (name.into(), value.into()))).unwrap();
        let key = Rc::new(ApiKey(config.api_key.unwrap()));
        Client::new(self.test.ports.clone(), config.upstream.unwrap(), key)
    }

    fn call(&self) -> Result<Catalog> {
        self.call_with(&self.client(), &IndexBudget::default())
    }

    fn call_with(&self, abs: &Client, budget: &IndexBudget) -> Result<Catalog> {
        let ports = &self.test.ports;
        let user = parse(&self.user.to_string()).unwrap();
        let libraries = [Id::parse("l").unwrap()];
        let outcome =
            block_on(Indexer::new(abs, ports, &|_, _, _| {}, budget).catalog(user, &libraries));
        assert!(ports.limits.requests_per_call.is_none() || abs.requests_sent() <= 40);
        outcome
    }

    /// Checks that a call sees exactly the library's books, and gives the pages that it read.
    #[track_caller]
    fn pages_for_a_call(&self) -> usize {
        let before = self.library.pages_read();
        let catalog = self.call().unwrap();
        let ids: Vec<usize> = catalog
            .books()
            .map(|book| book.id().parse().unwrap())
            .collect();
        assert!(ids == *self.library.books.borrow());
        self.library.pages_read() - before
    }
}

fn start_a_new_instance() {
    cache::forget_memory();
    manifest::forget_memory();
}

#[test]
fn any_sequence_of_additions_and_removals_shows_at_once() {
    let scene = Scene::with_books(990);
    let mut random = fastrand::Rng::with_seed(6);
    let mut new_ids = 1000..;
    for _ in 0..30 {
        scene.pages_for_a_call();
        let mut books = scene.library.books.borrow_mut();
        for _ in 0..random.usize(..3) {
            let place = if random.bool() {
                books.len() - 1
            } else {
                random.usize(..books.len())
            };
            books.remove(place);
        }
        books.extend(new_ids.by_ref().take(random.usize(..4)));
        if random.bool() {
            start_a_new_instance();
        }
    }
}

#[test]
fn an_addition_rereads_only_the_last_page() {
    let scene = Scene::with_books(1700);
    assert_eq!(scene.pages_for_a_call(), 4);
    scene.library.books.borrow_mut().push(9999);
    assert_eq!(scene.pages_for_a_call(), 1);
    // The other pages have a new total, which is no reason to read them when they are next checked.
    scene.test.clock.advance(Duration::from_secs(3600));
    scene.library.books.borrow_mut().extend(2000..2400);
    assert_eq!(scene.pages_for_a_call(), 2);
}

#[test]
fn a_removal_rereads_only_its_page_and_those_after_it() {
    let scene = Scene::with_books(1700);
    scene.pages_for_a_call();
    scene.library.books.borrow_mut().remove(1200);
    assert_eq!(scene.pages_for_a_call(), 2);
}

#[test]
fn a_removal_between_two_pages_loses_no_other_book() {
    let scene = Scene::with_books(1200);
    scene.library.removal_after.set(Some(1));
    assert_eq!(scene.pages_for_a_call(), 4);
}

#[test]
fn a_count_that_is_too_low_loses_no_book() {
    let scene = Scene::with_books(1100);
    scene.library.uncounted.set(700);
    assert_eq!(scene.pages_for_a_call(), 3);
}

#[test]
fn at_the_edge_each_call_says_how_far_it_got_and_the_next_goes_on() {
    let mut scene = Scene::with_books(20_100);
    scene.test.ports.limits.requests_per_call = Some(50);
    let error = scene.call().err().unwrap();
    assert_eq!(error.code, Code::IndexIncomplete);
    assert!(error.message.contains("16500 of 20100"), "{error}");
    start_a_new_instance();
    assert_eq!(scene.pages_for_a_call(), 8);
}

#[test]
fn descriptions_larger_than_one_stored_value_come_back_whole() {
    let scene = Scene::with_books(499);
    *scene.library.description.borrow_mut() = "word ".repeat(800) + "end";
    scene.pages_for_a_call();
    start_a_new_instance();
    let catalog = scene.call().unwrap();
    let found = block_on(catalog.books_whose_words(|words| words.ends_with("end")));
    assert_eq!((found.unwrap().len(), scene.library.pages_read()), (499, 1));
}
