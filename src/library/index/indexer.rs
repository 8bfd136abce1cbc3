//! What one call may spend on the index, how old an index it accepts, and how it reports progress.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::OptionFuture;
use futures_util::lock::{Mutex, MutexGuard};
use jiff::Timestamp;

use super::cache::Cache;
use crate::abs::lenient::Lenient;
use crate::abs::records::{Item, Listing};
use crate::abs::{Client, Id, Page};
use crate::error::{Code, Error, Result};
use crate::ports::{Clock, Ports};

pub(super) const ITEMS_PER_PAGE: usize = 500;
pub(super) const MAX_ITEMS: usize = 200_000;
/// This many keep a slow link busy. Any other request waits behind them in Audiobookshelf.
const PARALLEL_PAGES: usize = 3;
/// Of the runtime's limit on requests in one call, this many are left for the tool itself.
const RESERVED_REQUESTS: usize = 14;
/// Many clients give up on a call after a minute.
const MAX_TIME: Duration = Duration::from_secs(40);
/// Cloudflare ends a Worker 30 seconds after its response, and one request may take 15.
const MAX_UPKEEP_TIME: Duration = Duration::from_secs(14);
/// An index of 5,000 items lasts five minutes. Checking it takes the server about a second.
const LIFETIME_PER_ITEM: Duration = Duration::from_millis(60);
const MIN_LIFETIME: Duration = Duration::from_secs(60);

/// Returns how long an index of `total` items stays valid.
fn lifetime(total: usize) -> Duration {
    (LIFETIME_PER_ITEM * total.min(MAX_ITEMS) as u32).max(MIN_LIFETIME)
}

pub struct Indexer<'a> {
    pub(in crate::library) abs: &'a Client,
    pub(super) ports: &'a Ports,
    report: &'a dyn Fn(u64, u64, &str),
    budget: &'a IndexBudget,
}

/// What a call has spent on reading libraries, however often it opens the index.
#[derive(Default)]
pub struct IndexBudget {
    started: OnceCell<Timestamp>,
    read: Cell<usize>,
    /// Several pages of a large library are in flight at once, and a Worker has little memory.
    large_library: Mutex<()>,
    /// True if nobody is waiting for an answer.
    is_upkeep: bool,
    pub(super) libraries_to_check: RefCell<BTreeSet<Id>>,
    pub(super) shows_to_check: RefCell<BTreeSet<String>>,
}

impl IndexBudget {
    pub(super) fn for_upkeep() -> Self {
        Self {
            is_upkeep: true,
            ..Self::default()
        }
    }
}

/// How much of a library has been read, in this call and before.
#[derive(Clone, Copy)]
pub(super) struct IndexProgress {
    pub done: usize,
    pub total: usize,
    pub noun: &'static str,
}

impl<'a> Indexer<'a> {
    pub fn new(
        abs: &'a Client,
        ports: &'a Ports,
        report: &'a dyn Fn(u64, u64, &str),
        budget: &'a IndexBudget,
    ) -> Self {
        budget.started.get_or_init(|| ports.clock.now());
        Self {
            abs,
            ports,
            report,
            budget,
        }
    }

    /// True once this call has used its indexing budget. Without a store the next call may have to
    /// start again, so time alone does not end the budget.
    pub(super) fn is_spent(&self, has_store: bool) -> bool {
        let max_time = match self.budget.is_upkeep {
            true => MAX_UPKEEP_TIME,
            false => MAX_TIME,
        };
        let is_long_ago = |started: &Timestamp| self.ports.clock.since(*started) > max_time;
        let max_requests = self.ports.limits.requests_per_call;
        max_requests.is_some_and(|limit| self.abs.requests_sent() + RESERVED_REQUESTS >= limit)
            || (has_store && self.budget.started.get().is_some_and(is_long_ago))
    }

    /// True if this call should wait for another that is reading what it needs.
    pub(super) fn may_wait(&self, cache: &Cache) -> bool {
        !self.budget.is_upkeep && !self.is_spent(cache.has_store.get())
    }

    /// Returns how long ago this call needs an index of `total` items to have been checked.
    pub(super) fn max_age(&self, total: usize) -> Duration {
        lifetime(total) / if self.budget.is_upkeep { 2 } else { 1 }
    }

    /// Has an index that is past half its lifetime checked after this call, with the episodes of
    /// `shows`. A single page is left to the call that needs it, which hardly waits for it.
    pub(super) fn plan_check(
        &self,
        library: &Id,
        shows: &[Item],
        total: usize,
        checked_at: Timestamp,
    ) {
        if total >= ITEMS_PER_PAGE
            && !is_recent(&*self.ports.clock, checked_at, lifetime(total) / 2)
        {
            let shows = shows.iter().map(|show| show.id.to_string());
            self.budget.shows_to_check.borrow_mut().extend(shows);
            let mut libraries = self.budget.libraries_to_check.borrow_mut();
            libraries.insert(library.clone());
        }
    }

    /// Nobody waits for upkeep, so it leaves Audiobookshelf room for the next question.
    pub(super) fn parallel_pages(&self) -> usize {
        if self.budget.is_upkeep {
            1
        } else {
            PARALLEL_PAGES
        }
    }

    /// Waits until this call may read a library of `total` items. Small ones are read side by side.
    pub(super) async fn turn_to_read(&self, total: usize) -> Option<MutexGuard<'_, ()>> {
        let turn = (total >= ITEMS_PER_PAGE).then(|| self.budget.large_library.lock());
        OptionFuture::from(turn).await
    }

    /// Reports progress. The count is for the whole call, because a client must see it only grow.
    pub(super) fn advance(
        &self,
        newly_read: usize,
        IndexProgress { done, total, noun }: IndexProgress,
    ) {
        if newly_read > 0 {
            let read = self.budget.read.get().saturating_add(newly_read);
            self.budget.read.set(read);
            let message = format!("Indexed {done} of {} {noun}", total.max(done));
            (self.report)(
                read as u64,
                read.saturating_add(total.saturating_sub(done)) as u64,
                &message,
            );
        }
    }

    /// How many items and episodes this call has read or checked.
    pub(super) fn newly_read(&self) -> usize {
        self.budget.read.get()
    }

    /// Reads every item of a library as it is now, without chapters or episodes.
    pub async fn list<T: Lenient>(&self, library: &Id) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for page in 0..=MAX_ITEMS / ITEMS_PER_PAGE {
            let listing = self.abs.oldest_items(library, index_page(page)).await?;
            let (items, is_last) = entries_of(listing, page);
            all.extend(items);
            if is_last {
                return Ok(all);
            }
        }
        Err(too_large())
    }
}

/// Returns the readable entries of a page, and says whether it is the last.
pub(super) fn entries_of<T>(listing: Listing<Option<T>>, page: usize) -> (Vec<T>, bool) {
    let (entries, total) = listing.into_page();
    let is_short = entries.len() < ITEMS_PER_PAGE;
    let is_last = entries.is_empty() || (is_short && (page + 1) * ITEMS_PER_PAGE >= total);
    (entries.into_iter().flatten().collect(), is_last)
}

/// True if `moment` is less than `max_age` ago. It is false after the clock has stepped back.
pub(super) fn is_recent(
    clock: &(dyn Clock + 'static),
    moment: Timestamp,
    max_age: Duration,
) -> bool {
    let end = moment.checked_add(max_age);
    end.is_ok_and(|end| clock.is_waiting(end, max_age))
}

pub(super) fn index_page(page: usize) -> Page {
    Page {
        page,
        limit: ITEMS_PER_PAGE,
    }
}

pub(super) fn too_large() -> Error {
    let message = format!(
        "This library has over {MAX_ITEMS} items, too many to index. Use list_library_items, and ids in place of names."
    );
    Error::new(Code::TooLarge, message)
}

pub(super) fn unfinished(IndexProgress { done, total, noun }: IndexProgress) -> Error {
    let message = format!(
        "The library is being indexed: {done} of {total} {noun} so far. Nothing was changed. Repeat this call to continue."
    );
    Error::new(Code::IndexIncomplete, message).retry_after(Duration::ZERO)
}
