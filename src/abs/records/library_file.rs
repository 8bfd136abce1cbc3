//! A file in a library item's folder.

use serde::Deserialize;

use crate::abs::id::Id;
use crate::abs::lenient::{Object, field};

impl Object for LibraryFile {}
impl Object for FileDetails {}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LibraryFile {
    pub ino: Id,
    pub metadata: FileDetails,
}

#[serde_with::apply(_ => #[serde(deserialize_with = "field")])]
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FileDetails {
    pub filename: String,
    /// The extension with its dot, in the letter case of the file's name.
    pub ext: String,
    pub size: u64,
    pub mtime_ms: f64,
}
