//! The product's stores, from the product's own source files. Linking the server's crate would
//! bring its exports too, and no test route belongs in a build that is shipped.

#[path = "../../../src/runtime/directory_store/mod.rs"]
pub mod directory_store;
#[path = "../../../src/ports/mod.rs"]
pub mod ports;
#[cfg(target_os = "wasi")]
mod probe;
#[path = "../../../src/runtime/workers/store/remote.rs"]
pub mod remote;
#[path = "../../../src/storage/keys.rs"]
pub mod storage;
#[path = "../../../src/testing.rs"]
pub mod testing;
#[path = "../../../src/time.rs"]
pub mod time;

use std::path::Path;
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use futures_util::future::{FutureExt, LocalBoxFuture};
use jiff::Timestamp;

use self::directory_store::DirectoryStore;
use self::ports::{Clock, Random};

pub struct System;

impl Clock for System {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        async move { thread::sleep(duration) }.boxed_local()
    }
}

impl Random for System {
    fn fill(&self, bytes: &mut [u8]) {
        getrandom::fill(bytes).expect("randomness");
    }
}

pub fn store_in(directory: &Path) -> DirectoryStore {
    DirectoryStore::new(directory, Rc::new(System), Rc::new(System))
}
