//! Shelves as 0.2.1 keyed them. `host-tests/tests/state/stored` opens whole recorded states.

use async_trait::async_trait;
use jiff::Timestamp;

use super::*;
use crate::config::tests::read;
use crate::ports::{Entry, Key, Store, StoreError};

const URL: &str = "AUDIOBOOKSHELF_URL";

impl Studio {
    /// From now on, stores what it is given under the key that 0.2.1 used at `address`.
    fn use_legacy_key(&mut self, address: &str) {
        self.narrator.owner = digest(&[address, "user"]);
        self.narrator.legacy_owners.take();
    }

    fn restart(&mut self) {
        self.narrator = self.narrator_on(self.test.ports.clone());
    }

    fn narrator_on(&self, ports: Ports) -> Narrator {
        Narrator::new(self.narrator.config.clone(), ports, "user")
    }
}

fn titles(narrator: &Narrator) -> Vec<String> {
    let shelf = block_on(narrator.shelf()).unwrap();
    Vec::from_iter(shelf.documents().map(|document| document.title.clone()))
}

#[test]
fn shelves_from_every_known_address_become_one_that_no_address_hides() {
    let mut studio = studio(
        &[
            ("AUDIOBOOKSHELF_PUBLIC_URL", "https://abs.example"),
            ("NARRATION_PREVIOUS_URL", "http://nas:13378/abs/"),
        ],
        |_| None,
    );
    for (address, title) in [
        ("http://nas:13378/abs", "A"),
        ("http://127.0.0.1:13378/", "B"),
        ("https://abs.example/", "C"),
        ("http://localhost:13378/", "D"),
    ] {
        studio.use_legacy_key(address);
        studio.document(title, 1);
        studio.test.clock.advance(DAY);
    }
    studio.restart();
    assert_eq!(titles(&studio.narrator), ["D", "C", "B", "A"]);

    let moved = Rc::new(read(&[(URL, "https://elsewhere.example")]).unwrap());
    let of = |user| Narrator::new(moved.clone(), studio.test.ports.clone(), user);
    assert_eq!(titles(&of("user")), ["D", "C", "B", "A"]);
    assert!(titles(&of("other")).is_empty());
}

/// Fails every write after the first few, as after a crash or on a full disk.
struct FailingStore {
    store: Rc<dyn Store>,
    writes_left: Cell<usize>,
}

impl FailingStore {
    fn count_write(&self) -> Result<(), StoreError> {
        let left = self.writes_left.get().checked_sub(1);
        self.writes_left
            .set(left.ok_or(StoreError::Failed("full".into()))?);
        Ok(())
    }
}

#[async_trait(?Send)]
impl Store for FailingStore {
    async fn get(&self, key: &Key) -> Result<Option<Entry>, StoreError> {
        self.store.get(key).await
    }

    async fn insert(
        &self,
        key: &Key,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        self.count_write()?;
        self.store.insert(key, value, expires).await
    }

    async fn replace(
        &self,
        key: &Key,
        revision: &str,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        self.count_write()?;
        self.store.replace(key, revision, value, expires).await
    }

    async fn take(&self, key: &Key) -> Result<Option<Vec<u8>>, StoreError> {
        self.count_write()?;
        self.store.take(key).await
    }

    async fn list(
        &self,
        partition: &str,
        prefix: &str,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        self.store.list(partition, prefix, after, limit).await
    }
}

#[test]
fn a_move_that_stops_after_any_write_loses_and_repeats_nothing() {
    for writes in 0..=3 {
        let mut studio = studio(&[("NARRATION_DAILY_CHARACTERS", "61600")], |_| None);
        studio.use_legacy_key("http://localhost:13378/");
        let old_key = shelf::key(&studio.narrator.owner);
        let document = studio.document("Old", 40);
        let job = studio.create(&document).unwrap();
        block_on(Job::change(&studio.test.ports, &job.id, |job| {
            job.credential = None
        }))
        .unwrap();
        studio.step(&job);

        let ports = studio.test.ports.clone();
        let store = Rc::new(FailingStore {
            store: ports.store.clone(),
            writes_left: writes.into(),
        });
        assert_eq!(
            titles(&studio.narrator_on(Ports { store, ..ports })),
            ["Old"]
        );

        studio.restart();
        let (finished, _) = studio.finish(&job);
        assert_eq!(
            (finished.status, studio.inputs.borrow().len()),
            (Status::Ready, 40)
        );
        assert_eq!(studio.create(&document).unwrap().id, job.id);
        let shelf = block_on(studio.narrator.shelf()).unwrap();
        assert_eq!(
            shelf.documents[0].audiobooks,
            [(job.id, finished.spoken.bytes)]
        );
        // The day's speech is counted exactly once.
        assert!(studio.create(&studio.document("Fits", 1)).is_ok());
        assert!(studio.create(&studio.document("Too much", 1)).is_err());

        block_on(studio.narrator.delete_document(&document)).unwrap();
        studio.restart();
        assert_eq!(titles(&studio.narrator), ["Too much", "Fits"]);
        let left = block_on(studio.test.ports.store.get(&old_key))
            .unwrap()
            .unwrap();
        assert!(!String::from_utf8_lossy(&left.value).contains("Old"));
    }
}

#[test]
fn a_shelf_is_found_after_a_change_of_scheme_or_of_the_optional_prefix() {
    let addresses = [
        "http://abs.example/",
        "https://abs.example/",
        "http://abs.example/audiobookshelf",
        "https://abs.example/audiobookshelf",
    ];
    for (old, new) in addresses
        .iter()
        .flat_map(|old| addresses.map(|new| (old, new)))
    {
        let mut studio = studio(&[], |_| None);
        studio.use_legacy_key(old);
        studio.document("A", 1);
        let config = Rc::new(read(&[(URL, new)]).unwrap());
        let narrator = Narrator::new(config, studio.test.ports.clone(), "user");
        assert_eq!(titles(&narrator), ["A"], "{old} to {new}");
    }
}
