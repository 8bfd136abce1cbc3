//! Reads libraries page by page, within the budget of one call, and reports progress.

use std::cell::{Cell, OnceCell};
use std::time::Duration;

use jiff::Timestamp;

use crate::abs::lenient::Lenient;
use crate::abs::records::Listing;
use crate::abs::{Client, Id, Page};
use crate::error::{Code, Error, Result};
use crate::ports::Ports;

pub(super) const ITEMS_PER_PAGE: usize = 500;
pub(super) const MAX_ITEMS: usize = 200_000;
/// Of the runtime's limit on requests in one call, this many are left for the tool itself.
const RESERVED_REQUESTS: usize = 14;
/// Many clients give up on a call after a minute.
const MAX_TIME: Duration = Duration::from_secs(40);
/// An index of 5,000 items lasts five minutes. Rereading then takes about 1% of the server's time.
const LIFETIME_PER_ITEM: Duration = Duration::from_millis(60);
const MIN_LIFETIME: Duration = Duration::from_secs(60);

/// Returns how long an index of `total` items stays valid.
pub(super) fn lifetime(total: usize) -> Duration {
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
        let is_long_ago = |started: &Timestamp| self.ports.clock.since(*started) > MAX_TIME;
        let max_requests = self.ports.limits.requests_per_call;
        max_requests.is_some_and(|limit| self.abs.requests_sent() + RESERVED_REQUESTS >= limit)
            || (has_store && self.budget.started.get().is_some_and(is_long_ago))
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

    /// Reads every item of a library as it is now, without chapters or episodes.
    pub async fn list<T: Lenient>(&self, library: &Id) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for page in 0.. {
            let (items, is_last) = self.page(library, page).await?;
            all.extend(items);
            if is_last {
                break;
            }
        }
        Ok(all)
    }

    /// Reads a page of items, oldest first, and says whether it is the last.
    pub(super) async fn page<T: Lenient>(
        &self,
        library: &Id,
        page: usize,
    ) -> Result<(Vec<T>, bool)> {
        if page * ITEMS_PER_PAGE > MAX_ITEMS {
            return Err(too_large());
        }
        let listing: Listing<Option<T>> = self.abs.oldest_items(library, index_page(page)).await?;
        let (entries, total) = listing.into_page();
        let is_short = entries.len() < ITEMS_PER_PAGE;
        let is_last = entries.is_empty() || (is_short && (page + 1) * ITEMS_PER_PAGE >= total);
        Ok((entries.into_iter().flatten().collect(), is_last))
    }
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
