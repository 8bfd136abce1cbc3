//! The books and episodes that the user has begun, taken from their own progress records.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use futures_util::try_join;
use jiff::Timestamp;

use crate::abs::lenient::Sourced;
use crate::abs::records::{Episode, Item, Progress, User};
use crate::abs::{Client, Id, Page};
use crate::error::Result;

/// Unfinished progress records, latest first, with the items and episodes read for them so far.
///
/// A record can outlive its item or the user's access to it. Such a record is dropped as soon as a
/// read shows that.
pub struct InProgressList<'a> {
    user: &'a User,
    records: Vec<&'a Progress>,
    items: HashMap<Id, Sourced<Item>>,
    episodes: HashMap<Id, Sourced<Episode>>,
}

/// A progress record with its book, or with its podcast and episode.
pub struct InProgressEntry<'a> {
    pub record: &'a Progress,
    pub item: &'a Sourced<Item>,
    pub episode: Option<&'a Sourced<Episode>>,
}

impl InProgressEntry<'_> {
    /// The length of the audio in seconds, if there is any.
    pub fn length(&self) -> Option<f64> {
        self.episode
            .map_or(self.item.audio_length(), |episode| episode.duration())
    }

    /// The seconds of audio that are left, or `None` if only the ebook has been begun.
    pub fn remaining_seconds(&self) -> Option<f64> {
        let length = self.record.length(self.length())?;
        (self.record.current_time > 0.0).then(|| self.record.remaining_seconds(length))
    }
}

pub struct InProgressPage<'a> {
    pub entries: Vec<InProgressEntry<'a>>,
    /// The number of entries on all pages.
    pub total: usize,
    /// The number of records left out because they are hidden from Continue Listening.
    pub num_hidden: usize,
}

impl<'a> InProgressList<'a> {
    /// Takes the unfinished records of `user` whose time of last update passes `is_wanted`.
    pub fn new(user: &'a User, is_wanted: impl Fn(Timestamp) -> bool) -> Self {
        let mut records = Vec::from_iter(&user.media_progress);
        records
            .retain(|record| record.is_in_progress() && record.last_update.is_none_or(&is_wanted));
        records.sort_by_key(|record| Reverse(record.last_update));
        Self {
            user,
            records,
            items: HashMap::new(),
            episodes: HashMap::new(),
        }
    }

    pub fn has_episodes(&self) -> bool {
        self.records
            .iter()
            .any(|record| record.episode_id.is_some())
    }

    /// The records that are about books.
    pub fn books(&self) -> Vec<&'a Progress> {
        self.records
            .iter()
            .copied()
            .filter(|record| record.episode_id.is_none())
            .collect()
    }

    /// Keeps those of `podcasts` that the user may see, and drops the records of all others.
    pub fn set_podcasts(&mut self, podcasts: Vec<Sourced<Item>>) {
        let visible = podcasts
            .into_iter()
            .filter(|podcast| self.user.can_see(podcast));
        self.items
            .extend(visible.map(|podcast| (podcast.id.clone(), podcast)));
        self.records.retain(|record| {
            record.episode_id.is_none() || self.items.contains_key(&record.library_item_id)
        });
    }

    /// Drops the records of the books that are not in `visible`.
    pub fn retain_books(&mut self, visible: &HashSet<&str>) {
        self.records.retain(|record| {
            record.episode_id.is_some() || visible.contains(&*record.library_item_id)
        });
    }

    /// The records that the pages show.
    pub fn listed(&self, include_hidden: bool) -> Vec<&'a Progress> {
        let mut listed = self.records.clone();
        listed.retain(|record| include_hidden || !record.hide_from_continue_listening);
        listed
    }

    /// Reads the books and episodes of `wanted` that are not known yet. It drops no record, so it
    /// may come before [`Self::set_podcasts`].
    pub async fn read(&mut self, abs: &Client, wanted: &[&Progress]) -> Result<()> {
        let (mut books, mut podcasts) = (Vec::new(), HashMap::<_, HashSet<_>>::new());
        for record in wanted.iter().filter(|record| self.entry(record).is_none()) {
            let item = &record.library_item_id;
            match &record.episode_id {
                Some(episode) => podcasts.entry(item).or_default().extend([episode]),
                None => books.push(item.clone()),
            }
        }
        let books = abs.visible_items(self.user, &books, |_| true);
        let (books, episodes): (Vec<Sourced<Item>>, _) = try_join!(books, abs.episodes(&podcasts))?;
        self.items
            .extend(books.into_iter().map(|book| (book.id.clone(), book)));
        self.episodes.extend(
            episodes
                .into_iter()
                .map(|episode| (episode.id.clone(), episode)),
        );
        Ok(())
    }

    /// Reads the books and episodes of `wanted`, and drops the records of those hidden or gone.
    pub async fn load(&mut self, abs: &Client, wanted: &[&Progress]) -> Result<()> {
        self.read(abs, wanted).await?;
        let gone = wanted.iter().filter(|record| self.entry(record).is_none());
        let gone: HashSet<_> = gone.map(|record| &record.id).collect();
        self.records.retain(|record| !gone.contains(&record.id));
        Ok(())
    }

    /// Reads one page. When that drops a record, the next record moves up and is read too.
    pub async fn load_page(
        &mut self,
        abs: &Client,
        page: Page,
        include_hidden: bool,
    ) -> Result<InProgressPage<'_>> {
        loop {
            let listed = self.listed(include_hidden);
            let num_records = self.records.len();
            self.load(abs, page.of(&listed)).await?;
            if self.records.len() == num_records {
                let entries = page
                    .of(&listed)
                    .iter()
                    .filter_map(|record| self.entry(record));
                return Ok(InProgressPage {
                    entries: entries.collect(),
                    total: listed.len(),
                    num_hidden: num_records - listed.len(),
                });
            }
        }
    }

    fn entry<'b>(&'b self, record: &'b Progress) -> Option<InProgressEntry<'b>> {
        let item = self.items.get(&record.library_item_id)?;
        let episode = match &record.episode_id {
            Some(id) => Some(self.episodes.get(id)?),
            None => None,
        };
        Some(InProgressEntry {
            record,
            item,
            episode,
        })
    }
}
