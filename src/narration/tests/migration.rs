//! Records as 0.2.1 keyed them. `host-tests/tests/state/stored` opens whole recorded states.

use async_trait::async_trait;
use jiff::Timestamp;

use super::*;
use crate::config::tests::read;
use crate::ports::{Entry, Key, Store, StoreError};

const URL: &str = "AUDIOBOOKSHELF_URL";

impl Fixture {
    /// From now on, stores what it is given under the key that 0.2.1 used at `address`.
    fn use_legacy_key(&mut self, address: &str) {
        self.narrator.user.owner = digest(&[address, "user"]);
        self.narrator.user.legacy_owners.take();
    }

    fn restart(&mut self) {
        self.narrator = self.narrator_on(self.test.ports.clone());
    }

    fn narrator_on(&self, ports: Ports) -> Narrator {
        Narrator::new(self.narrator.user.config.clone(), ports, "user")
    }
}

fn titles(narrator: &Narrator) -> Vec<String> {
    let record = block_on(narrator.user.load()).unwrap();
    Vec::from_iter(record.documents().map(|document| document.title.clone()))
}

#[test]
fn records_from_every_known_address_become_one_that_no_address_hides() {
    let mut fixture = fixture(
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
        fixture.use_legacy_key(address);
        fixture.document(title, 1);
        fixture.test.clock.advance(DAY);
    }
    fixture.restart();
    assert_eq!(titles(&fixture.narrator), ["D", "C", "B", "A"]);

    let moved = Rc::new(read(&[(URL, "https://elsewhere.example")]).unwrap());
    let of = |user| Narrator::new(moved.clone(), fixture.test.ports.clone(), user);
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
        let mut fixture = fixture(&[("NARRATION_DAILY_CHARACTERS", "61600")], |_| None);
        fixture.use_legacy_key("http://localhost:13378/");
        let old_key = user_documents::key(&fixture.narrator.user.owner);
        let document = fixture.document("Old", 40);
        let job = fixture.create(&document).unwrap();
        block_on(Job::change(&fixture.test.ports, &job.id, |job| {
            job.credential = None
        }))
        .unwrap();
        fixture.step(&job);

        let ports = fixture.test.ports.clone();
        let store = Rc::new(FailingStore {
            store: ports.store.clone(),
            writes_left: writes.into(),
        });
        assert_eq!(
            titles(&fixture.narrator_on(Ports { store, ..ports })),
            ["Old"]
        );

        fixture.restart();
        let (finished, _) = fixture.finish(&job);
        assert_eq!(
            (finished.status, fixture.inputs.borrow().len()),
            (Status::Ready, 40)
        );
        assert_eq!(fixture.create(&document).unwrap().id, job.id);
        let record = block_on(fixture.narrator.user.load()).unwrap();
        assert_eq!(
            record.documents[0].audiobooks,
            [(job.id, finished.spoken.bytes)]
        );
        // The day's speech is counted exactly once.
        assert!(fixture.create(&fixture.document("Fits", 1)).is_ok());
        assert!(fixture.create(&fixture.document("Too much", 1)).is_err());

        block_on(fixture.narrator.documents().delete(&document)).unwrap();
        fixture.restart();
        assert_eq!(titles(&fixture.narrator), ["Too much", "Fits"]);
        let left = block_on(fixture.test.ports.store.get(&old_key))
            .unwrap()
            .unwrap();
        assert!(!String::from_utf8_lossy(&left.value).contains("Old"));
    }
}

#[test]
fn a_record_is_found_after_a_change_of_scheme_or_of_the_optional_prefix() {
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
        let mut fixture = fixture(&[], |_| None);
        fixture.use_legacy_key(old);
        fixture.document("A", 1);
        let config = Rc::new(read(&[(URL, new)]).unwrap());
        let narrator = Narrator::new(config, fixture.test.ports.clone(), "user");
        assert_eq!(titles(&narrator), ["A"], "{old} to {new}");
    }
}
