//! Judges whether a word is another spelling of one that was mistyped, or only ever heard.

/// Shorter words differ from too many others by one letter or one sound.
const MIN_LETTERS: usize = 3;
const MAX_EXTRA_LETTERS: usize = 4;

/// Letter groups with one sound, and that sound in a hard and in a soft reading: "ch" is K in
/// "Chloe" and S in "Charlotte". `A` is any vowel.
#[rustfmt::skip]
const SOUNDS: &[(&str, [&str; 2])] = &[
    ("sch", ["SK", "S"]), ("tch", ["S", "S"]), ("ch", ["K", "S"]), ("sh", ["S", "S"]),
    ("zh", ["S", "J"]), ("ph", ["F", "F"]), ("bh", ["B", "F"]), ("gh", ["G", ""]),
    ("th", ["T", "T"]), ("qu", ["KA", "KA"]), ("dg", ["J", "J"]), ("kn", ["KN", "N"]),
    ("wr", ["R", "R"]), ("ce", ["KA", "SA"]), ("ci", ["KA", "SA"]), ("cy", ["KA", "SA"]),
    ("ge", ["GA", "JA"]), ("gi", ["GA", "JA"]), ("gy", ["GA", "JA"]), ("si", ["SA", "SA"]),
    ("c", ["K", "K"]), ("q", ["K", "K"]), ("x", ["KS", "S"]), ("z", ["S", "S"]),
    ("v", ["F", "F"]), ("w", ["A", "F"]), ("j", ["A", "J"]), ("a", ["A", "A"]),
    ("e", ["A", "A"]), ("i", ["A", "A"]), ("o", ["A", "A"]), ("u", ["A", "A"]), ("y", ["A", "A"]),
];

/// A word of a query, in the form that [`super::tokens::key`] gives.
pub(super) struct TypedWord<'a> {
    word: &'a str,
    letters: usize,
    sounds: [String; 2],
}

/// How well a word fits a typed one. Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Distance {
    sounds: usize,
    letters: usize,
}

impl Distance {
    pub(super) fn sounds_the_same(self) -> bool {
        self.sounds == 0
    }
}

impl<'a> TypedWord<'a> {
    /// Returns `None` for a word that has no other spellings, such as a number.
    pub(super) fn new(word: &'a str) -> Option<Self> {
        let letters = word.chars().count();
        (letters >= MIN_LETTERS && !word.contains(char::is_numeric)).then(|| Self {
            word,
            letters,
            sounds: sounds(word),
        })
    }

    /// Returns `None` if `word` is a different word. Only a name is compared by its sound.
    pub(super) fn distance(&self, word: &str, is_name: bool) -> Option<Distance> {
        let length = word.chars().count();
        if length < MIN_LETTERS || length.abs_diff(self.letters) > MAX_EXTRA_LETTERS {
            return None;
        }
        let longer = length.max(self.letters);
        let allowed_slips = usize::from(longer >= 5) + usize::from(longer >= 9);
        if !is_name && length.abs_diff(self.letters) > allowed_slips {
            return None;
        }
        let letters = strsim::osa_distance(self.word, word);
        let is_slip = letters <= allowed_slips;
        if !is_slip && (!is_name || letters * 4 > longer * 3) {
            return None;
        }
        let theirs = sounds(word);
        let pairs = (self.sounds.iter()).flat_map(|own| theirs.iter().map(move |it| (own, it)));
        let sounds = pairs.map(|(own, it)| strsim::osa_distance(own, it)).min()?;
        let allowed_sounds = usize::from(self.sounds[0].len() >= 6 && letters * 2 <= longer);
        // One or two sounds fit many names, so the letters must be alike too.
        let is_by_ear = sounds <= allowed_sounds && letters <= self.sounds[0].len() + 1;
        (is_slip || is_by_ear).then_some(Distance { sounds, letters })
    }
}

/// Returns the hard and the soft reading of a word. A vowel at the end is often silent, and an `h`
/// after the start.
fn sounds(word: &str) -> [String; 2] {
    [0, 1].map(|reading| {
        let (mut sounds, mut rest) = (Vec::new(), word);
        while let Some(letter) = rest.chars().next() {
            let known = SOUNDS.iter().find(|(group, _)| rest.starts_with(group));
            match known {
                Some((_, readings)) => sounds.extend(readings[reading].chars()),
                None if letter == 'h' && !sounds.is_empty() => {}
                None => sounds.push(letter.to_ascii_uppercase()),
            }
            rest = &rest[known.map_or(letter.len_utf8(), |(group, _)| group.len())..];
        }
        sounds.dedup();
        sounds.pop_if(|sound| *sound == 'A');
        String::from_iter(sounds)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fits(typed: &str, name: &str) -> bool {
        TypedWord::new(typed).is_some_and(|typed| typed.distance(name, true).is_some())
    }

    #[test]
    fn a_name_is_found_as_it_sounds() {
        for (typed, name) in [
            ("hermyonee", "hermione"),
            ("denaris", "daenerys"),
            ("kweekweg", "queequeg"),
            ("sharlot", "charlotte"),
            ("kloey", "chloe"),
            ("shivawn", "siobhan"),
            ("philbee", "filby"),
            ("jeralt", "geralt"),
            ("raskolnikoff", "raskolnikov"),
            ("wina", "weena"),
            ("раскольникав", "раскольников"),
        ] {
            assert!(fits(typed, name), "{typed}");
        }
    }

    #[test]
    fn another_name_is_not() {
        for (typed, name) in [
            ("wickham", "william"),
            ("jane", "jacob"),
            ("darcy", "dorothy"),
            ("1812", "1813"),
        ] {
            assert!(!fits(typed, name), "{typed}");
        }
    }
}
