//! Making a collection or a playlist.

use serde_json::json;

use super::edit::check_permission;
use super::edited::Edited;
use super::labels::Labels;
use super::members::Selection;
use super::{Key, Member};
use crate::abs::records::Library;
use crate::tools::kit::*;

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
