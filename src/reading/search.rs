//! Finds a name or some words in a text. Nothing outside that text affects the result, so a search
//! of what has been heard reveals nothing of the rest.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::boundaries::starts_sentence;
use super::spelling::TypedWord;
use super::tokens::{key, keys, tokens};
use crate::error::{Error, Result};

/// Each word of a query is a bit of a `u32`. Later words are ignored.
const MAX_WORDS: usize = 32;
/// Words that are not side by side are a match within this many words, and the query's own.
const NEAR_WORDS: usize = 30;
/// A word that is more than one in this many of a text says nothing about a passage.
const COMMON_ONE_IN: usize = 150;
const MIN_COMMON_COUNT: usize = 30;
const MAX_SPELLINGS: usize = 8;
/// In a shorter query, a word that is one letter from an ordinary word is more likely a name that
/// the text lacks: "Wallis" is not "walls".
const MIN_WORDS_FOR_SLIPS: usize = 3;
/// Titles as they are written and as they are dictated.
const TITLES: &[&[&str]] = &[
    &["mr", "mister"],
    &["mrs", "missus", "misses", "missis"],
    &["ms", "miz"],
    &["dr", "doctor"],
    &["st", "saint"],
    &["prof", "professor"],
    &["capt", "captain"],
    &["col", "colonel", "kernel"],
    &["lt", "lieut", "lieutenant"],
    &["sgt", "sergeant"],
    &["rev", "reverend"],
    &["mme", "madame", "madam"],
    &["mlle", "mademoiselle"],
];

pub struct Query {
    words: Vec<String>,
}

/// How a text spells its names.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// Always alike, so another spelling is tried only for a word that is not there.
    Edited,
    /// By ear, and so in several ways.
    Transcribed,
}

/// How closely the matches follow the query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    #[default]
    Phrase,
    AllWords,
    MostWords,
}

#[derive(Default)]
pub struct Found {
    /// The matches in order. They do not overlap.
    pub matches: Vec<Range<usize>>,
    pub fit: Fit,
    /// True if a word of the query is there only in another spelling.
    pub is_respelled: bool,
    /// The text's spellings that were taken for words of the query.
    pub spellings: BTreeSet<String>,
}

/// A word of the text that is one of the query's.
struct Hit {
    /// The word's position among all the words of the text.
    ordinal: usize,
    range: Range<usize>,
    /// A bit for each word of the query that it stands for.
    words: u32,
}

/// Spellings, each with the bit of its word of the query.
type Forms = Vec<(String, u32)>;

/// Gives the text's vocabulary, which is gathered when it is first needed.
type Vocabulary<'f, 'a> = &'f dyn Fn() -> &'a [Word<'a>];

impl Query {
    pub fn new(typed: &str) -> Result<Self> {
        let words = Vec::from_iter(keys(typed).take(MAX_WORDS).map(Cow::into_owned));
        if words.is_empty() {
            return Err(Error::invalid("Give a name or some words to look for."));
        }
        Ok(Self { words })
    }

    pub fn num_words(&self) -> usize {
        self.words.len()
    }

    pub fn find(&self, text: &str, spelling: Spelling) -> Found {
        let initials = Vec::from_iter(self.words.iter().flat_map(|word| word.bytes().next()));
        let known = OnceCell::new();
        let vocabulary = || known.get_or_init(|| vocabulary(text, &initials)).as_slice();
        let found = self.find_words(text, spelling, &vocabulary);
        let ([first, last], []) = (&self.words[..], &found.matches[..]) else {
            return found;
        };
        let find_word = |word| Self { words: vec![word] }.find_words(text, spelling, &vocabulary);
        // A name that was only heard may be typed in pieces, as "Tash Tego" is.
        let joined = find_word(format!("{first}{last}"));
        if !joined.matches.is_empty() {
            return joined;
        }
        // Or its first word is wrong, or its surname is typed as an ordinary word: "Father Maple".
        let names = vocabulary().iter().filter(|word| word.is_name);
        let typed = TypedWord::new(last);
        let fitting =
            names.filter_map(|name| Some((typed.as_ref()?.distance(&name.key, true)?, &name.key)));
        let Some((_, surname)) = fitting.min() else {
            return found;
        };
        let mut found = find_word(surname.to_string());
        (found.matches).retain(|range| !text[range.start..].starts_with(char::is_lowercase));
        let spelled = found.matches.iter().take(1);
        (found.spellings).extend(spelled.map(|range| text[range.clone()].to_owned()));
        (found.fit, found.is_respelled) = (Fit::MostWords, true);
        found
    }

    fn numbered(&self) -> impl Iterator<Item = (&String, u32)> {
        self.words.iter().zip((0..).map(|at| 1 << at))
    }

    fn find_words(&self, text: &str, spelling: Spelling, vocabulary: Vocabulary) -> Found {
        let forms_of = |(word, bit): (&String, _)| {
            let plural = (word.len() > 2).then(|| (format!("{word}s"), bit));
            let titles = TITLES.iter().filter(|forms| forms.contains(&&**word));
            let titles = titles.flat_map(|forms| forms.iter().map(|form| (form.to_string(), bit)));
            Vec::from_iter(
                [(word.clone(), bit)]
                    .into_iter()
                    .chain(plural)
                    .chain(titles),
            )
        };
        let mut forms = Vec::from_iter(self.numbered().flat_map(forms_of));
        let mut hits = hits_of(text, &forms);
        let present = hits.iter().fold(0, |words, hit| words | hit.words);
        let others = self.other_spellings(vocabulary, present, spelling);
        let spellings = others.iter().map(|(word, _)| word.to_string()).collect();
        if !others.is_empty() {
            forms.extend(others.iter().map(|(word, bit)| (key(word).into(), *bit)));
            hits = hits_of(text, &forms);
        }
        let (matches, fit) = match self.phrases(&hits) {
            none if none.is_empty() => self.nearby(hits),
            phrases => (phrases, Fit::Phrase),
        };
        if matches.is_empty() {
            return Found::default();
        }
        Found {
            matches,
            fit,
            is_respelled: others.iter().any(|(_, bit)| present & bit == 0),
            spellings,
        }
    }

    /// Returns the text's best spellings of the words that are not `present`. In a transcript, it
    /// also returns every name that sounds like a word of the query.
    fn other_spellings<'a>(
        &self,
        vocabulary: Vocabulary<'_, 'a>,
        present: u32,
        spelling: Spelling,
    ) -> Vec<(&'a str, u32)> {
        let is_transcript = spelling == Spelling::Transcribed;
        let wanted = self.numbered();
        let wanted = wanted.filter(|(_, bit)| is_transcript || present & bit == 0);
        let wanted = wanted.filter_map(|(word, bit)| Some((word, TypedWord::new(word)?, bit)));
        let wanted = Vec::from_iter(wanted);
        if wanted.is_empty() {
            return Vec::new();
        }
        let mut vocabulary = Vec::from_iter(vocabulary());
        if self.words.len() < MIN_WORDS_FOR_SLIPS {
            let ordinary = vocabulary.iter().filter(|word| word.key == word.written);
            let ordinary = HashSet::<_>::from_iter(ordinary.map(|word| word.written));
            vocabulary.retain(|word| word.is_name || !ordinary.contains(&*word.key));
        }
        let mut others = Vec::new();
        for (own, typed, bit) in wanted {
            let fitting = vocabulary.iter().filter(|word| word.key != **own);
            let mut fitting = Vec::from_iter(
                fitting.filter_map(|word| Some((typed.distance(&word.key, word.is_name)?, word))),
            );
            fitting.sort_by_key(|(distance, word)| (*distance, !word.is_name, word.written));
            let best = fitting.first().filter(|_| present & bit == 0);
            let best = best.map(|(distance, word)| (*distance, word.is_name));
            fitting.retain(|(distance, word)| {
                Some((*distance, word.is_name)) == best
                    || (is_transcript && word.is_name && distance.sounds_the_same())
            });
            let kept = fitting.iter().take(MAX_SPELLINGS);
            others.extend(kept.map(|(_, word)| (word.written, bit)));
        }
        others
    }

    /// Returns the places where the query's words stand side by side, in order.
    fn phrases(&self, hits: &[Hit]) -> Vec<Range<usize>> {
        let last = self.words.len() - 1;
        let is_phrase = |run: &&[Hit]| {
            run[last].ordinal - run[0].ordinal == last
                && (run.iter().zip(self.numbered())).all(|(hit, (_, bit))| hit.words & bit != 0)
        };
        let runs = hits.windows(last + 1).filter(is_phrase);
        without_overlaps(runs.map(|run| run[0].range.start..run[last].range.end))
    }

    /// Returns the places that have the most of the query's uncommon words near each other.
    fn nearby(&self, mut hits: Vec<Hit>) -> (Vec<Range<usize>>, Fit) {
        let length = hits.last().map_or(0, |hit| hit.ordinal);
        let common = (length / COMMON_ONE_IN).max(MIN_COMMON_COUNT);
        let count = |bit: u32| hits.iter().filter(|hit| hit.words & bit != 0).count();
        let mut bits = Vec::from_iter(self.numbered().map(|(_, bit)| (count(bit), bit)));
        bits.sort_unstable();
        // The two rarest words count however common they are, as the names of two heroes may be.
        let telling = bits.iter().enumerate();
        let telling = telling.filter(|(at, (count, _))| *at < 2 || *count <= common);
        let required = telling.fold(0, |words, (_, (_, bit))| words | bit);
        hits.retain(|hit| hit.words & required != 0);

        let cluster = |at: usize| {
            let (first, mut words, mut end) = (&hits[at], 0, 0);
            let reach = first.ordinal + NEAR_WORDS + self.words.len();
            for hit in hits[at..].iter().take_while(|hit| hit.ordinal < reach) {
                if hit.words & required & !words != 0 {
                    (words, end) = (words | (hit.words & required), hit.range.end);
                }
            }
            (words.count_ones(), first.range.start..end)
        };
        let clusters = Vec::from_iter((0..hits.len()).map(cluster));
        let most = clusters.iter().map(|(words, _)| *words).max().unwrap_or(0);
        let fit = match required.count_ones() {
            all if most == all => Fit::AllWords,
            all if most * 3 >= all * 2 => Fit::MostWords,
            _ => return Default::default(),
        };
        let best = clusters.into_iter().filter(|(words, _)| *words == most);
        let mut matches = Vec::from_iter(best.map(|(_, range)| range));
        // Of the clusters that end at one word, the last to begin is the tightest.
        matches.reverse();
        matches.dedup_by_key(|range| range.end);
        (without_overlaps(matches.into_iter().rev()), fit)
    }
}

fn without_overlaps(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut ranges = Vec::from_iter(ranges);
    ranges.dedup_by(|later, kept| later.start < kept.end);
    ranges
}

fn hits_of(text: &str, forms: &Forms) -> Vec<Hit> {
    let bits = |word: &str| {
        let equal = (forms.iter()).filter(|(form, _)| form.eq_ignore_ascii_case(word));
        equal.fold(0, |words, (_, bit)| words | bit)
    };
    // Removing accents is slow, so it is done once for each distinct word.
    let mut known = HashMap::new();
    let hit = |(ordinal, range): (usize, Range<usize>)| {
        let words = match &text[range.clone()] {
            word if word.is_ascii() => bits(word),
            word => *known.entry(word).or_insert_with(|| bits(&key(word))),
        };
        (words != 0).then_some(Hit {
            ordinal,
            range,
            words,
        })
    };
    tokens(text).enumerate().filter_map(hit).collect()
}

struct Word<'a> {
    written: &'a str,
    key: Cow<'a, str>,
    is_name: bool,
}

/// Returns the distinct words that may be names, or that begin with one of `initials`.
fn vocabulary<'a>(text: &'a str, initials: &[u8]) -> Vec<Word<'a>> {
    let mut words = HashMap::<_, bool>::new();
    for range in tokens(text) {
        let (before, word) = (&text[..range.start], &text[range]);
        let is_capitalized = !word.starts_with(char::is_lowercase);
        if word.len() > 2 && (is_capitalized || initials.contains(&word.as_bytes()[0])) {
            // Any word has a capital at the start of a sentence, but "Mr." starts none.
            let is_inside = before.ends_with(' ') && !starts_sentence(text, before.len());
            *words.entry(word).or_default() |= is_capitalized && is_inside;
        }
    }
    let word = |(written, is_name)| Word {
        written,
        key: key(written),
        is_name,
    };
    words.into_iter().map(word).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "Call me Ishmael. I shared a bed with Queequeg, and Queequeg’s harpoon.\n\
        Señor Tashtego saw the white whales first. 吾輩は猫である。\nAhab nailed a gold coin to the mast.\n\
        Dr. Bunger sat by the maple with Father Mapple.";

    fn found(typed: &str) -> (Vec<&'static str>, Fit) {
        let found = Query::new(typed).unwrap().find(TEXT, Spelling::Edited);
        let matches = found.matches.into_iter().map(|range| &TEXT[range]);
        (matches.collect(), found.fit)
    }

    #[test]
    fn case_accents_punctuation_and_spelling_by_ear_are_forgiven() {
        for (typed, expected) in [
            ("QUEEQUEG", &["Queequeg", "Queequeg"][..]),
            ("kweekweg", &["Queequeg", "Queequeg"]),
            ("queequeg's harpoon", &["Queequeg’s harpoon"]),
            ("\"senor  tashtego\"?", &["Señor Tashtego"]),
            ("Tash Tego", &["Tashtego"]),
            ("white whale", &["white whales"]),
            ("and Queequeg's harpon", &["and Queequeg’s harpoon"]),
            ("Wales", &[]),
            ("Doctor Bunger", &["Dr. Bunger"]),
            ("猫で", &["猫で"]),
            ("Starbuck", &[]),
        ] {
            assert_eq!(found(typed), (expected.into(), Fit::Phrase), "{typed}");
        }
    }

    #[test]
    fn a_passage_is_found_from_memory() {
        let all = (vec!["Ahab nailed a gold coin"], Fit::AllWords);
        assert_eq!(found("coin Ahab"), all);
        let most = (vec!["nailed a gold coin"], Fit::MostWords);
        assert_eq!(found("captain nailed coin"), most);
        assert!(found("captain coin").0.is_empty());
        assert_eq!(found("Brother Maple"), (vec!["Mapple"], Fit::MostWords));
    }

    #[test]
    fn every_spelling_of_a_name_in_a_transcript_is_found() {
        let text = "So Filbey spoke, and Filby laughed, and then Philby left the table.";
        let query = Query::new("Filby").unwrap();
        let count = |spelling| query.find(text, spelling).matches.len();
        assert_eq!([Spelling::Edited, Spelling::Transcribed].map(count), [1, 3]);
    }
}
