//! The stored state of an audiobook's upload to the library.

use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::restrictions::Restrictions;
use crate::abs::Id;
use crate::auth::CredentialRef;

/// An upload is overdue after this long. Audiobookshelf's folder watcher normally takes some
/// seconds.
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
    /// The value of `NARRATION_LIBRARY` when the upload was requested.
    pub(super) setting: String,
    pub(super) library: Id,
    pub(super) folder: Id,
    pub(super) folder_path: String,
    /// The book's own directory inside the folder.
    pub(super) directory: Option<String>,
    /// The number of files sent. The first is `metadata.json`.
    pub(super) sent: usize,
    pub(super) tracks: usize,
    /// The restrictions in the `metadata.json` that was last sent.
    #[serde(default)]
    pub(super) restrictions: Restrictions,
    pub(super) changed: Timestamp,
    pub stage: UploadStatus,
    pub failure: Option<String>,
    pub item: Option<Id>,
    /// True if the library's folder already held an upload of the same audiobook.
    #[serde(default)]
    pub is_second_copy: bool,
}

impl Delivery {
    /// Returns true if the files were sent long ago and the item has still not appeared.
    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.stage == UploadStatus::Scanning && now > self.changed + TIME_TO_APPEAR
    }
}
