//! Documents, and the jobs that turn them into audiobooks. `docs/narration.md` has the rules.

mod audio;
mod audiobooks;
mod delivery;
mod documents;
pub mod extract;
mod job;
mod provider;
mod shelf;
mod speaker;
mod split;

use std::rc::Rc;

pub use self::audio::{AudioFile, Label, Recording, Track, frames_of};
pub use self::audiobooks::{Book, Order};
pub use self::delivery::{Delivery, Stage};
pub use self::documents::Chapter;
pub use self::job::{Credentials, Job, LEASE, Next, Status, Worker};
pub use self::provider::{speak, voices};
pub use self::shelf::{Document, Shelf};
pub use self::speaker::{Choice, Speaker};
pub use self::split::{MAX_PART_BYTES, parts};
use crate::config::Config;
use crate::ports::Ports;
use crate::text::digest;

/// One Audiobookshelf user's narration. Nothing that it gives out belongs to anyone else.
#[derive(Clone)]
pub struct Narrator {
    config: Rc<Config>,
    ports: Ports,
    owner: String,
}

impl Narrator {
    pub fn new(config: Rc<Config>, ports: Ports, user_id: &str) -> Self {
        let owner = owner(&config, user_id);
        Self {
            config,
            ports,
            owner,
        }
    }
}

fn owner(config: &Config, user_id: &str) -> String {
    digest(&[config.upstream_url(), user_id])
}

#[cfg(test)]
mod tests;
