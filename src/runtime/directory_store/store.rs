//! The store's operations on the files of one key.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use async_trait::async_trait;
use jiff::Timestamp;

use super::files::{ignore_not_found, names_in, retry, sync};
use super::head::Head;
use super::io_errors::{as_write_error, explain, is_not_empty};
use crate::ports::{Clock, Entry, Key, MAX_VALUE_BYTES, Random, Store, StoreError};

const HOW_TO_GIVE_STATE: &str = "Give it a writable directory: set MCP_STATE_DIR for the audiobookshelf-mcp \
    program, or make one with mkdir -m 700 and preopen it as /state in another host (for wasmtime, \
    --dir DIRECTORY::/state).";

pub struct DirectoryStore {
    pub(super) root: PathBuf,
    pub(super) clock: Rc<dyn Clock>,
    random: Rc<dyn Random>,
}

/// The files of one key.
pub(super) struct KeyFiles {
    pub(super) partition: PathBuf,
    pub(super) name: String,
    /// A sync blocks the whole instance, and a cache needs none.
    is_durable: bool,
}

impl KeyFiles {
    pub(super) fn new(root: &Path, key: &Key) -> Self {
        Self {
            partition: root.join(&key.partition),
            name: key.name.clone(),
            is_durable: !key.is_in_cache(),
        }
    }

    fn sync(&self, directory: &Path) -> io::Result<()> {
        if self.is_durable {
            sync(directory)
        } else {
            Ok(())
        }
    }

    pub(super) fn directory(&self) -> PathBuf {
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
            retry(
                || match ignore_not_found(File::create_new(self.value_file(head)))? {
                    Some(file) => Ok(Some(file)),
                    // The partition is new, or was swept away while it was empty.
                    None => fs::create_dir_all(&self.partition)
                        .and_then(|()| {
                            self.partition
                                .parent()
                                .map_or(Ok(()), |root| self.sync(root))
                        })
                        .map(|()| None),
                },
            )?;
        let mut written = file.write_all(value);
        if self.is_durable {
            written = written.and_then(|()| file.sync_all());
        }
        written
            .map_err(as_write_error)
            .inspect_err(|_| drop(fs::remove_file(self.value_file(head))))
    }

    /// Unlinks `head`, and says whether this call was the one that did.
    pub(super) fn remove(&self, head: &Head) -> io::Result<bool> {
        let did_remove = ignore_not_found(fs::remove_file(self.head_file(head)))?.is_some();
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

    fn with_files<T>(
        &self,
        key: &Key,
        operation: impl FnOnce(&KeyFiles) -> io::Result<T>,
    ) -> Result<T, StoreError> {
        if !self.root.is_dir() {
            return Err(StoreError::Missing(HOW_TO_GIVE_STATE));
        }
        key.check()?;
        operation(&KeyFiles::new(&self.root, key)).map_err(|error| explain(&error))
    }

    fn new_head(&self, expires: Option<Timestamp>) -> Head {
        Head {
            revision: self.random.id(),
            expires,
        }
    }

    fn live_head(&self, files: &KeyFiles) -> io::Result<Option<Head>> {
        Ok(Head::read(&files.directory())?.filter(|head| head.is_live(self.clock.now())))
    }

    fn read(&self, files: &KeyFiles) -> io::Result<Option<(Head, Vec<u8>)>> {
        retry(|| match self.live_head(files)? {
            None => Ok(Some(None)),
            Some(head) => match ignore_not_found(fs::read(files.value_file(&head)))? {
                // A power cut can leave a cache's head without its value.
                None if !files.is_durable => files.remove(&head).map(|_| None),
                value => Ok(value.map(|value| Some((head, value)))),
            },
        })
    }

    /// Makes `head` the first head of `files`, unless that has a live one.
    fn publish(&self, files: &KeyFiles, head: &Head, prepared: &Path) -> io::Result<bool> {
        fs::create_dir(prepared)?;
        File::create_new(prepared.join(head.file_name()))?;
        files.sync(prepared)?;
        retry(|| match fs::rename(prepared, files.directory()) {
            Ok(()) => Ok(Some(true)),
            Err(error) if !is_not_empty(&error) => Err(error),
            Err(_) => match Head::read(&files.directory())? {
                Some(other) if other.is_live(self.clock.now()) => Ok(Some(false)),
                Some(expired) => files.remove(&expired).map(|_| None),
                None => Ok(None),
            },
        })
    }
}

#[async_trait(?Send)]
impl Store for DirectoryStore {
    async fn get(&self, key: &Key) -> Result<Option<Entry>, StoreError> {
        let current = self.with_files(key, |files| self.read(files))?;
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
        self.with_files(key, |files| {
            if self.live_head(files)?.is_some() {
                return Ok(None);
            }
            let head = self.new_head(expires);
            files.write_value(&head, value)?;
            let prepared = files.value_file(&head).with_added_extension("new");
            let published = self.publish(files, &head, &prepared);
            if !matches!(published, Ok(true)) {
                let _ = fs::remove_dir_all(prepared);
                let _ = fs::remove_file(files.value_file(&head));
                return published.map(|_| None);
            }
            files.sync(&files.partition)?;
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
        self.with_files(key, |files| {
            let Some(old) = self
                .live_head(files)?
                .filter(|head| head.revision == revision)
            else {
                return Ok(None);
            };
            let new = self.new_head(expires);
            files.write_value(&new, value)?;
            files.sync(&files.partition)?;
            let renamed =
                ignore_not_found(fs::rename(files.head_file(&old), files.head_file(&new)));
            if !matches!(renamed, Ok(Some(()))) {
                let _ = fs::remove_file(files.value_file(&new));
                return renamed.map(|_| None);
            }
            files.sync(&files.directory())?;
            let _ = fs::remove_file(files.value_file(&old));
            Ok(Some(new.revision))
        })
    }

    async fn take(&self, key: &Key) -> Result<Option<Vec<u8>>, StoreError> {
        self.with_files(key, |files| {
            retry(|| match self.read(files)? {
                None => Ok(Some(None)),
                Some((head, value)) if files.remove(&head)? => {
                    files.sync(&files.partition).map(|()| Some(Some(value)))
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
        self.with_files(&Key::new(partition, "any"), |any| {
            let mut live = Vec::new();
            for name in names_in(&any.partition)? {
                if live.len() < limit
                    && !name.contains('.')
                    && name.starts_with(prefix)
                    && name.as_str() > after
                {
                    let files = KeyFiles::new(&self.root, &Key::new(partition, name));
                    live.extend(self.live_head(&files)?.map(|_| files.name));
                }
            }
            Ok(live)
        })
    }
}

#[cfg(test)]
mod tests {
    use futures_executor::block_on;

    use super::*;
    use crate::testing::{CountingRandom, TestClock};

    #[test]
    fn a_head_without_its_value_is_absent_in_a_cache_and_damage_elsewhere() {
        let root = tempfile::tempdir().unwrap();
        let clock = Rc::new(TestClock::at(Timestamp::UNIX_EPOCH));
        let store = DirectoryStore::new(root.path(), clock, Rc::new(CountingRandom::default()));
        let without_value = |key: Key| {
            let revision = block_on(store.insert(&key, b"1", None)).unwrap().unwrap();
            let file = format!("{}/{}.{revision}", key.partition, key.name);
            fs::remove_file(root.path().join(file)).unwrap();
            block_on(store.get(&key))
        };
        assert_eq!(without_value(Key::in_cache("a", "b")), Ok(None));
        assert!(without_value(Key::new("a", "b")).is_err());
    }
}
