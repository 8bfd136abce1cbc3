//! Listing collections or playlists, and finding one by id or name.

use super::views::{GroupPage, GroupPreview, MemberView, PREVIEW_PAGE};
use crate::abs::records::{Group, User};
use crate::error::{Candidate, Error, Result};
use crate::library::NameMatch;
use crate::tools::args::{LibraryPage, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::lookup::pick;
use crate::tools::views::{ByteBudget, Detail};

/// The default page size with `detail=full`. Raw members are large, so a result cannot hold more.
const FULL_GROUPS_PER_PAGE: usize = 5;

/// Returns a page of groups, and the number on all pages.
pub(super) async fn list_groups<M: MemberView>(
    cx: &Context,
    args: LibraryPage,
) -> Result<(Vec<GroupPreview<M>>, PageInfo, usize)> {
    let library = cx.optional_library_id(args.library_id.as_ref()).await?;
    let requested = match args.detail {
        Detail::Full => args.paging.page(FULL_GROUPS_PER_PAGE),
        Detail::Compact => args.paging.page_or_all(),
    };
    let (user, groups, total) = match library {
        Some(library) => cx.abs.groups_in_library::<M>(&library, requested).await?,
        None => {
            let (user, mut groups) = cx.abs.groups::<M>().await?;
            let total = groups.len();
            groups.truncate(requested.end());
            groups.drain(..requested.start().min(groups.len()));
            (user, groups, total)
        }
    };
    let (progress, budget) = (user.progress_index(), ByteBudget::default());
    let preview = |group| GroupPreview::new(group, &progress, args.detail, &budget);
    let previews = groups.iter().map(preview).collect();
    Ok((previews, requested.info(total), total))
}

pub(super) async fn get_group<M: MemberView>(
    cx: &Context,
    reference: &Reference,
    paging: Paging,
    detail: Detail,
) -> Result<GroupPage<M>> {
    let (user, group) = find_group::<M>(cx, reference, NameMatch::Partial).await?;
    let requested = match detail {
        Detail::Full => paging.page(PREVIEW_PAGE.limit),
        Detail::Compact => paging.page_or_all(),
    };
    Ok(GroupPage::new(
        &group,
        &user.progress_index(),
        requested,
        detail,
    ))
}

/// Returns the user, and the group that `reference` names.
pub(super) async fn find_group<M: MemberView>(
    cx: &Context,
    reference: &Reference,
    name_match: NameMatch,
) -> Result<(User, Group<M>)> {
    let ((user, group), id) = match reference.as_id() {
        Some(id) => (cx.abs.group::<M>(&id).await?, id),
        None => {
            let (user, groups) = cx.abs.groups::<M>().await?;
            let candidate = |group: &Group<M>| Candidate {
                id: Some(group.id.to_string()),
                name: group.name.clone(),
                detail: Some(M::count(group.members.len())),
            };
            let candidates: Vec<_> = groups.iter().map(candidate).collect();
            let id = pick(M::GROUP, reference, &candidates, name_match)?;
            ((user, groups.into_iter().find(|group| group.id == id)), id)
        }
    };
    let group = group.filter(|group| group.id == id).ok_or_else(|| {
        Error::not_found(format!(
            "This user sees no {0} {id}. Take the id from list_{0}s.",
            M::GROUP
        ))
    })?;
    Ok((user, group))
}
