//! A page of a list.

/// One page of a list, counted from 0.
#[derive(Clone, Copy)]
pub struct Page {
    pub page: usize,
    pub limit: usize,
}

impl Page {
    pub fn start(self) -> usize {
        self.page * self.limit
    }

    pub fn end(self) -> usize {
        self.start() + self.limit
    }

    /// Returns the entries of `all` that are on this page.
    pub fn of<T>(self, all: &[T]) -> &[T] {
        &all[self.start().min(all.len())..self.end().min(all.len())]
    }

    /// Removes the entries of `all` that are not on this page.
    pub fn retain<T>(self, all: &mut Vec<T>) {
        all.truncate(self.end());
        all.drain(..self.start().min(all.len()));
    }
}
