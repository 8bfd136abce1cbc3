//! The results of writes to a collection or playlist.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::views::{GroupPreview, MemberView, PREVIEW_PAGE};
use crate::abs::Id;
use crate::abs::records::{Group, MemberId, User};
use crate::library::group_members::SkippedMember;
use crate::tools::views::{ByteBudget, Detail, non_empty};

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(bound = "", rename_all = "camelCase")]
#[schemars(bound = "", rename = "EditResult")]
pub(super) struct EditResult<M: MemberView> {
    pub num_added: Option<usize>,
    pub num_removed: Option<usize>,
    pub skipped: Option<Vec<SkippedMember>>,
    pub moved: Option<MovedMember>,
    pub playlist_deleted: Option<bool>,
    pub previous: Option<PreviousState>,
    /// The positions that the removed members had, counted from 1.
    pub previous_positions: Option<Vec<usize>>,
    pub note: Option<&'static str>,
    #[serde(flatten)]
    pub group: Option<GroupPreview<M>>,
}

impl<M: MemberView> EditResult<M> {
    /// `stored` is Audiobookshelf's answer to a write, unless that was too large to read.
    pub(super) fn new(stored: Option<Group<M>>, user: &User, skipped: Vec<SkippedMember>) -> Self {
        Self::showing(PREVIEW_PAGE.limit, stored, user, skipped)
    }

    /// Like [`Self::new`], but shows at most `limit` members.
    pub(super) fn showing(
        limit: usize,
        stored: Option<Group<M>>,
        user: &User,
        skipped: Vec<SkippedMember>,
    ) -> Self {
        let group = stored.map(|group| {
            GroupPreview::of_first(
                limit,
                &group,
                &user.progress_index(),
                Detail::Compact,
                &ByteBudget::default(),
            )
        });
        Self {
            num_added: None,
            num_removed: None,
            skipped: non_empty(skipped),
            moved: None,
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

/// A member that was moved. Positions count from 1.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct MovedMember {
    #[serde(flatten)]
    pub member: MemberId,
    pub title: String,
    pub from_position: usize,
    pub to_position: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct DeleteResult {
    pub deleted: bool,
    pub id: Id,
    pub previous: PreviousState,
}

/// What a write replaced or removed. The fields are spelled as the arguments that restore them.
#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub(super) struct PreviousState {
    pub library_id: Option<Id>,
    pub name: Option<String>,
    pub description: Option<String>,
    library_item_ids: Option<Vec<Id>>,
    items: Option<Vec<PreviousEntry>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct PreviousEntry {
    library_item_id: Id,
    episode_id: Option<Id>,
}

impl PreviousState {
    pub(super) fn of_members<M: MemberView>(members: &[MemberId]) -> Self {
        let entry = |member: &MemberId| PreviousEntry {
            library_item_id: member.library_item_id.clone(),
            episode_id: member.episode_id.clone(),
        };
        let ids = members.iter().map(|member| member.library_item_id.clone());
        Self {
            library_item_ids: non_empty(ids.filter(|_| M::IS_SHARED)),
            items: non_empty(members.iter().map(entry).filter(|_| !M::IS_SHARED)),
            ..Self::default()
        }
    }

    /// A sentence for the confirmation, or nothing if this state fits in a result.
    pub(super) fn size_warning(&self, max_result_bytes: usize) -> &'static str {
        // The rest of a result needs some of the bytes too.
        let json = serde_json::to_string(self).unwrap_or_default();
        if json.len() <= max_result_bytes * 3 / 4 {
            return "";
        }
        " Its members and description are too long to be returned whole, so they could not be restored from the result."
    }
}
