//! Finishing many books or episodes in a few requests.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::change::Change;
use crate::abs::records::{Item, Progress, User};
use crate::tools::kit::*;
use crate::tools::views::ProgressSummary;

const MAX_CANDIDATES: usize = 3;
/// How many ids that the index lacks are tried anyway, since an edit may have revealed them.
const MAX_UNLISTED: usize = 4;

#[derive(Deserialize, JsonSchema)]
pub struct MarkFinished {
    library_id: Option<Reference>,
    #[schemars(length(max = 100))]
    items: Vec<Entry>,
}

#[derive(Deserialize, JsonSchema)]
struct Entry {
    library_item_id: Reference,
    episode_id: Option<Id>,
    /// YYYY-MM-DD or ISO time; now by default.
    finished_at: Option<Moment>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Marked {
    num_finished: usize,
    num_already_finished: usize,
    num_failed: usize,
    results: Vec<Report>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Finished,
    AlreadyFinished,
    #[default]
    Failed,
}

#[skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Report {
    library_item_id: Option<Id>,
    episode_id: Option<Id>,
    title: Option<String>,
    outcome: Outcome,
    finished_at: Option<Iso>,
    /// Absent if it had not been started.
    previous: Option<ProgressSummary>,
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    error: Option<Error>,
}

/// A book or episode that exists, and that the user may see.
struct Target {
    item: Id,
    episode: Option<Id>,
    title: Option<String>,
    length: Option<f64>,
}

impl Target {
    fn new(id: Id, episode: Option<&Id>, items: &HashMap<Id, Item>) -> Result<Self> {
        let item = items.get(&id).ok_or_else(|| {
            Error::not_found(format!(
                "There is no library item {id} that this user can see."
            ))
        })?;
        let (title, length) = match episode {
            None if item.is_podcast() => {
                return Err(Error::invalid(format!(
                    "{id} is a podcast, so episode_id is required."
                )));
            }
            None => (item.media.metadata.title.clone(), item.audio_length()),
            Some(wanted) => {
                let episode = item
                    .media
                    .episodes
                    .iter()
                    .find(|episode| episode.id == *wanted);
                let episode = episode
                    .ok_or_else(|| Error::not_found(format!("{id} has no episode {wanted}.")))?;
                (episode.title.clone(), episode.duration())
            }
        };
        Ok(Self {
            item: id,
            episode: episode.cloned(),
            title,
            length,
        })
    }

    fn subject(&self) -> &Id {
        self.episode.as_ref().unwrap_or(&self.item)
    }

    fn report(&self, before: Option<&Progress>, after: Option<&Progress>) -> Report {
        let finished = after.filter(|after| after.is_finished);
        Report {
            library_item_id: Some(self.item.clone()),
            episode_id: self.episode.clone(),
            title: self.title.clone(),
            outcome: match finished {
                None => Outcome::Failed,
                Some(_) if before.is_some_and(|before| before.is_finished) => {
                    Outcome::AlreadyFinished
                }
                Some(_) => Outcome::Finished,
            },
            finished_at: finished.and_then(|finished| finished.finished_at.map(Iso)),
            previous: before.map(|before| ProgressSummary::new(before, self.length)),
            error: finished.is_none().then(|| {
                Error::new(
                    Code::UpstreamError,
                    "Audiobookshelf did not save it. Its log may say why.",
                )
            }),
        }
    }
}

pub async fn mark_finished(cx: Rc<Context>, args: MarkFinished) -> Result<Marked> {
    let (zone, now) = (cx.time_zone(), cx.ports.clock.now());
    let date = |entry: &Entry| {
        entry
            .finished_at
            .as_ref()
            .map(|at| at.in_the_past(&zone, now))
            .transpose()
    };
    let dates = args.items.iter().map(date).collect::<Result<Vec<_>>>()?;
    let (user, targets) = targets(&cx, &args).await?;

    let before = user.progress_index();
    let mut seen = HashSet::new();
    let mut batch = Vec::new();
    for (target, finished_at) in targets.iter().zip(dates) {
        let Ok(target) = target else { continue };
        let stored = before.get(target.subject());
        if stored.is_some_and(|stored| stored.is_finished) || !seen.insert(target.subject()) {
            continue;
        }
        let change = Change {
            is_finished: Some(true),
            finished_at,
            ..Change::default()
        };
        for mut request in change.requests(stored, target.length) {
            request["libraryItemId"] = (*target.item).into();
            if let Some(episode) = &target.episode {
                request["episodeId"] = (**episode).into();
            }
            batch.push(request);
        }
    }
    let read_back = if batch.is_empty() {
        None
    } else {
        Some(write(&cx, batch).await?)
    };

    let after = read_back.as_ref().unwrap_or(&user).progress_index();
    let report = |target: Result<Target>| match target {
        Ok(target) => target.report(before.get(target.subject()), after.get(target.subject())),
        Err(mut error) => {
            error.candidates.truncate(MAX_CANDIDATES);
            Report {
                error: Some(error),
                ..Report::default()
            }
        }
    };
    let results: Vec<_> = targets.into_iter().map(report).collect();
    let count = |outcome| {
        results
            .iter()
            .filter(|report| report.outcome == outcome)
            .count()
    };
    Ok(Marked {
        num_finished: count(Outcome::Finished),
        num_already_finished: count(Outcome::AlreadyFinished),
        num_failed: count(Outcome::Failed),
        results,
    })
}

/// The batch route checks neither that the user may see an item nor that an episode is its own.
async fn targets(cx: &Context, args: &MarkFinished) -> Result<(User, Vec<Result<Target>>)> {
    let library = match &args.library_id {
        None => None,
        named => Some(
            cx.library_id(named.as_ref(), Holding::Anything, Intent::Write)
                .await?,
        ),
    };
    let references: Vec<_> = args
        .items
        .iter()
        .map(|entry| &entry.library_item_id)
        .collect();
    let ids = cx
        .each_item_id(&references, library.as_ref(), Intent::Write)
        .await?;
    let user = cx.abs.me().await?;
    let mut wanted: Vec<_> = ids.iter().flatten().cloned().collect();
    let mut unlisted = Vec::new();
    // Finding out which items of a batch are hidden can take a request for each. The index knows.
    let has_ids = references
        .iter()
        .any(|reference| reference.as_id().is_some());
    if has_ids && !user.sees_everything() {
        let catalog = cx
            .catalog(args.library_id.as_ref(), Holding::Anything)
            .await?;
        let visible: HashSet<_> = catalog.books().map(|book| book.id()).collect();
        (wanted, unlisted) = wanted.into_iter().partition(|id| visible.contains(&**id));
        unlisted.truncate(MAX_UNLISTED);
    }
    let (mut items, revealed) = try_join!(
        cx.abs.visible_items(&user, &wanted),
        cx.abs.visible_items(&user, &unlisted)
    )?;
    items.extend(revealed);
    items.retain(|item| {
        library
            .as_ref()
            .is_none_or(|library| item.library_id == *library)
    });
    let items = items
        .into_iter()
        .map(|item| (item.id.clone(), item))
        .collect();
    let target =
        |(id, entry): (Result<Id>, &Entry)| Target::new(id?, entry.episode_id.as_ref(), &items);
    Ok((user, ids.into_iter().zip(&args.items).map(target).collect()))
}

/// The route answers OK whatever became of each entry, so the user is read back.
async fn write(cx: &Context, batch: Vec<Value>) -> Result<User> {
    let route = Route::patch("/api/me/progress/batch/update", batch.into());
    cx.abs.write_without_result(route).await?;
    cx.abs.me().await.map_err(|error| {
        let message = format!("The changes were sent, but could not be read back. It is safe to repeat this call. {error}");
        Error::new(Code::OutcomeUnknown, message)
    })
}
