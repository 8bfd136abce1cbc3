//! Removes expired records, and what a crash left behind. It touches only files whose names this
//! store could have made, since the operator may keep others in the same directory.

use std::fs;
use std::io;
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;

use super::files::names_in;
use super::head::Head;
use super::io_errors::{as_write_error, is_disk_full};
use super::store::{DirectoryStore, KeyFiles};
use crate::ports::Key;
use crate::storage::is_random_id;

const INTERVAL: Duration = Duration::from_secs(10 * 60);
/// A younger file that no head names may belong to a write in progress.
const ORPHAN_AGE: Duration = Duration::from_secs(60 * 60);
/// This file holds the name of the last partition swept, or nothing once all have been.
const MARKER: &str = ".swept";

impl DirectoryStore {
    /// Sweeps for about `budget` if a sweep is due, and returns whether one is unfinished.
    pub fn sweep(&self, budget: Duration) -> bool {
        let marker = self.root.join(MARKER);
        let resume_after = fs::read_to_string(&marker).unwrap_or_default();
        if resume_after.is_empty() && self.age(&marker).is_some_and(|age| age < INTERVAL) {
            return false;
        }
        let mark = |name: &str| fs::write(&marker, name).map_err(as_write_error);
        if resume_after.is_empty() && mark("").is_err_and(|error| !is_disk_full(&error)) {
            // Nothing could be removed either.
            return false;
        }
        let deadline = self.clock.after(budget);
        for name in names_in(&self.root).unwrap_or_default() {
            if name > resume_after && !name.contains('.') {
                // What cannot be removed now is tried again next time.
                let _ = self.sweep_partition(&name);
                // On a full disk the place cannot be kept, and the rest may hold what frees space.
                if self.clock.now() >= deadline && mark(&name).is_ok() {
                    return true;
                }
            }
        }
        let _ = mark("");
        false
    }

    fn sweep_partition(&self, partition_name: &str) -> io::Result<()> {
        let partition = &self.root.join(partition_name);
        // An empty directory is known as ours only by the id in its name. The others are few.
        let mut is_ours = partition_name
            .rsplit_once('-')
            .is_some_and(|(_, id)| is_random_id(id) || is_digest(id));
        for file_name in names_in(partition)? {
            let Some((name, revision)) = value_name(&file_name) else {
                continue;
            };
            let files = KeyFiles::new(&self.root, &Key::new(partition_name, name));
            let path = partition.join(&file_name);
            match Head::read(&files.directory())?.filter(|head| head.revision == revision) {
                Some(head) if head.is_live(self.clock.now()) => continue,
                Some(expired) => drop(files.remove(&expired)?),
                None if self.age(&path).is_none_or(|age| age < ORPHAN_AGE) => continue,
                None if path.is_dir() => fs::remove_dir_all(path)?,
                None => fs::remove_file(path)?,
            }
            is_ours = true;
        }
        if is_ours {
            fs::remove_dir(partition)
        } else {
            Ok(())
        }
    }

    fn age(&self, path: &Path) -> Option<Duration> {
        let modified = Timestamp::try_from(fs::metadata(path).ok()?.modified().ok()?).ok()?;
        Some(self.clock.since(modified))
    }
}

/// Splits the name of a value file or a prepared directory into the key's name and the revision.
fn value_name(file_name: &str) -> Option<(&str, &str)> {
    let (name, revision) = file_name.trim_end_matches(".new").split_once('.')?;
    (is_random_id(revision) && !name.is_empty()).then_some((name, revision))
}

fn is_digest(text: &str) -> bool {
    hex::decode_to_slice(text, &mut [0; 32]).is_ok()
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use futures_executor::block_on;

    use super::*;
    use crate::ports::{Clock, Store};
    use crate::testing::{CountingRandom, TestClock};

    #[test]
    fn a_sweep_removes_the_expired_and_the_orphaned_and_nothing_else() {
        let root = tempfile::tempdir().unwrap();
        let clock = Rc::new(TestClock::at(Timestamp::now()));
        let store = DirectoryStore::new(
            root.path(),
            clock.clone(),
            Rc::new(CountingRandom::default()),
        );
        block_on(store.insert(&Key::new("a", "kept"), b"1", None)).unwrap();
        block_on(store.insert(&Key::new("b", "brief"), b"2", Some(clock.now() + INTERVAL)))
            .unwrap();
        fs::write(root.path().join(format!("a/orphan.{}", "f".repeat(32))), "").unwrap();
        fs::write(root.path().join("a/notes.txt"), "").unwrap();
        fs::create_dir(root.path().join("my-music")).unwrap();
        let emptied = Key::new(format!("document-{}", "e".repeat(32)), "page");
        block_on(store.insert(&emptied, b"3", None)).unwrap();
        block_on(store.take(&emptied)).unwrap();

        clock.advance(ORPHAN_AGE * 2);
        while store.sweep(Duration::ZERO) {}

        assert_eq!(names_in(root.path()).unwrap(), [MARKER, "a", "my-music"]);
        let left = names_in(&root.path().join("a")).unwrap();
        assert!(
            matches!(&left[..], [head, value, notes] if head == "kept" && value.starts_with("kept.") && notes == "notes.txt")
        );
    }
}
