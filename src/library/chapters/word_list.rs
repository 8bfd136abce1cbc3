//! Lists of words that every word of every chapter title is looked up in.

pub(super) struct WordList {
    /// The words, one space apart.
    words: &'static str,
    /// A bit for each length that a word has, by its first byte. This rules out most lookups.
    lengths: [u16; 32],
}

/// Returns a word's place in [`WordList::lengths`], which is the same in either case.
const fn slot_and_bit(first: u8, length: usize) -> (usize, u16) {
    (first as usize % 32, 1 << (length % 16))
}

impl WordList {
    pub(super) const fn new(words: &'static str) -> Self {
        let bytes = words.as_bytes();
        let (mut lengths, mut start, mut end) = ([0; 32], 0, 0);
        while end <= bytes.len() {
            if end == bytes.len() || bytes[end] == b' ' {
                let (slot, bit) = slot_and_bit(bytes[start], end - start);
                lengths[slot] |= bit;
                start = end + 1;
            }
            end += 1;
        }
        Self { words, lengths }
    }

    /// Returns the position of `word` in the list, and the list's own copy of it. The case of ASCII
    /// letters does not count.
    pub(super) fn find(&self, word: &str) -> Option<(u32, &'static str)> {
        let (slot, bit) = slot_and_bit(word.bytes().next()?, word.len());
        if self.lengths[slot] & bit == 0 {
            return None;
        }
        let mut entries = (0..).zip(self.words.split_ascii_whitespace());
        entries.find(|(_, own)| own.eq_ignore_ascii_case(word))
    }
}
