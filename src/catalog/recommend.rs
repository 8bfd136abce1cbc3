//! Which unstarted books are most like those that the user finished, or like a given one.

use std::collections::{HashMap, HashSet};

use super::{Book, Facet, Run, distinct, duplicates, runs};
use crate::abs::records::ProgressIndex;

const WEIGHTS: [(Facet, f64); 4] = [
    (Facet::Authors, 4.0),
    (Facet::Genres, 2.0),
    (Facet::Narrators, 1.0),
    (Facet::Tags, 1.0),
];
/// More than any likeness adds up to.
const NEXT_IN_SERIES: f64 = 1000.0;
/// Each further book by one author counts for this much of the one before, so that a list varies.
const SAME_AUTHOR_AGAIN: f64 = 0.7;
const MAX_REASONS: usize = 3;

pub struct Recommendation<'a> {
    pub book: Book<'a>,
    score: f64,
    /// The series that it continues, and after which book.
    continues: Option<(&'a str, Book<'a>)>,
    /// What it shares, the weightiest first, each with a book that has it too.
    shared: Vec<(f64, Facet, &'a str, Book<'a>)>,
}

/// Best first. With `like`, only books that share something with it.
pub fn recommend<'a>(
    books: &[Book<'a>],
    progress: &ProgressIndex<'a>,
    like: Option<Book<'a>>,
) -> Vec<Recommendation<'a>> {
    let is_finished = |book: &Book| progress.get(book.id()).is_some_and(|p| p.is_finished);
    let is_known = |book: &Book| {
        is_finished(book)
            || progress.get(book.id()).is_some_and(|p| p.is_in_progress())
            || like.is_some_and(|like| like.id() == book.id())
    };
    let models = match like {
        Some(book) => vec![book],
        None => books.iter().copied().filter(is_finished).collect(),
    };
    let taste = taste(books, &models);

    let mut barred: HashSet<&str> = HashSet::new();
    let mut continued = HashMap::new();
    for run in runs(books.iter().copied(), progress) {
        let open = open_volumes(&run);
        let ids = run.volumes.iter().map(|volume| volume.book.id());
        barred.extend(ids.filter(|id| !open.contains(id)));
        let mut earlier = run.volumes.iter().rev();
        let model = match like {
            Some(like) => earlier.find(|volume| volume.book.id() == like.id()),
            None => earlier.find(|volume| volume.is_finished()),
        };
        if let Some(model) = model {
            continued.extend(open.iter().map(|id| (*id, (run.name, model.book))));
        }
    }
    for copies in duplicates(books) {
        let mut open = copies.iter().filter(|copy| !barred.contains(copy.id()));
        let offered = open
            .next()
            .filter(|_| !copies.iter().any(is_known))
            .map(|copy| copy.id());
        barred.extend(
            copies
                .iter()
                .map(|copy| copy.id())
                .filter(|id| Some(*id) != offered),
        );
    }

    // Newest first, which is the order among equals.
    let candidates = books.iter().rev();
    let candidates = candidates
        .filter(|book| !is_known(book) && !book.is_broken() && !barred.contains(book.id()));
    let mut ranked: Vec<_> = candidates
        .map(|book| Recommendation::new(*book, &taste, continued.get(book.id()).copied()))
        .filter(|entry| like.is_none() || entry.score > 0.0)
        .collect();
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut shares = HashMap::new();
    for entry in &mut ranked {
        if let Some(author) = entry.book.names(Facet::Authors).next() {
            let share = shares.entry(author).or_insert(1.0);
            entry.score *= *share;
            *share *= SAME_AUTHOR_AGAIN;
        }
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    ranked
}

/// Where one can go on with a series, or begin it.
fn open_volumes<'a>(run: &Run<'a>) -> Vec<&'a str> {
    let Some(next) = run.next() else {
        return Vec::new();
    };
    if run.is_begun() || next.span.is_none() {
        return vec![next.book.id()];
    }
    let volumes = run.volumes.iter();
    let openers = volumes.filter(|volume| volume.span.is_some_and(|(first, _)| first <= 1.0));
    openers.map(|volume| volume.book.id()).collect()
}

/// What each name is worth, and the last of the models that has it.
type Taste<'a> = HashMap<(Facet, &'a str), (f64, Book<'a>)>;

/// A name counts for more the more of the models have it, and the fewer books of the library.
fn taste<'a>(books: &[Book<'a>], models: &[Book<'a>]) -> Taste<'a> {
    let mut taste = Taste::new();
    for (facet, weight) in WEIGHTS {
        let in_library = distinct(books.iter().copied(), facet);
        let in_models = distinct(models.iter().copied(), facet);
        for &model in models {
            for name in model.names(facet) {
                let rarity = books.len() as f64 / in_library.get(name).map_or(1.0, |n| *n as f64);
                let liking = 1.0 + (in_models[name] as f64).ln();
                taste.insert((facet, name), (weight * liking * rarity.ln_1p(), model));
            }
        }
    }
    taste
}

impl<'a> Recommendation<'a> {
    fn new(book: Book<'a>, taste: &Taste<'a>, continues: Option<(&'a str, Book<'a>)>) -> Self {
        let mut shared = Vec::new();
        for (facet, _) in WEIGHTS {
            shared.extend(book.names(facet).filter_map(|name| {
                let (worth, model) = taste.get(&(facet, name))?;
                Some((*worth, facet, name, *model))
            }));
        }
        shared.sort_by(|a, b| b.0.total_cmp(&a.0));
        let likeness: f64 = shared.iter().map(|entry| entry.0).sum();
        Self {
            book,
            score: likeness + continues.map_or(0.0, |_| NEXT_IN_SERIES),
            continues,
            shared,
        }
    }

    pub fn reason(&self) -> String {
        if let Some((series, model)) = self.continues {
            return format!("Next unheard in {series}, the series of {}", model.title());
        }
        let Some((.., model)) = self.shared.first() else {
            return "Not started yet; unlike anything finished so far".into();
        };
        let with_model = self
            .shared
            .iter()
            .filter(|(_, facet, name, _)| model.names(*facet).any(|other| other == *name));
        let names = with_model.map(|(_, facet, name, _)| format!("{} {name}", facet.noun()));
        let names: Vec<_> = names.take(MAX_REASONS).collect();
        format!("Shares {} with {}", names.join(", "), model.title())
    }
}
