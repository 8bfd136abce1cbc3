//! Recognizes one series under a longer and a shorter name, such as "Cormoran Strike" and "Strike".

use std::collections::{BTreeSet, HashMap, HashSet};

use super::normalize::{series_key, without_article, words};

/// A name that adds one of these words is a series beside the other, with numbers of its own.
const SUBSERIES_WORDS: &str = "prequel prequels sequel sequels novella novellas stories shorts tales \
    legends companion universe world order chronological young next new graphic collection";
/// Each pair of an author's series is compared. A name with more of them is a publisher's.
const MAX_SERIES_OF_AUTHOR: usize = 200;

/// The facts that decide whether a series is the same as another.
pub(super) struct SeriesIdentity<'a> {
    pub name: &'a str,
    pub authors: HashSet<String>,
    /// The place and the title of each numbered book.
    pub books: HashSet<((u64, u64), String)>,
}

/// Returns the words that [`series_key`] keeps.
fn name_words(name: &str) -> HashSet<String> {
    let (key, words) = (series_key(name), words(name));
    let kept = without_article(&words)
        .split(' ')
        .filter(|word| key.contains(word));
    kept.map(String::from).collect()
}

/// Returns true if the words of one name are some of the other's, and the rest mark no subseries.
pub(super) fn is_series_variant(a: &str, b: &str) -> bool {
    let shortens = |short: &str, long: &str| {
        let (short_words, long_words) = (name_words(short), name_words(long));
        let has_subtitle = |name: &str| name.contains(':') || name.contains(" - ");
        let marks_subseries = |word: &String| SUBSERIES_WORDS.split(' ').any(|own| own == word);
        short_words.len() < long_words.len()
            && short_words.is_subset(&long_words)
            && has_subtitle(short) == has_subtitle(long)
            && !long_words.difference(&short_words).any(marks_subseries)
    };
    shortens(a, b) || shortens(b, a)
}

impl SeriesIdentity<'_> {
    /// Returns true if a number stands for different works in the two, or a work has different
    /// numbers.
    fn conflicts_with(&self, other: &Self) -> bool {
        let (places, titles): (HashSet<&(u64, u64)>, HashSet<&String>) = self
            .books
            .iter()
            .map(|(place, title)| (place, title))
            .unzip();
        let shared: HashSet<_> = self
            .books
            .intersection(&other.books)
            .map(|book| book.0)
            .collect();
        other.books.iter().any(|(place, title)| {
            !shared.contains(place) && (places.contains(place) || titles.contains(title))
        })
    }
}

/// Returns, for each series, the position of the first that is the same series.
pub(super) fn first_of_same(series: &[SeriesIdentity]) -> Vec<usize> {
    let mut by_author = HashMap::<_, Vec<_>>::new();
    for (at, one) in series
        .iter()
        .enumerate()
        .filter(|(_, one)| !one.books.is_empty())
    {
        for author in &one.authors {
            by_author.entry(author).or_default().push(at);
        }
    }
    let words = Vec::from_iter(series.iter().map(|one| name_words(one.name)));
    let mut variants = vec![BTreeSet::new(); series.len()];
    for own in by_author
        .values()
        .filter(|own| own.len() <= MAX_SERIES_OF_AUTHOR)
    {
        for (&a, &b) in own.iter().flat_map(|a| own.iter().map(move |b| (a, b))) {
            if a != b
                && words[a].is_subset(&words[b])
                && is_series_variant(series[a].name, series[b].name)
            {
                variants[a].insert(b);
                variants[b].insert(a);
            }
        }
    }
    let mut firsts = Vec::from_iter(0..series.len());
    for start in 0..series.len() {
        let (mut family, mut next) = (Vec::new(), vec![start]);
        while let Some(at) = next.pop() {
            if !variants[at].is_empty() {
                family.push(at);
                next.extend(std::mem::take(&mut variants[at]));
            }
        }
        // A short name that fits two different series belongs to neither.
        let conflicts = |&a: &usize| {
            family
                .iter()
                .any(|&b| a < b && series[a].conflicts_with(&series[b]))
        };
        if !family.iter().any(conflicts) {
            family.iter().for_each(|&at| firsts[at] = start);
        }
    }
    firsts
}
