//! Ranks unstarted books by their similarity to those that the user finished, or to a given book.

use std::cell::LazyCell;
use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::genres::{step_among, terms};
use super::index::{Book, Facet};
use super::normalize::fold;
use super::people::person_key;
use super::series::{SeriesProgress, series_progress};
use super::title::Title;
use super::works::{Work, works};
use crate::abs::records::ProgressIndex;

const WEIGHTS: [(Facet, f64); 4] = [
    (Facet::Authors, 4.0),
    (Facet::Genres, 2.0),
    (Facet::Narrators, 1.0),
    (Facet::Tags, 1.0),
];
/// Each further book by one author counts for this much of the one before, so that a list varies.
const SAME_AUTHOR_AGAIN: f64 = 0.7;
/// The very same genre counts for this much more than one that shares only a step or a synonym.
const SAME_GENRE: f64 = 1.25;
/// Nearly every novel is filed under these, so sharing one says little.
const BROAD_TERMS: [&str; 3] = ["literature", "fiction", "nonfiction"];
const BROAD_TERM_WEIGHT: f64 = 0.1;
const MAX_REASONS: usize = 3;

pub struct Recommendation<'a> {
    pub book: Book<'a>,
    score: f64,
    continues: Option<Continuation<'a>>,
    /// A phrase that names the earlier books of the series that the library lacks.
    gap: Option<String>,
    /// Only the few that are shown need a reason, so it is worked out from these when asked for.
    preferences: Rc<Preferences<'a>>,
}

#[derive(Clone, Copy)]
enum Continuation<'a> {
    /// The series, and a book of it that the user knows.
    Series(&'a str, Book<'a>),
    NextPart,
}

struct SharedFeature<'a> {
    weight: f64,
    facet: Facet,
    name: &'a str,
    reference: Book<'a>,
}

/// Returns recommendations, best first, with one copy of each work: the best of those that `fits`.
/// With `like`, it returns only books that share something with that book.
pub fn recommend<'a>(
    books: &[Book<'a>],
    progress: &ProgressIndex<'a>,
    like: Option<Book<'a>>,
    fits: impl Fn(Book) -> bool,
) -> Vec<Recommendation<'a>> {
    let is_finished = |book: &Book| progress.get(book.id()).is_some_and(|p| p.is_finished);
    let references = match like {
        Some(book) => vec![book],
        None => books.iter().copied().filter(is_finished).collect(),
    };
    let preferences = Rc::new(Preferences::new(books, &references));

    let mut excluded: HashSet<&str> = HashSet::new();
    let (mut continued, mut gaps) = (HashMap::new(), HashMap::new());
    for series in series_progress(books.iter().copied(), progress) {
        let open = starting_points(&series);
        let ids = series.copies().map(|copy| copy.book.id());
        excluded.extend(ids.filter(|id| !open.contains(id)));
        let references = series.copies().filter(|copy| match like {
            Some(like) => copy.book.id() == like.id(),
            None => copy.is_finished(),
        });
        let continuation = references
            .last()
            .map(|reference| Continuation::Series(series.name, reference.book));
        let gap = describe_gap(&series);
        for id in open
            .into_iter()
            .filter(|_| continuation.is_some() || series.is_begun())
        {
            // Of a book's several series, one that it continues without a gap counts.
            if gap.is_none() || !gaps.contains_key(id) {
                gaps.insert(id, gap.clone());
                continued.extend(continuation.map(|continuation| (id, continuation)));
            }
        }
    }

    let volume = |book: Book| {
        let title = Title::of(book);
        (
            fold(&title.base),
            title.marks.volume.map_or(1, |volume| volume as u32),
        )
    };
    let finished = books.iter().copied().filter(is_finished);
    let finished_volumes = LazyCell::new(|| HashSet::<_>::from_iter(finished.map(volume)));
    // Without a series, only the title says that "Diary, Volume 2" follows another book.
    let is_later_volume = |book: Book| {
        book.places().all(|(_, sequence)| sequence.is_none()) && {
            let title = Title::of(book);
            title.marks.volume.is_some_and(|volume| {
                volume >= 2.0 && !finished_volumes.contains(&(fold(&title.base), volume as u32 - 1))
            })
        }
    };

    let candidate = |copies: Vec<Book<'a>>| {
        let is_reference =
            like.is_some_and(|like| copies.iter().any(|copy| copy.id() == like.id()));
        let work = Work::of(copies, progress);
        if is_reference
            || work.is_finished()
            || work.copies.iter().any(|copy| copy.is_in_progress())
        {
            return None;
        }
        let mut next_copies = work.next_copies();
        // Someone who has heard a part goes on in that edition.
        next_copies.truncate(if work.is_begun() { 1 } else { usize::MAX });
        next_copies.into_iter().find_map(|copy| {
            let book = copy.book;
            let continues = continued.get(book.id()).copied();
            let is_open = !excluded.contains(book.id())
                && !book.is_broken()
                && fits(book)
                && (continues.is_some() || !(work.skips_a_part(copy) || is_later_volume(book)));
            let next_part = (work.is_begun() && like.is_none()).then_some(Continuation::NextPart);
            is_open.then(|| Recommendation {
                gap: gaps
                    .get(book.id())
                    .cloned()
                    .flatten()
                    .filter(|_| !work.is_begun()),
                ..Recommendation::new(book, &preferences, next_part.or(continues))
            })
        })
    };

    // Newest first, which is the order among equals.
    let candidates = works(books).into_iter().rev().filter_map(candidate);
    let mut ranked: Vec<_> = candidates
        .filter(|entry| like.is_none() || entry.continues.is_some() || entry.score > 0.0)
        .collect();
    ranked.sort_by(Recommendation::best_first);
    let mut factors = HashMap::new();
    for entry in &mut ranked {
        if let Some(author) = preferences.features(entry.book, Facet::Authors).first() {
            let factor = factors.entry(author.0).or_insert(1.0);
            entry.score *= *factor;
            *factor *= SAME_AUTHOR_AGAIN;
        }
    }
    ranked.sort_by(Recommendation::best_first);
    ranked
}

/// Describes the books that the library lacks before the next book of a begun series.
fn describe_gap(series: &SeriesProgress) -> Option<String> {
    let gaps = series.gaps_before_next().into_iter();
    let numbers = Vec::from_iter(gaps.map(|gap| match gap.into_inner() {
        (first, last) if first == last => format!("#{first}"),
        (first, last) => format!("#{first} to #{last}"),
    }));
    (series.is_begun() && !numbers.is_empty())
        .then(|| format!("{} of {}", numbers.join(", "), series.name))
}

/// Returns the books with which one can go on with a series, or begin it.
fn starting_points<'a>(series: &SeriesProgress<'a>) -> HashSet<&'a str> {
    let Some(next) = series.next_volume() else {
        return HashSet::new();
    };
    let volumes = if series.is_begun() || next.span.is_none() {
        vec![next]
    } else {
        let openers = series.volumes.iter();
        openers
            .filter(|volume| volume.span.is_some_and(|(first, _)| first <= 1.0))
            .collect()
    };
    let open = volumes.into_iter().flat_map(|volume| {
        let next_copies = volume.work.next_copies().into_iter();
        next_copies.filter(|copy| !volume.work.skips_a_part(copy))
    });
    open.map(|copy| copy.book.id()).collect()
}

/// Something that books can share: one person however the name is written, a tag, or one step of a
/// genre path. The value is an index into [`Preferences::weights`].
type Feature = usize;

struct Preferences<'a> {
    features: HashMap<(Facet, &'a str), Vec<Feature>>,
    /// Each feature's weight, and the last of the reference books that has it.
    weights: Vec<Option<(f64, Book<'a>)>>,
}

impl<'a> Preferences<'a> {
    /// Weighs each feature. The weight rises with the number of reference books that have the
    /// feature, and falls with the number of library books that have it.
    fn new(books: &[Book<'a>], references: &[Book<'a>]) -> Self {
        let mut preferences = Self {
            features: HashMap::new(),
            weights: Vec::new(),
        };
        for (facet, weight) in WEIGHTS {
            let mut known = HashMap::new();
            for name in books
                .iter()
                .chain(references)
                .flat_map(|book| book.names(facet))
            {
                preferences
                    .features
                    .entry((facet, name))
                    .or_insert_with(|| {
                        let keys = match facet {
                            Facet::Genres => terms(name),
                            Facet::Tags => vec![fold(name)],
                            _ => vec![person_key(name)],
                        };
                        let feature = |key| {
                            *known.entry(key).or_insert_with(|| {
                                preferences.weights.push(None);
                                preferences.weights.len() - 1
                            })
                        };
                        keys.into_iter().map(feature).collect()
                    });
            }
            let broad = BROAD_TERMS.map(|term| known.get(term).copied());
            let [in_library, in_references] =
                [books, references].map(|books| preferences.counts(books, facet));
            for &reference in references {
                let features = preferences.features(reference, facet);
                // Otherwise the steps of one long path would outweigh an author.
                let weight = match facet {
                    Facet::Genres => weight / (features.len() as f64).sqrt(),
                    _ => weight,
                };
                for (feature, _) in features {
                    let rarity = books.len() as f64 / in_library[feature].max(1.0);
                    let popularity = 1.0 + in_references[feature].ln();
                    let weight = match facet {
                        Facet::Genres if broad.contains(&Some(feature)) => {
                            weight * BROAD_TERM_WEIGHT
                        }
                        _ => weight,
                    };
                    preferences.weights[feature] =
                        Some((weight * popularity * rarity.ln_1p(), reference));
                }
            }
        }
        preferences
    }

    /// Returns each of the book's features once, with the name that it comes from.
    fn features(&self, book: Book<'a>, facet: Facet) -> Vec<(Feature, &'a str)> {
        let mut all = Vec::new();
        for name in book.names(facet) {
            let features = self.features.get(&(facet, name)).into_iter().flatten();
            all.extend(features.map(|feature| (*feature, name)));
        }
        all.sort_unstable();
        all.dedup_by_key(|(feature, _)| *feature);
        all
    }

    fn counts(&self, books: &[Book<'a>], facet: Facet) -> Vec<f64> {
        let mut counts = vec![0.0; self.weights.len()];
        for (feature, _) in books.iter().flat_map(|book| self.features(*book, facet)) {
            counts[feature] += 1.0;
        }
        counts
    }

    /// Returns the features that `book` shares with reference books, highest weight first.
    fn shared(&self, book: Book<'a>) -> Vec<SharedFeature<'a>> {
        let mut shared = Vec::new();
        for (facet, _) in WEIGHTS {
            shared.extend(
                self.features(book, facet)
                    .into_iter()
                    .filter_map(|(feature, name)| {
                        let (weight, reference) = self.weights[feature]?;
                        let is_same_genre =
                            facet == Facet::Genres && reference.names(facet).any(|own| own == name);
                        Some(SharedFeature {
                            weight: if is_same_genre {
                                weight * SAME_GENRE
                            } else {
                                weight
                            },
                            facet,
                            name,
                            reference,
                        })
                    }),
            );
        }
        shared.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        shared
    }

    /// Returns true if `book` has a feature of the name in `entry`.
    fn has(&self, book: Book<'a>, entry: &SharedFeature<'a>) -> bool {
        let wanted = &self.features[&(entry.facet, entry.name)];
        let own = self.features(book, entry.facet);
        own.iter().any(|(feature, _)| wanted.contains(feature))
    }
}

impl<'a> Recommendation<'a> {
    fn new(
        book: Book<'a>,
        preferences: &Rc<Preferences<'a>>,
        continues: Option<Continuation<'a>>,
    ) -> Self {
        let shared = preferences.shared(book);
        Self {
            book,
            score: shared.iter().map(|entry| entry.weight).sum(),
            continues,
            gap: None,
            preferences: preferences.clone(),
        }
    }

    /// Orders the next books of series first, then those that follow a gap, and then the rest.
    fn best_first(&self, other: &Self) -> Ordering {
        let rank = |entry: &Self| entry.continues.map(|_| entry.gap.is_none());
        rank(other)
            .cmp(&rank(self))
            .then(other.score.total_cmp(&self.score))
    }

    pub fn reason(&self) -> String {
        let link = self.link();
        match &self.gap {
            Some(gap) => format!("{link}. It comes after {gap}, which the library lacks"),
            None => link,
        }
    }

    fn link(&self) -> String {
        let shared = self.preferences.shared(self.book);
        match (self.continues, shared.first()) {
            (Some(Continuation::NextPart), _) => "The next part of a book that is begun".into(),
            (Some(Continuation::Series(series, reference)), _) => {
                format!(
                    "Next unheard in {series}, the series of {}",
                    reference.title()
                )
            }
            (None, None) => "Not started yet; unlike anything finished so far".into(),
            (None, Some(SharedFeature { reference, .. })) => {
                let mut names = Vec::new();
                let of_reference = shared
                    .iter()
                    .filter(|entry| self.preferences.has(*reference, entry));
                for SharedFeature { facet, name, .. } in of_reference {
                    let is_partly =
                        *facet == Facet::Genres && reference.names(*facet).all(|own| own != *name);
                    let step = is_partly.then(|| {
                        step_among(
                            name,
                            &Vec::from_iter(reference.names(*facet).flat_map(terms)),
                        )
                    });
                    let name = format!("{} {}", facet.noun(), step.flatten().unwrap_or(name));
                    if names.len() < MAX_REASONS && !names.contains(&name) {
                        names.push(name);
                    }
                }
                format!("Shares {} with {}", names.join(", "), reference.title())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::abs::lenient::parse;
    use crate::abs::records::User;
    use crate::library::index::tests::index_of;

    #[test]
    fn a_book_after_a_gap_says_so_and_follows_the_true_next_books() {
        let index = index_of([
            json!({"title": "Ash", "authorName": "Bo Marsh", "seriesName": "Wren #1"}),
            json!({"title": "Bay", "seriesName": "Tides #3"}),
            json!({"title": "Cove", "seriesName": "Tides #4"}),
            json!({"title": "Dune", "authorName": "Bo Marsh", "seriesName": "Wren #4"}),
            json!({"title": "Elm", "authorName": "Bo Marsh"}),
            json!({"title": "Fen", "seriesName": "Wren #0"}),
        ]);
        let records =
            ["0", "1"].map(|id| json!({"id": id, "libraryItemId": id, "isFinished": true}));
        let user: User = parse(&json!({"id": "u", "mediaProgress": records}).to_string()).unwrap();
        let (books, progress) = (Vec::from_iter(index.books()), user.progress_index());
        let ranked = recommend(&books, &progress, None, |_| true);
        assert_eq!(
            Vec::from_iter(ranked.iter().map(Recommendation::reason)),
            [
                "Next unheard in Tides, the series of Bay",
                "Next unheard in Wren, the series of Ash. It comes after #2 to #3 of Wren, which the library lacks",
                "Shares author Bo Marsh with Ash",
            ]
        );
        let skipped = |series: &SeriesProgress| {
            series
                .skipped()
                .map(|copy| copy.book.title())
                .collect::<String>()
        };
        assert_eq!(
            Vec::from_iter(
                series_progress(index.books(), &progress)
                    .iter()
                    .map(skipped)
            ),
            ["", "Fen"]
        );
    }

    #[test]
    fn a_shared_kind_of_story_outweighs_a_shared_top_category() {
        let index = index_of([
            json!({"title": "Ash", "genres": ["Literature & Fiction:Horror"]}),
            json!({"title": "Bay", "genres": ["Children's Audiobooks:Literature & Fiction"]}),
            json!({"title": "Cove", "genres": ["Horror"]}),
        ]);
        let (books, user) = (Vec::from_iter(index.books()), User::default());
        let ranked = recommend(&books, &user.progress_index(), Some(books[0]), |_| true);
        assert_eq!(ranked[0].book.title(), "Cove");
    }

    #[test]
    fn the_same_genre_comes_first_and_a_reason_names_only_the_shared_step() {
        let genres = [
            "Fiction:Horror",
            "Fiction:Horror",
            "Fiction:Horror:Ghosts",
            "Fiction:Literary",
        ];
        let index = index_of(
            genres
                .iter()
                .zip(["Ash", "Bay", "Cove", "Dune"])
                .map(|(genre, title)| json!({"title": title, "genres": [genre]})),
        );
        let (books, user) = (Vec::from_iter(index.books()), User::default());
        let ranked = recommend(&books, &user.progress_index(), Some(books[0]), |_| true);
        assert_eq!(ranked[0].book.id(), "1");
        assert_eq!(ranked[2].reason(), "Shares genre Fiction with Ash");
    }
}
