//! Lists of words that every word of every chapter title is looked up in.

pub(super) struct WordList {
    /// The words, one space apart.
    words: &'static str,
    /// A bit for each word, by its length and its ends. This rules out most lookups.
    filter: [u32; 32],
}

/// Returns a word's place in [`WordList::filter`], which is the same in either case.
const fn slot_and_bit(first: u8, last: u8, length: usize) -> (usize, u32) {
    (
        first as usize % 32,
        1 << ((last as usize + length % 32 * 7) % 32),
    )
}

impl WordList {
    pub(super) const fn new(words: &'static str) -> Self {
        let bytes = words.as_bytes();
        let (mut filter, mut start, mut end) = ([0; 32], 0, 0);
        while end <= bytes.len() {
            if end == bytes.len() || bytes[end] == b' ' {
                let (slot, bit) = slot_and_bit(bytes[start], bytes[end - 1], end - start);
                filter[slot] |= bit;
                start = end + 1;
            }
            end += 1;
        }
        Self { words, filter }
    }

    /// Returns the position of `word` in the list, and the list's own copy of it. The case of ASCII
    /// letters does not count.
    pub(super) fn find(&self, word: &str) -> Option<(u32, &'static str)> {
        let (slot, bit) = slot_and_bit(word.bytes().next()?, word.bytes().next_back()?, word.len());
        if self.filter[slot] & bit == 0 {
            return None;
        }
        let mut entries = (0..).zip(self.words.split_ascii_whitespace());
        entries.find(|(_, own)| own.eq_ignore_ascii_case(word))
    }
}
