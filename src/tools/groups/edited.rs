//! The result of a write to a collection or playlist.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::Member;
use super::members::Skipped;
use super::previous::Previous;
use super::read::{Preview, hide_members};
use crate::abs::records::{Group, User};
use crate::tools::views::{ByteBudget, Detail, non_empty};

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(bound = "", rename_all = "camelCase")]
#[schemars(bound = "", rename = "Edited")]
pub struct Edited<M: Member> {
    pub num_added: Option<usize>,
    pub num_removed: Option<usize>,
    pub skipped: Option<Vec<Skipped>>,
    pub playlist_deleted: Option<bool>,
    pub previous: Option<Previous>,
    /// Where the removed members stood, from 1.
    pub previous_positions: Option<Vec<usize>>,
    pub note: Option<&'static str>,
    #[serde(flatten)]
    pub group: Option<Preview<M>>,
}

impl<M: Member> Edited<M> {
    /// `stored` is Audiobookshelf's answer to a write, unless that was too large to read.
    pub fn new(stored: Option<Group<M>>, user: &User, skipped: Vec<Skipped>) -> Self {
        let group = stored.map(|mut group| {
            hide_members(&mut group, user);
            Preview::new(&group, user, Detail::Compact, &ByteBudget::default())
        });
        Self {
            num_added: None,
            num_removed: None,
            skipped: non_empty(skipped),
            playlist_deleted: None,
            previous: None,
            previous_positions: None,
            note: group
                .is_none()
                .then_some("The change was saved, but the result is too large to show."),
            group,
        }
    }
}
