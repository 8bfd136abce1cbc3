//! Looks up the books and episodes that `mark_finished` names, and checks that the user may see them.

use std::collections::{HashMap, HashSet};

use futures_util::future::try_join_all;
use futures_util::try_join;

use crate::abs::records::MediaKind;
use crate::abs::records::{Chapter, Episode, Item, ProgressIndex, User};
use crate::abs::{Id, PARALLEL_REQUESTS};
use crate::error::{Code, Error, Result};
use crate::library::NameMatch;
use crate::tools::args::Reference;
use crate::tools::context::Context;
use crate::tools::views::ChapterMention;

/// How many ids that the index lacks are tried anyway, since an edit may have revealed them.
const MAX_UNINDEXED: usize = 4;

/// A book or episode that exists, and that the user may see.
pub(super) struct BatchEntry {
    pub item: Id,
    pub episode: Option<Id>,
    pub title: Option<String>,
    pub length: Option<f64>,
    /// The chapter that the user is in.
    pub chapter: Option<ChapterMention>,
}

impl BatchEntry {
    /// The id of the episode, or else of the book.
    pub(super) fn media_id(&self) -> &Id {
        self.episode.as_ref().unwrap_or(&self.item)
    }

    fn of_episode(item: Id, episode: &Episode, progress: &ProgressIndex) -> Self {
        Self {
            item,
            episode: Some(episode.id.clone()),
            title: episode.title.clone(),
            length: episode.duration(),
            chapter: current_chapter(&episode.chapters, progress, &episode.id),
        }
    }

    fn from_items(
        items: &HashMap<Id, Item>,
        id: Id,
        episode: Option<&Id>,
        progress: &ProgressIndex,
    ) -> Result<Self> {
        let item = items.get(&id).ok_or_else(|| {
            Error::not_found(format!(
                "There is no library item {id} that this user can see."
            ))
        })?;
        match episode {
            None if item.is_podcast() => Err(Error::invalid(format!(
                "{id} is a podcast, so episode_id is required."
            ))),
            None => Ok(Self {
                item: id,
                episode: None,
                title: item.media.metadata.title.clone(),
                length: item.audio_length(),
                chapter: current_chapter(&item.media.chapters, progress, &item.id),
            }),
            Some(wanted) => match item.media.episodes.iter().find(|one| one.id == *wanted) {
                Some(episode) => Ok(Self::of_episode(id, episode, progress)),
                None => Err(Error::not_found(format!("{id} has no episode {wanted}."))),
            },
        }
    }
}

/// Returns the user, and an entry or an error for each pair of an item and an episode in `wanted`.
pub(super) async fn look_up_batch(
    cx: &Context,
    library_name: Option<&Reference>,
    wanted: &[(&Reference, Option<&Reference>)],
) -> Result<(User, Vec<Result<BatchEntry>>)> {
    let library = match library_name {
        None => None,
        named => Some(
            cx.library_id(named, MediaKind::Anything, NameMatch::Exact)
                .await?,
        ),
    };
    let references = Vec::from_iter(wanted.iter().map(|(reference, _)| *reference));
    let ids = cx
        .each_audio_item_id(&references, library.as_ref(), NameMatch::Exact)
        .await?;
    let user = cx.abs.me().await?;
    let (ids, episodes) = with_episode_ids(cx, ids, wanted).await;
    let episodes = episodes.iter().map(Option::as_ref);

    // A few episodes are read singly, because a show can have thousands.
    let reads_episodes_singly =
        episodes.clone().flatten().count() <= PARALLEL_REQUESTS && library.is_none();
    let requested = Vec::from_iter(ids.into_iter().zip(episodes));
    let needs_item = requested
        .iter()
        .filter(|(_, episode)| !reads_episodes_singly || episode.is_none());
    let mut listed = Vec::from_iter(needs_item.filter_map(|(id, _)| id.clone().ok()));

    // Finding out which items of a batch are hidden can take a request for each. The index knows.
    let mut unindexed = Vec::new();
    let has_ids = references.iter().any(|typed| typed.as_id().is_some());
    if has_ids && !listed.is_empty() && !user.sees_everything() {
        let catalog = cx.catalog(library_name, MediaKind::Anything).await?;
        let visible: HashSet<_> = catalog.books().map(|book| book.id()).collect();
        (listed, unindexed) = listed.into_iter().partition(|id| visible.contains(&**id));
        unindexed.truncate(MAX_UNINDEXED);
    }
    let (mut items, revealed) = try_join!(
        cx.visible_items(&user, &listed),
        cx.visible_items(&user, &unindexed)
    )?;
    items.extend(revealed);
    items.retain(|item| library.as_ref().is_none_or(|id| item.library_id == *id));
    let items = items
        .into_iter()
        .map(|item| (item.id.clone(), item))
        .collect();

    let progress = user.progress_index();
    let look_up = async |entry: (Result<Id>, Option<&Id>)| match entry {
        (Ok(id), Some(episode)) if reads_episodes_singly => {
            match cx.abs.episode(&id, episode).await {
                Ok(episode) => Ok(Ok(BatchEntry::of_episode(id, &episode, &progress))),
                Err(error) if concerns_one_entry(&error) => Ok(Err(error)),
                Err(error) => Err(error),
            }
        }
        (id, episode) => {
            Ok(id.and_then(|id| BatchEntry::from_items(&items, id, episode, &progress)))
        }
    };
    let entries = try_join_all(requested.into_iter().map(look_up)).await?;
    Ok((user, entries))
}

/// Adds the id of each entry's episode. An episode that is not found fails only its own entry.
async fn with_episode_ids(
    cx: &Context,
    items: Vec<Result<Id>>,
    wanted: &[(&Reference, Option<&Reference>)],
) -> (Vec<Result<Id>>, Vec<Option<Id>>) {
    let entries = items.iter().zip(wanted);
    let entries = entries.filter_map(|(item, (_, episode))| Some((item.as_ref().ok()?, *episode)));
    let entries = Vec::from_iter(entries);
    let episodes = cx.each_episode_id(&entries, NameMatch::Exact).await;
    let mut episodes = episodes.into_iter();
    let with_episode = |item: Result<Id>| match item.is_ok().then(|| episodes.next()).flatten() {
        Some(Ok(episode)) => (item, episode),
        Some(Err(error)) => (Err(error), None),
        None => (item, None),
    };
    items.into_iter().map(with_episode).unzip()
}

fn current_chapter(
    chapters: &[Chapter],
    progress: &ProgressIndex,
    id: &Id,
) -> Option<ChapterMention> {
    ChapterMention::of_progress(chapters, progress.get(id)?)
}

fn concerns_one_entry(error: &Error) -> bool {
    matches!(
        error.code,
        Code::NotFound | Code::Forbidden | Code::InvalidArgument
    )
}
