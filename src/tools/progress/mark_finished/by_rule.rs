//! Finishing a series, or a podcast's episodes.

use std::rc::Rc;

use futures_util::try_join;
use jiff::civil::Date;

use super::result::{EntryResult, MarkFinishedResult};
use crate::abs::api::progress::ProgressTarget;
use crate::abs::records::{MediaKind, User};
use crate::error::Result;
use crate::library::NameMatch;
use crate::library::progress::bulk::BulkWriter;
use crate::library::progress::rule::{Chosen, EpisodeRule, books_of_series, episodes_of_podcast};
use crate::library::progress::undo::MAX_CHANGES;
use crate::strings::digest;
use crate::tools::args::Reference;
use crate::tools::context::Context;
use crate::tools::progress::active_player::active_player_warning;
use crate::tools::progress::batch_lookup::BatchEntry;
use crate::tools::progress::undo_token::{Undo, with_undo_token};
use crate::tools::tool::Proposal;
use crate::tools::views::non_empty;

/// A rule that would finish more than this many asks first.
const MAX_UNCONFIRMED: usize = 25;
const MAX_LISTED_FAILURES: usize = 5;

/// What a rule chose, with the user's progress before the change.
pub(super) struct Selection {
    user: User,
    chosen: Vec<Chosen>,
    series: Option<String>,
    published_before: Option<Date>,
}

impl Selection {
    pub(super) async fn of_series(
        cx: &Context,
        library: Option<&Reference>,
        series: &Reference,
    ) -> Result<Self> {
        let mut catalog = cx.catalog(library, MediaKind::Books).await?;
        let (name, chosen) = books_of_series(&cx.indexer(), &mut catalog, series.text()).await?;
        Ok(Self {
            user: catalog.user,
            chosen,
            series: Some(name),
            published_before: None,
        })
    }

    pub(super) async fn of_podcast(
        cx: &Context,
        library: Option<&Reference>,
        podcast: &Reference,
        rule: EpisodeRule,
    ) -> Result<Self> {
        let library = cx.optional_library_id(library).await?;
        let ids = cx
            .item_ids(&[podcast], library.as_ref(), NameMatch::Exact)
            .await?;
        let zone = cx.time_zone();
        let (user, chosen) = try_join!(
            cx.abs.me(),
            episodes_of_podcast(&cx.abs, &ids[0], rule, &zone)
        )?;
        Ok(Self {
            user,
            chosen,
            series: None,
            published_before: rule.published_before,
        })
    }

    /// The chosen ones that are not finished yet.
    fn unfinished(&self) -> (Vec<&Chosen>, Vec<ProgressTarget<'_>>) {
        let progress = self.user.progress_index();
        let with_target = self.chosen.iter().map(|chosen| {
            let target = ProgressTarget {
                item: &chosen.item,
                episode: chosen.episode.as_ref(),
                length: chosen.length,
                stored: progress.get(chosen.episode.as_ref().unwrap_or(&chosen.item)),
            };
            (chosen, target)
        });
        with_target
            .filter(|(_, target)| !target.stored.is_some_and(|stored| stored.is_finished))
            .unzip()
    }

    pub(super) fn proposal(&self, cx: &Context) -> Option<Proposal> {
        let (_, targets) = self.unfinished();
        if targets.len() <= MAX_UNCONFIRMED {
            return None;
        }
        let link = cx.web_url(targets[0].item);
        let subject = match (&self.series, self.published_before) {
            (Some(_), _) => format!("books of the series that includes {link}"),
            (None, Some(day)) => format!("episodes of {link}, published before {day},"),
            (None, None) => format!("episodes of {link}"),
        };
        let mut ids = Vec::from_iter(targets.iter().map(|target| &**target.media_id()));
        ids.sort_unstable();
        Some(Proposal {
            question: format!("Mark {} {subject} as finished?", ids.len()),
            target: digest(&ids),
        })
    }

    pub(super) async fn finish(self, cx: Rc<Context>) -> Result<MarkFinishedResult> {
        let (unfinished, targets) = self.unfinished();
        let targets = &targets[..targets.len().min(MAX_CHANGES)];
        let written = async {
            let num_sent = BulkWriter::new(&cx.abs, &cx.ports).finish(targets).await?;
            Ok((&targets[..num_sent], cx.abs.read_progress_back().await?))
        };
        let (sent, read_back) = with_undo_token(&cx, targets, written.await).await?;
        let undo = Undo::save(&cx, &read_back, sent).await;

        let after = read_back.progress_index();
        let is_saved = |target: &ProgressTarget| {
            let record = after.get(target.media_id());
            record.is_some_and(|record| record.is_finished)
        };
        let failed = unfinished.iter().zip(sent);
        let failed = Vec::from_iter(failed.filter(|(_, target)| !is_saved(target)));
        let num_remaining = Some(unfinished.len() - sent.len()).filter(|count| *count > 0);
        let remaining_note = num_remaining.map(|_| {
            "One call could not mark them all. Repeat this call to continue. Each call has its own \
             undoToken."
                .to_owned()
        });
        let replaced = sent.iter().filter_map(|target| target.stored);
        let listed = failed.iter().take(MAX_LISTED_FAILURES);
        Ok(MarkFinishedResult {
            series: self.series.clone(),
            num_finished: sent.len() - failed.len(),
            num_already_finished: self.chosen.len() - unfinished.len(),
            num_failed: failed.len(),
            num_remaining,
            undo_token: undo.token,
            note: non_empty(remaining_note.into_iter().chain(undo.note))
                .map(|notes| notes.join(" ")),
            warning: active_player_warning(&cx, replaced).await,
            results: listed.map(|(chosen, _)| failure(chosen)).collect(),
        })
    }
}

fn failure(chosen: &Chosen) -> EntryResult {
    let entry = BatchEntry {
        item: chosen.item.clone(),
        episode: chosen.episode.clone(),
        title: chosen.title.clone(),
        length: chosen.length,
        chapter: None,
    };
    EntryResult::new(&entry, None, None)
}
