//! What a request about episodes would cost Audiobookshelf. Several routes read a podcast's whole
//! list of files once for each episode that they return, and nobody else is answered meanwhile.

use std::collections::{HashMap, HashSet};

use super::id::Id;
use super::records::Item;

/// This many take the server about half a second: 100 episodes of a show that has 3,000.
const MAX_FILES_READ: u64 = 300_000;

/// The number of episodes of each podcast in a library.
pub struct ShowSizes(HashMap<Id, u64>);

impl ShowSizes {
    pub fn of(podcasts: &[Item]) -> Self {
        let size = |show: &Item| (show.id.clone(), show.media.num_episodes.unwrap_or(0));
        Self(podcasts.iter().map(size).collect())
    }

    /// Returns how many episodes one request may ask for, if they could all be of the longest show.
    pub fn max_listed(&self) -> usize {
        let longest = self.0.values().copied().max().unwrap_or(0);
        // Sorting and the home page's three shelves of episodes multiply the cost by four.
        let most = (MAX_FILES_READ / 4).checked_div(longest);
        most.map_or(usize::MAX, |most| most as usize)
    }

    /// Returns true if a playlist is safe to read. `shows` has the podcast of each of its entries.
    pub fn fit_a_playlist<'a>(&self, shows: impl IntoIterator<Item = &'a Id>) -> bool {
        let files = shows.into_iter().map(|show| self.size(show));
        files.fold(0, u64::saturating_add) <= MAX_FILES_READ
    }

    /// Returns true if episodes of `shows` can be added to a playlist in one request. That route
    /// reads every episode of each show, and the show's files for each of them.
    pub fn fit_a_batch<'a>(&self, shows: impl IntoIterator<Item = &'a Id>) -> bool {
        let shows: HashSet<_> = shows.into_iter().collect();
        let files = shows.iter().map(|show| self.size(show).saturating_pow(2));
        files.fold(0, u64::saturating_add) <= MAX_FILES_READ / 4
    }

    fn size(&self, show: &Id) -> u64 {
        self.0.get(show).copied().unwrap_or(0)
    }
}
