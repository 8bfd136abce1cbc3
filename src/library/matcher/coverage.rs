//! Tracks which words of a pasted line a book's details cover. A line means a book only if the book
//! covers all of the line, and the line all of the book's title. A word that is left over on either
//! side is a reason for doubt.

use std::ops::Range;

use super::spelling::{Fit, find};
use crate::library::index::{Book, Facet};
use crate::library::normalize::{is_alike, is_unspaced_script, is_within_edits};
use crate::library::people::{DEGREES, bare_name};
use crate::library::sequence::Sequence;
use crate::library::title::line::{Line, Part, Separator};
use crate::library::title::names::is_author_or_series;
use crate::library::title::vocabulary::{self as known, is_in, is_number, is_volume};

/// A title this long is not one letter away from another.
const LONG_TITLE_CHARS: usize = 16;
/// Fewer words after a colon may name a sequel, as in "Mistborn: The Well of Ascension".
const MIN_SUBTITLE_WORDS: usize = 4;

pub(super) const SPELLING: &str = "The title is spelled differently.";
pub(super) const OTHER_AUTHOR: &str = "The author differs.";
pub(super) const OTHER_WORDS: &str = "The rest of the line does not fit this book.";
const OTHER_ARTICLE: &str = "The title has another article, and no author confirms it.";
const LONGER_TITLE: &str = "This book's title has more to it.";

pub(super) enum Verdict {
    Same,
    Doubt(&'static str),
    /// The line goes on where the title ends, as "Dune Messiah" does.
    Other,
}

pub(super) struct Coverage<'a> {
    line: &'a Line,
    book: Book<'a>,
    /// The tokens of the line that spell the title.
    range: Range<usize>,
    is_covered: Vec<bool>,
    pub names_author: bool,
}

impl<'a> Coverage<'a> {
    pub(super) fn new(line: &'a Line, range: Range<usize>, book: Book<'a>) -> Self {
        Self {
            is_covered: line.all().map(|at| range.contains(&at)).collect(),
            line,
            book,
            range,
            names_author: false,
        }
    }

    /// Decides whether the line means the book. `matched` are the tokens of `title` that the line
    /// spells, or `None` if it names a place in a series. `is_whole` says that the rest of the
    /// title is only edition marks.
    pub(super) fn verdict(
        &mut self,
        title: &Line,
        matched: Option<Range<usize>>,
        is_whole: bool,
        fit: Fit,
    ) -> Verdict {
        let is_matched = |part: &&Part| {
            matched
                .as_ref()
                .is_some_and(|matched| matched.contains(&part.tokens.start))
        };
        let mut omitted: Vec<_> = title
            .parts
            .iter()
            .filter(|part| !is_matched(part))
            .collect();
        omitted.retain(|part| !self.mark_matched(title, part.tokens.clone()));
        let subtitle = Line::of_title(self.book.subtitle().unwrap_or_default());
        for part in &subtitle.parts {
            self.mark_matched(&subtitle, part.tokens.clone());
        }
        self.mark_series();
        for name in self.book.names(Facet::Authors) {
            self.names_author |= self.mark_person(bare_name(name)).is_some();
        }
        for name in self
            .book
            .names(Facet::Narrators)
            .chain(self.book.contributors())
        {
            self.mark_person(bare_name(name));
        }
        self.mark_small_words();
        for part in &self.line.parts {
            self.mark_if_irrelevant(part);
        }

        // An article that is changed, or added to a short title, may make another title.
        let has_other_article = matched.as_ref().is_some_and(|matched| {
            let typed = self.line.article_before(self.range.start);
            match title.article_before(matched.start) {
                Some(own) => typed.is_some_and(|typed| typed != own),
                None => typed.is_some() && matched.len() < 3,
            }
        });
        let is_title_covered = is_whole
            || matched.is_none_or(|matched| {
                omitted
                    .iter()
                    .all(|part| self.may_omit(title, part, matched.clone()))
            });
        let is_long = self.line.key(self.range.clone()).chars().count() >= LONG_TITLE_CHARS;
        let mut left = self.line.all().filter(|at| !self.is_covered[*at]);
        // After the author's whole name and a comma, a translator or a co-author may follow.
        let is_in_authors_name = |at: usize| {
            let part = self.line.part_of(at);
            let mut after_name = part.tokens.start + 2..=at;
            part.separator == Separator::By
                && !(self.names_author && after_name.any(|at| self.line.has_pause_before(at)))
        };
        match left.clone().next() {
            _ if left.any(|at| self.touches_title(at)) => Verdict::Other,
            Some(at) if is_in_authors_name(at) => Verdict::Doubt(OTHER_AUTHOR),
            Some(_) => Verdict::Doubt(OTHER_WORDS),
            None if !is_title_covered => Verdict::Doubt(LONGER_TITLE),
            None if has_other_article && !self.names_author => Verdict::Doubt(OTHER_ARTICLE),
            None if fit <= Fit::Typo => Verdict::Same,
            None if fit == Fit::Plausible && (self.names_author || is_long) => Verdict::Same,
            None => Verdict::Doubt(SPELLING),
        }
    }

    /// Returns true if the line says "by" someone whom the book does not credit.
    pub(super) fn has_other_author(line: &'a Line, book: Book<'a>, title: &Line) -> bool {
        // "Death by Black Hole" names no author.
        let is_credit = |part: &Part| {
            part.separator == Separator::By
                && !title
                    .key(title.all())
                    .contains(line.token(part.tokens.start))
        };
        if !line.parts.iter().any(is_credit) || book.names(Facet::Authors).next().is_none() {
            return false;
        }
        let mut coverage = Self::new(line, 0..0, book);
        let mut people = book
            .credited(Facet::Authors)
            .chain(book.names(Facet::Narrators));
        !people.any(|name| coverage.mark_person(bare_name(name)).is_some())
    }

    fn touches_title(&self, at: usize) -> bool {
        (at == self.range.end && !self.line.has_pause_before(at))
            || (at + 1 == self.range.start && !self.line.has_pause_before(at + 1))
    }

    /// Marks the tokens `wanted` of `source` in the line, if they are there.
    fn mark_matched(&mut self, source: &Line, wanted: Range<usize>) -> bool {
        self.mark_range(source, wanted).is_some()
    }

    fn mark_range(&mut self, source: &Line, wanted: Range<usize>) -> Option<Range<usize>> {
        let ranges = find(self.line, source, wanted).into_iter();
        let mut ranges = ranges.filter(|(fit, range)| {
            *fit < Fit::Doubtful && range.clone().all(|at| !self.is_covered[at])
        });
        let (_, range) = ranges.next()?;
        self.is_covered[range.clone()].fill(true);
        Some(range)
    }

    /// Marks the last word of "by Miguel de Cervantes Saavedra", where `name` is the rest of the
    /// name.
    fn mark_second_family_name(&mut self, name: Range<usize>) {
        let (line, next) = (self.line, name.end);
        if name.len() > 1
            && !line.has_pause_before(next)
            && line.has_pause_before(next + 1)
            && line.part_of(next).separator == Separator::By
            && !is_number(line.token(next))
            && !is_in(known::DERIVED, line.token(next))
        {
            self.is_covered[next] = true;
        }
    }

    fn mark_where(&mut self, fits: impl Fn(&Self, usize, &str) -> bool) {
        for at in self.line.all() {
            self.is_covered[at] |= fits(self, at, self.line.token(at));
        }
    }

    fn mark_series(&mut self) {
        for (name, sequence) in self.book.places() {
            let name = Line::of_title(name);
            let is_suffix = |at: &usize| *at > 0 && is_in(known::SERIES, name.token(*at));
            let stem = 0..name
                .all()
                .next_back()
                .filter(is_suffix)
                .unwrap_or(name.len());
            if name.len() > 0
                && (self.mark_matched(&name, name.all()) || self.mark_matched(&name, stem))
            {
                self.mark_where(|this, at, token| {
                    is_in(known::SERIES, token) && !this.touches_title(at)
                });
            }
            let sequence = Line::of_title(sequence.unwrap_or_default());
            self.mark_where(|_, _, token| token == sequence.key(sequence.all()));
        }
    }

    /// Marks the person's name in the line. Returns `None` unless the line has the family name.
    fn mark_person(&mut self, name: &str) -> Option<()> {
        let is_family_first = name.contains(',') || name.starts_with(is_unspaced_script);
        let name = Line::of_title(name);
        if let Some(range) = self.mark_range(&name, name.all()) {
            self.mark_second_family_name(range);
            return Some(());
        }
        let names: Vec<_> = name
            .tokens(name.all())
            .filter(|word| !is_in(known::LINKS, word))
            .collect();
        // "Orwell's", and "LeGuin" for "Le Guin".
        let is_particle =
            |word: &str| is_in(known::FOREIGN_ARTICLES, word) || is_in(known::LINKS, word);
        let is_same = |typed: &str, word: &str| {
            typed.strip_suffix('s') == Some(word)
                || typed.strip_suffix(word).is_some_and(is_particle)
                || is_alike(typed, word)
        };
        let line = self.line;
        let place_of = |word: &str| {
            line.all()
                .find(|at| !self.is_covered[*at] && is_same(line.token(*at), word))
        };
        let family = if is_family_first {
            names.first()
        } else {
            names.last()
        };
        // Right after the first name, the family name may be spelled more freely.
        let family = family?;
        let after_first_name = place_of(names.first()?).map(|at| at + 1).filter(|at| {
            *at < line.len() && family.len() >= 6 && is_within_edits(line.token(*at), family, 2)
        });
        let place = place_of(family).or(after_first_name)?;
        let given = match name.all().skip(1).find(|at| name.has_pause_before(*at)) {
            Some(comma) => Vec::from_iter(name.tokens(comma..name.len())),
            None => names[..names.len() - 1].to_vec(),
        };
        let first_letter = |word: &str| word.chars().next();
        let initials = String::from_iter(given.iter().copied().filter_map(first_letter));
        let is_initial =
            |word: &str| word.chars().count() == 1 && !word.starts_with(is_unspaced_script);
        // Further initials are middle names only after a whole first name: Peter is not P. D.
        let has_first_name = given
            .first()
            .is_some_and(|first| !is_initial(first) && place_of(first).is_some());
        // Initials may be written out if all of them are.
        let nearby = line.tokens(place.saturating_sub(3)..line.len().min(place + 4));
        let has_each_initial =
            String::from_iter(nearby.filter_map(first_letter)).contains(&initials);
        // A middle name that the library lacks: "Frank Patrick Herbert", "Herbert, Frank Patrick".
        let middle_name = match (&names[..], place_of(names.first()?)) {
            ([_, _], Some(first)) if !is_family_first => middle_name(line, first, place),
            ([_, given], _) => place_of(given).and_then(|first| middle_name(line, first, place)),
            _ => None,
        };
        self.mark_where(|this, at, token| {
            let is_written_out = has_each_initial
                && names
                    .iter()
                    .any(|word| is_initial(word) && token.starts_with(word));
            let is_nearby = at.abs_diff(place) <= 3 && !this.touches_title(at);
            at == place
                || Some(at) == middle_name
                || names.iter().any(|word| is_same(token, word))
                || initials.starts_with(token)
                || (is_nearby && (is_written_out || (is_initial(token) && has_first_name)))
        });
        Some(())
    }

    fn mark_small_words(&mut self) {
        self.mark_where(|this, at, token| {
            is_in(known::FORMAT, token)
                || (is_in(known::LINKS, token) && this.names_author)
                || (!this.touches_title(at)
                    && (is_year(token)
                        || (this.names_author && DEGREES.contains(&token))
                        || is_in(known::FILLER, token)
                        || is_in(known::ROLES, token)))
        });
    }

    /// Marks a part that says nothing about which book is meant. An unknown subtitle or co-author
    /// stays unmarked, because sequels and spin-offs look like that.
    fn mark_if_irrelevant(&mut self, part: &Part) {
        let (line, Range { start, end }) = (self.line, part.tokens.clone());
        let mut tokens = line.tokens(start..end);
        if (start < self.range.end && self.range.start < end)
            || tokens.any(|token| is_in(known::DERIVED, token))
        {
            return;
        }
        // After a comma, another author's name could follow.
        let pause = (start + 1..end).find(|at| line.has_pause_before(*at));
        let last = line.token(end - 1);
        // "(Discworld #5)" where the library knows no series.
        let is_a_series_note = self.names_author
            && self.book.places().next().is_none()
            && is_volume(last)
            && !is_number(line.token(start))
            && !line.key(start..end).contains(line.key(self.range.clone()));
        // "(Faber, 2005)" and "(Women's Prize 2020)" follow the author, and tell of no other book.
        let is_an_imprint = self.names_author
            && is_year(last)
            && start > self.range.end
            && end == line.len()
            && !line.tokens(start..end).any(is_volume);
        // Without an author, "Emma: A Victorian Romance" may be another Emma.
        let is_generic = |at: usize| self.is_covered[at] || is_in(known::GENRES, line.token(at));
        let is_a_label = part.is_tagline && (self.names_author || (start..end - 1).all(is_generic));
        match part.separator {
            _ if is_a_label || self.is_own_series_number(part) => {
                self.is_covered[start..end].fill(true)
            }
            Separator::Performer => self.is_covered[start..pause.unwrap_or(end)].fill(true),
            Separator::Bracket
                if is_a_series_note
                    || is_an_imprint
                    || (pause.is_none() && matches!(last, "edition" | "classics")) =>
            {
                self.is_covered[start..end].fill(true);
            }
            _ => {}
        }
    }

    /// Returns true if the part is the book's number after another name for its series: "(Poirot
    /// #17)".
    fn is_own_series_number(&self, part: &Part) -> bool {
        let last = part.tokens.end - 1;
        if !is_volume(self.line.token(last)) || !is_numbered(self.book, self.line.token(last)) {
            return false;
        }
        let series = Vec::from_iter(self.book.names(Facet::Series).map(Line::of_title));
        let is_in_series = |word: &str| {
            let mut own = series.iter().flat_map(|name| name.tokens(name.all()));
            own.any(|own| own == word)
        };
        let mut words = self.line.tokens(part.tokens.start..last);
        (part.separator == Separator::Bracket && self.names_author) || words.all(is_in_series)
    }

    /// Returns true if a series of the book has `title` in its name. The words after the title may
    /// then name another volume.
    fn shares_name_with_series(&self, title: &str) -> bool {
        let mut series = self.book.names(Facet::Series).map(Line::of_title);
        series.any(|name| name.key(name.all()).contains(title))
    }

    /// Returns true if the line can leave this part of the book's title out and still mean the
    /// book.
    fn may_omit(&self, title: &Line, part: &Part, matched: Range<usize>) -> bool {
        let mut tokens = title.tokens(part.tokens.clone());
        let key = title.key(part.tokens.clone());
        if tokens.clone().any(|token| is_in(known::DERIVED, token)) {
            return false;
        }
        let is_series_name = self.shares_name_with_series(title.key(matched.clone()));
        if part.tokens.start < matched.start {
            // "Mistborn: The Final Empire" is asked for by its second half.
            return matched.len() > 1
                || self.names_author
                || is_author_or_series(self.book, key)
                || tokens.any(is_number);
        }
        if tokens.clone().all(is_number) {
            return is_numbered(self.book, key) && (key == "1" || !is_series_name);
        }
        let is_subtitle = part.is_description
            || (self.names_author
                && part.separator == Separator::Colon
                && part.tokens.len() >= MIN_SUBTITLE_WORDS
                && !tokens.clone().any(is_volume));
        // "(1 of 5)" is only a piece of the book.
        (part.separator == Separator::Bracket && !is_volume(title.token(part.tokens.start)))
            || is_author_or_series(self.book, key)
            || tokens.all(|token| is_in(known::FORMAT, token) || is_in(known::FILLER, token))
            || (is_subtitle && !is_series_name)
            || (is_series_name && is_numbered(self.book, "1"))
    }
}

fn is_year(token: &str) -> bool {
    token
        .parse()
        .is_ok_and(|year: u16| (1500..2100).contains(&year))
}

/// Returns the position of a middle name, given those of the first name and the family name.
fn middle_name(line: &Line, first: usize, family: usize) -> Option<usize> {
    let middle = first + 1;
    let is_between = family == middle + 1 && !line.has_pause_before(family);
    let is_last =
        first == family + 1 && line.has_pause_before(first) && line.has_pause_before(middle + 1);
    ((is_between || is_last) && !line.has_pause_before(middle) && !is_number(line.token(middle)))
        .then_some(middle)
}

/// Returns true if `number` is the book's place in a series, however either is spelled.
fn is_numbered(book: Book, number: &str) -> bool {
    let is_same = |sequence| {
        sequence == number
            || Sequence::parse(sequence).is_some_and(|own| Sequence::parse(number) == Some(own))
    };
    book.places()
        .filter_map(|(_, sequence)| sequence)
        .any(is_same)
}
