//! Comparing names as people type them.

use unicode_normalization::UnicodeNormalization;

const MIN_SIMILARITY: f64 = 0.5;

/// The letters and digits of a name, in lower case and without accents.
/// A name that has none is kept as it is.
pub fn fold(name: &str) -> String {
    // Only this block: in other scripts, such as kana and Devanagari, marks tell words apart.
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let letters = name.nfkd().filter(|c| !is_accent(c)).nfc();
    let letters = letters.flat_map(char::to_lowercase);
    let folded: String = letters.filter(|c| c.is_alphanumeric()).collect();
    if folded.is_empty() {
        name.trim().to_owned()
    } else {
        folded
    }
}

/// Up to `limit` of the entries whose name is like `wanted`, best first.
pub fn nearest<T>(
    wanted: &str,
    entries: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> &str,
    limit: usize,
) -> Vec<T> {
    let wanted = fold(wanted);
    let similarity = |entry: &T| {
        let name = fold(name(entry));
        let similarity = strsim::normalized_damerau_levenshtein(&wanted, &name);
        if name.contains(&wanted) {
            1.0 + similarity
        } else {
            similarity
        }
    };
    let scored = entries.into_iter().map(|entry| (similarity(&entry), entry));
    let mut scored: Vec<_> = scored
        .filter(|(score, _)| *score >= MIN_SIMILARITY)
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored
        .into_iter()
        .take(limit)
        .map(|(_, entry)| entry)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_punctuation_do_not_count() {
        assert_eq!(fold("Clara NYSTRÖM"), fold("clara  nystrom"));
        assert_eq!(fold("H. G. Wells"), fold("hg wells"));
        assert_ne!(fold("バス"), fold("パス"));
        assert_ne!(fold("🌙"), fold("🌞"));
    }
}
