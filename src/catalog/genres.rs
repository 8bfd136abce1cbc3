//! Genres as paths, such as "Science Fiction & Fantasy:Fantasy:Epic".

use super::{has_each, words};

/// Names that are one word here, so that neither "Science" nor "Fiction" is a part of them.
const COMPOUND_NOUNS: [(&str, &str); 5] = [
    (" science fiction ", " scifi "),
    (" sci fi ", " scifi "),
    (" sf ", " scifi "),
    (" non fiction ", " nonfiction "),
    (" young adult ", " ya "),
];

/// A name that ends in one of these is a kind of it: "Urban Fantasy", but not "Alternate History".
const BROAD_GENRES: [&str; 6] = [
    "fantasy", "horror", "mystery", "romance", "scifi", "thriller",
];

/// A name's words in the singular, so that "Thrillers" is "Thriller". Shops file thrillers
/// under "Suspense" too.
fn normalize(name: &str) -> String {
    let singular = |word: &str| match word.strip_suffix("ies") {
        Some(stem) if stem.len() > 2 => format!("{stem}y"),
        _ if word == "suspense" => "thriller".to_owned(),
        _ if word.len() > 3 && !word.ends_with("ss") => {
            word.strip_suffix('s').unwrap_or(word).to_owned()
        }
        _ => word.to_owned(),
    };
    let words = Vec::from_iter(words(name).split(' ').map(singular)).join(" ");
    let joined = COMPOUND_NOUNS
        .iter()
        .fold(format!(" {words} "), |words, (long, short)| {
            words.replace(long, short)
        });
    joined.trim().to_owned()
}

/// Each step of a path as the parts of its name: "Science Fiction & Fantasy" has two.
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

/// The single genres that a path counts for. A compound step counts for each of its parts, unless
/// a later step picks some of them.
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
    pub fn new(typed: &str) -> Self {
        Self {
            steps: steps(typed),
        }
    }

    /// Whether each typed step is one of the path's, or a genre that the path counts for.
    pub fn is_step_of(&self, path: &str) -> bool {
        let (steps, terms) = (steps(path), terms(path));
        let key = |parts: &[String]| parts.concat().replace(' ', "");
        let holds = |typed: &Vec<String>| {
            let typed = key(typed);
            terms.contains(&typed) || steps.iter().any(|step| key(step) == typed)
        };
        !self.steps.is_empty() && self.steps.iter().all(holds)
    }

    /// Whether the path has each typed word, as "Crime Fiction" has "crime" and "Fantasy:Epic" has
    /// "epic fantasy". The parts that a later step has ruled out do not count.
    pub fn has_words_in(&self, path: &str) -> bool {
        let terms = terms(path);
        let mut parts = steps(path).concat();
        parts.retain(|part| terms.contains(&part.replace(' ', "")));
        !self.steps.is_empty() && has_each(&parts.join(" "), &self.steps.concat().join(" "))
    }

    /// Whether the path has this genre only as one part of a compound step that no later step decides.
    pub fn is_undecided_in(&self, path: &str) -> bool {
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

    pub fn is_several_words(&self) -> bool {
        self.steps.iter().flatten().any(|part| part.contains(' '))
    }
}
