//! Removing members from a collection or playlist.

use std::collections::HashSet;

use super::editable::EditableGroup;
use super::results::{EditResult, PreviousState};
use super::views::MemberView;
use crate::abs::records::MemberId;
use crate::error::Result;
use crate::library::group_members::MemberSelection;
use crate::tools::tool::Plan;

pub(super) fn plan_removal<M: MemberView>(
    group: EditableGroup<M>,
    named: Vec<MemberId>,
) -> Result<Plan<EditResult<M>>> {
    let present: HashSet<_> = group.members.iter().collect();
    let mut selection = MemberSelection::new(named);
    selection.skip(|member| (!present.contains(member)).then_some("not a member"));
    if selection.kept.is_empty() {
        return Err(selection.to_error());
    }
    // A playlist can hold an entry twice, and every copy is removed.
    let chosen: HashSet<_> = selection.kept.iter().collect();
    let numbered = (1..).zip(group.members.iter().cloned());
    let (positions, removed): (Vec<_>, Vec<_>) = numbered
        .filter(|(_, member)| chosen.contains(member))
        .unzip();
    let empties_playlist = !M::IS_SHARED && removed.len() == group.members.len();
    let (previous, consequence) = if empties_playlist {
        let warning = " Nothing would be left in it, so Audiobookshelf will delete the playlist.";
        (group.snapshot(), warning)
    } else {
        (PreviousState::of_members::<M>(&removed), "")
    };
    let question = format!(
        "Remove {} from {}, which has {}? To be removed: {}.{consequence}",
        group.count_and_length(&removed),
        group.link(),
        group.members.len(),
        group.member_links(&removed),
    );
    let proposal = group.proposal(question, &removed);
    Ok(Plan::new(Some(proposal), async move {
        let stored = group
            .cx
            .abs
            .remove_members::<M>(&group.user, &group.id, &removed);
        let stored = stored
            .await
            .map_err(|error| error.with_previous(&previous))?;
        let is_empty = stored
            .as_ref()
            .is_some_and(|stored| stored.members.is_empty());
        let mut result = EditResult::new(stored, &group.user, selection.skipped);
        result.num_removed = Some(removed.len());
        result.previous = Some(previous);
        result.previous_positions = Some(positions);
        if is_empty && !M::IS_SHARED {
            result.playlist_deleted = Some(true);
            result.note = Some("That was its last entry, so Audiobookshelf deleted the playlist.");
        }
        Ok(result)
    }))
}
