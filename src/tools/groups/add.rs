//! Adding members to a collection or playlist.

use std::collections::HashSet;

use super::editable::EditableGroup;
use super::results::EditResult;
use super::views::MemberView;
use crate::abs::Id;
use crate::abs::api::group_members::AddStrategy;
use crate::abs::records::MemberId;
use crate::error::Result;
use crate::library::group_members::MemberSelection;
use crate::tools::context::Context;

pub(super) async fn add_members<M: MemberView>(
    group: EditableGroup<M>,
    named: Vec<MemberId>,
) -> Result<EditResult<M>> {
    let (cx, user) = (&group.cx, &group.user);
    let present: HashSet<_> = group.members.iter().collect();
    let mut selection = MemberSelection::new(named);
    let num_present =
        selection.skip(|member| present.contains(member).then_some("already a member"));
    let items = cx.visible_items(user, &selection.item_ids()).await?;
    selection.skip_invalid(&items, &group.library);
    drop(items);
    if selection.kept.is_empty() {
        if num_present == 0 {
            return Err(selection.to_error());
        }
        let unchanged = cx.abs.reload_group(user, &group.id).await?;
        return Ok(EditResult {
            num_added: Some(0),
            ..EditResult::new(Some(unchanged), user, selection.skipped)
        });
    }

    let strategy = choose_strategy(cx, &group.library, &group.members, &selection.kept).await?;
    let added = cx
        .abs
        .add_members(user, &group.id, &selection.kept, strategy)
        .await?;
    for (left_out, reason) in [
        (&added.unsent, "not added yet: repeat this call"),
        (&added.ignored, "not accepted by Audiobookshelf"),
    ] {
        selection.skip(|member| left_out.contains(member).then_some(reason));
    }
    let mut result = EditResult::new(added.group, user, selection.skipped);
    result.num_added = Some(selection.kept.len());
    if !added.is_in_order {
        result.note = Some("They were added, but may not stand last or in the order given.");
    }
    Ok(result)
}

/// Chooses how to add members to the `present` ones. Fails if the group would become too costly.
pub(super) async fn choose_strategy(
    cx: &Context,
    library: &Id,
    present: &[MemberId],
    added: &[MemberId],
) -> Result<AddStrategy> {
    if added.iter().all(|member| member.episode_id.is_none()) {
        return Ok(AddStrategy::Batch);
    }
    AddStrategy::for_episodes(&cx.show_sizes(library).await?, present, added)
}
