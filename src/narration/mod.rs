//! Documents, and the jobs that turn them into audiobooks. `docs/narration.md` has the rules.

mod audio;
mod audiobooks;
mod delivery;
mod documents;
mod job;
mod migration;
mod pace;
mod provider;
mod restrictions;
mod shelf;
mod speaker;
mod split;

use std::cell::RefCell;
use std::rc::Rc;

use crate::config::Config;
use crate::ports::Ports;
use crate::strings::digest;

pub use self::audio::{AudioFile, Label, Recording, Track, frames_of};
pub use self::audiobooks::{Book, Order};
pub use self::delivery::{Delivery, Stage};
pub use self::documents::Chapter;
pub use self::job::{Credentials, Job, LEASE, Next, Status, Worker};
pub use self::migration::legacy_addresses;
pub use self::provider::{speak, voices};
pub use self::shelf::{Document, MAX_UNCONFIRMED_CHARACTERS, UserDocuments};
pub use self::speaker::{Choice, Speaker};
pub use self::split::{MAX_PART_BYTES, parts};

/// One Audiobookshelf user's narration. Nothing that it gives out belongs to anyone else.
#[derive(Clone)]
pub struct Narrator {
    config: Rc<Config>,
    ports: Ports,
    owner: String,
    /// The keys under which an earlier release may have left a shelf that has not been moved yet.
    legacy_owners: RefCell<Vec<String>>,
}

impl Narrator {
    pub fn new(config: Rc<Config>, ports: Ports, user_id: &str) -> Self {
        Self {
            owner: digest(&["user", user_id]),
            legacy_owners: migration::legacy_owners(&config, user_id).into(),
            config,
            ports,
        }
    }
}

#[cfg(test)]
mod tests;
