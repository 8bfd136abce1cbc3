//! Finishing many books or episodes in a few requests.

mod by_items;
mod by_rule;
mod result;

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Deserialize;

use self::by_items::EntryArgument;
use self::by_rule::Selection;
use self::result::MarkFinishedResult;
use crate::error::{Error, Result};
use crate::library::progress::rule::EpisodeRule;
use crate::tools::args::{Days, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::{Plan, Tool};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "mark_finished",
            "Mark as finished",
            "Marks finished up to 100 items, a whole series, or a podcast's episodes (all, or those \
             published_before a date). What is already finished keeps its date. Asks first if a \
             series or podcast has over 25 to mark.",
        )
        .guards(mark_finished)
        .denied_with("set_media_progress")
        .in_presets(&[Preset::Listener]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct MarkFinished {
    library_id: Option<Reference>,
    #[schemars(length(max = 100))]
    items: Option<Vec<EntryArgument>>,
    series: Option<Reference>,
    podcast: Option<Reference>,
    /// YYYY-MM-DD, exclusive.
    published_before: Option<Days>,
    /// Episodes to leave.
    keep_newest: Option<usize>,
}

async fn mark_finished(cx: Rc<Context>, args: MarkFinished) -> Result<Plan<MarkFinishedResult>> {
    let library = args.library_id;
    // Some models send an empty list beside a rule.
    let has_rule = args.series.is_some() || args.podcast.is_some();
    let items = args.items.filter(|items| !items.is_empty() || !has_rule);
    let episodes = EpisodeRule {
        published_before: args.published_before.map(|days| days.first),
        keep_newest: args.keep_newest.unwrap_or(0),
    };
    let limits_episodes = episodes.published_before.is_some() || episodes.keep_newest > 0;
    let selection = match (items, args.series, args.podcast, limits_episodes) {
        (Some(items), None, None, false) => {
            return Ok(Plan::new(None, by_items::finish(cx, library, items)));
        }
        (None, Some(series), None, false) => {
            Selection::of_series(&cx, library.as_ref(), &series).await?
        }
        (None, None, Some(podcast), _) => {
            Selection::of_podcast(&cx, library.as_ref(), &podcast, episodes).await?
        }
        _ => {
            return Err(Error::invalid(
                "Give exactly one of items, series and podcast. published_before and keep_newest go only with podcast.",
            ));
        }
    };
    Ok(Plan::new(selection.proposal(&cx), selection.finish(cx)))
}
