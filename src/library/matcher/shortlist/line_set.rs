//! Sets of pasted lines, with one bit for each, so that a test is made on all of them at once.

use std::iter::from_fn;

/// Bit `n` stands for line `n` of a batch.
pub(super) type LineSet = u128;

pub(crate) const MAX_LINES: usize = LineSet::BITS as usize;
const MAX_COUNT: usize = 4;

/// Returns the positions of the lines in a set.
pub(super) fn positions(mut lines: LineSet) -> impl Iterator<Item = usize> {
    from_fn(move || {
        let at = (lines != 0).then(|| lines.trailing_zeros())?;
        lines &= lines - 1;
        Some(at as usize)
    })
}

/// Returns those of `lines` whose position passes `test`.
pub(super) fn keep(lines: LineSet, mut test: impl FnMut(usize) -> bool) -> LineSet {
    let kept = positions(lines).filter(|at| test(*at));
    kept.fold(0, |kept, at| kept | 1 << at)
}

/// A count for each line, which stops at [`MAX_COUNT`]. Set `n` has the lines that count over `n`.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts([LineSet; MAX_COUNT]);

impl Counts {
    pub(super) fn increment(&mut self, lines: LineSet) {
        for count in (1..MAX_COUNT).rev() {
            self.0[count] |= self.0[count - 1] & lines;
        }
        self.0[0] |= lines;
    }

    pub(super) fn add(&mut self, other: &Self) {
        for &lines in other.0.iter().take_while(|lines| **lines != 0) {
            self.increment(lines);
        }
    }

    /// Returns the lines that have reached `count`, or else the highest count that is kept.
    pub(super) fn at_least(&self, count: usize) -> LineSet {
        self.0[count.clamp(1, MAX_COUNT) - 1]
    }

    /// Returns the lines whose count is lower than in `other`.
    pub(super) fn below(&self, other: &Self) -> LineSet {
        let pairs = self.0.iter().zip(other.0);
        pairs.fold(0, |lines, (own, other)| lines | (other & !own))
    }
}
