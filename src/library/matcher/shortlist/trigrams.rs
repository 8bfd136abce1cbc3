//! Finds the lines that may spell a name with a few typing errors, by its triples of letters.

use super::line_set::LineSet;
use crate::library::title::line::Line;

const HASH_BITS: u32 = 13;
/// This character stands before the first letter of a name, and after its last.
const EDGE: char = ' ';

/// The lines that have each letter between two given neighbours. Triples that share a slot only
/// let more lines through.
pub(super) struct Trigrams {
    lines: Vec<LineSet>,
    /// The lines that have each digit. No typing error is allowed in a number.
    with_digit: [LineSet; 10],
    /// The name that is being looked up. The buffer is kept to save an allocation for each name.
    name: Vec<char>,
}

fn slot(letters: [char; 3]) -> usize {
    let [a, b, c] = letters.map(u32::from);
    ((a << 16 ^ b << 8 ^ c).wrapping_mul(0x9e37_79b1) >> (32 - HASH_BITS)) as usize
}

impl Trigrams {
    pub(super) fn new<'a>(all: impl Iterator<Item = &'a Line>) -> Self {
        let (mut lines, mut with_digit) = (vec![0; 1 << HASH_BITS], [0; 10]);
        for (at, line) in all.enumerate() {
            // A name can begin and end at any token, and can run on into the next.
            let mut letters = vec![(EDGE, true)];
            for token in line.tokens(line.all()) {
                letters.extend(token.char_indices().map(|(at, c)| (c, at == 0)));
            }
            letters.push((EDGE, true));
            for &[(a, _), (b, is_first), (c, is_last)] in letters.array_windows() {
                if let Some(digit) = b.to_digit(10) {
                    with_digit[digit as usize] |= 1 << at;
                }
                for before in [a, if is_first { EDGE } else { a }] {
                    for after in [c, if is_last { EDGE } else { c }] {
                        lines[slot([before, b, after])] |= 1 << at;
                    }
                }
            }
        }
        let name = Vec::new();
        Self {
            lines,
            with_digit,
            name,
        }
    }

    /// Returns those of `lines` in which a run of tokens may be the `tokens` of a name, with as many
    /// errors as `allowed` gives for its number of letters.
    pub(super) fn lines_near<'a>(
        &mut self,
        tokens: impl IntoIterator<Item = &'a str>,
        allowed: impl Fn(usize) -> usize,
        mut lines: LineSet,
    ) -> LineSet {
        self.name.clear();
        self.name.push(EDGE);
        for c in tokens.into_iter().flat_map(str::chars) {
            self.name.push(c);
            if let Some(digit) = c.to_digit(10) {
                lines &= self.with_digit[digit as usize];
            }
        }
        self.name.push(EDGE);
        self.follow(&self.name, allowed(self.name.len() - 2), lines)
    }

    /// Follows `lines` along the triples of `name`. A line that lacks one spends an error, which
    /// accounts for that triple and the next two. A swap of two letters spoils a fourth. A swap
    /// beside another error needs no such allowance, because the triples that they spoil overlap.
    fn follow(&self, mut name: &[char], errors: usize, mut lines: LineSet) -> LineSet {
        let mut found = 0;
        while let [a, b, c, ref rest @ ..] = *name
            && lines != 0
        {
            let lacking = lines & !self.lines[slot([a, b, c])];
            if lacking != 0 && errors > 0 {
                found |= self.follow(rest, errors - 1, lacking);
                if let [d, ref rest @ ..] = *rest
                    && let swapped @ 1.. = lacking & self.lines[slot([b, d, c])]
                {
                    found |= self.follow(rest, errors - 1, swapped);
                }
            }
            lines ^= lacking;
            name = &name[1..];
        }
        found | lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_within_the_errors_is_lost_and_most_others_are() {
        let mut random = fastrand::Rng::with_seed(5);
        let name = "bcdfghjklmnp";
        let mut lost = 0;
        for _ in 0..1000 {
            let mut typed = Vec::from_iter(name.chars());
            for _ in 0..3 {
                let at = random.usize(..typed.len() - 1);
                match random.u8(..6) {
                    0 => typed[at] = 'я',
                    1 => typed.insert(at, 'z'),
                    2 => drop(typed.remove(at)),
                    _ => typed.swap(at, at + 1),
                }
            }
            let typed = String::from_iter(typed);
            let line = Line::of_title(&format!("queen {typed} waits"));
            let mut trigrams = Trigrams::new([&line].into_iter());
            let errors = strsim::osa_distance(&typed, name);
            assert_eq!(trigrams.lines_near([name], |_| errors, 1), 1, "{typed}");
            lost += usize::from(trigrams.lines_near([name], |_| 1, 1) == 0);
        }
        assert!(lost > 500);
    }
}
