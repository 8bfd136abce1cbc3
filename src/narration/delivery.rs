//! The stored state of an audiobook's upload to the library.

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::restrictions::Restrictions;
use crate::abs::Id;
use crate::auth::CredentialRef;

/// Audiobookshelf's folder watcher takes some seconds.
const TIME_TO_APPEAR: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum UploadStatus {
    Waiting,
    Uploading,
    Scanning,
    Added,
    Failed,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub(super) credential: CredentialRef,
    /// What `NARRATION_LIBRARY` was when this was asked for.
    pub(super) setting: String,
    pub(super) library: Id,
    pub(super) folder: Id,
    pub(super) folder_path: String,
    /// The book's own, inside the folder.
    pub(super) directory: Option<String>,
    /// Files, of which the first is the book's description.
    pub(super) sent: usize,
    pub(super) tracks: usize,
    /// Those in the description that was last sent.
    #[serde(default)]
    pub(super) restrictions: Restrictions,
    pub(super) changed: Timestamp,
    pub stage: UploadStatus,
    pub failure: Option<String>,
    pub item: Option<Id>,
}

impl Delivery {
    /// It was sent long ago, and is still not there.
    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.stage == UploadStatus::Scanning && now > self.changed + TIME_TO_APPEAR
    }
}
