//! Creating a collection or playlist.

use std::collections::BTreeSet;

use futures_util::try_join;

use super::add::choose_strategy;
use super::args::NameAndDescription;
use super::results::EditResult;
use super::views::MemberView;
use crate::abs::Id;
use crate::abs::api::groups::check_permission;
use crate::abs::records::{MediaKind, MemberId};
use crate::error::{Code, Error, Result};
use crate::library::NameMatch;
use crate::library::group_members::MemberSelection;
use crate::tools::args::Reference;
use crate::tools::context::Context;

/// The caller has just named the members, so the result shows only the first few.
const MEMBERS_SHOWN: usize = 3;

/// Returns the library named, or the only one that fits, or else the one that the members are in.
/// `members` looks them up in all libraries, and is awaited only in that last case.
pub(super) async fn choose_library(
    cx: &Context,
    named: Option<&Reference>,
    media_kind: MediaKind,
    members: impl Future<Output = Result<Vec<Result<Id>>>>,
) -> Result<Id> {
    let undecided = match cx.library_id(named, media_kind, NameMatch::Exact).await {
        Err(error) if named.is_none() && error.code == Code::Ambiguous => error,
        decided => return decided,
    };
    // A title that several libraries have is settled by the other members.
    let members = members.await?;
    let ids = BTreeSet::from_iter(members.iter().flatten().cloned());
    if ids.is_empty() {
        return Err(members
            .into_iter()
            .find_map(Result::err)
            .unwrap_or(undecided));
    }
    let user = cx.abs.me().await?;
    let items = cx.visible_items(&user, &Vec::from_iter(ids)).await?;
    let mut libraries = items.iter().map(|item| &item.library_id);
    match libraries.next() {
        Some(first) if libraries.all(|other| other == first) => Ok(first.clone()),
        Some(_) => Err(Error::invalid(
            "Nothing was changed. These are in several libraries, and a collection or playlist holds items of only one. Choose it with library_id.",
        )),
        None => Err(undecided),
    }
}

pub(super) async fn create_group<M: MemberView>(
    cx: &Context,
    library: Id,
    text: NameAndDescription,
    named: Vec<MemberId>,
) -> Result<EditResult<M>> {
    let fields = text.into_fields()?;
    let (user, ()) = try_join!(cx.abs.me(), cx.abs.check_library_exists(&library))?;
    check_permission::<M>(&user, "update")?;
    let mut selection = MemberSelection::new(named);
    let items = cx.visible_items(&user, &selection.item_ids()).await?;
    if selection.skip_invalid(&items, &library) > 0 {
        return Err(selection.to_error());
    }
    drop(items);
    // Only the check of the cost matters here, since a new group always takes one request.
    choose_strategy(cx, &library, &[], &selection.kept).await?;
    let stored = cx
        .abs
        .create_group(&user, &library, fields, &selection.kept)
        .await?;
    Ok(EditResult::showing(
        MEMBERS_SHOWN,
        stored,
        &user,
        selection.skipped,
    ))
}
