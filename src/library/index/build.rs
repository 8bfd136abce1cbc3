//! Decides which pages of one library's index are out of date, and has one call update them.
//!
//! Pages are read oldest first, so they fit together for as long as nothing is removed. The head
//! shows whether anything was added or removed, and the place of its newest item shows which.

use futures_util::future::{OptionFuture, try_join_all};
use futures_util::{StreamExt, stream};

use super::book;
use super::cache::{Cache, Keep};
use super::indexer::{ITEMS_PER_PAGE, Indexer, MAX_ITEMS, index_page, too_large, unfinished};
use super::item_index::Index;
use super::lock::Lock;
use super::manifest::{Head, Manifest, prefix};
use super::pages::{PageReader, keep_words};
use crate::abs::records::User;
use crate::abs::{Id, PARALLEL_REQUESTS};
use crate::error::Result;

const ATTEMPTS: usize = 3;
/// Audiobookshelf checks this many items from its cache of 10 MB. More would push each other out of it,
/// and every call would cost the server as much as reading the library.
pub(super) const MAX_ITEMS_REVALIDATED: usize = 2000;

pub(super) struct Builder<'a> {
    pub indexer: &'a Indexer<'a>,
    pub cache: &'a Cache,
    pub library: &'a Id,
    pub user: &'a User,
}

impl Builder<'_> {
    pub(super) async fn index(&self) -> Result<Index> {
        let lock = Lock::named(self.cache, &prefix("pages", self.library));
        let mut reported = 0;
        loop {
            // The head is read as this user, which also shows that they may open the library.
            let head = self.head().await?;
            let is_current = |known: &Manifest| known.head == head && self.due(known).is_none();
            let saved = Manifest::load(self.cache, self.library, is_current).await;
            let mut manifest = saved.clone();
            self.expire_changed_pages(&mut manifest, head).await?;
            if self.due(&manifest).is_none()
                && let Some(index) = self.open(&mut manifest).await
            {
                return Ok(index);
            }
            let progress = manifest.progress(self.due(&manifest).unwrap_or(0));
            let update = async {
                // Another call may have finished just before this one took the lock.
                let latest = Manifest::load(self.cache, self.library, |_| false).await;
                OptionFuture::from((latest == saved).then(|| self.update(manifest))).await
            };
            let turn = self.indexer.turn_to_read(progress.total).await;
            let outcome = lock.try_with(update).await;
            drop(turn);
            match outcome {
                Some(Some(index)) => return index,
                _ if !self.indexer.may_wait(self.cache) => return Err(unfinished(progress)),
                Some(None) => {}
                None => {
                    let newly_read = progress.done.saturating_sub(reported);
                    self.indexer.advance(newly_read, progress);
                    reported = progress.done;
                    lock.wait().await;
                }
            }
        }
    }

    fn due(&self, manifest: &Manifest) -> Option<usize> {
        let max_age = self.indexer.max_age(manifest.head.total);
        manifest.first_due(&*self.indexer.ports.clock, max_age)
    }

    async fn head(&self) -> Result<Head> {
        let listing = self.indexer.abs.newest_item(self.library).await?;
        let is_podcasts = listing.is_podcasts();
        let (newest, total) = listing.into_page();
        if total > MAX_ITEMS {
            return Err(too_large());
        }
        Ok(Head {
            is_podcasts,
            total,
            newest: newest.into_iter().next().map(|item| item.id),
        })
    }

    async fn has_only_grown(&self, since: &Head) -> Result<bool> {
        let Some(place) = since.total.checked_sub(1) else {
            return Ok(true);
        };
        let abs = self.indexer.abs;
        let item = abs.nth_oldest_item(self.library, place).await?;
        Ok(item.map(|item| item.id) == since.newest)
    }

    /// Expires the pages that an addition, a removal or a change of what is hidden has touched.
    async fn expire_changed_pages(&self, manifest: &mut Manifest, head: Head) -> Result<()> {
        let is_restricted = self.user.is_restricted();
        if manifest.head != head {
            let full_pages = manifest.head.total / ITEMS_PER_PAGE;
            let keeps_full_pages =
                full_pages > 0 && !is_restricted && self.has_only_grown(&manifest.head).await?;
            manifest.expire_from(if keeps_full_pages { full_pages } else { 0 });
            manifest.head = head;
        }
        if is_restricted && self.may_have_hidden_items(manifest).await? {
            manifest.expire_from(0);
        }
        Ok(())
    }

    /// Edits that hide as many items as they reveal leave the head as it was, and Audiobookshelf
    /// cannot list items by their last edit. So a restricted user's pages are checked on every call.
    /// In a larger library, the list of authors with their numbers of books is checked instead.
    async fn may_have_hidden_items(&self, manifest: &mut Manifest) -> Result<bool> {
        let (abs, now) = (self.indexer.abs, self.indexer.ports.clock.now());
        let total = manifest.head.total;
        if total > MAX_ITEMS_REVALIDATED && !manifest.head.is_podcasts {
            let known = manifest.authors.take();
            let authors = abs.authors_fingerprint(self.library, known.as_deref());
            manifest.authors = Some(authors.await?);
            return Ok(manifest.authors != known);
        }
        let pages = manifest.pages.iter_mut().enumerate();
        let pages = pages.take(MAX_ITEMS_REVALIDATED / ITEMS_PER_PAGE);
        let pages = pages.filter(|(_, page)| page.checked_at.is_some());
        let has_changed = pages.map(async |(number, page)| -> Result<bool> {
            let (place, known) = (index_page(number), &page.fingerprint);
            let has_changed = abs
                .has_page_changed(self.library, place, known, total)
                .await?;
            if !page.must_be_read {
                page.checked_at = Some(now);
            }
            Ok(has_changed)
        });
        Ok(try_join_all(has_changed).await?.contains(&true))
    }

    async fn update(&self, mut manifest: Manifest) -> Result<Index> {
        let reader = PageReader {
            indexer: self.indexer,
            cache: self.cache,
            library: self.library,
            user: self.user,
        };
        let mut due = self.due(&manifest);
        for _ in 0..ATTEMPTS {
            let before = manifest.page_names();
            let outcome = async {
                reader.check_from(due.unwrap_or(0), &mut manifest).await?;
                let has_changed = manifest.page_names() != before;
                Ok(!has_changed || self.pages_fit_together(&mut manifest).await?)
            };
            let outcome: Result<bool> = outcome.await;
            manifest.save(self.cache, self.library).await;
            let after = manifest.page_names();
            if after != before {
                // The pages that were just replaced stay, for the calls that are reading them.
                let (start, used) = (prefix("page", self.library), [before, after].concat());
                self.cache.remove_unused(&start, &used).await;
            }
            if outcome? && let Some(index) = self.open(&mut manifest).await {
                return Ok(index);
            }
            due = self.due(&manifest);
        }
        Err(unfinished(manifest.progress(0)))
    }

    /// If an item was removed while the pages were read, expires them all and returns false.
    async fn pages_fit_together(&self, manifest: &mut Manifest) -> Result<bool> {
        if manifest.pages.len() == 1 {
            return Ok(true);
        }
        let head = self.head().await?;
        if head == manifest.head || self.has_only_grown(&manifest.head).await? {
            return Ok(true);
        }
        manifest.expire_from(0);
        manifest.head = head;
        Ok(false)
    }

    /// Loads every page. If some are gone, marks them in `manifest` and returns `None`.
    async fn open(&self, manifest: &mut Manifest) -> Option<Index> {
        let page_names = manifest.page_names();
        let pages = stream::iter(&page_names);
        let pages = pages.map(|name| self.cache.get(name, book::COLUMNS, Keep::InMemory));
        let pages: Vec<_> = pages.buffered(PARALLEL_REQUESTS).collect().await;
        for (name, _) in page_names
            .iter()
            .zip(&pages)
            .filter(|page| page.1.is_none())
        {
            manifest.mark_lost(name);
        }
        let pages = pages.into_iter().collect::<Option<_>>()?;
        let indexed_at = manifest.pages.iter().map(|page| page.checked_at).min()??;
        let indexer = self.indexer;
        indexer.plan_check(self.library, &[], manifest.head.total, indexed_at);
        Some(Index {
            library: self.library.clone(),
            is_podcasts: manifest.head.is_podcasts,
            indexed_at,
            keep_words: keep_words(&manifest.head),
            page_names,
            pages,
        })
    }
}
