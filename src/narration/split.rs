//! Cuts a chapter into the parts that are spoken one request each.

use unicode_segmentation::UnicodeSegmentation;

/// OpenAI takes 4,096 characters, but its newer models only 2,000 tokens. A token is at least a
/// byte, so this fits both in any script.
pub const MAX_PART_BYTES: usize = 2000;
/// Whether a stop ends a sentence depends on what follows it.
const LOOKAHEAD_BYTES: usize = 100;

/// The abbreviations that neither a capital nor an inner stop gives away.
const ABBREVIATIONS: &str = "v vs cf ca viz p pp ch chap fig vol ed eds approx lieut messrs sergt \
    mmes mlles bzw vgl";

/// Splits `words`, which has a line for each paragraph, into parts of at most [`MAX_PART_BYTES`].
/// An empty line is a scene break. It ends a part, which keeps a line end for [`ends_scene`].
pub fn parts(words: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for scene in words.trim().split_inclusive("\n\n") {
        let mut rest = scene.strip_suffix('\n').unwrap_or(scene).trim_start();
        while !rest.is_empty() {
            let (part, after) = rest.split_at(cut(rest));
            parts.push(if after.is_empty() {
                part
            } else {
                part.trim_end()
            });
            rest = after.trim_start();
        }
    }
    parts
}

/// Returns true if a scene break follows the part.
pub fn ends_scene(part: &str) -> bool {
    part.ends_with('\n')
}

/// Returns the best place to end the first part: a paragraph, a sentence, a clause, a word or a
/// letter.
fn cut(text: &str) -> usize {
    if text.len() <= MAX_PART_BYTES {
        return text.len();
    }
    let fitting = &text[..text.floor_char_boundary(MAX_PART_BYTES)];
    let window = &text[..text.floor_char_boundary(MAX_PART_BYTES + LOOKAHEAD_BYTES)];
    let fits = |end: &usize| (1..=MAX_PART_BYTES).contains(end);
    let late = |end: &usize| *end > MAX_PART_BYTES / 2;
    let after_last = |marks: &[&str]| {
        let ends = marks
            .iter()
            .filter_map(|mark| Some(fitting.rfind(mark)? + mark.len()));
        ends.max().filter(late)
    };
    let sentence = || {
        let starts = window
            .split_sentence_bound_indices()
            .map(|(start, _)| start);
        starts
            .filter(fits)
            .filter(|end| !ends_in_abbreviation(&text[..*end]))
            .last()
    };
    let space = || {
        let ends = fitting.rmatch_indices(' ').map(|(at, _)| at + 1);
        ends.take_while(late)
            .find(|end| !ends_in_abbreviation(&text[..*end]))
    };
    let word = || {
        window
            .split_word_bound_indices()
            .map(|(start, _)| start)
            .rfind(fits)
    };
    let letter = || {
        window
            .grapheme_indices(true)
            .map(|(start, _)| start)
            .rfind(fits)
    };
    after_last(&["\n"])
        .or_else(sentence)
        .or_else(|| after_last(&[", ", "; ", ": ", "、", "，", "；", "، "]))
        .or_else(space)
        .or_else(word)
        .or_else(letter)
        .unwrap_or(fitting.len())
}

/// Returns true if `text` ends in "Mr.", an initial or the like, after which Unicode's rules
/// wrongly end a sentence.
fn ends_in_abbreviation(text: &str) -> bool {
    let word = text.strip_suffix(". ").and_then(|text| {
        text.rsplit(|c: char| !c.is_alphanumeric() && c != '.')
            .next()
    });
    word.is_some_and(|word| {
        (word.chars().count() <= 4 && word.starts_with(char::is_uppercase))
            || (word.contains('.') && word.split('.').all(|piece| piece.len() <= 2))
            || ABBREVIATIONS
                .split(' ')
                .any(|known| known.eq_ignore_ascii_case(word))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_end_at_sentences_in_any_script() {
        let sentences = [
            "He asked Mr. Darcy for 3.50 pounds. ",
            "吾輩は猫である。",
            "यह एक लंबा वाक्य है। ",
            "هل هذه جملة طويلة؟ ",
        ];
        for sentence in sentences {
            let text = sentence.repeat(500);
            let parts = parts(&text);
            assert!(parts.len() > 3);
            for part in parts {
                assert_eq!(part.replace(sentence.trim(), "").trim(), "", "{sentence}");
            }
        }
    }

    #[test]
    fn no_part_ends_at_an_abbreviation() {
        for short in [
            "“Mr.", "(Dr.", "e.g.", "vs.", "Lieut.", "p.m.", "J.", "U.S.",
        ] {
            for opening in ["It began. ", ""] {
                let filler = "a ".repeat((MAX_PART_BYTES - opening.len() - short.len() - 3) / 2);
                let text = format!("{opening}{filler}{short} Darcy went home");
                let kept = format!("{short} Darcy");
                assert!(
                    parts(&text).iter().any(|part| part.contains(&kept)),
                    "{short}"
                );
            }
        }
    }

    #[test]
    fn a_scene_break_ends_a_part() {
        let parts = parts("Night fell.\nAll slept.\n\nDay came.\n");
        assert_eq!(parts, ["Night fell.\nAll slept.\n", "Day came."]);
        assert!(ends_scene(parts[0]) && !ends_scene(parts[1]));
    }

    #[test]
    fn any_text_comes_out_whole_and_within_the_limit() {
        let pieces = [
            "a",
            "é",
            "語",
            " ",
            ". ",
            "\n",
            "👨‍👩‍👧",
            "\u{301}",
            "ไม่มี",
            "Dr. ",
        ];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..60 {
            let kinds = random.choose_multiple(pieces, 3);
            let text: String = (0..3000).map(|_| kinds[random.usize(..3)]).collect();
            let parts = parts(&text);
            assert!(
                parts
                    .iter()
                    .all(|part| (1..=MAX_PART_BYTES).contains(&part.len()))
            );
            let letters = |text: &str| text.replace(char::is_whitespace, "");
            assert_eq!(letters(&parts.concat()), letters(&text));
        }
    }
}
