//! Deleting a progress record.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::active_player::active_player_warning;
use super::undo_token::{Undo, with_undo_token};
use crate::abs::Id;
use crate::abs::api::progress::ProgressTarget;
use crate::abs::records::Progress;
use crate::error::{Code, Result};
use crate::library::progress::media::{BookOrEpisode, find_progress_record};
use crate::tools::args::Position;
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::{Plan, Proposal, Tool};
use crate::tools::views::ProgressView;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "delete_media_progress",
            "Delete progress",
            "Erases a progress record, so that the item counts as never started. Asks the user \
             first.",
        )
        .guards(delete_media_progress)
        .in_presets(&[Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct DeleteProgress {
    /// The id from get_media_progress, not the item's.
    media_progress_id: Id,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DeletedProgress {
    deleted: bool,
    previous: ProgressView,
    undo_token: Option<String>,
    note: Option<String>,
    warning: Option<String>,
}

async fn delete_media_progress(
    cx: Rc<Context>,
    args: DeleteProgress,
) -> Result<Plan<DeletedProgress>> {
    let id = args.media_progress_id;
    let mut user = cx.abs.me().await?;
    let record = find_progress_record(&user, &id)?.clone();
    let (item, episode) = (record.library_item_id.clone(), record.episode_id.clone());
    let (previous, length) = match BookOrEpisode::load(&cx.abs, item, episode).await {
        Ok(media) => (ProgressView::of_media(&media, Some(&record)), media.length),
        // A record outlives its item, and the user's access to it.
        Err(error) if matches!(error.code, Code::NotFound | Code::Forbidden) => {
            (ProgressView::new(&record, None), None)
        }
        Err(error) => return Err(error),
    };
    let proposal = Proposal {
        question: question(&cx, &record, length),
        target: id.to_string(),
    };
    Ok(Plan::new(Some(proposal), async move {
        let outcome = cx.abs.delete_progress(&record).await;
        let outcome = outcome.map_err(|error| error.with_previous(&previous));
        let targets = [ProgressTarget::of_record(&record)];
        with_undo_token(&cx, &targets, outcome).await?;
        user.media_progress.retain(|other| other.id != record.id);
        let undo = Undo::save(&cx, &user, &targets).await;
        Ok(DeletedProgress {
            deleted: true,
            previous,
            undo_token: undo.token,
            note: undo.note,
            warning: active_player_warning(&cx, [&record]).await,
        })
    }))
}

/// Describes the record by facts that a person can check, and by no text from the library.
fn question(cx: &Context, record: &Progress, length: Option<f64>) -> String {
    let zone = cx.time_zone();
    let dated = |event, moment: Option<_>| {
        moment.map(|moment| format!("{event} {}", zone.to_datetime(moment).date()))
    };
    let facts = [
        record.length(length).map(|length| {
            format!(
                "at {} of {}",
                Position(record.current_time),
                Position(length)
            )
        }),
        (record.ebook_progress > 0.0)
            .then(|| format!("ebook {:.0}% read", record.ebook_progress * 100.0)),
        dated("started", record.started_at),
        dated("last changed", record.last_update),
        dated("finished", record.finished_at),
    ];
    let subject = match &record.episode_id {
        Some(episode) => format!("episode {episode} of "),
        None => String::new(),
    };
    format!(
        "Delete progress record {} of {subject}{} ({})? Its position and dates are erased.",
        record.id,
        cx.web_url(&record.library_item_id),
        Vec::from_iter(facts.into_iter().flatten()).join(", ")
    )
}
