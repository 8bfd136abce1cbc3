//! Deleting a collection or playlist.

use super::editable::EditableGroup;
use super::results::DeleteResult;
use super::views::MemberView;
use crate::tools::tool::Plan;
use crate::tools::views::created;

pub(super) fn plan_deletion<M: MemberView>(group: EditableGroup<M>) -> Plan<DeleteResult> {
    let for_whom = if M::IS_SHARED { " for all users" } else { "" };
    let hidden = if M::IS_SHARED && group.user.is_restricted() {
        ", and any that are hidden from you"
    } else {
        ""
    };
    let previous = group.snapshot();
    let question = format!(
        "Delete {}{for_whom}? It has {}{hidden}.{} The items stay in the library.{}",
        group.link(),
        group.count_and_length(&group.members),
        created(&group.cx, group.created_at),
        previous.size_warning(group.cx.config.max_result_bytes),
    );
    Plan::new(Some(group.proposal(question, &[])), async move {
        let outcome = group.cx.abs.delete_group::<M>(&group.id).await;
        outcome.map_err(|error| error.with_previous(&previous))?;
        Ok(DeleteResult {
            deleted: true,
            id: group.id,
            previous,
        })
    })
}
