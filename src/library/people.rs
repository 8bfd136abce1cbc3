//! People's names as shops and taggers write them: "Marsh, Bo", "Dee Lamb - translator".

use std::borrow::Cow;

use super::normalize::words;

/// How the words for a contributor's role begin, in the languages of Audible's shops.
#[rustfmt::skip]
const ROLES: &[&str] = &[
    "translat", "editor", "edited", "illustrat", "foreword", "afterword", "introduc", "preface",
    "prologue", "epilogue", "contribut", "adapt", "narrat", "compil", "annotat", "comment",
    "abridge", "dramati", "director", "producer", "photograph", "artist", "cover", "notes",
    "ubersetz", "herausgeb", "vorwort", "nachwort", "traduc", "tradut", "editeur", "prologo",
    "curatore", "vertal", "перевод", "редактор",
];
const SHORT_ROLES: &[&str] = &["ed", "eds", "tr", "trans", "trad", "hrsg", "訳", "翻訳"];
/// These suffixes tell a son from his father.
const GENERATIONS: &[&str] = &["jr", "sr", "ii", "iii", "iv", "fils", "pere"];
const HONORIFICS: &[&str] = &["dr", "sir", "prof"];
pub(super) const DEGREES: &[&str] = &[
    "phd", "md", "psyd", "edd", "mba", "mph", "lcsw", "lmft", "esq",
];

/// How Slavic family names end in Latin letters, and the one spelling that stands for each ending.
#[rustfmt::skip]
const SLAVIC_ENDINGS: &[(&[&str], &str)] = &[
    (&["sky", "ski", "skii", "skij", "skiy", "skyi"], "ski"),
    (&["ov", "off", "ow"], "ov"),
    (&["ev", "eff", "ew"], "ev"),
    (&["stoy", "stoi", "stoj"], "stoi"),
    (&["tsyn", "tsin"], "tsin"),
];
/// The letters on which English, French and German transliterations differ, in the order applied.
#[rustfmt::skip]
const TRANSLITERATIONS: &[(&str, &str)] = &[
    ("tsch", "ch"), ("tch", "ch"), ("ch", "k"), ("kh", "k"), ("w", "v"), ("ou", "u"), ("y", "i"),
    ("oje", "oe"), ("oie", "oe"),
];
/// A shorter stem is not transliterated, because "Goff" and "Gow" are different names.
const MIN_SLAVIC_STEM: usize = 3;

/// Returns one spelling for "Dostoevsky" and "Dostojewski". A name without a Slavic ending stays as
/// it is.
fn one_transliteration(family: String) -> String {
    let split = SLAVIC_ENDINGS.iter().find_map(|(spellings, ending)| {
        let stem = spellings.iter().find_map(|end| family.strip_suffix(end))?;
        (stem.len() >= MIN_SLAVIC_STEM).then(|| format!("{stem}{ending}"))
    });
    split.map_or(family, |name| {
        let rules = TRANSLITERATIONS.iter();
        rules.fold(name, |name, (from, to)| name.replace(from, to))
    })
}

/// Returns the name and the words of its role, if it ends in one after a dash or in brackets.
fn split_role(name: &str) -> Option<(&str, String)> {
    if !name.contains(['-', '–', '—', '(', '[']) {
        return None;
    }
    let separators = [" - ", " – ", " — ", "(", "["].iter();
    let at = separators
        .filter_map(|separator| name.find(separator))
        .min()?;
    let role = words(&name[at..]);
    let is_role = |word: &str| {
        word == "author"
            || SHORT_ROLES.contains(&word)
            || ROLES.iter().any(|role| word.starts_with(role))
    };
    let is_role = at > 0 && role.split(' ').any(is_role);
    is_role.then(|| (name[..at].trim_end(), role))
}

/// Returns true if the name is marked as that of a translator, an editor or the like.
pub fn is_contributor(name: &str) -> bool {
    split_role(name).is_some_and(|(_, role)| role.split(' ').all(|word| word != "author"))
}

pub(super) fn without_role(name: &str) -> &str {
    split_role(name).map_or(name, |(name, _)| name)
}

/// Returns a name without its role, and without degrees such as ", M.D." at its end.
pub(super) fn bare_name(name: &str) -> &str {
    let mut name = without_role(name);
    while let Some((rest, last)) = name.rsplit_once(' ')
        && DEGREES.contains(&last.replace('.', "").to_lowercase().as_str())
    {
        name = rest.trim_end_matches([',', ' ']);
    }
    name
}

/// Returns the words of a name with the given names first, and apart from them any "Jr.".
pub(super) fn in_order(name: &str) -> (Vec<String>, String) {
    let (mut names, mut generation) = (Vec::new(), String::new());
    let mut plain = Cow::from(without_role(name));
    if plain.as_bytes().array_windows().any(|pair| pair == b".D") {
        plain = plain
            .replace("Ph.D", "PhD")
            .replace(", M.D", ", MD")
            .replace(" M.D.", " MD")
            .into();
    }
    for piece in plain.rsplit(',') {
        for word in words(piece).split_whitespace() {
            if GENERATIONS.contains(&word) {
                generation.push_str(word);
            } else if !DEGREES.contains(&word) && !HONORIFICS.contains(&word) {
                names.push(word.to_owned());
            }
        }
    }
    if names.is_empty() {
        names.push(words(name));
    }
    (names, generation)
}

/// Returns a key that is the same for "Marsh, Bo", "Bo Marsh" and "Dr. Bo Marsh, PhD". A role is
/// ignored.
pub fn person_key(name: &str) -> String {
    let (mut names, generation) = in_order(name);
    let family = one_transliteration(names.pop().unwrap_or_default());
    names.concat() + &family + &generation
}

/// Returns the last word of a name in order, folded, and the same for each transliteration.
pub(super) fn family_key(name: &str) -> String {
    one_transliteration(in_order(name).0.pop().unwrap_or_default())
}

/// Returns the first initial and the family name. Beside an equal title or series, that is enough
/// to take "J. R. R. Tolkien" and "John Tolkien" for one author.
pub(super) fn short_key(name: &str) -> String {
    let (mut names, _) = in_order(name);
    let family = one_transliteration(names.pop().unwrap_or_default());
    let initial = names.first().and_then(|given| given.chars().next());
    initial.into_iter().chain(family.chars()).collect()
}

/// Returns true if `typed` is `name` with middle names added: "Frank Patrick Herbert" for "Frank
/// Herbert".
pub(super) fn adds_middle_names(typed: &str, name: &str) -> bool {
    let ((typed, typed_generation), (name, generation)) = (in_order(typed), in_order(name));
    matches!((&typed[..], &name[..]), ([a, _, .., b], [first, last]) if a == first && b == last)
        && typed_generation == generation
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_person_has_one_key() {
        for (a, b) in [
            ("Marsh, Bo", "bo marsh"),
            ("Le Guin, Ursula K.", "Ursula K. LeGuin"),
            ("King, Martin Luther, Jr.", "Martin Luther King Jr"),
            ("Bessel van der Kolk M.D.", "van der Kolk, Bessel"),
            ("Dr. Brené Brown, Ph.D.", "Brene Brown"),
            ("Dee Lamb - translator", "Lamb, Dee"),
            ("Fyodor Dostoyevsky", "Dostoevsky, Fyodor"),
            ("Fyodor Dostojewski", "Fyodor Dostoïevski"),
            ("Leo Tolstoy", "Leo Tolstoi"),
            ("Anton Chekhov", "Anton Tchekhov"),
            ("Anton Tschechow", "Anton Chekov"),
        ] {
            assert_eq!(person_key(a), person_key(b));
        }
        assert_ne!(
            person_key("Alexandre Dumas, fils"),
            person_key("Alexandre Dumas")
        );
        for (a, b) in [
            ("Henry James", "James Henry"),
            ("Peter James", "P.D. James"),
            ("Stephen King", "Stephen Kind"),
            ("Leo Tolstoy", "Alexei Tolstoi"),
            ("John Goff", "John Gow"),
        ] {
            assert_ne!(person_key(a), person_key(b));
        }
    }

    #[test]
    fn a_role_after_a_name_makes_a_contributor() {
        for name in [
            "A B - Translator",
            "A B - editor/foreword",
            "A B (ed.)",
            "A B – Übersetzer",
        ] {
            assert!(is_contributor(name), "{name}");
        }
        for name in [
            "Ed Smith",
            "Jean-Paul Cover",
            "A B - author/editor",
            "A B (Pen Name)",
        ] {
            assert!(!is_contributor(name), "{name}");
        }
    }
}
