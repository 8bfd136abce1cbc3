//! Arguments and limits that the collection and playlist tools share.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::abs::api::groups::{DescriptionUpdate, GroupFields, GroupName};
use crate::error::{Error, Result};

/// The most members that one call adds or removes.
pub(super) const MAX_BATCH: usize = 500;
/// The most members that a reorder can name: about what fits the limit on one reply.
pub(super) const MAX_MEMBERS: usize = 5000;
pub(super) const MAX_DESCRIPTION_CHARS: usize = 10_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct NameAndDescription {
    pub name: Option<String>,
    #[schemars(length(max = MAX_DESCRIPTION_CHARS))]
    pub description: Option<String>,
    #[serde(default)]
    pub clear_description: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct MoveMember {
    /// A member's title or id, or #3 for the third; #-1 is the last.
    #[serde(rename = "move")]
    member: Option<String>,
    #[schemars(range(min = 1))]
    to_position: Option<u64>,
}

impl MoveMember {
    /// The member and its new position, if a move is asked for.
    pub(super) fn requested(self) -> Result<Option<(String, u64)>> {
        match (self.member, self.to_position) {
            (Some(_), None) | (None, Some(_)) => Err(Error::invalid(
                "move and to_position go together. Position 1 is the top.",
            )),
            (member, position) => Ok(member.zip(position)),
        }
    }
}

impl NameAndDescription {
    pub(super) fn into_fields(self) -> Result<GroupFields> {
        let name = self.name.map(GroupName::new).transpose()?;
        let description = match (self.description, self.clear_description) {
            (Some(_), true) => {
                return Err(Error::invalid(
                    "description cannot go with clear_description.",
                ));
            }
            (Some(text), false) => Some(DescriptionUpdate::Set(text)),
            (None, true) => Some(DescriptionUpdate::Clear),
            (None, false) => None,
        };
        Ok(GroupFields { name, description })
    }
}
