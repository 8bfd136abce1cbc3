//! Making a collection or a playlist.

use std::collections::BTreeSet;

use futures_util::try_join;
use serde_json::json;

use super::edit::check_permission;
use super::edited::Edited;
use super::labels::Labels;
use super::members::Selection;
use super::{Key, Member};
use crate::abs::records::Library;
use crate::abs::{Id, Route};
use crate::error::{Code, Error, Result};
use crate::library::NameMatch;
use crate::tools::args::Reference;
use crate::tools::context::Context;
use crate::tools::lookup::MediaKind;

/// The library named, or the only one that fits, or else the one that the members are in.
/// `members` looks them up in all libraries, and is awaited only in that last case.
pub async fn choose_library(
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
            "Nothing was changed. These are in several libraries, and a collection or playlist holds items of only one.",
        )),
        None => Err(undecided),
    }
}

pub async fn create<M: Member>(
    cx: &Context,
    library: Id,
    labels: Labels,
    named: Vec<Key>,
) -> Result<Edited<M>> {
    let mut body = labels.request::<M>()?;
    // Audiobookshelf does not check that the library exists.
    let exists = cx.abs.read::<Library>(Route::library(&library, ""));
    let (user, _) = try_join!(cx.abs.me(), exists)?;
    check_permission::<M>(&user, "update")?;
    let mut selection = Selection::new(named);
    if selection.skip_invalid(cx, &user, &library).await? > 0 {
        return Err(selection.refusal());
    }
    selection.check_cost(cx, &library, &[]).await?;
    body["libraryId"] = json!(library);
    body[M::FIELD] = M::request(&selection.kept);
    let route = Route::post(format!("/api/{}s", M::GROUP), body)
        .about("library", &library)
        .with_all_members();
    Ok(Edited::new(
        cx.abs.write(route).await?,
        &user,
        selection.skipped,
    ))
}
