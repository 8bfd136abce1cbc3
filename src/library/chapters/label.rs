//! What one title, or one typed reference, says about its chapter and part.

use super::number_words::value_of;
use super::tokens::{Notation, Number, Token, joined, number_at};
use super::word_list::WordList;

/// "Chapter" and its abbreviations, spelled as [`crate::library::fold`] gives them.
const CHAPTER_WORDS: WordList = WordList::new(
    "chapter chapters chap chapt chpt chp ch kapitel kapitlet kapittel kap chapitre \
    capitulo capitolo capitol capitolul cap hoofdstuk hfst rozdzial rozdz kapitola luku fejezet \
    bolum poglavlje bab chuong глава гл роздил розділ κεφαλαιο פרק الفصل فصل",
);
/// These words for "chapter" follow their number: "第3章", "제3장".
const CHAPTER_SUFFIXES: WordList = WordList::new("章 回 話 话 장 화");
const PART_WORDS: WordList = WordList::new(
    "part pt book bk volume vol act disc disk cd teil buch band partie livre \
    tome parte libro livro deel boek del czesc часть книга том",
);
const PART_SUFFIXES: WordList = WordList::new("部 卷 巻 부");
const ARTICLES: WordList = WordList::new("das der le la el il o het");
const FILLERS: WordList = WordList::new("the of in no number 第 제");
const ENGLISH_WORDS: WordList = WordList::new("chapter part book volume act");
/// These words for "chapter" also end titles such as "The Last Chapter" and "Red Cap".
const ORDINARY_WORDS: WordList = WordList::new("chapter chapters chap cap capitol");

/// A division above chapters, such as "Book II".
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Part {
    pub word: &'static str,
    pub number: u32,
}

/// A number with the word that says what it counts.
struct Phrase {
    word: &'static str,
    number: Number,
    end: usize,
}

fn in_other_language(token: &Token) -> Option<u32> {
    (!token.is_digits()).then(|| value_of(&token.folded()))?
}

/// Returns the number at `tokens[at]`, which stands beside `word` and may be in its language.
fn number_beside(word: &Token, tokens: &[Token], at: usize) -> Option<Number> {
    let token = tokens.get(at)?;
    let is_english = word.is_in(&ENGLISH_WORDS);
    let Some(value) = (!is_english).then(|| in_other_language(token)).flatten() else {
        return number_at(tokens, at);
    };
    // One word of "dix-sept" or "vigésimo segundo" is not the number.
    let goes_on = token.runs_on()
        && tokens
            .get(at + 1)
            .is_some_and(|next| in_other_language(next).is_some());
    let is_first = tokens[..at].last().is_none_or(|before| {
        !before.runs_on()
            || before.is_digits()
            || [&ARTICLES, &CHAPTER_WORDS, &PART_WORDS]
                .iter()
                .any(|list| before.is_in(list))
    });
    (is_first && !goes_on).then_some(Number {
        value,
        notation: Notation::Words,
        is_subdivided: false,
        end: at + 1,
    })
}

/// Returns the opening words of a title, if they pair the word for "chapter" with what may be a
/// number.
fn chapter_phrase(tokens: &[Token]) -> Option<String> {
    let length = (1..=tokens.len()).find(|end| ends_phrase(tokens, *end))?;
    let (first, last) = (&tokens[0], &tokens[length - 1]);
    let is_last = length <= 4 && last.is_in(&CHAPTER_WORDS) && !last.is_in(&ORDINARY_WORDS);
    let length = if length == 1 { tokens.len() } else { length };
    (first.is_in(&CHAPTER_WORDS) || is_last).then(|| joined(&tokens[..length]))
}

/// Reads "Chapter 3", "3. Kapitel", "Third Chapter" or "第3章" at `tokens[at]`.
fn phrase(tokens: &[Token], at: usize, words: &WordList, suffixes: &WordList) -> Option<Phrase> {
    let token = tokens.get(at)?;
    if let Some(word) = token.entry_in(words) {
        let filler = tokens.get(at + 1)?.is_in(&FILLERS);
        let number = number_beside(token, tokens, at + 1 + usize::from(filler))?;
        // "The Last Chapter I Wrote" has no number.
        let starts_phrase = tokens[..at]
            .last()
            .is_none_or(|before| !before.runs_on() || number_at(tokens, at - 1).is_some());
        let is_clear = number.notation == Notation::Digits || ends_phrase(tokens, number.end);
        return (starts_phrase || is_clear).then_some(Phrase {
            word,
            number,
            end: number.end,
        });
    }
    let number = match tokens.get(at + 1)? {
        word if word.is_in(words) => number_beside(word, tokens, at)?,
        _ => number_at(tokens, at)?,
    };
    let (word, end) = (tokens.get(number.end)?, number.end + 1);
    // In "01 Chapter One", the word belongs to the number after it.
    let is_taken = word.runs_on() || word.gap.is_point();
    let is_taken = is_taken && number_at(tokens, end).is_some();
    let gap = tokens[number.end - 1].gap;
    let fits = (gap.is_blank() || gap.is_point()) && !is_taken && ends_phrase(tokens, end);
    let word = word
        .entry_in(words)
        .filter(|_| fits)
        .or_else(|| word.entry_in(suffixes))?;
    Some(Phrase { word, number, end })
}

fn chapter_at(tokens: &[Token], at: usize) -> Option<Phrase> {
    phrase(tokens, at, &CHAPTER_WORDS, &CHAPTER_SUFFIXES)
}

fn part_at(tokens: &[Token], at: usize) -> Option<(Part, usize)> {
    let phrase = phrase(tokens, at, &PART_WORDS, &PART_SUFFIXES)?;
    let part = Part {
        word: phrase.word,
        number: phrase.number.value,
    };
    Some((part, phrase.end))
}

/// Returns true if punctuation, or the end of the title, comes before `tokens[end]`.
fn ends_phrase(tokens: &[Token], end: usize) -> bool {
    end >= tokens.len() || !tokens[end - 1].runs_on()
}

/// The first number of a title that does not say "chapter". The other titles decide if it counts.
pub(super) struct Bare {
    /// The words before the number, such as "track".
    pub prefix: String,
    pub number: Number,
    /// True for "I. Loomings", and false for "I Am Born".
    pub is_set_off: bool,
}

pub(super) struct Label {
    pub parts: Vec<Part>,
    /// The number beside the word for "chapter".
    pub chapter: Option<Number>,
    pub bare: Option<Bare>,
    /// The word for "chapter" with the words beside it, if they cannot be read as a number.
    pub chapter_phrase: Option<String>,
}

impl Label {
    /// Returns true if the title gives a chapter's number, and not that of a day, a track or a part.
    pub(super) fn numbers_a_chapter(&self) -> bool {
        let is_plain = |bare: &Bare| {
            bare.prefix.is_empty() && (bare.is_set_off || bare.number.notation != Notation::Words)
        };
        self.chapter.is_some()
            || self.chapter_phrase.is_some()
            || self.bare.as_ref().is_some_and(is_plain)
    }

    pub(super) fn of_title(tokens: &[Token]) -> Self {
        let chapter = (0..tokens.len()).find_map(|at| Some((at, chapter_at(tokens, at)?.number)));
        // A part comes first or before the chapter. "Chapter 3, Part 2" is half of a chapter.
        let (mut parts, mut at, mut after_parts) = (Vec::new(), 0, 0);
        while let Some(token) = tokens.get(at) {
            if let Some((part, end)) = part_at(tokens, at) {
                parts.push(part);
                (at, after_parts) = (end, end);
            } else if token.is_in(&FILLERS) || chapter.is_some_and(|(start, _)| at < start) {
                at += 1;
            } else {
                break;
            }
        }
        // Beside a chapter's number, another one counts only where it comes first: "014 - Chapter 9".
        let reach = if chapter.is_some() { 1 } else { tokens.len() };
        let bare = (after_parts..tokens.len()).take(reach).find_map(|at| {
            let number = number_at(tokens, at)?;
            Some(Bare {
                prefix: joined(&tokens[after_parts..at]),
                is_set_off: ends_phrase(tokens, number.end),
                number,
            })
        });
        Self {
            parts,
            chapter: chapter.map(|(_, number)| number),
            bare,
            chapter_phrase: chapter.is_none().then(|| chapter_phrase(tokens)).flatten(),
        }
    }
}

/// What a person typed to name a chapter.
#[derive(Default)]
pub(super) struct Request {
    pub parts: Vec<Part>,
    pub number: Option<Number>,
    /// The words that are neither a part nor the number.
    pub other_words: Vec<String>,
}

impl Request {
    pub(super) fn new(tokens: &[Token]) -> Self {
        let (mut request, mut at) = (Self::default(), 0);
        // In "Second Epilogue, Chapter 3", only the 3 is the number.
        let names_chapter = (0..tokens.len()).any(|at| chapter_at(tokens, at).is_some());
        while let Some(token) = tokens.get(at) {
            let may_be_number = request.number.is_none();
            let chapter = chapter_at(tokens, at).map(|phrase| (phrase.number, phrase.end));
            let bare = || {
                number_at(tokens, at)
                    .filter(|_| !names_chapter)
                    .map(|number| (number, number.end))
            };
            if let Some((part, end)) = part_at(tokens, at) {
                request.parts.push(part);
                at = end;
            } else if let Some((number, end)) = chapter.or_else(bare).filter(|_| may_be_number) {
                request.number = Some(number);
                at = end;
            } else {
                if !token.is_in(&FILLERS) && !token.is_in(&CHAPTER_WORDS) {
                    request.other_words.push(token.folded());
                }
                at += 1;
            }
        }
        request
    }
}
