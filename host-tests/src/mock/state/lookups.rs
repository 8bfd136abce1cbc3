//! What a database's indexes give a real server: an item by its id, and a list's order.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::{Item, State};

#[derive(Clone, Default)]
pub(super) struct Lookups {
    /// Where each item was last seen. Tests change the items directly, so a place is checked before use.
    places: RefCell<HashMap<String, usize>>,
    orders: RefCell<HashMap<String, Arc<[String]>>>,
}

impl State {
    pub(super) fn place_of(&self, id: &str) -> Option<usize> {
        let mut places = self.lookups.places.borrow_mut();
        let is_there = |place: &usize| self.items.get(*place).is_some_and(|item| item.id() == id);
        places.get(id).copied().filter(is_there).or_else(|| {
            let place = self.items.iter().position(|item| item.id() == id)?;
            *places = self
                .items
                .iter()
                .map(|item| item.id().into())
                .zip(0..)
                .collect();
            Some(place)
        })
    }

    /// The items that have these ids, once each and in the order they were added.
    pub(in crate::mock) fn items_among<'a>(
        &self,
        ids: impl Iterator<Item = &'a str>,
    ) -> impl Iterator<Item = &Item> {
        let places: BTreeSet<_> = ids.filter_map(|id| self.place_of(id)).collect();
        places.into_iter().map(|place| &self.items[place])
    }

    /// The ids that `sort` gave when it was first called for `key`.
    pub(in crate::mock) fn order(
        &self,
        key: String,
        sort: impl FnOnce() -> Arc<[String]>,
    ) -> Arc<[String]> {
        self.lookups
            .orders
            .borrow_mut()
            .entry(key)
            .or_insert_with(sort)
            .clone()
    }

    /// Must follow any change to the items, or to who may see them.
    pub(in crate::mock) fn forget_orders(&mut self) {
        self.lookups.orders.get_mut().clear();
    }
}
