//! Finds podcast episodes by title. Each show is read live, so a write never acts on an old title.

use std::collections::BTreeMap;

use super::candidates::pick;
use crate::abs::records::Episode;
use crate::abs::{Client, Id};
use crate::error::{Candidate, Error, Result};
use crate::library::resolve::names::NameMatch;

/// Returns an id or an error for each pair of a podcast and a title, in order.
pub async fn ids_of_titles(
    abs: &Client,
    titles: &[(&Id, &str)],
    name_match: NameMatch,
) -> Vec<Result<Id>> {
    let mut by_show = BTreeMap::<_, Vec<_>>::new();
    for (place, (show, title)) in titles.iter().enumerate() {
        by_show.entry(*show).or_default().push((place, *title));
    }
    let mut ids = vec![Ok(Id::default()); titles.len()];
    for (show, titles) in by_show {
        let episodes = candidates(abs, show).await;
        for (place, title) in titles {
            ids[place] = match &episodes {
                Ok(episodes) => pick("episode", title, episodes, name_match),
                Err(error) => Err(error.clone()),
            };
        }
    }
    ids
}

async fn candidates(abs: &Client, show: &Id) -> Result<Vec<Candidate>> {
    let candidate = |episode: Episode| Candidate {
        id: Some(episode.id.to_string()),
        detail: episode.published().map(|at| format!("published {at}")),
        name: episode.title.unwrap_or_default(),
    };
    let episodes = abs.episodes_of_podcast(show).await?.ok_or_else(|| {
        Error::invalid(format!(
            "Library item {show} is a book, so it has no episodes. Leave out episode_id."
        ))
    })?;
    Ok(episodes.into_iter().map(candidate).collect())
}
