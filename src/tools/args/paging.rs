//! The `page` and `limit` arguments, and what a result says about its page.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Page;

pub const MAX_LIMIT: usize = 100;
/// The most entries of a list that is returned whole. It is a multiple of [`MAX_LIMIT`], so that
/// ordinary pages can continue after it.
const WHOLE_LIST: usize = 2000;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Paging {
    // The maximum keeps page × limit in a range that Audiobookshelf survives.
    #[schemars(range(max = 100_000))]
    page: Option<usize>,
    #[schemars(range(min = 1, max = MAX_LIMIT))]
    limit: Option<usize>,
}

impl Paging {
    pub(crate) fn page(&self, default_limit: usize) -> Page {
        Page {
            page: self.page.unwrap_or(0),
            limit: self.limit.unwrap_or(default_limit),
        }
    }

    /// Returns the first [`WHOLE_LIST`] entries, unless a page is asked for.
    pub(crate) fn page_or_all(&self) -> Page {
        self.page(if self.page.is_some() {
            MAX_LIMIT
        } else {
            WHOLE_LIST
        })
    }
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageInfo {
    total: Option<usize>,
    page: usize,
    limit: Option<usize>,
    num_returned: usize,
    next_page: Option<usize>,
    note: Option<String>,
}

impl Page {
    pub fn info(self, total: usize) -> PageInfo {
        let mut info = self.info_without_total(total);
        info.total = Some(total);
        if info.num_returned == 0 && total > 0 {
            let last = (total - 1) / self.limit;
            info.note = Some(format!(
                "This page is past the end. The last is page={last}."
            ));
        }
        info
    }

    /// Describes a page of a list whose length is unknown. `at_least` counts up to one past this page.
    pub fn info_without_total(self, at_least: usize) -> PageInfo {
        let limit = self.limit.min(MAX_LIMIT);
        let next_page = (at_least > self.end()).then_some(self.end() / limit);
        PageInfo {
            total: None,
            page: self.page,
            limit: (self.limit <= MAX_LIMIT).then_some(self.limit),
            num_returned: at_least.saturating_sub(self.start()).min(self.limit),
            next_page,
            note: next_page
                .map(|page| format!("There are more: call again with page={page}, limit={limit}.")),
        }
    }
}
