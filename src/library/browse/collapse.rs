//! Gives each series one entry, in the lists where Audiobookshelf cannot.

use std::collections::{BTreeMap, HashSet};

use crate::abs::lenient::Sourced;
use crate::abs::records::{FilterData, Item, Named};
use crate::library::credits::KnownNames;
use crate::library::reading_order::reading_place;

/// Keeps one book of each series: the first that does not already represent another series.
pub(super) fn collapse_series(items: &mut Vec<Sourced<Item>>, data: &FilterData) {
    let mut names = KnownNames::default();
    names.learn(data);
    let mut series = BTreeMap::<_, Vec<_>>::new();
    let mut in_a_series = HashSet::new();
    for (at, item) in items.iter().enumerate() {
        for place in names.credits(&item.media.metadata).series {
            let books = series.entry(place.name).or_default();
            books.push((place.sequence, at));
            in_a_series.insert(item.id.clone());
        }
    }
    let ids = data.series.iter().map(|series| (&series.name, &series.id));
    let ids = BTreeMap::from_iter(ids);
    for (name, mut books) in series {
        books.sort_by_cached_key(|(sequence, _)| reading_place(sequence.as_deref()));
        let count = Some(books.len() as u64);
        let mut books = books.into_iter();
        if let Some((sequence, at)) = books.find(|(_, at)| items[*at].collapsed_series.is_none()) {
            items[at].record.collapsed_series = Some(Named {
                id: ids.get(&name).and_then(|id| (*id).clone()),
                name,
                sequence,
                count,
                time: None,
            });
        }
    }
    items.retain(|item| item.collapsed_series.is_some() || !in_a_series.contains(&item.id));
}
