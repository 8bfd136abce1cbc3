//! Tells words from the nonsense that a font gives if it draws other letters than its codes stand
//! for, as the older fonts for Hindi do.

/// A shorter text may be anything.
const MIN_LETTERS: usize = 2000;
/// This much of each line or paragraph is looked at.
const SAMPLE_CHARS: usize = 100;

/// Returns true if text that is mostly in Latin letters has too few vowels for any language, or
/// mostly accented letters and signs.
pub(super) fn is_gibberish<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let (mut all, mut plain, mut vowels, mut extended) = (0_usize, 0, 0, 0);
    for c in lines.flat_map(|line| line.chars().take(SAMPLE_CHARS)) {
        all += 1;
        match c.to_ascii_lowercase() {
            'a' | 'e' | 'i' | 'o' | 'u' | 'y' => (plain, vowels) = (plain + 1, vowels + 1),
            'a'..='z' => plain += 1,
            '¡'..='\u{2ff}' => {
                extended += 1;
                vowels += usize::from(c.is_alphabetic());
            }
            // Vietnamese has most of its vowels here.
            '\u{1ea0}'..='\u{1ef9}' => vowels += 1,
            _ => {}
        }
    }
    let is_most = |count: usize| count > MIN_LETTERS && count * 3 > all;
    (is_most(plain) && vowels * 4 < plain) || (is_most(extended) && extended > plain * 2)
}
