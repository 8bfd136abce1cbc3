//! Checks a library's pages with conditional requests, and stores those that have changed.

use std::rc::Rc;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream, try_join};

use super::book;
use super::cache::{Cache, Cached, Keep, RETENTION};
use super::indexer::{ITEMS_PER_PAGE, Indexer, MAX_ITEMS, entries_of, index_page};
use super::indexer::{too_large, unfinished};
use super::manifest::{Head, Manifest, StoredPage, prefix, words_of};
use crate::abs::Id;
use crate::abs::records::{Item, User};
use crate::error::Result;
use crate::library::credits::KnownNames;

/// The manifest is saved about this many times in a large library, and after each page that is read
/// in a smaller one, so that a cancelled call loses little.
const SAVES: usize = 32;
/// A page's words outlive it by this long, for the calls that have just loaded it.
const GRACE: Duration = Duration::from_secs(120);
/// A larger library's descriptions are streamed from the store when they are searched.
const MAX_ITEMS_WITH_WORDS_IN_MEMORY: usize = 10_000;

pub(super) struct PageReader<'a> {
    pub indexer: &'a Indexer<'a>,
    pub cache: &'a Cache,
    pub library: &'a Id,
    pub user: &'a User,
}

impl PageReader<'_> {
    /// Checks every page from number `first` to the last, and records each in `manifest`.
    pub(super) async fn check_from(&self, first: usize, manifest: &mut Manifest) -> Result<()> {
        // The names are read only if a page has to be.
        let (names, old) = (self.known_names().shared(), manifest.clone());
        let (mut next, mut unsaved) = (first, 0);
        loop {
            // Past the expected end, pages are read one at a time.
            let numbers = stream::iter(next..=next.max(old.head.total / ITEMS_PER_PAGE));
            let pages = numbers.map(|number| self.check(number, &old, names.clone()));
            let mut pages = pages.buffered(self.indexer.parallel_pages());
            while let Some(page) = pages.next().await {
                let page = page?;
                let is_last = page.is_last;
                unsaved += usize::from(old.pages.get(next).is_none_or(|old| old.name != page.name));
                self.record(next, page, manifest);
                next += 1;
                let items = manifest.progress(next).done - manifest.progress(next - 1).done;
                self.indexer.advance(items, manifest.progress(next));
                if is_last {
                    manifest.pages.truncate(next);
                    return Ok(());
                }
                if unsaved > old.head.total / ITEMS_PER_PAGE / SAVES {
                    unsaved = 0;
                    manifest.save(self.cache, self.library).await;
                }
            }
        }
    }

    fn record(&self, number: usize, page: StoredPage, manifest: &mut Manifest) {
        let Some(old) = manifest.pages.get_mut(number) else {
            return manifest.pages.push(page);
        };
        // An edit that hides or reveals an item moves those after it to other pages.
        let moves_items = old.name != page.name && self.user.is_restricted();
        *old = page;
        if moves_items {
            manifest.expire_from(number + 1);
        }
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

    async fn check(
        &self,
        number: usize,
        old: &Manifest,
        names: impl Future<Output = Result<Rc<KnownNames>>> + Clone,
    ) -> Result<StoredPage> {
        if number > MAX_ITEMS / ITEMS_PER_PAGE {
            return Err(too_large());
        }
        if self.indexer.is_spent(self.cache.has_store.get()) {
            return Err(unfinished(old.progress(number)));
        }
        let (abs, ports) = (self.indexer.abs, self.indexer.ports);
        let known = old.pages.get(number).filter(|page| !page.must_be_read);
        let checked_at = ports.clock.now();
        let fingerprint = known.map(|page| &page.fingerprint);
        let listing = abs.oldest_items_if_changed(
            self.library,
            index_page(number),
            fingerprint,
            old.head.total,
        );
        let listing = match known {
            Some(_) => listing.await?,
            None => try_join!(listing, names.clone())?.0,
        };
        let Some((listing, fingerprint)) = listing else {
            let checked_at = Some(checked_at);
            let page = known.cloned().map(|page| StoredPage { checked_at, ..page });
            return page.ok_or_else(|| unfinished(old.progress(number)));
        };
        let (mut items, is_last): (Vec<Item>, _) = entries_of(listing, number);
        // Others share this index, and this user may have been allowed more since the call began.
        items.retain(|item| self.user.is_allowed(item));
        let mut names = names.await?;
        let knows_all_names = KnownNames::learn_from_books(&mut names, abs, &items).await?;
        let (fields, words) = book::tables(&items, &names);
        drop(items);
        let name = format!("{}-{}", prefix("page", self.library), ports.random.id());
        let cached = |table, lifetime| Cached {
            table,
            read_at: checked_at,
            expires: ports.clock.after(lifetime),
        };
        let (words, fields) = (cached(words, RETENTION + GRACE), cached(fields, RETENTION));
        let keep = keep_words(&old.head);
        self.cache.put(&words_of(&name), words, keep).await;
        self.cache.put(&name, fields, Keep::InMemory).await;
        Ok(StoredPage {
            name,
            fingerprint,
            checked_at: Some(checked_at),
            must_be_read: !knows_all_names,
            is_last,
        })
    }
}

pub(super) fn keep_words(head: &Head) -> Keep {
    if head.total <= MAX_ITEMS_WITH_WORDS_IN_MEMORY {
        Keep::InMemory
    } else {
        Keep::InStore
    }
}
