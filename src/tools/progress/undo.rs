//! Undoing a progress change by its token.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::active_player::active_player_warning;
use crate::abs::Id;
use crate::abs::records::Progress;
use crate::error::Result;
use crate::library::progress::bulk::BulkWriter;
use crate::library::progress::undo::{self, Change, UndoStatus};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::{Access, Tool};
use crate::tools::views::non_empty;

/// The most entries in each list of a result.
const MAX_LISTED: usize = 5;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "undo_progress",
            "Undo a progress change",
            "Undoes a progress change or delete by its undoToken, within 7 days. Skips what has \
             changed since.",
        )
        .writes(Access::Overwrite, undo_progress)
        .denied_with("set_media_progress")
        .in_presets(&[Preset::Listener]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct UndoProgress {
    undo_token: String,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct UndoResult {
    /// How many are as they were before the change, also through earlier calls with this token.
    num_restored: usize,
    num_changed_since: usize,
    num_failed: usize,
    /// How many are left for the next call.
    num_remaining: Option<usize>,
    changed_since: Option<Vec<MediaIds>>,
    failed: Option<Vec<MediaIds>>,
    note: Option<String>,
    warning: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct MediaIds {
    library_item_id: Id,
    episode_id: Option<Id>,
}

async fn undo_progress(cx: Rc<Context>, args: UndoProgress) -> Result<UndoResult> {
    let writer = BulkWriter::new(&cx.abs, &cx.ports);
    let user = cx.abs.me().await?;
    let changes = undo::load(&cx.ports, &user, &args.undo_token).await?;
    let before = user.progress_index();
    let is_complete = writer.undo(&changes, &before).await?;
    let read_back = cx.abs.read_progress_back().await?;
    let after = read_back.progress_index();

    let with_status = |wanted: &[UndoStatus]| {
        let has_status = |change: &&Change| wanted.contains(&change.status(&after));
        Vec::from_iter(changes.iter().filter(has_status))
    };
    let restored = with_status(&[UndoStatus::Restored]);
    let changed = with_status(&[UndoStatus::ChangedSince]);
    let left = with_status(&[UndoStatus::Pending, UndoStatus::Emptied]);
    let (failed, remaining) = left.split_at(if is_complete { left.len() } else { 0 });
    let note = if !failed.is_empty() {
        Some("Audiobookshelf did not save the failed ones. They may have left the library.")
    } else if remaining.is_empty() {
        let is_open =
            |change: &&&Change| change.current(&after).is_some_and(Progress::is_in_progress);
        (restored.iter().filter(is_open).count() > 1).then_some(
            "Those that are in progress again count as just updated, so they now lead Continue Listening.",
        )
    } else if with_status(&[UndoStatus::Pending]).is_empty() {
        Some(
            "The remaining ones already count as not started. Repeat this call to remove their \
             empty records.",
        )
    } else {
        Some("One call could not undo them all. Repeat this call to continue.")
    };
    let replaced = restored.iter().filter_map(|change| change.current(&before));
    Ok(UndoResult {
        num_restored: restored.len(),
        num_changed_since: changed.len(),
        num_failed: failed.len(),
        num_remaining: Some(remaining.len()).filter(|count| *count > 0),
        changed_since: first_ids(&changed),
        failed: first_ids(failed),
        note: note.map(String::from),
        warning: active_player_warning(&cx, replaced).await,
    })
}

fn first_ids(changes: &[&Change]) -> Option<Vec<MediaIds>> {
    non_empty(changes.iter().take(MAX_LISTED).map(|change| MediaIds {
        library_item_id: change.item.clone(),
        episode_id: change.episode.clone(),
    }))
}
