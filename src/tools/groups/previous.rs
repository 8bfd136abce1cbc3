//! What a change to a collection or playlist replaced or removed.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::{Key, Member};
use crate::abs::Id;
use crate::tools::views::{MAX_RESULT_BYTES, non_empty};

/// The fields are spelled as the arguments of the tools that put them back.
#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Previous {
    pub library_id: Option<Id>,
    pub name: Option<String>,
    pub description: Option<String>,
    library_item_ids: Option<Vec<Id>>,
    items: Option<Vec<Entry>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Entry {
    library_item_id: Id,
    episode_id: Option<Id>,
}

impl Previous {
    pub fn of_members<M: Member>(members: &[Key]) -> Self {
        let entry = |key: &Key| Entry {
            library_item_id: key.library_item_id.clone(),
            episode_id: key.episode_id.clone(),
        };
        let ids = members.iter().map(|key| key.library_item_id.clone());
        Self {
            library_item_ids: non_empty(ids.filter(|_| M::IS_SHARED)),
            items: non_empty(members.iter().map(entry).filter(|_| !M::IS_SHARED)),
            ..Self::default()
        }
    }

    /// A sentence for the confirmation, if a result cannot hold all of this.
    pub fn warning(&self) -> &'static str {
        // The rest of a result needs room too.
        let json = serde_json::to_string(self).unwrap_or_default();
        if json.len() <= MAX_RESULT_BYTES * 3 / 4 {
            return "";
        }
        " Its members and description are too long to be returned whole, so they could not be restored from the result."
    }
}
