//! A filter on a list of items, with a value that is safe to send.

use crate::abs::Id;
use crate::abs::api::item_query::{FilterGroup, ItemFilter};
use crate::error::Result;
use crate::library::index::Indexer;
use crate::library::lookup::facets::{facet_of, filter_values};
use crate::library::resolve::names::{NameKind, describe};

pub struct Filter {
    /// The filter for the first of `names`. Audiobookshelf takes only one value.
    pub first: ItemFilter,
    /// Every name in the library that the typed value means.
    pub(super) names: Vec<String>,
}

impl Filter {
    /// Makes a filter whose value, if it has one, is valid in every library.
    pub fn fixed(group: FilterGroup, value: Option<&str>) -> Self {
        let value = value.map(String::from);
        Self {
            first: ItemFilter { group, value },
            names: Vec::new(),
        }
    }

    /// Makes a filter for the values in `library` that `typed` means.
    pub async fn by_name(
        indexer: &Indexer<'_>,
        library: &Id,
        group: FilterGroup,
        typed: &str,
    ) -> Result<Self> {
        let values = filter_values(indexer, library, group, typed).await?;
        let names = values.iter().map(|value| value.name.clone()).collect();
        let first = values.into_iter().next();
        let value = first.map(|value| value.id.unwrap_or(value.name));
        Ok(Self {
            first: ItemFilter { group, value },
            names,
        })
    }

    /// Returns the filter for Audiobookshelf to apply, unless it has too many values for that.
    pub(super) fn for_server(&self) -> Option<&ItemFilter> {
        (self.names.len() <= 1).then_some(&self.first)
    }

    /// Says what `given` was taken for, unless that is just what was typed.
    pub fn understood(&self, given: &str) -> Option<String> {
        let names: Vec<_> = self.names.iter().map(String::as_str).collect();
        let is_genre = self.first.group == FilterGroup::Genres;
        let kind = if is_genre {
            NameKind::Genre
        } else {
            NameKind::Label
        };
        describe(kind, given, &names)
            .filter(|_| facet_of(self.first.group).is_some() && Id::parse_uuid(given).is_none())
    }
}
