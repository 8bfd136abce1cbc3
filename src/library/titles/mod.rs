//! Which books pasted lines such as "3. Emma – Jane Austen (1815)" mean. A wrong yes is the worst
//! answer, so whatever is not accounted for makes a match doubtful.

mod account;
mod line;
mod namesakes;
mod related;
mod series;
mod spelling;
mod vocabulary;

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use self::account::{Account, Verdict};
use self::line::{Lead, Line};
use self::namesakes::{Namesakes, may_name_another};
use self::related::{AuthorWord, is_in_english, looks_english};
use self::series::Series;
use self::spelling::{Fit, Sketch, allowed_errors, find};
use self::vocabulary::{self as known, is_in, is_number, is_volume};
use super::marks::Part;
use super::names::is_alike;
use super::title::Title;
use super::{Book, Facet};

const SIMILAR: &str = "The title is only similar.";
const ONLY_SERIES: &str = "The line names this book's series, but not its title.";
const NO_FILES: &str = "Its files are missing.";
const SOME_PARTS: &str = "The library has only some of its parts.";
/// A typing error spoils at most this many pairs of letters.
const PAIRS_PER_ERROR: u32 = 3;

#[derive(Clone, Copy)]
pub struct Match<'a> {
    pub book: Book<'a>,
    /// Why it may be another book.
    pub doubt: Option<&'static str>,
    /// The line spells the title otherwise.
    pub has_typos: bool,
    /// Among matches of one kind, higher is closer.
    closeness: usize,
}

impl Match<'_> {
    fn order(&self) -> impl Ord + use<> {
        (self.doubt.is_some(), Reverse(self.closeness))
    }
}

/// For each line, up to `limit` books that it surely means or, failing that, that it may mean.
pub fn match_titles<'a>(
    lines: &[&str],
    books: impl Iterator<Item = Book<'a>>,
    limit: usize,
) -> Vec<Vec<Match<'a>>> {
    let lines: Vec<_> = lines.iter().map(|text| Pasted::new(text)).collect();
    let mut all = vec![Vec::<Match>::new(); lines.len()];
    let mut parts = HashMap::<_, Vec<Part>>::new();
    let mut authors = HashSet::new();
    for book in books.take_while(|_| !lines.is_empty()) {
        authors.extend(book.names(Facet::Authors));
        let title = Title::without_subtitle(book);
        if let Some(part) = title.marks.part.filter(|_| !book.is_broken()) {
            parts.entry(identity(&title)).or_default().push(part);
        }
        let entry = Entry::new(book, &title);
        for (pasted, matches) in lines.iter().zip(&mut all) {
            if let Some(mut found) = entry.compare(pasted) {
                found.doubt = found.doubt.or(book.is_broken().then_some(NO_FILES));
                let place = matches.partition_point(|other| other.order() <= found.order());
                matches.insert(place, found);
                matches.truncate(limit);
            }
        }
    }
    let namesakes = OnceCell::new();
    for (pasted, matches) in lines.iter().zip(&mut all) {
        for found in matches
            .iter_mut()
            .filter(|found| found.doubt == Some(SOME_PARTS))
        {
            let owned = parts.get(&identity(&Title::without_subtitle(found.book)));
            if owned.is_some_and(|owned| Part::are_all(owned)) {
                found.doubt = None;
            }
        }
        for found in matches.iter_mut().filter(|found| found.doubt.is_none()) {
            if may_name_another(pasted.text, found.book)
                && namesakes
                    .get_or_init(|| Namesakes::new(&authors))
                    .is_one_named(pasted.text, found.book)
            {
                found.doubt = Some(account::OTHER_AUTHOR);
            }
        }
        matches.sort_by_key(Match::order);
        if matches.first().is_some_and(|best| best.doubt.is_none()) {
            matches.retain(|found| found.doubt.is_none());
        }
    }
    all
}

/// What stays the same from one copy to another: the title with any volume number, and apart from
/// it the subtitle, which a copy may lack. Neither has articles or formats.
pub fn identity(title: &Title) -> (String, String) {
    let (mut main, mut subtitle) = (String::new(), String::new());
    for (text, is_title) in [(&*title.base, true), (title.subtitle, false)] {
        let line = Line::of_title(text);
        for part in &line.parts {
            let tokens = line
                .tokens(part.tokens.clone())
                .filter(|token| !is_in(known::FORMAT, token));
            if is_volume(line.token(part.tokens.start))
                || (is_title && !part.is_description && part.lead != Lead::Bracket)
            {
                main.extend(tokens);
            } else if part.lead != Lead::Bracket {
                subtitle.extend(tokens.filter(|token| !is_in(known::FILLER, token)));
            }
        }
    }
    (main, subtitle)
}

struct Pasted<'a> {
    text: &'a str,
    code: String,
    /// The part of a book that it asks for.
    part: Option<Part>,
    line: Line,
    sketch: Sketch,
    looks_english: bool,
    /// The parts that could be a title.
    titles: Vec<(Range<usize>, Sketch)>,
}

impl<'a> Pasted<'a> {
    fn new(text: &'a str) -> Self {
        let line = Line::of_pasted(text);
        let titles = line
            .parts
            .iter()
            .filter(|part| can_be_title(part.lead) && !part.is_description && !part.is_tagline);
        let titles = titles.map(|part| {
            (
                part.tokens.clone(),
                Sketch::of(line.key(part.tokens.clone())),
            )
        });
        Self {
            text,
            code: Book::code(text),
            part: Title::typed(text.rsplit_once(" by ").map_or(text, |(title, _)| title))
                .marks
                .part,
            sketch: Sketch::of(line.key(line.all())),
            looks_english: looks_english(text),
            titles: titles.take(2).collect(),
            line,
        }
    }
}

fn can_be_title(lead: Lead) -> bool {
    matches!(lead, Lead::Nothing | Lead::Colon)
}

/// One way to name a book.
struct Name {
    /// A series and the book's number in it. Absent for the title, or part of it.
    place: Option<Line>,
    tokens: Range<usize>,
    sketch: Sketch,
    max_missing_pairs: u32,
    /// It is the title without its edition marks.
    is_unmarked: bool,
}

impl Name {
    fn new(title: &Line, place: Option<Line>, tokens: Range<usize>) -> Self {
        let key = place.as_ref().unwrap_or(title).key(tokens.clone());
        Self {
            sketch: Sketch::of(key),
            max_missing_pairs: PAIRS_PER_ERROR * allowed_errors(key) as u32,
            place,
            tokens,
            is_unmarked: false,
        }
    }
}

struct Entry<'a> {
    book: Book<'a>,
    codes: Vec<&'a str>,
    text: &'a str,
    title: Line,
    part: Option<Part>,
    series: Vec<Series>,
    /// The whole title comes first.
    names: Vec<Name>,
    is_collection: bool,
    is_english: bool,
    /// Few books come close enough to a line to need these.
    author_words: OnceCell<Vec<AuthorWord>>,
}

impl<'a> Entry<'a> {
    fn new(book: Book<'a>, parsed: &Title) -> Self {
        let title = Line::of_title(book.title());
        let mut names = vec![Name::new(&title, None, title.all())];
        for part in title.parts.iter().filter(|_| title.parts.len() > 1) {
            let mut tokens = title.tokens(part.tokens.clone());
            let is_a_name = can_be_title(part.lead)
                && !part.is_description
                && !part.is_tagline
                && !tokens.all(|token| is_volume(token) || is_in(known::FORMAT, token))
                && (part.tokens.start == 0
                    || !account::is_a_credit(book, title.key(part.tokens.clone())));
            if is_a_name {
                names.push(Name::new(&title, None, part.tokens.clone()));
            }
        }
        if parsed.base != book.title() && parsed.names_one_book(book) {
            let base = Line::of_title(&parsed.base);
            let tokens = base.all();
            if base.len() < title.len() && title.key(base.all()) == base.key(base.all()) {
                names.retain(|name| name.tokens != tokens);
                names.push(Name {
                    is_unmarked: true,
                    ..Name::new(&title, None, tokens)
                });
            }
        }
        for (series, sequence) in book.places() {
            if let Some(sequence) = sequence {
                let place = Line::of_title(&format!("{series}, {sequence}"));
                let tokens = place.all();
                names.push(Name::new(&title, Some(place), tokens));
            }
        }
        let series = book
            .places()
            .map(|(name, sequence)| Series::new(name, sequence));
        let series = Vec::from_iter(series);
        Self {
            is_collection: series.iter().any(Series::is_omnibus)
                || title
                    .tokens(title.all())
                    .any(|token| is_in(known::COLLECTIONS, token)),
            is_english: is_in_english(book),
            author_words: OnceCell::new(),
            book,
            codes: book.codes().collect(),
            text: book.title(),
            title,
            part: parsed.marks.part,
            series,
            names,
        }
    }

    fn compare(&self, pasted: &Pasted) -> Option<Match<'a>> {
        let found = |doubt, closeness| Match {
            book: self.book,
            doubt,
            has_typos: false,
            closeness,
        };
        if self.codes.contains(&pasted.code.as_str()) || pasted.text == self.text {
            return Some(found(None, usize::MAX));
        }
        let is_other_part = pasted.part.zip(self.part).is_some_and(|(wanted, own)| {
            wanted.number != own.number && wanted.of.is_none_or(|of| own.of == Some(of))
        });
        if is_other_part {
            return None;
        }
        // In "Wren 4: The Stair", only the words after the number can still mean book 3.
        let is_other_volume = pasted.part.is_none()
            && self
                .series
                .iter()
                .any(|series| series.has_other_number(&pasted.line));
        let mut best: Option<Match> = None;
        for name in &self.names {
            if name.tokens.is_empty()
                || name.sketch.pairs_not_in(pasted.sketch) > name.max_missing_pairs
            {
                continue;
            }
            let source = name.place.as_ref().unwrap_or(&self.title);
            for (fit, run) in find(&pasted.line, source, name.tokens.clone())
                .into_iter()
                .take(4)
            {
                if run.start > 0 && !can_be_title(pasted.line.part_of(run.start).lead) {
                    continue;
                }
                let is_ruled_out = is_other_volume && run.start == 0;
                let length = pasted.line.key(run.clone()).len();
                let mut account = Account::new(&pasted.line, run, self.book);
                let matched = name.place.is_none().then(|| name.tokens.clone());
                let doubt = match account.verdict(&self.title, matched, name.is_unmarked, fit) {
                    Verdict::Same if name.is_unmarked && self.part.is_some() => Some(SOME_PARTS),
                    Verdict::Same => None,
                    Verdict::Doubt(_) if is_ruled_out => continue,
                    // Neither the title nor the rest is right.
                    Verdict::Doubt(doubt)
                        if fit > Fit::Slip
                            && doubt != account::SPELLING
                            && !account.names_author =>
                    {
                        continue;
                    }
                    Verdict::Doubt(doubt) => Some(doubt),
                    Verdict::Other => continue,
                };
                let closeness =
                    1000 * (1 + usize::from(account.names_author) + usize::from(fit == Fit::Exact));
                let candidate = Match {
                    has_typos: fit != Fit::Exact,
                    ..found(doubt, closeness + length)
                };
                best = best.into_iter().chain([candidate]).min_by_key(Match::order);
            }
        }
        if best.is_some() {
            return best;
        }
        let similar = self.similarity(pasted, is_other_volume);
        let similar = similar.map(|percent| found(Some(SIMILAR), percent));
        let in_series = || {
            let series = self.named_series(pasted).filter(|_| !is_other_volume)?;
            Some(found(
                Some(ONLY_SERIES),
                usize::from(series.begins_with_this_book()),
            ))
        };
        let related = || {
            let (doubt, closeness) = self.relation(pasted).filter(|_| !is_other_volume)?;
            Some(found(Some(doubt), closeness))
        };
        let loose = similar.or_else(related).or_else(in_series);
        loose.filter(|_| !Account::has_other_author(&pasted.line, self.book, &self.title))
    }

    /// The book's series, if the line has it in place of a title: "Mistborn by Brandon Sanderson".
    fn named_series(&self, pasted: &Pasted) -> Option<&Series> {
        let line = &pasted.line;
        self.series.iter().find(|series| {
            let parts = pasted.titles.iter();
            let mut runs = parts.filter_map(|(part, _)| series.named_at(line, part.start));
            runs.any(|run| {
                let is_numbered = run.end < line.len() && is_volume(line.token(run.end));
                let mut account = Account::new(line, run, self.book);
                !is_numbered
                    && !matches!(
                        account.verdict(&self.title, None, false, Fit::Exact),
                        Verdict::Other
                    )
            })
        })
    }

    /// For "Wizard of Oz" and "The Wonderful Wizard of Oz": the percentage of words in common.
    fn similarity(&self, pasted: &Pasted, skips_first_part: bool) -> Option<usize> {
        let title = self.title.tokens(self.title.all());
        let similarity = |(part, sketch): &(Range<usize>, Sketch)| {
            if sketch.pairs_not_in(self.names[0].sketch) * 3 > sketch.pairs() {
                return None;
            }
            let typed = pasted.line.tokens(part.clone());
            if typed
                .clone()
                .any(|typed| is_number(typed) && title.clone().all(|word| word != typed))
            {
                return None;
            }
            let shared = typed
                .filter(|typed| title.clone().any(|word| is_alike(typed, word)))
                .count();
            let percent = 100 * shared / part.len().max(self.title.len());
            let is_contained =
                shared == part.len() && pasted.line.key(part.clone()).len() >= 5 && percent >= 30;
            (is_contained || percent >= 75).then_some(percent)
        };
        let parts = pasted.titles.iter().skip(usize::from(skips_first_part));
        parts.filter_map(similarity).max()
    }
}

#[cfg(test)]
mod tests;
