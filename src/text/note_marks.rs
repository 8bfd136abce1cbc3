//! Tells the marks that refer to notes from exponents, indexes and other numbers.

const SYMBOLS: [char; 4] = ['*', '∗', '†', '‡'];

/// Removes the marks that can be told from plain text alone.
pub fn without_note_marks(text: &str) -> String {
    without_symbol_marks(&without_bracketed_marks(text))
}

/// Removes marks in brackets, such as the `[12]` of "as shown.[12]".
pub(super) fn without_bracketed_marks(text: &str) -> String {
    let mut pieces = text.split('[');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let before = kept.trim_end();
        // After a name of one letter, it is an index.
        let is_name = before.ends_with(|c: char| c.is_ascii_alphabetic())
            && ending(before, char::is_alphanumeric) == 1;
        let is_attached = before.len() == kept.len();
        let follows_words = before.ends_with(|c: char| is_attached || !"=:∈".contains(c));
        // Set apart, "[0, 1]" and "[1, 2, 3]" are more likely an interval and a list.
        let is_values = |mark: &str| {
            mark.starts_with('0') || (mark.contains(',') && numbers(mark).all(|n| n.len() == 1))
        };
        match piece.split_once(']') {
            Some((mark, rest))
                if follows_words
                    && !is_name
                    && (is_numbers(mark) || (mark == "#" && is_attached))
                    && (is_attached || !is_values(mark)) =>
            {
                if !rest.starts_with(char::is_alphanumeric) {
                    kept.truncate(before.len());
                }
                kept.push_str(rest);
            }
            _ => kept.extend(["[", piece]),
        }
    }
    kept
}

/// Removes the asterisk or dagger of "a fish.*", but not those of "A*", "2*3" or "d***".
fn without_symbol_marks(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for word in text.split_inclusive(char::is_whitespace) {
        let marked = word
            .trim_end()
            .trim_end_matches(['.', ',', ';', ':', '”', ')']);
        let bare = marked.trim_end_matches(SYMBOLS);
        let is_mark = (1..=2).contains(&marked[bare.len()..].chars().count())
            && !bare.contains(SYMBOLS)
            && !bare.ends_with(['-', '_', '/'])
            && bare.matches(char::is_alphanumeric).count() > 1;
        kept.extend(if is_mark {
            [bare, &word[marked.len()..]]
        } else {
            [word, ""]
        });
    }
    kept
}

/// Returns what raised text stands for, between `before` and `after`: nothing for a note's mark,
/// and raised digits for an exponent. Returns `None` if it is to be read as it is.
pub(super) fn raised_text(before: &str, label: &str, after: &str) -> Option<String> {
    let is_attached = before.ends_with(|c: char| !c.is_whitespace() && !"([§#".contains(c));
    let ends_clause = before
        .trim_end()
        .ends_with(['.', ',', ';', '!', '?', '”', '’', '"', '。']);
    let digits = label.trim_start_matches(['-', '−']);
    if !is_numbers(digits) {
        let is_symbol = !label.is_empty() && label.chars().all(|c| SYMBOLS.contains(&c));
        let is_letter = label.len() == 1 && label != "o" && ends_clause && is_attached;
        return (is_letter || (is_symbol && !is_quantity(before))).then(String::new);
    }
    if after.starts_with(['/', '⁄']) {
        return Some(format!(" {label}"));
    }
    if !is_attached {
        // Before a symbol of one or two letters, it is an isotope's mass.
        let symbol = after
            .chars()
            .take(3)
            .take_while(|c| c.is_alphabetic())
            .count();
        let is_isotope = (1..=2).contains(&symbol) && !ends_clause && !before.trim().is_empty();
        return (!is_isotope).then(String::new);
    }
    let is_exponent = is_small_number(digits) && (digits != label || is_quantity(before));
    let raise = |c: char| {
        c.to_digit(10).map_or(Some('⁻'), |digit| {
            "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)
        })
    };
    Some(
        label
            .chars()
            .filter(|_| is_exponent)
            .filter_map(raise)
            .collect(),
    )
}

/// Returns true if `text` ends in a short number, a variable or a unit, which can have an exponent.
/// A word, a year or a sentence has a note.
fn is_quantity(text: &str) -> bool {
    let text = text.strip_suffix(')').unwrap_or(text);
    let mut last = text.chars().rev();
    match ending(text, char::is_alphabetic) {
        0 => (1..=3).contains(&ending(text, |c| c.is_ascii_digit())),
        // An apostrophe makes it the end of a word, and a letter without case is a word itself.
        1 => {
            last.next()
                .is_some_and(|c| c != 'I' && (c.is_lowercase() || c.is_uppercase()))
                && !matches!(last.next(), Some('\'' | '’'))
        }
        2 => {
            let has_vowel = last
                .take(2)
                .any(|c| !c.is_ascii() || "aeiou".contains(c.to_ascii_lowercase()));
            let counted = text.strip_suffix("in").map(str::trim_end);
            (!has_vowel && !text.ends_with("by") && !text.ends_with("my"))
                || ["ax", "mi", "µm", "μm"]
                    .iter()
                    .any(|unit| text.ends_with(unit))
                || counted.is_some_and(|count| count.ends_with(|c: char| c.is_ascii_digit()))
        }
        _ => ["sin", "cos", "tan", "sec"].iter().any(|name| {
            text.strip_suffix(name)
                .is_some_and(|rest| !rest.ends_with(char::is_alphabetic))
        }),
    }
}

/// Returns how many of the last few characters are of one kind.
fn ending(text: &str, is_of_kind: impl Fn(char) -> bool) -> usize {
    text.chars()
        .rev()
        .take(5)
        .take_while(|c| is_of_kind(*c))
        .count()
}

fn numbers(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '-', '–']).map(str::trim)
}

/// Returns true for "4", "5,6" and "7–9".
fn is_numbers(text: &str) -> bool {
    numbers(text).all(is_small_number)
}

pub(super) fn is_small_number(text: &str) -> bool {
    (1..=3).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}
