//! Made-up words, names and prose, in which a few words are very common and most are rare.

use fastrand::Rng;

const COMMON: [&str; 24] = [
    "the", "and", "of", "to", "a", "in", "was", "she", "he", "that", "it", "with", "her", "had",
    "night", "house", "river", "war", "last", "king", "secret", "dark", "sea", "winter",
];
const SYLLABLES: [&str; 32] = [
    "an", "bel", "cor", "da", "el", "fen", "gar", "hol", "is", "jo", "ka", "lin", "mar", "nor",
    "o", "per", "quin", "ros", "sa", "tor", "ul", "ven", "wick", "yar", "ze", "sté", "mü", "ing",
    "ton", "ley", "ra", "mi",
];

pub(super) struct Words(pub Rng);

impl Words {
    /// A number below `count`, of which the low ones are far more likely.
    pub(super) fn skewed(&mut self, count: usize) -> usize {
        (self.0.f64().powi(3) * count as f64) as usize
    }

    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.0.usize(..count) == 0
    }

    fn word(&mut self) -> String {
        if self.0.bool() {
            COMMON[self.skewed(COMMON.len())].into()
        } else {
            nth_word(self.skewed(20_000))
        }
    }

    pub(super) fn title(&mut self) -> String {
        let words = (0..self.0.usize(1..5)).map(|_| capitalized(&self.word()));
        let words = Vec::from_iter(words).join(" ");
        format!("{words} {}", capitalized(&nth_word(self.0.usize(..20_000))))
    }

    /// Whole sentences, of at least this many bytes in all.
    pub(super) fn prose(&mut self, bytes: usize) -> String {
        let mut text = String::new();
        while text.len() < bytes {
            text += &capitalized(&self.word());
            for _ in 0..self.0.usize(3..20) {
                text += if self.one_in(9) { ", " } else { " " };
                text += &self.word();
            }
            text += ". ";
        }
        text
    }
}

fn nth_word(n: usize) -> String {
    let count = SYLLABLES.len();
    let third = if n < count * count {
        ""
    } else {
        SYLLABLES[n / count / count % count]
    };
    [SYLLABLES[n % count], SYLLABLES[n / count % count], third].concat()
}

fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

/// The `n`th person's name, in one of the forms that shops and rippers write.
pub(super) fn person(n: usize) -> String {
    let [first, last] = [n * 7 % 300, n + 40].map(|n| capitalized(&nth_word(n)));
    match n % 23 {
        5 => format!("{last}, {first}"),
        9 => format!("{}. R. {last}", &first[..1]),
        14 => format!("{first} {last}, PhD"),
        _ => format!("{first} {last}"),
    }
}
