//! Changing the name, description or order of a collection or playlist.

use super::args::{MoveMember, NameAndDescription};
use super::editable::EditableGroup;
use super::results::{EditResult, MovedMember, PreviousState};
use super::views::{MemberView, PREVIEW_PAGE};
use crate::abs::records::MemberId;
use crate::error::{Error, Result};
use crate::library::group_members::{check_new_order, find_member};
use crate::tools::tool::Plan;
use crate::tools::views::created;

pub(super) fn plan_update<M: MemberView>(
    group: EditableGroup<M>,
    text: NameAndDescription,
    order: Option<Vec<MemberId>>,
    movement: MoveMember,
) -> Result<Plan<EditResult<M>>> {
    let fields = text.into_fields()?;
    let movement = movement.requested()?;
    if movement.is_some() && order.is_some() {
        return Err(Error::invalid(
            "Give either move or a whole new order, not both.",
        ));
    }
    let mut previous =
        PreviousState::of_members::<M>(order.as_ref().map_or(&[], |_| &group.members));
    previous.name = fields.name.is_some().then(|| group.name.clone());
    previous.description = fields
        .description
        .as_ref()
        .and_then(|_| group.description.clone());
    let proposal = match &order {
        Some(order) => {
            check_new_order(&group.members, order)?;
            let also = if fields.is_empty() {
                ""
            } else {
                ", and replace its name or description"
            };
            let question = format!(
                "Reorder the {} of {}{also}? The new order is: {}.{}{}",
                group.count_and_length(order),
                group.link(),
                group.member_links(order),
                created(&group.cx, group.created_at),
                previous.size_warning(group.cx.config.max_result_bytes),
            );
            Some(group.proposal(question, order))
        }
        None if fields.is_empty() && movement.is_none() => {
            return Err(Error::invalid(
                "There is nothing to change. Give a name, a description, a move or a new order.",
            ));
        }
        None => None,
    };
    let (order, moved) = match movement {
        Some((typed, position)) => Some(move_member(&group, &typed, position)?).unzip(),
        None => (order, None),
    };
    let shown = if moved.is_some() {
        0
    } else {
        PREVIEW_PAGE.limit
    };
    let is_only_a_move = moved.is_some() && fields.is_empty();
    Ok(Plan::new(proposal, async move {
        let (abs, user, id) = (&group.cx.abs, &group.user, &group.id);
        let order = match order {
            Some(order) => Some(abs.order_with_hidden_members::<M>(user, id, order).await?),
            None => None,
        };
        let stored = abs.update_group(user, id, fields, order.as_deref()).await;
        let stored = stored.map_err(|error| error.with_previous(&previous))?;
        Ok(EditResult {
            previous: (!is_only_a_move).then_some(previous),
            moved,
            ..EditResult::showing(shown, stored, user, Vec::new())
        })
    }))
}

/// Returns the order in which the member `typed` is at `position`, or last if that is past the end.
fn move_member<M>(
    group: &EditableGroup<M>,
    typed: &str,
    position: u64,
) -> Result<(Vec<MemberId>, MovedMember)> {
    let from = match index_of_place(typed, group.members.len()) {
        Some(index) => index,
        None => find_member(&group.members, &group.titles, typed)?,
    };
    let mut order = group.members.clone();
    let to_position = position.clamp(1, order.len() as u64) as usize;
    let member = order.remove(from);
    order.insert(to_position - 1, member.clone());
    let moved = MovedMember {
        member,
        title: group.titles[from].clone(),
        from_position: from + 1,
        to_position,
    };
    Ok((order, moved))
}

/// Reads `#3` as the third member, and `#-1` as the last. A bare number may be a title, as 1984 is.
fn index_of_place(typed: &str, count: usize) -> Option<usize> {
    let place: isize = typed.trim().strip_prefix('#')?.parse().ok()?;
    let index = match usize::try_from(place) {
        Ok(from_top) => from_top.checked_sub(1)?,
        Err(_) => count.checked_add_signed(place)?,
    };
    (index < count).then_some(index)
}
