//! Splits a long list into pages.

use url::form_urlencoded::Serializer;

use crate::oauth::Params;

const PER_PAGE: usize = 20;

pub(super) struct Paging {
    /// The page that is shown, counted from 1.
    pub number: usize,
    pub last: usize,
    search: Option<String>,
}

impl Paging {
    /// Returns the page that `query` asks for, or the nearest one that exists, and its entries.
    pub(super) fn of<'a, T>(all: &'a [T], query: &Params) -> (Self, &'a [T]) {
        let last = all.len().div_ceil(PER_PAGE).max(1);
        let asked = query.get("page").and_then(|number| number.parse().ok());
        let number = asked.unwrap_or(1).clamp(1, last);
        let paging = Self {
            number,
            last,
            search: query.get("q").map(Into::into),
        };
        let entries = all.chunks(PER_PAGE).nth(number - 1);
        (paging, entries.unwrap_or_default())
    }

    pub(super) fn newer(&self) -> Option<String> {
        (self.number > 1).then(|| self.address(self.number - 1))
    }

    pub(super) fn older(&self) -> Option<String> {
        (self.number < self.last).then(|| self.address(self.number + 1))
    }

    fn address(&self, number: usize) -> String {
        let search = self.search.iter().map(|search| ("q", search));
        Serializer::for_suffix(String::from("?"), 1)
            .extend_pairs(search)
            .append_pair("page", &number.to_string())
            .finish()
    }
}
