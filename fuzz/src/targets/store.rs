//! What is read back from the store: the index's tables, records, a Durable Object's messages, and
//! the names in a directory.
//!
//! Each gets the whole input.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use audiobookshelf_mcp::library::{Table, Writer};
use audiobookshelf_mcp::narration::{Job, Recording, UserDocuments};
use audiobookshelf_mcp::ports::{Key, Store};
use audiobookshelf_mcp::runtime::directory_store::DirectoryStore;
use audiobookshelf_mcp::storage::Record;
use audiobookshelf_mcp::testing::{CountingRandom, TestClock, TestPorts};
use futures_executor::block_on;
use jiff::Timestamp;
use serde_json::Value;

use crate::remote;
use crate::world::first_line;

const SEPARATORS: [char; 2] = ['\u{1e}', '\u{1f}'];
const MAX_NAMES: usize = 4;

pub(crate) fn check(input: &[u8]) {
    let text = &*String::from_utf8_lossy(input);
    table(text);
    record::<UserDocuments>(input);
    record::<Job>(input);
    record::<Recording>(input);
    message(input);
    // Files are slow, so only some inputs make any.
    if let Some(names) = text.strip_prefix("names\n") {
        directory(names);
    }
}

fn table(text: &str) {
    if let Some(table) = Table::parse(text.into(), 2) {
        let fields = table.rows().flat_map(|row| [row.text(0), row.text(1)]);
        assert_eq!(String::from_iter(fields.flat_map(|f| [f, "\u{1f}"])), text);
    }
    let mut writer = Writer::default();
    for line in text.lines() {
        writer.text(line).list(line.split(','));
    }
    let table = Table::parse(writer.finish(2).text().into(), 2).unwrap();
    assert_eq!(table.rows().count(), text.lines().count());
    for (row, line) in table.rows().zip(text.lines()) {
        let line = line.replace(SEPARATORS, "");
        assert_eq!(row.text(0), line);
        assert!(row.list(1).eq(line.split(',')), "{line:?}");
    }
}

/// What can be read can be written and read again. What cannot is left in place.
fn record<R: Record>(bytes: &[u8]) {
    let store = TestPorts::new(|_| unreachable!()).ports.store;
    let key = Key::new("partition", "record");
    block_on(store.insert(&key, bytes, None)).unwrap();
    match block_on(store.take_record::<R>(&key)) {
        Ok(record) => {
            let record = record.unwrap();
            block_on(store.insert_record(&key, &record, None)).unwrap();
            let again = block_on(store.take_record::<R>(&key)).unwrap();
            let json = |record: &R| serde_json::to_value(record).unwrap();
            assert_eq!(json(&again.unwrap()), json(&record));
        }
        Err(_) => assert_eq!(block_on(store.get(&key)).unwrap().unwrap().value, bytes),
    }
}

fn message(bytes: &[u8]) {
    let store = TestPorts::new(|_| unreachable!()).ports.store;
    let reply = block_on(remote::answer(&*store, bytes));
    let outcome: Result<Value, String> = serde_json::from_slice(first_line(&reply).0).unwrap();
    assert!(outcome.is_err() || bytes.contains(&b'\n'));
}

/// Each line is tried as a key, and as a stray file beside a record and among the heads of another.
fn directory(names: &str) {
    let root = tempfile::tempdir().unwrap();
    let clock = Rc::new(TestClock::at(Timestamp::MAX));
    let store = DirectoryStore::new(root.path(), clock, Rc::new(CountingRandom::default()));
    let kept = Key::new("p", "kept");
    block_on(store.insert(&kept, b"value", None)).unwrap();
    fs::create_dir(root.path().join("p/other")).unwrap();
    let mut foreign: Vec<PathBuf> = Vec::new();
    for name in names.lines().take(MAX_NAMES) {
        if Key::new("p", name).check().is_ok() {
            assert!(is_file_name(name) && name == name.to_lowercase(), "{name}");
        }
        if !is_file_name(name) {
            continue;
        }
        let _ = fs::File::create_new(root.path().join("p/other").join(name));
        let stray = root.path().join("p").join(name);
        // The store's own names hold a revision of 32 digits.
        if fs::File::create_new(&stray).is_ok() && name.len() < 32 {
            foreign.push(stray);
        }
    }
    drop(block_on(store.get(&Key::new("p", "other"))));
    store.sweep(Duration::ZERO);
    assert_eq!(block_on(store.get(&kept)).unwrap().unwrap().value, b"value");
    assert!(foreign.iter().all(|path| path.exists()), "{foreign:?}");
    drop(block_on(store.list("p", "", "", 10)));
}

/// It names a file in a directory, and nothing outside.
fn is_file_name(name: &str) -> bool {
    Path::new(name).file_name().is_some_and(|own| own == name)
}
