//! Genres as paths, such as "Science Fiction & Fantasy:Fantasy:Epic".

use super::normalize::{has_each, words};

/// Synonyms, and names that are one word here because their words mean something else alone:
/// "True Crime" is not a kind of "Crime".
const SPELLINGS: &[(&str, &[&str])] = &[
    ("scifi", &["science fiction", "sci fi", "sf"]),
    ("nonfiction", &["non fiction"]),
    ("truecrime", &["true crime"]),
    (
        "alternatehistory",
        &["alternate history", "alternative history"],
    ),
    ("socialscience", &["social science"]),
    ("politic", &["political science"]),
    (
        "selfhelp",
        &["self help", "self improvement", "personal development"],
    ),
    ("ya", &["young adult", "teen"]),
    ("children", &["juvenile", "kid", "middle grade"]),
    ("humor", &["humour", "humorous", "comedy"]),
    ("biography", &["memoir", "autobiography"]),
    ("thriller", &["suspense"]),
    ("espionage", &["spy"]),
    ("cozy", &["cosy"]),
];

/// Words of the top-level categories of Audible and BISAC, as [`normalize`] spells them.
const NONFICTION: &str = "history biography truecrime science socialscience business economic money \
    finance selfhelp psychology philosophy politic religion spirituality health wellness medical \
    parenting relationship education reference technology computer engineering mathematic nature \
    travel sport cooking garden gardening art music law essay criticism";
const FICTION: &str = "scifi fantasy mystery thriller crime noir detective horror romance erotica \
    western litrpg dystopian alternatehistory novel classic";

/// Words that begin with this many of the same letters are taken to be related.
const STEM_CHARS: usize = 6;

/// Kinds of crime fiction whose names do not say so.
const CRIME_GENRES: [&str; 3] = ["noir", "detective", "police procedural"];

/// Whether a genre is fiction or non-fiction.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FictionKind {
    Fiction,
    Nonfiction,
}

impl FictionKind {
    /// Returns the kind that `typed` asks for, if it asks for nothing else.
    pub(super) fn typed(typed: &str) -> Option<Self> {
        Self::stated_in(typed).filter(|form| normalize(typed) == form.word())
    }

    /// Returns the kind that a genre states explicitly.
    pub(super) fn stated_in(path: &str) -> Option<Self> {
        let words = normalize(path);
        [Self::Nonfiction, Self::Fiction]
            .into_iter()
            .find(|form| has_each(&words, form.word()))
    }

    /// Returns the stated kind, or else that of the first category in the path.
    fn of(path: &str) -> Option<Self> {
        let lists = [(FICTION, Self::Fiction), (NONFICTION, Self::Nonfiction)];
        let of_step = |step: &Vec<String>| {
            let words = step.join(" ");
            let has_any = |list: &str| list.split(' ').any(|word| has_each(&words, word));
            lists
                .iter()
                .find(|(list, _)| has_any(list))
                .map(|(_, form)| *form)
        };
        Self::stated_in(path).or_else(|| steps(path).iter().find_map(of_step))
    }

    fn word(self) -> &'static str {
        match self {
            Self::Fiction => "fiction",
            Self::Nonfiction => "nonfiction",
        }
    }
}

/// Returns the genres in `known` that were not `taken` for `typed`, although someone might have
/// meant them.
pub(super) fn genres_left_out<'a>(typed: &str, known: &[&'a str], taken: &[&str]) -> Vec<&'a str> {
    let (is_form, wanted) = (FictionKind::typed(typed).is_some(), singular_words(typed));
    let wanted_stems = stems(typed);
    let is_near = |path: &&str| {
        if is_form {
            FictionKind::of(path).is_none()
        } else {
            has_each(&singular_words(path), &wanted)
                || stems(path).iter().any(|stem| wanted_stems.contains(stem))
        }
    };
    let near = known.iter().copied().filter(is_near);
    near.filter(|path| !taken.contains(path)).collect()
}

/// Returns how each telling word of a genre begins, so that "Historical" is near "History".
fn stems(name: &str) -> Vec<String> {
    let words = normalize(name);
    let telling = words
        .split(' ')
        .filter(|word| !has_each("and of the general fiction nonfiction", word));
    telling
        .map(|word| word.chars().take(STEM_CHARS).collect())
        .collect()
}

/// Returns the last step of `path` that counts for one of the `wanted` [`terms`].
pub(super) fn step_among<'a>(path: &'a str, wanted: &[String]) -> Option<&'a str> {
    let steps = path.split([':', '>']).flat_map(|step| step.split(" / "));
    let shared = steps.filter(|step| terms(step).iter().any(|term| wanted.contains(term)));
    shared.last().map(str::trim)
}

/// A name that ends in one of these is a kind of it: "Urban Fantasy", but not "Alternate History".
const BROAD_GENRES: [&str; 6] = [
    "fantasy", "horror", "mystery", "romance", "scifi", "thriller",
];

/// Returns a name's words in the singular, so that "Thrillers" is "Thriller".
fn singular_words(name: &str) -> String {
    let singular = |word: &str| match word.strip_suffix("ies") {
        Some(stem) if stem.len() > 2 => format!("{stem}y"),
        _ if word.len() > 3 && !word.ends_with("ss") => {
            word.strip_suffix('s').unwrap_or(word).to_owned()
        }
        _ => word.to_owned(),
    };
    Vec::from_iter(words(name).split(' ').map(singular)).join(" ")
}

fn normalize(name: &str) -> String {
    let mut words = format!(" {} ", singular_words(name));
    for (usual, others) in SPELLINGS {
        for other in *others {
            if words.contains(other) {
                words = words.replace(&format!(" {other} "), &format!(" {usual} "));
            }
        }
    }
    // "Children's Audiobooks" and "kids' books" are one genre.
    let words = words.trim();
    let stem = words
        .strip_suffix(" audiobook")
        .or(words.strip_suffix(" book"));
    stem.unwrap_or(words).to_owned()
}

/// Returns each step of a path as the parts of its name: "Science Fiction & Fantasy" has two.
fn steps(path: &str) -> Vec<Vec<String>> {
    let parts = |step: &str| {
        let parts = step
            .split([',', '/', ';'])
            .filter(|part| !part.trim().is_empty())
            .map(normalize);
        let parts = parts.flat_map(|part| {
            Vec::from_iter(
                part.split(" and ")
                    .map(|part| part.trim_start_matches("and ").to_owned()),
            )
        });
        let mut parts = Vec::from_iter(parts);
        parts.dedup();
        parts
    };
    let steps = path.split([':', '>']).flat_map(|step| step.split(" / "));
    steps.map(parts).filter(|parts| !parts.is_empty()).collect()
}

/// Returns the single genres that a path counts for. A compound step counts for each of its parts,
/// unless a later step picks some of them.
pub(super) fn terms(path: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for parts in steps(path).iter().rev() {
        let last_words = parts
            .iter()
            .filter_map(|part| Some(part.rsplit_once(' ')?.1));
        let broad = last_words.filter(|word| BROAD_GENRES.contains(word));
        let parts: Vec<_> = parts.iter().map(|part| part.replace(' ', "")).collect();
        if !parts.iter().any(|part| terms.contains(part)) {
            // "General" ends many publishers' paths, and says nothing.
            terms.extend(parts.into_iter().filter(|part| part != "general"));
        }
        terms.extend(broad.map(String::from));
    }
    terms
}

/// A genre or a path that someone has typed.
pub(super) struct TypedGenre {
    steps: Vec<Vec<String>>,
}

impl TypedGenre {
    pub(super) fn new(typed: &str) -> Self {
        Self {
            steps: steps(typed),
        }
    }

    /// Returns true if each typed step is one of the path's, or a genre that the path counts for.
    pub(super) fn is_step_of(&self, path: &str) -> bool {
        let (steps, terms) = (steps(path), terms(path));
        let key = |parts: &[String]| parts.concat().replace(' ', "");
        let holds = |typed: &Vec<String>| {
            let typed = key(typed);
            terms.contains(&typed) || steps.iter().any(|step| key(step) == typed)
        };
        !self.steps.is_empty() && self.steps.iter().all(holds)
    }

    /// Returns true if the path has each typed word, as "Crime Fiction" has "crime" and
    /// "Fantasy:Epic" has "epic fantasy". The parts that a later step has ruled out do not count.
    /// "History" has the word "nonfiction" too.
    pub(super) fn has_words_in(&self, path: &str) -> bool {
        let terms = terms(path);
        let mut parts = steps(path).concat();
        parts.retain(|part| terms.contains(&part.replace(' ', "")));
        if parts
            .iter()
            .any(|part| CRIME_GENRES.iter().any(|kind| has_each(part, kind)))
        {
            parts.push("crime".into());
        }
        let typed = self.steps.concat().join(" ");
        // "Historical" does not say which kind it is, so "historical fiction" finds it.
        let assumed = || FictionKind::stated_in(&typed).filter(|form| typed != form.word());
        parts.extend(
            FictionKind::of(path)
                .or_else(assumed)
                .map(|form| form.word().to_owned()),
        );
        !self.steps.is_empty() && has_each(&parts.join(" "), &typed)
    }

    /// Returns true if the path has this genre only as one part of a compound step that no later
    /// step decides.
    pub(super) fn is_undecided_in(&self, path: &str) -> bool {
        let (steps, terms) = (steps(path), terms(path));
        let [typed] = &self.steps.concat()[..] else {
            return false;
        };
        let is_open = |step: &Vec<String>| {
            step.len() > 1
                && step
                    .iter()
                    .all(|part| terms.contains(&part.replace(' ', "")))
        };
        let mut holders = steps.iter().filter(|step| step.contains(typed)).peekable();
        holders.peek().is_some() && holders.all(is_open)
    }
}
