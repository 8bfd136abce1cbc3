//! A state directory on a small file system of its own, which fills up or turns read-only.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use host_tests::harness::{Abs, MCP_TOKEN, Runtime, eventually};
use host_tests::json::Json;
use host_tests::mock::speech::book;
use host_tests::mock::{Fault, Options};
use serde_json::json;

use crate::files;
use crate::household::{Household, SPEECH};
use crate::isolation::isolated;

isolated!(with_mounts: a_full_disk, a_disk_without_inodes, a_read_only_disk, a_document_that_does_not_fit_leaves_nothing, a_sweep_makes_room_on_a_full_disk);

const FULL: [&str; 2] = ["disk is full", "Make room"];
const FILLER: &str = "filler.d";

struct Disk(PathBuf);

impl Disk {
    fn under(home: &Household) -> Self {
        let disk = Self(home.state().into());
        assert!(disk.mount(&["-t", "tmpfs", "-o", "size=2m,nr_inodes=1000", "none"]));
        disk
    }

    fn mount(&self, arguments: &[&str]) -> bool {
        let status = Command::new("mount").args(arguments).arg(&self.0).status();
        status.unwrap().success()
    }

    /// With files of this size, until no more fit.
    fn fill(&self, bytes: usize) {
        let directory = self.0.join(FILLER);
        fs::create_dir(&directory).unwrap();
        let write =
            |number: u32| fs::write(directory.join(number.to_string()), vec![1; bytes]).err();
        assert_eq!(
            (0..).find_map(write).unwrap().kind(),
            std::io::ErrorKind::StorageFull
        );
    }

    fn make_room(&self) {
        fs::remove_dir_all(self.0.join(FILLER)).unwrap();
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        Command::new("umount")
            .arg("--lazy")
            .arg(&self.0)
            .status()
            .ok();
    }
}

async fn a_full_disk() {
    outage(FULL, |disk| disk.fill(4096), Disk::make_room).await;
}

async fn a_disk_without_inodes() {
    outage(FULL, |disk| disk.fill(0), Disk::make_room).await;
}

async fn a_read_only_disk() {
    let remount = |options| move |disk: &Disk| assert!(disk.mount(&["-o", options]));
    outage(
        ["read-only", "MCP_STATE_DIR"],
        remount("remount,bind,ro"),
        remount("remount,bind,rw"),
    )
    .await;
}

/// `words` are the cause and the fix.
async fn outage(words: [&str; 2], begin: impl Fn(&Disk), end: impl Fn(&Disk)) {
    let names_it = |said: &str| words.iter().all(|word| said.contains(word));
    let abs = Abs::mocked(Options::default()).await;
    let mut home = Household::new(&abs, Runtime::ProgramHttp);
    let disk = Disk::under(&home);
    home.start().await;
    let (browser, text) = (home.signed_in().await, book(2, 2));
    let mut app = home.connect(&browser).await;
    let document = home.add("Finished", &text).await;
    let finished = home.narrate(&document).await;
    home.assert_audio(&browser, &finished, &text).await;
    abs.mock().inject(Fault::Stall.on(SPEECH).after(1));
    let waiting = home.narrate(&home.add("Waiting", &text).await).await;
    eventually("three parts in flight", || abs.mock().stalled() == 3).await;

    // So that it also has to start on such a disk. Leases and what has expired would free room.
    home.kill();
    abs.mock().clear_faults();
    files::shift(home.state(), -15);
    File::create(home.state().join(".swept")).unwrap();
    for record in files::records(home.state())
        .iter()
        .filter(|record| record.name == "lease")
    {
        fs::remove_file(&record.value).unwrap();
        fs::remove_dir_all(record.head.parent().unwrap()).unwrap();
    }
    begin(&disk);
    home.start().await;

    home.assert_works(&app).await;
    home.assert_audio(&browser, &finished, &text).await;
    assert_eq!(home.call("list_documents", json!({})).await["total"], 2);
    let books = json!({"library_id": abs.ids.library("books")});
    assert_eq!(home.call("find_books", books).await["total"], 40);
    let bookmark = json!({"library_item_id": abs.ids.book("emma"), "time": 7, "title": "Here"});

    let new = json!({"title": "New", "text": "Words."});
    let refusals = [
        home.try_call(MCP_TOKEN, "create_bookmark", bookmark.clone())
            .await
            .to_string(),
        home.try_call(MCP_TOKEN, "add_document", new.clone())
            .await
            .to_string(),
        home.try_delete(&document).await.to_string(),
        home.try_refresh(&app).await.to_string(),
        home.try_sign_in(&mut home.browser())
            .await
            .text()
            .await
            .unwrap(),
        home.wait_for(&waiting, "retrying").await["retrying"]
            .text()
            .into(),
        home.server().log(),
    ];
    for refusal in refusals {
        assert!(names_it(&refusal), "{refusal}");
    }

    end(&disk);
    home.refresh(&mut app).await;
    home.assert_works(&app).await;
    home.call("add_document", new).await;
    home.call("create_bookmark", bookmark).await;
    home.assert_audio(&home.signed_in().await, &waiting, &text)
        .await;
    assert_eq!(home.try_delete(&document).await["deleted"], true);
}

async fn a_document_that_does_not_fit_leaves_nothing() {
    let abs = Abs::mocked(Options::default()).await;
    let mut home = Household::new(&abs, Runtime::ProgramHttp);
    let disk = Disk::under(&home);
    // Room for its first page of 200 parts, and not for its second.
    assert!(disk.mount(&["-o", "remount,size=400k"]));
    home.start().await;
    let long = json!({"text": book(1, 400)});
    let refusal = home.try_call(MCP_TOKEN, "add_document", long).await;
    assert!(
        refusal["error"]["message"].text().contains(FULL[0]),
        "{refusal}"
    );
    assert_eq!(names(home.state()), ["shelf"]);

    // A job runs out of room halfway, and goes on once there is more.
    let (browser, text) = (home.signed_in().await, book(1, 60));
    let document = home.add("Long", &text).await;
    let audiobook = home.narrate(&document).await;
    let status = home.wait_for(&audiobook, "retrying").await;
    assert!(status["retrying"].text().contains(FULL[0]), "{status}");
    assert!(disk.mount(&["-o", "remount,size=4m"]));
    home.assert_audio(&browser, &audiobook, &text).await;
}

async fn a_sweep_makes_room_on_a_full_disk() {
    let abs = Abs::mocked(Options::default()).await;
    let mut home = Household::new(&abs, Runtime::ProgramHttp);
    let disk = Disk::under(&home);
    home.start().await;
    home.call("find_books", json!({})).await;
    home.kill();
    files::shift(home.state(), -31 * 24 * 3600);
    fs::remove_file(home.state().join(".swept")).unwrap();
    disk.fill(4096);
    home.start().await;
    eventually("the index to go", || names(home.state()).is_empty()).await;
    home.add("New", "Words.").await;
}

/// Of all records but the secret's fingerprint, which every server with sign-in has.
fn names(state: &Path) -> Vec<String> {
    files::records(state)
        .into_iter()
        .filter(|record| !record.head.starts_with(state.join("secrets")))
        .map(|record| record.name)
        .collect()
}
