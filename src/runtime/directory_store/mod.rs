//! The store in a directory that several processes share. WASI has no file locks, so every change
//! is one `rename` or `unlink` of a name that only one contender can find.
//!
//! ```text
//! <partition>/<name>.<revision>           a value, never changed once written
//! <partition>/<name>/<revision>.<expiry>  the head: an empty file that says which value is current
//! ```
//!
//! To insert is to rename a prepared directory to `<name>`, which fails if that holds a head. To
//! replace is to rename the head, and to take is to unlink it. A crash leaves at most files that
//! no head names, and the sweep removes those.

mod failure;
mod head;
mod sweep;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use async_trait::async_trait;
use jiff::Timestamp;

use self::failure::{explain, is_occupied, while_filling};
use self::head::Head;
use crate::ports::{Clock, Entry, Key, MAX_VALUE_BYTES, Random, Store, StoreError};

const HOW_TO_GIVE_STATE: &str = "Give it a writable directory: set MCP_STATE_DIR for the audiobookshelf-mcp \
    program, or make one with mkdir -m 700 and preopen it as /state in another host (for wasmtime, \
    --dir DIRECTORY::/state).";

/// An attempt fails only because another process got its change in.
const MAX_ATTEMPTS: usize = 1000;

pub struct DirectoryStore {
    root: PathBuf,
    clock: Rc<dyn Clock>,
    random: Rc<dyn Random>,
}

/// The files of one key.
struct Slot {
    partition: PathBuf,
    name: String,
}

impl Slot {
    fn directory(&self) -> PathBuf {
        self.partition.join(&self.name)
    }

    fn head_file(&self, head: &Head) -> PathBuf {
        self.directory().join(head.file_name())
    }

    fn value_file(&self, head: &Head) -> PathBuf {
        self.partition
            .join(format!("{}.{}", self.name, head.revision))
    }

    fn write_value(&self, head: &Head, value: &[u8]) -> io::Result<()> {
        if value.len() > MAX_VALUE_BYTES {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let mut file =
            attempt(
                || match unless_missing(File::create_new(self.value_file(head)))? {
                    Some(file) => Ok(Some(file)),
                    // The partition is new, or was swept away while it was empty.
                    None => fs::create_dir_all(&self.partition)
                        .and_then(|()| self.partition.parent().map_or(Ok(()), sync))
                        .map(|()| None),
                },
            )?;
        let written = file.write_all(value).and_then(|()| file.sync_all());
        written
            .map_err(while_filling)
            .inspect_err(|_| drop(fs::remove_file(self.value_file(head))))
    }

    /// Unlinks `head`, and says whether this call was the one that did.
    fn remove(&self, head: &Head) -> io::Result<bool> {
        let did_remove = unless_missing(fs::remove_file(self.head_file(head)))?.is_some();
        if did_remove {
            // The value goes last: after a crash, it is what leads the sweep here.
            let _ = fs::remove_dir(self.directory());
            let _ = fs::remove_file(self.value_file(head));
        }
        Ok(did_remove)
    }
}

impl DirectoryStore {
    pub fn new(root: impl Into<PathBuf>, clock: Rc<dyn Clock>, random: Rc<dyn Random>) -> Self {
        Self {
            root: root.into(),
            clock,
            random,
        }
    }

    fn with_slot<T>(
        &self,
        key: &Key,
        operation: impl FnOnce(&Slot) -> io::Result<T>,
    ) -> Result<T, StoreError> {
        if !self.root.is_dir() {
            return Err(StoreError::Missing(HOW_TO_GIVE_STATE));
        }
        key.check()?;
        let slot = Slot {
            partition: self.root.join(&key.partition),
            name: key.name.clone(),
        };
        operation(&slot).map_err(|error| explain(&error))
    }

    fn new_head(&self, expires: Option<Timestamp>) -> Head {
        Head {
            revision: self.random.id(),
            expires,
        }
    }

    fn live_head(&self, slot: &Slot) -> io::Result<Option<Head>> {
        Ok(Head::read(&slot.directory())?.filter(|head| head.is_live(self.clock.now())))
    }

    fn read(&self, slot: &Slot) -> io::Result<Option<(Head, Vec<u8>)>> {
        attempt(|| match self.live_head(slot)? {
            None => Ok(Some(None)),
            Some(head) => {
                Ok(unless_missing(fs::read(slot.value_file(&head)))?
                    .map(|value| Some((head, value))))
            }
        })
    }

    /// Makes `head` the first head of `slot`, unless that has a live one.
    fn publish(&self, slot: &Slot, head: &Head, prepared: &Path) -> io::Result<bool> {
        fs::create_dir(prepared)?;
        File::create_new(prepared.join(head.file_name()))?;
        sync(prepared)?;
        attempt(|| match fs::rename(prepared, slot.directory()) {
            Ok(()) => Ok(Some(true)),
            Err(error) if !is_occupied(&error) => Err(error),
            Err(_) => match Head::read(&slot.directory())? {
                Some(other) if other.is_live(self.clock.now()) => Ok(Some(false)),
                Some(expired) => slot.remove(&expired).map(|_| None),
                None => Ok(None),
            },
        })
    }
}

#[async_trait(?Send)]
impl Store for DirectoryStore {
    async fn get(&self, key: &Key) -> Result<Option<Entry>, StoreError> {
        let current = self.with_slot(key, |slot| self.read(slot))?;
        Ok(current.map(|(head, value)| Entry {
            value,
            revision: head.revision,
        }))
    }

    async fn insert(
        &self,
        key: &Key,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        self.with_slot(key, |slot| {
            if self.live_head(slot)?.is_some() {
                return Ok(None);
            }
            let head = self.new_head(expires);
            slot.write_value(&head, value)?;
            let prepared = slot.value_file(&head).with_added_extension("new");
            let published = self.publish(slot, &head, &prepared);
            if !matches!(published, Ok(true)) {
                let _ = fs::remove_dir_all(prepared);
                let _ = fs::remove_file(slot.value_file(&head));
                return published.map(|_| None);
            }
            sync(&slot.partition)?;
            Ok(Some(head.revision))
        })
    }

    async fn replace(
        &self,
        key: &Key,
        revision: &str,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        self.with_slot(key, |slot| {
            let Some(old) = self
                .live_head(slot)?
                .filter(|head| head.revision == revision)
            else {
                return Ok(None);
            };
            let new = self.new_head(expires);
            slot.write_value(&new, value)?;
            sync(&slot.partition)?;
            let renamed = unless_missing(fs::rename(slot.head_file(&old), slot.head_file(&new)));
            if !matches!(renamed, Ok(Some(()))) {
                let _ = fs::remove_file(slot.value_file(&new));
                return renamed.map(|_| None);
            }
            sync(&slot.directory())?;
            let _ = fs::remove_file(slot.value_file(&old));
            Ok(Some(new.revision))
        })
    }

    async fn take(&self, key: &Key) -> Result<Option<Vec<u8>>, StoreError> {
        self.with_slot(key, |slot| {
            attempt(|| match self.read(slot)? {
                None => Ok(Some(None)),
                Some((head, value)) if slot.remove(&head)? => {
                    sync(&slot.partition).map(|()| Some(Some(value)))
                }
                Some(_) => Ok(None),
            })
        })
    }

    async fn list(
        &self,
        partition: &str,
        prefix: &str,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        self.with_slot(&Key::new(partition, "any"), |Slot { partition, .. }| {
            let mut live = Vec::new();
            for name in names_in(partition)? {
                if live.len() < limit
                    && !name.contains('.')
                    && name.starts_with(prefix)
                    && name.as_str() > after
                {
                    let slot = Slot {
                        partition: partition.clone(),
                        name,
                    };
                    live.extend(self.live_head(&slot)?.map(|_| slot.name));
                }
            }
            Ok(live)
        })
    }
}

/// Repeats `step` for as long as it returns `None`.
fn attempt<T>(mut step: impl FnMut() -> io::Result<Option<T>>) -> io::Result<T> {
    let outcome = (0..MAX_ATTEMPTS).find_map(|_| step().transpose());
    outcome.unwrap_or_else(|| Err(io::Error::other("a record is damaged, or keeps changing")))
}

fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Sorted. A directory that is not there, or goes while it is read, has none.
fn names_in(directory: &Path) -> io::Result<Vec<String>> {
    let names = fs::read_dir(directory).and_then(|entries| {
        entries
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
            .collect::<io::Result<Vec<_>>>()
    });
    let mut names = unless_missing(names)?.unwrap_or_default();
    names.sort();
    Ok(names)
}

fn sync(directory: &Path) -> io::Result<()> {
    unless_missing(File::open(directory).and_then(|directory| directory.sync_all())).map(drop)
}
