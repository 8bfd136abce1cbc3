//! Changing the name, description or order of a collection or playlist.

use super::args::NameAndDescription;
use super::editable::EditableGroup;
use super::results::{EditResult, PreviousState};
use super::views::MemberView;
use crate::abs::records::MemberId;
use crate::error::{Error, Result};
use crate::library::group_members::check_new_order;
use crate::tools::tool::Plan;
use crate::tools::views::created;

pub(super) fn plan_update<M: MemberView>(
    group: EditableGroup<M>,
    text: NameAndDescription,
    order: Option<Vec<MemberId>>,
) -> Result<Plan<EditResult<M>>> {
    let fields = text.into_fields()?;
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
                previous.size_warning(),
            );
            Some(group.proposal(question, order))
        }
        None if fields.is_empty() => {
            return Err(Error::invalid(
                "There is nothing to change. Give a name, a description or a new order.",
            ));
        }
        None => None,
    };
    Ok(Plan::new(proposal, async move {
        let (abs, user, id) = (&group.cx.abs, &group.user, &group.id);
        let order = match order {
            Some(order) => Some(abs.order_with_hidden_members::<M>(user, id, order).await?),
            None => None,
        };
        let stored = abs.update_group(user, id, fields, order.as_deref()).await;
        let stored = stored.map_err(|error| error.with_previous(&previous))?;
        Ok(EditResult {
            previous: Some(previous),
            ..EditResult::new(stored, user, Vec::new())
        })
    }))
}
