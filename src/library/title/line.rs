//! A title, or a pasted line that holds one, as comparable tokens in parts.

use std::iter::from_fn;
use std::mem::replace;
use std::ops::{Range, RangeInclusive};

use super::vocabulary::{self as known, is_in};
use crate::library::marks::is_tagline;
use crate::library::normalize::{is_unspaced_script, words};
use crate::library::numerals::number;

/// The punctuation or word that stands before a part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Separator {
    Nothing,
    Colon,
    Bracket,
    By,
    /// "read by" and the like.
    Performer,
}

impl Separator {
    /// Returns true if the part after it can be a title, as a credit or a bracket cannot.
    pub(crate) fn can_begin_title(self) -> bool {
        matches!(self, Self::Nothing | Self::Colon)
    }
}

pub(crate) struct Part {
    pub tokens: Range<usize>,
    pub separator: Separator,
    /// True if the part reads like "A Brief History of Time Travel", and not like the name of a
    /// sequel.
    pub is_description: bool,
    /// True if the part is a shop's label, such as "A LitRPG Adventure".
    pub is_tagline: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Article {
    Definite,
    Indefinite,
}

struct Token {
    /// The offset in the line's text at which the token ends.
    end: usize,
    follows_pause: bool,
    article: Option<Article>,
}

#[derive(Default)]
pub(crate) struct Line {
    /// The tokens without spaces between them, so that spacing makes no difference.
    text: String,
    tokens: Vec<Token>,
    pub parts: Vec<Part>,
}

impl Line {
    pub(crate) fn of_title(title: &str) -> Self {
        let mut line = Self::default();
        line.text.reserve(title.len());
        for (separator, text) in pieces(title) {
            line.add_part(separator, &words_in(&clauses(text)));
        }
        line
    }

    /// Parses a pasted line. Unlike in a title, "by" begins a part, and a list's bullet or number
    /// is left out.
    pub(crate) fn of_pasted(pasted: &str) -> Self {
        let mut line = Self::default();
        for (mut separator, text) in pieces(without_list_number(pasted)) {
            let clauses = clauses(text);
            let words = words_in(&clauses);
            let mut rest = words.as_slice();
            // A title can itself begin or end with "by".
            let is_credit = |rest: &[Word], at: usize, line: &Self| {
                rest[at].text == "by" && at + 1 < rest.len() && (at > 0 || line.len() > 0)
            };
            let mut from = 0;
            while let Some(at) = (from..rest.len()).find(|at| is_credit(rest, *at, &line)) {
                let is_performer = at > 0 && is_in(known::PERFORMED, rest[at - 1].text);
                let start = at - usize::from(is_performer);
                line.add_part(separator, &rest[..start]);
                separator = if is_performer {
                    Separator::Performer
                } else {
                    Separator::By
                };
                (rest, from) = (&rest[start..], at - start + 1);
            }
            line.add_part(separator, rest);
        }
        line
    }

    fn add_part(&mut self, separator: Separator, words: &[Word]) {
        // "Frankenstein, or The Modern Prometheus"
        if let Some(at) =
            (1..words.len()).find(|at| words[*at].follows_pause && words[*at].text == "or")
        {
            self.add_tokens(separator, &words[..at]);
            return self.add_tokens(Separator::Colon, &words[at..]);
        }
        self.add_tokens(separator, words);
    }

    fn add_tokens(&mut self, separator: Separator, words: &[Word]) {
        let first = self.len();
        let (mut at, mut follows_pause) = (0, true);
        let mut article = None;
        while let Some(word) = words.get(at) {
            follows_pause |= word.follows_pause;
            let texts = |from: usize| words[from..].iter().map(|word| word.text);
            let is_short = word.text.len() <= known::LONGEST_ARTICLE;
            let is_dropped = (is_short
                && is_in(known::DROPPED, word.text)
                && !is_in_acronym(words, at))
                || (is_short && at + 1 < words.len() && is_in(known::FOREIGN_ARTICLES, word.text))
                || (is_in(known::VOLUME, word.text) && number(texts(at + 1)).is_some());
            let number = number(texts(at));
            let (token, used) = number
                .as_ref()
                .map_or((word.text, 1), |(digits, used)| (digits, *used));
            if !is_dropped {
                self.text.push_str(token);
                self.tokens.push(Token {
                    end: self.text.len(),
                    follows_pause,
                    article: article.take(),
                });
                follows_pause = false;
            } else {
                article = match word.text {
                    "the" => Some(Article::Definite),
                    "a" | "an" => Some(Article::Indefinite),
                    _ => article,
                };
            }
            at += used;
        }
        if self.len() > first {
            // An article that is left over was moved to the end: "Hobbit, The".
            self.tokens[first].article = self.tokens[first].article.or(article);
            let has = |list| words.iter().any(|word| is_in(list, word.text));
            let is_long = self.len() - first >= 5;
            let opens_like_one = is_in(known::OPENS_A_DESCRIPTION, words[0].text);
            self.parts.push(Part {
                tokens: first..self.len(),
                separator,
                is_tagline: first > 0 && is_tagline(words),
                is_description: first > 0
                    && !has(known::DERIVED)
                    && !known::is_volume(self.token(self.len() - 1))
                    && (has(known::DESCRIBES)
                        || (separator == Separator::Colon && (opens_like_one || is_long))),
            });
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.tokens.len()
    }

    pub(crate) fn all(&self) -> Range<usize> {
        0..self.len()
    }

    pub(crate) fn token(&self, at: usize) -> &str {
        self.key(at..at + 1)
    }

    pub(crate) fn tokens(&self, range: Range<usize>) -> impl Iterator<Item = &str> + Clone {
        range.map(|at| self.token(at))
    }

    pub(crate) fn key(&self, range: Range<usize>) -> &str {
        &self.text[self.start_of(range.start)..self.start_of(range.end)]
    }

    fn start_of(&self, at: usize) -> usize {
        at.checked_sub(1)
            .map_or(0, |before| self.tokens[before].end)
    }

    /// Returns each run of tokens whose key has this many bytes, in the order of their starts.
    pub(crate) fn runs_of_length(
        &self,
        bytes: RangeInclusive<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        let (mut start, mut end) = (0, 0);
        from_fn(move || {
            while start < self.len() {
                end += 1;
                match self
                    .tokens
                    .get(end - 1)
                    .map(|last| last.end - self.start_of(start))
                {
                    Some(length) if length < *bytes.start() => {}
                    Some(length) if length <= *bytes.end() => return Some(start..end),
                    _ => (start, end) = (start + 1, start + 1),
                }
            }
            None
        })
    }

    /// Returns true if punctuation or the end of the line comes before the token at `at`.
    pub(crate) fn has_pause_before(&self, at: usize) -> bool {
        self.tokens.get(at).is_none_or(|token| token.follows_pause)
    }

    pub(crate) fn article_before(&self, at: usize) -> Option<Article> {
        self.tokens.get(at)?.article
    }

    pub(crate) fn part_of(&self, at: usize) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.tokens.end <= at)]
    }
}

struct Word<'a> {
    text: &'a str,
    follows_pause: bool,
}

impl AsRef<str> for Word<'_> {
    fn as_ref(&self) -> &str {
        self.text
    }
}

/// Splits `text` at commas and full stops, and returns the [`words`] of each clause.
fn clauses(text: &str) -> Vec<String> {
    let pauses = text.char_indices().filter(|&(at, c)| match c {
        ',' | '，' | '、' => !is_between_digits(text, at, c),
        '.' => ends_a_sentence(text, at),
        _ => false,
    });
    let mut start = 0;
    let clause = |end| match &text[replace(&mut start, end)..end] {
        // Only a time of day still has its colon here, and "4:50" is "4.50".
        clause if clause.contains(':') => words(&clause.replace(':', ".")),
        clause => words(clause),
    };
    let ends = pauses.map(|(at, _)| at).chain([text.len()]);
    ends.map(clause).collect()
}

fn words_in(clauses: &[String]) -> Vec<Word<'_>> {
    let mut all = Vec::new();
    for clause in clauses {
        let pieces = clause.split(' ').flat_map(by_script);
        let pieces = pieces.filter(|word| {
            word.contains(char::is_alphanumeric) || word.starts_with(is_unspaced_script)
        });
        all.extend(pieces.enumerate().map(|(at, word)| Word {
            text: known::written_out(word),
            follows_pause: at == 0,
        }));
    }
    all
}

/// Splits `word` so that each character of a script without spaces is a token.
fn by_script(mut word: &str) -> impl Iterator<Item = &str> {
    from_fn(move || {
        let first = word.chars().next()?;
        let end = match word.find(is_unspaced_script) {
            Some(0) => first.len_utf8(),
            found => found.unwrap_or(word.len()),
        };
        let (token, rest) = word.split_at(end);
        word = rest;
        Some(token)
    })
}

fn without_list_number(line: &str) -> &str {
    let line = line.trim_start();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = (1..=3).contains(&(line.len() - rest.len()));
    let after_number = [". ", ") ", ".\t"]
        .iter()
        .find_map(|end| rest.strip_prefix(end));
    let line = after_number.filter(|_| is_numbered).unwrap_or(line);
    let after_box = line.trim_start_matches(['-', '*', ' ']).strip_prefix("[x]");
    after_box.unwrap_or(line)
}

/// Returns true for a letter of an acronym. The "A" of "A.B.C." is no article.
fn is_in_acronym(words: &[Word], at: usize) -> bool {
    let is_letter = |word: &Word| matches!(word.text.as_bytes(), [b'a'..=b'z']);
    let is_joined = |pair: &[Word]| pair.iter().all(is_letter) && !pair[1].follows_pause;
    let around = &words[at.saturating_sub(1)..words.len().min(at + 2)];
    around.windows(2).any(is_joined)
}

/// Returns true if the full stop at `at` follows a word that is too long for an initial or "Prof.".
fn ends_a_sentence(text: &str, at: usize) -> bool {
    let letters = text[..at].chars().rev().take_while(|c| c.is_alphabetic());
    text[at + 1..].starts_with(' ') && letters.count() > 4
}

fn is_between_digits(text: &str, at: usize, c: char) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    text[..at].ends_with(is_digit) && text[at + c.len_utf8()..].starts_with(is_digit)
}

/// Returns the text between colons, dashes, quotation marks and brackets.
fn pieces(text: &str) -> Vec<(Separator, &str)> {
    let (mut pieces, mut start, mut separator) = (Vec::new(), 0, Separator::Nothing);
    for (at, c) in text.char_indices() {
        let next = match c {
            'a'..='z' | 'A'..='Z' | ' ' => continue,
            ')' | ']' | '）' | '】' => Separator::Nothing,
            _ if separator == Separator::Bracket => continue,
            '(' | '[' | '（' | '【' => Separator::Bracket,
            _ if is_between_digits(text, at, c) && c != '\t' => continue,
            ':' | '：' | ';' => Separator::Colon,
            '-' if text[..at].ends_with(' ') || text[at + 1..].starts_with(' ') => {
                Separator::Nothing
            }
            '–' | '—' | '|' | '/' | '／' | '\t' | '\n' => Separator::Nothing,
            '"' | '“' | '”' | '„' | '«' | '»' | '「' | '」' | '『' | '』' | '《' | '》' => {
                Separator::Nothing
            }
            _ => continue,
        };
        pieces.push((separator, &text[start..at]));
        (start, separator) = (at + c.len_utf8(), next);
    }
    pieces.push((separator, &text[start..]));
    pieces.retain(|(_, text)| !text.trim_ascii().is_empty());
    pieces
}
