//! A state directory from the outside, as `docs/development/records.md` lays it out.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::{SignedDuration, Timestamp};

pub(crate) struct Record {
    pub name: String,
    pub head: PathBuf,
    pub value: PathBuf,
}

impl Record {
    pub(crate) fn bytes(&self) -> Vec<u8> {
        fs::read(&self.value).unwrap_or_else(|error| panic!("{}: {error}", self.value.display()))
    }
}

/// Every file and directory below `directory`, sorted, each directory before what it holds.
pub(crate) fn tree(directory: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            paths.extend(tree(&entry.path()));
        }
        paths.push(entry.path());
    }
    paths.sort();
    paths
}

/// Those that have a head, expired or not.
pub(crate) fn records(state: &Path) -> Vec<Record> {
    let record = |head: PathBuf| {
        let parts = Vec::from_iter(
            head.strip_prefix(state)
                .ok()?
                .iter()
                .flat_map(|part| part.to_str()),
        );
        let [partition, name, file] = parts[..] else {
            return None;
        };
        let value = state.join(format!("{partition}/{name}.{}", file.split_once('.')?.0));
        let name = name.to_owned();
        (!name.contains('.')).then_some(Record { name, head, value })
    };
    tree(state).into_iter().filter_map(record).collect()
}

pub(crate) fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for path in tree(from) {
        let copy = to.join(path.strip_prefix(from).unwrap());
        if path.is_dir() {
            fs::create_dir(copy).unwrap();
        } else {
            fs::copy(path, copy).unwrap();
        }
    }
}

/// Moves every expiry, and every time in a value, by whole seconds, which changes no length. To a
/// server that is the same as moving its clock the other way. A sweep is then due.
pub(crate) fn shift(state: &Path, seconds: i64) {
    for record in records(state) {
        if let Ok(text) = String::from_utf8(record.bytes()) {
            let shifted = text
                .split('"')
                .map(|piece| match piece.parse::<Timestamp>() {
                    Ok(time) if time.to_string() == piece => {
                        (time + SignedDuration::from_secs(seconds)).to_string()
                    }
                    _ => piece.into(),
                });
            fs::write(&record.value, Vec::from_iter(shifted).join("\"")).unwrap();
        }
        let expiry = record.head.extension().unwrap().to_string_lossy();
        if let Ok(milliseconds) = expiry.parse::<i64>() {
            let expiry = (milliseconds + seconds * 1000).to_string();
            fs::rename(&record.head, record.head.with_extension(expiry)).unwrap();
        }
    }
    let long_ago = SystemTime::now() - Duration::from_secs(24 * 60 * 60);
    for path in tree(state) {
        File::open(path).unwrap().set_modified(long_ago).unwrap();
    }
}
