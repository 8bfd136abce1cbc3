//! What a user can allow an app to do.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub type Scopes = BTreeSet<Scope>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    LibraryRead,
    LibraryWrite,
    DocumentsRead,
    DocumentsWrite,
    AudioGenerate,
}

impl Scope {
    pub const ALL: [Self; 5] = [
        Self::LibraryRead,
        Self::LibraryWrite,
        Self::DocumentsRead,
        Self::DocumentsWrite,
        Self::AudioGenerate,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::LibraryRead => "library:read",
            Self::LibraryWrite => "library:write",
            Self::DocumentsRead => "documents:read",
            Self::DocumentsWrite => "documents:write",
            Self::AudioGenerate => "audio:generate",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scope| scope.name() == name)
    }
}
