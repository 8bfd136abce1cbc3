//! An argument that takes an id or a name.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::abs::Id;

/// An id or a name.
#[derive(Clone, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Reference(String);

impl From<Id> for Reference {
    fn from(id: Id) -> Self {
        Self(id.to_string())
    }
}

impl Reference {
    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn as_id(&self) -> Option<Id> {
        Id::parse_uuid(&self.0)
    }
}
