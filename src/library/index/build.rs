//! Brings one library's index up to date.
//!
//! Pages are read oldest first, so they fit together for as long as nothing is removed. The head
//! shows whether anything was added or removed, and the place of its newest item shows which.

use std::rc::Rc;
use std::time::Duration;

use futures_util::future::try_join_all;
use futures_util::{StreamExt, stream, try_join};

use super::book;
use super::cache::{Cache, Cached, Keep};
use super::indexer::Indexer;
use super::indexer::{
    ITEMS_PER_PAGE, IndexProgress, MAX_ITEMS, index_page, lifetime, too_large, unfinished,
};
use super::item_index::Index;
use super::manifest::{Head, Manifest, words_of};
use crate::abs::records::Item;
use crate::abs::{Id, PARALLEL_REQUESTS};
use crate::error::Result;
use crate::library::credits::KnownNames;

const ATTEMPTS: usize = 3;
/// The manifest is saved this often, so that a cancelled call loses little.
const PAGES_PER_SAVE: usize = 12;
/// Pages outlive their manifest by this long, for the calls that have just read it.
const GRACE: Duration = Duration::from_secs(120);
/// A larger library's descriptions are streamed from the store when they are searched.
const MAX_ITEMS_WITH_WORDS_IN_MEMORY: usize = 10_000;
/// Audiobookshelf checks this many items from its cache of 10 MB. More would push each other out of it,
/// and every call would cost the server as much as reading the library.
pub(super) const MAX_ITEMS_REVALIDATED: usize = 2000;

pub(super) struct Builder<'a> {
    pub indexer: &'a Indexer<'a>,
    pub cache: &'a Cache,
    pub library: &'a Id,
    /// True if an edit can hide an item from the user.
    pub is_restricted: bool,
}

impl Builder<'_> {
    pub(super) async fn index(&self) -> Result<Index> {
        let (mut head, is_podcasts) = self.head().await?;
        let mut manifest = self.reusable_manifest(&head).await?;
        let fingerprints = self.fingerprints(&head, is_podcasts, &manifest).await?;
        if fingerprints != manifest.fingerprints {
            manifest.keep_pages(self.cache, 0);
            manifest = self.empty_manifest(&head);
        }
        for _ in 0..ATTEMPTS {
            if !manifest.is_complete {
                manifest.fingerprints.clone_from(&fingerprints);
                let outcome = self.read_rest(&mut manifest).await;
                manifest.save(self.cache, self.library).await;
                outcome?;
                if manifest.pages.len() > 1 {
                    head = self.head().await?.0;
                }
            }
            if (head == manifest.head || self.has_only_grown(&manifest.head).await?)
                && let Some(pages) = self.load(&manifest).await
            {
                return Ok(Index {
                    library: self.library.clone(),
                    is_podcasts,
                    indexed_at: manifest.started_at,
                    keep_words: keep_words(&manifest.head),
                    page_names: manifest.pages,
                    pages,
                });
            }
            manifest.keep_pages(self.cache, 0);
            manifest = self.empty_manifest(&head);
        }
        Err(unfinished(progress_of(&manifest)))
    }

    async fn head(&self) -> Result<(Head, bool)> {
        let listing = self.indexer.abs.newest_item(self.library).await?;
        let is_podcasts = listing.is_podcasts();
        let (newest, total) = listing.into_page();
        if total > MAX_ITEMS {
            return Err(too_large());
        }
        let newest = newest.into_iter().next().map(|item| item.id);
        Ok((Head { total, newest }, is_podcasts))
    }

    /// Edits that hide as many items as they reveal leave the head as it was, and Audiobookshelf
    /// cannot list items by their last edit. So a restricted user's pages are checked on every call.
    /// In a larger library, the list of authors with their numbers of books is checked instead.
    async fn fingerprints(
        &self,
        head: &Head,
        is_podcasts: bool,
        known: &Manifest,
    ) -> Result<Vec<String>> {
        let lists = if !self.is_restricted {
            Vec::new()
        } else if head.total <= MAX_ITEMS_REVALIDATED || is_podcasts {
            let pages = 0..head
                .total
                .min(MAX_ITEMS_REVALIDATED)
                .div_ceil(ITEMS_PER_PAGE);
            Vec::from_iter(pages.map(index_page).map(Some))
        } else {
            vec![None]
        };
        let fingerprint = |(at, page): (usize, _)| {
            let known = known.fingerprints.get(at).map(String::as_str);
            self.indexer.abs.fingerprint(self.library, page, known)
        };
        try_join_all(lists.into_iter().enumerate().map(fingerprint)).await
    }

    async fn has_only_grown(&self, since: &Head) -> Result<bool> {
        let Some(place) = since.total.checked_sub(1) else {
            return Ok(true);
        };
        let item = self
            .indexer
            .abs
            .nth_oldest_item(self.library, place)
            .await?;
        Ok(item.map(|item| item.id) == since.newest)
    }

    /// Returns what earlier calls have read, as far as it is still true.
    async fn reusable_manifest(&self, head: &Head) -> Result<Manifest> {
        let Some(mut manifest) = Manifest::load(self.cache, self.library, head).await else {
            return Ok(self.empty_manifest(head));
        };
        if manifest.head == *head {
            return Ok(manifest);
        }
        let full_pages = manifest.head.total / ITEMS_PER_PAGE;
        if full_pages > 0 && self.has_only_grown(&manifest.head).await? {
            manifest.keep_pages(self.cache, full_pages);
            manifest.head = head.clone();
            return Ok(manifest);
        }
        manifest.keep_pages(self.cache, 0);
        Ok(self.empty_manifest(head))
    }

    fn empty_manifest(&self, head: &Head) -> Manifest {
        let clock = &self.indexer.ports.clock;
        Manifest {
            head: head.clone(),
            started_at: clock.now(),
            expires: clock.after(lifetime(head.total)),
            pages: Vec::new(),
            is_complete: false,
            fingerprints: Vec::new(),
        }
    }

    async fn read_rest(&self, manifest: &mut Manifest) -> Result<()> {
        if self.is_spent() {
            return Err(unfinished(progress_of(manifest)));
        }
        let names = self.known_names().await?;
        let plan = manifest.clone();
        while !manifest.is_complete {
            // Past the expected end, pages are read one at a time.
            let first = manifest.pages.len();
            let numbers = first..=first.max(plan.head.total / ITEMS_PER_PAGE);
            let pages = stream::iter(numbers).map(|page| self.read_page(page, &names, &plan));
            let mut pages = pages.buffered(PARALLEL_REQUESTS);
            while !manifest.is_complete
                && let Some(page) = pages.next().await
            {
                let page = page?.ok_or_else(|| unfinished(progress_of(manifest)))?;
                manifest.pages.push(page.name);
                manifest.is_complete = page.is_last;
                self.indexer.advance(page.items, progress_of(manifest));
                if manifest.pages.len().is_multiple_of(PAGES_PER_SAVE) {
                    manifest.save(self.cache, self.library).await;
                }
            }
        }
        Ok(())
    }

    async fn known_names(&self) -> Result<Rc<KnownNames>> {
        let abs = self.indexer.abs;
        let narrators = abs.narrators(self.library);
        let (mut data, narrators) = try_join!(abs.filter_data(self.library), narrators)?;
        data.narrators = narrators;
        let mut names = KnownNames::default();
        names.learn(&data);
        Ok(Rc::new(names))
    }

    fn is_spent(&self) -> bool {
        self.indexer.is_spent(self.cache.has_store.get())
    }

    /// Returns `None` once this call has used its indexing budget.
    async fn read_page(
        &self,
        number: usize,
        names: &Rc<KnownNames>,
        plan: &Manifest,
    ) -> Result<Option<StoredPage>> {
        if self.is_spent() {
            return Ok(None);
        }
        let (items, is_last) = self.indexer.page::<Item>(self.library, number).await?;
        let mut names = names.clone();
        KnownNames::learn_from_books(&mut names, self.indexer.abs, &items).await?;
        let (fields, words) = book::tables(&items, &names);
        let page = StoredPage {
            name: format!("page-{}", self.indexer.ports.random.id()),
            items: items.len(),
            is_last,
        };
        drop(items);
        let cached = |table| Cached {
            table,
            read_at: plan.started_at,
            expires: plan.expires.max(self.indexer.ports.clock.now()) + GRACE,
        };
        let (words_name, keep) = (words_of(&page.name), keep_words(&plan.head));
        self.cache.put(&words_name, cached(words), keep).await;
        self.cache
            .put(&page.name, cached(fields), Keep::InMemory)
            .await;
        Ok(Some(page))
    }

    /// Loads every page, or returns `None` if one is gone.
    async fn load(&self, manifest: &Manifest) -> Option<Vec<Rc<Cached>>> {
        let pages = stream::iter(&manifest.pages);
        let pages = pages.map(|name| self.cache.get(name, book::COLUMNS, Keep::InMemory));
        let pages: Vec<_> = pages.buffered(PARALLEL_REQUESTS).collect().await;
        pages.into_iter().collect()
    }
}

struct StoredPage {
    name: String,
    items: usize,
    is_last: bool,
}

fn keep_words(head: &Head) -> Keep {
    if head.total <= MAX_ITEMS_WITH_WORDS_IN_MEMORY {
        Keep::InMemory
    } else {
        Keep::InStore
    }
}

fn progress_of(manifest: &Manifest) -> IndexProgress {
    let total = manifest.head.total;
    IndexProgress {
        done: (manifest.pages.len() * ITEMS_PER_PAGE).min(total),
        total,
        noun: "items",
    }
}
