//! Recognizes the labels that books put on their divisions, such as "Chapter Two" and "Part III".

const CHAPTER_WORDS: &str = "chapter canto stave chapitre kapitel kapittel capítulo capitulo \
    capitolo capítol capitolul hoofdstuk rozdział kapitola luku глава розділ";
const PART_WORDS: &str = "part book volume vol partie livre tome teil buch band parte libro \
    livro partea deel część часть книга том";
const TABLE_WORDS: &str = "table tabelle tableau tabla";
const FIGURE_WORDS: &str = "figure fig listing algorithm plate abbildung abb figura";
const NUMBER_WORDS: &str = "one two three four five six seven eight nine ten eleven twelve \
    thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty \
    seventy eighty ninety hundred first second third fourth fifth sixth seventh eighth ninth tenth \
    last premier première deuxième seconde troisième quatrième cinquième sixième septième \
    huitième neuvième dixième erster zweiter dritter vierter fünfter primera segunda tercera \
    cuarta quinta первая вторая третья";

/// Words that are hardly ever acronyms at the start of a sentence or in a title.
pub(super) const COMMON_WORDS: &str = "a all am an and are as at be but by call did do for from \
    had has have he her him his how if in is it me mr mrs dr my no not now of old on once one our \
    out say see she so the there they this that to two up was we were what when who why with you \
    day man end new war sea six ten";

/// Returns true if `title` starts with "Chapter" and a number, or the like.
pub(super) fn names_chapter(title: &str) -> bool {
    is_named(title, CHAPTER_WORDS, &['章', '回'])
}

/// Returns true if `title` starts with "Part" and a number, or the like.
pub(super) fn names_part(title: &str) -> bool {
    is_named(title, PART_WORDS, &['部', '卷', '巻', '篇'])
}

/// Returns true if `text` is only a label, such as "Chapter Twenty-One", "XII" or "3.".
pub(super) fn is_label(text: &str) -> bool {
    let is_of_label = |word: &str| {
        is_number(word)
            || [CHAPTER_WORDS, PART_WORDS, "the"]
                .iter()
                .any(|list| is_in(list, word))
    };
    // "One." and "The last" are words of the story.
    let is_sentence = || {
        words(text).all(|word| is_in(NUMBER_WORDS, word) || is_in("the i", word))
            && (text.contains(['!', '?', '“', '"'])
                || text.to_lowercase().starts_with("the")
                || (text.ends_with('.') && text.contains(char::is_lowercase)))
    };
    text.len() < 50 && words(text).any(is_number) && words(text).all(is_of_label) && !is_sentence()
}

/// Returns true for a line such as "Table 1: Tides".
pub(super) fn is_caption(text: &str) -> bool {
    let mut pieces = text.split(' ');
    let (name, number) = (
        pieces.next().unwrap_or_default(),
        pieces.next().unwrap_or_default(),
    );
    // "Table 1 shows" starts a sentence.
    (is_in(TABLE_WORDS, name) || is_in(FIGURE_WORDS, name.trim_end_matches('.')))
        && is_label(number)
        && (number.ends_with([':', '.'])
            || !pieces
                .next()
                .is_some_and(|next| next.starts_with(char::is_lowercase)))
}

pub(super) fn is_table_caption(text: &str) -> bool {
    is_caption(text)
        && words(text)
            .next()
            .is_some_and(|name| is_in(TABLE_WORDS, name))
}

fn is_named(title: &str, names: &str, counters: &[char]) -> bool {
    if let Some(rest) = title.strip_prefix('第') {
        return rest.chars().take(6).any(|c| counters.contains(&c));
    }
    let mut words = words(title).filter(|word| !word.eq_ignore_ascii_case("the"));
    words
        .next()
        .zip(words.next())
        .is_some_and(|(first, second)| {
            (is_in(names, first) && is_number(second))
                || (is_in(names, second) && is_in(NUMBER_WORDS, first) && words.next().is_none())
        })
}

fn is_number(word: &str) -> bool {
    word.chars().all(char::is_numeric) || is_roman(word) || is_in(NUMBER_WORDS, word)
}

pub(super) fn is_roman(word: &str) -> bool {
    small_roman(word).is_some()
}

/// Returns the value of a Roman numeral below 400. In a book's text, "CD" and "di" are words.
pub(super) fn small_roman(word: &str) -> Option<u32> {
    roman(word).filter(|value| *value < 400)
}

/// Returns the value of a Roman numeral, in either case. Only the standard spellings of 1 to 899
/// are read, so that "mix" and "civil" stay words.
pub fn roman(word: &str) -> Option<u32> {
    const PLACES: [(u32, &[&str]); 3] = [
        (100, &["C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC"]),
        (
            10,
            &["X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"],
        ),
        (1, &["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]),
    ];
    if word.is_empty()
        || !word
            .bytes()
            .all(|byte| b"IVXLCD".contains(&byte.to_ascii_uppercase()))
    {
        return None;
    }
    let (mut rest, mut value) = (word, 0);
    for (worth, digits) in PLACES {
        let begins = |digit: &&str| {
            rest.get(..digit.len())
                .is_some_and(|own| own.eq_ignore_ascii_case(digit))
        };
        if let Some(at) = digits.iter().rposition(begins) {
            (rest, value) = (&rest[digits[at].len()..], value + worth * (at as u32 + 1));
        }
    }
    rest.is_empty().then_some(value)
}

/// Returns true for a word such as "Part" or "Book".
pub fn is_part_word(word: &str) -> bool {
    is_in(PART_WORDS, word)
}

/// Returns true for a word that a division's number follows, such as "Chapter".
pub(super) fn is_division(word: &str) -> bool {
    [CHAPTER_WORDS, PART_WORDS, "act scene letter section"]
        .iter()
        .any(|list| is_in(list, word))
}

pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// Returns true if `word`, in any case, is in a `list` of lower-case words with spaces between.
pub(super) fn is_in(list: &str, word: &str) -> bool {
    if word.is_ascii() {
        let mut list = list.as_bytes().split(|byte| *byte == b' ');
        return list.any(|known| known.eq_ignore_ascii_case(word.as_bytes()));
    }
    let word = word.to_lowercase();
    list.split(' ').any(|known| known == word)
}

/// Returns the letters and digits of `text` in lower case, for comparing titles.
pub(super) fn letters(text: &str) -> String {
    words(text)
        .flat_map(str::chars)
        .flat_map(char::to_lowercase)
        .collect()
}
