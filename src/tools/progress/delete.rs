use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::playable::Playable;
use super::player;
use crate::abs::records::Progress;
use crate::abs::{Id, Route};
use crate::error::{Code, Error, Result};
use crate::tools::args::Position;
use crate::tools::context::Context;
use crate::tools::tool::{Plan, Proposal};
use crate::tools::views::ProgressView;

#[derive(Deserialize, JsonSchema)]
pub struct DeleteProgress {
    /// The id from get_media_progress, not the item's.
    media_progress_id: Id,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deleted {
    deleted: bool,
    /// set_media_progress makes the record again from this.
    previous: ProgressView,
    warning: Option<String>,
}

pub async fn delete_media_progress(cx: Rc<Context>, args: DeleteProgress) -> Result<Plan<Deleted>> {
    let id = args.media_progress_id;
    // Before 2.33, Audiobookshelf deletes anyone's record, and answers 200 for one that is not there.
    let records = cx.abs.me().await?.media_progress;
    let Some(record) = records.iter().find(|record| record.id == id) else {
        let of_item = records
            .iter()
            .find(|record| record.library_item_id == id && record.episode_id.is_none());
        return Err(match of_item {
            Some(record) => Error::invalid(format!(
                "{id} is a library item. Its progress record has the id {}.",
                record.id
            )),
            None => Error::not_found(format!(
                "This user has no progress record {id}. get_media_progress gives a record's id."
            )),
        });
    };
    let record = record.clone();
    let (item, episode) = (record.library_item_id.clone(), record.episode_id.clone());
    let (previous, length) = match Playable::load(&cx.abs, item, episode).await {
        Ok(playable) => (playable.view(Some(&record)), playable.length),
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
        let route = Route::delete(format!("/api/me/progress/{id}")).about("progress record", &id);
        let outcome = cx.abs.write_without_result(route).await;
        outcome.map_err(|error| error.with_previous(&previous))?;
        Ok(Deleted {
            deleted: true,
            previous,
            warning: player::warning(&cx, [&record]).await,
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
