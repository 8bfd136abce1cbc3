//! Finds podcast episodes by title. Each show is read live, so a write never acts on an old title.

use std::collections::{BTreeMap, HashMap};

use super::candidates::{MAX_FAILURES_WITH_CANDIDATES, pick};
use crate::abs::records::Episode;
use crate::abs::{Client, Id};
use crate::error::{Candidate, Error, Result};
use crate::library::normalize::fold;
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
        let mut episodes = candidates(abs, show).await.map(EpisodeTitles::new);
        for (place, title) in titles {
            ids[place] = match &mut episodes {
                Ok(episodes) => pick("episode", title, episodes.fitting(title), name_match),
                Err(error) => Err(error.clone()),
            };
        }
    }
    ids
}

/// A show's episodes, arranged so that each of many titles need not be compared with them all.
struct EpisodeTitles {
    all: Vec<Candidate>,
    by_title: HashMap<String, Vec<Candidate>>,
    num_unknown: usize,
}

impl EpisodeTitles {
    fn new(all: Vec<Candidate>) -> Self {
        let mut by_title = HashMap::<_, Vec<_>>::new();
        for episode in &all {
            by_title
                .entry(fold(&episode.name))
                .or_default()
                .push(episode.clone());
        }
        Self {
            all,
            by_title,
            num_unknown: 0,
        }
    }

    /// Returns the episodes among which to look for `title`. A whole title beats any part of one.
    fn fitting(&mut self, title: &str) -> &[Candidate] {
        if let Some(episodes) = self.by_title.get(&fold(title)) {
            return episodes;
        }
        self.num_unknown += 1;
        if self.num_unknown > MAX_FAILURES_WITH_CANDIDATES {
            return &[];
        }
        &self.all
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn show() -> Vec<Candidate> {
        let titles = [
            "Rerun",
            "RERUN",
            "Re-run",
            "Twice",
            "Twice",
            "Café Night",
            "Night Train",
        ];
        let numbered = (0..500).map(|number| format!("Bulletin {number}"));
        let episode = |(id, name)| Candidate {
            id: Some(format!("ep_{id}")),
            name,
            detail: None,
        };
        let titles = titles.map(String::from).into_iter().chain(numbered);
        titles.enumerate().map(episode).collect()
    }

    #[test]
    fn the_answer_is_that_of_comparing_with_every_episode() {
        let mut episodes = EpisodeTitles::new(show());
        for title in [
            "RERUN",
            "rerun",
            "re run",
            "twice",
            "cafe night",
            "night",
            "train",
            "ep_3",
            "Buletin 7",
        ] {
            for name_match in [NameMatch::Exact, NameMatch::Partial] {
                let answer = |among| format!("{:?}", pick("episode", title, among, name_match));
                assert_eq!(answer(episodes.fitting(title)), answer(&show()), "{title}");
            }
        }
    }

    #[test]
    fn many_titles_are_not_each_compared_with_every_episode() {
        let mut episodes = EpisodeTitles::new(show());
        let mut compared = |name| -> usize {
            let titles = (0..500).map(|number| format!("{name} {number}"));
            titles.map(|title| episodes.fitting(&title).len()).sum()
        };
        assert_eq!(compared("bulletin"), 500);
        assert_eq!(
            compared("unknown"),
            MAX_FAILURES_WITH_CANDIDATES * show().len()
        );
    }
}
