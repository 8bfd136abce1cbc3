//! The passages that mention something, in one book or in the finished books of its series.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use super::book::{Book, ChapterName, Source};
use super::boundaries::with_context;
use super::place::Spoilers;
use super::search::{Fit, Query, Spelling};
use super::timed_text::TimedText;
use crate::abs::records::Item;
use crate::abs::{Id, Page};
use crate::error::{Code, Result};
use crate::library::finished_in_series;
use crate::strings::count;

/// The bytes of context after a match. A first mention has more, because it introduces its subject.
const CONTEXT: usize = 120;
const FIRST_CONTEXT: usize = 400;
/// A series is searched for this long, and while this many of the runtime's requests are left.
const MAX_SERIES_TIME: Duration = Duration::from_secs(20);
const RESERVED_REQUESTS: usize = 8;

pub struct Mention {
    /// The id and the title of its book, if that is another of the series.
    pub other_book: Option<(Id, Option<String>)>,
    pub chapter: Option<ChapterName>,
    pub seconds: Option<f64>,
    /// By how many seconds the time may be off, if it is an estimate.
    pub margin: Option<f64>,
    pub text: String,
}

#[derive(Default)]
pub struct Mentions {
    pub first: Option<Mention>,
    /// One page of the later mentions, latest first.
    pub later: Vec<Mention>,
    /// The number of mentions, with the first.
    pub total: usize,
    /// Only the books with the best fit count.
    pub fit: Fit,
    is_respelled: bool,
    pub spellings: BTreeSet<String>,
    /// The source that was searched in the book itself.
    pub source: Option<Source>,
    /// The times of the book itself that were searched, if that source is a transcript.
    pub covered: Vec<Range<f64>>,
    /// The titles of the other books that were searched.
    pub other_books: Vec<String>,
}

/// A search that goes through books from the latest to the earliest.
struct Search<'a> {
    query: &'a Query,
    page: Page,
    found: Mentions,
}

impl Search<'_> {
    /// Searches `text`. `describe` gives all but the words of a mention at an offset.
    fn add(&mut self, text: &str, spelling: Spelling, describe: impl Fn(usize) -> Mention) {
        let mut found = self.query.find(text, spelling);
        // A match in another's passage is not a passage of its own.
        (found.matches).dedup_by(|later, kept| later.end < kept.end + CONTEXT / 2);
        let all = &mut self.found;
        let rank = (found.fit, found.is_respelled);
        if found.matches.is_empty() || (all.total > 0 && rank > (all.fit, all.is_respelled)) {
            return;
        }
        if rank < (all.fit, all.is_respelled) {
            (all.later, all.total, all.spellings) = Default::default();
        }
        (all.fit, all.is_respelled) = rank;
        let mention = |range: &Range<usize>, context| Mention {
            text: text[with_context(text, range, context)].trim().into(),
            ..describe(range.start)
        };
        let latest_first = (all.total..).zip(found.matches.iter().rev());
        let shown =
            latest_first.filter(|(at, _)| (self.page.start()..self.page.end()).contains(at));
        (all.later).extend(shown.map(|(_, range)| mention(range, CONTEXT)));
        if let Some(first) = found.matches.first() {
            all.first = Some(mention(first, FIRST_CONTEXT));
        }
        all.total += found.matches.len();
        all.spellings.extend(found.spellings);
    }

    fn finish(mut self) -> Mentions {
        let num_later = self.found.total.saturating_sub(1);
        (self.found.later).truncate(num_later.saturating_sub(self.page.start()));
        self.found
    }
}

impl Book<'_> {
    pub async fn search(
        &mut self,
        query: &Query,
        spoilers: Spoilers,
        page: Page,
    ) -> Result<Mentions> {
        let found = Mentions::default();
        let mut search = Search { query, page, found };
        self.search_own(&mut search, spoilers, false).await?;
        Ok(search.finish())
    }

    /// Searches this book, and the whole of each finished book in its series.
    pub async fn search_series(
        &mut self,
        query: &Query,
        spoilers: Spoilers,
        page: Page,
    ) -> Result<Mentions> {
        let reader = self.reader;
        let (catalog, started) = (reader.catalog().await?, reader.ports.clock.now());
        let series = finished_in_series(catalog, &self.item);
        if series.len() < 2 {
            let note = "Only this book was searched: no other finished book was found in its series. \
                A change to a series can take a few minutes to show.";
            self.notes.push(note.into());
            return self.search(query, spoilers, page).await;
        }
        let others = series.iter().copied().filter(|it| it.id() != &*self.item);
        let items: Vec<Item> = catalog.live_items(reader.abs, others).await?;
        let is_spent = || {
            let requests = reader.abs.requests_sent() + RESERVED_REQUESTS;
            (reader.ports.limits.requests_per_call).is_some_and(|limit| requests >= limit)
                || reader.ports.clock.since(started) > MAX_SERIES_TIME
        };
        let found = Mentions::default();
        let (mut search, mut wordless, mut left) = (Search { query, page, found }, Vec::new(), 0);
        for volume in series.iter().rev() {
            if volume.id() == &*self.item {
                if let Err(error) = self.search_own(&mut search, spoilers, false).await {
                    let note = format!("This book itself was not searched. {error}");
                    self.notes.push(note);
                }
            } else if is_spent() {
                left += 1;
            } else if let Some(item) = items.iter().find(|item| &*item.id == volume.id()) {
                let mut book = reader.open_item(item).await?;
                match book.search_own(&mut search, Spoilers::Allowed, true).await {
                    Err(error) if error.code == Code::NotConfigured => wordless.push(item.title()),
                    Err(error) => return Err(error),
                    Ok(()) => search.found.other_books.insert(0, item.title().into()),
                }
            }
        }
        self.notes.extend((!wordless.is_empty()).then(|| {
            format!("These finished books have no ebook or transcript to search: {wordless:?}.")
        }));
        self.notes.extend((left > 0).then(|| {
            let left = count(left, "earlier book", "earlier books");
            format!("This call could not reach {left}. Repeat it, or search each by its title.")
        }));
        Ok(search.finish())
    }

    async fn search_own(
        &mut self,
        search: &mut Search<'_>,
        spoilers: Spoilers,
        is_other: bool,
    ) -> Result<()> {
        let other_book = is_other.then(|| (self.item.clone(), self.title.clone()));
        let place = self.place(self.text_end(), spoilers).await;
        if let (Some(ebook), Some(place)) = (&self.ebook, place)
            && (place.limit > 0 || ebook.is_timed || self.audio.is_none())
        {
            // An introduction that the recording leaves out may give away the plot.
            let is_open = place.limit == ebook.text.end();
            let start = if is_open { 0 } else { ebook.extent().start };
            let text = ebook.text.words().get(start..place.limit);
            let text = text.filter(|text| !text.is_empty());
            let contents = ebook.text.contents();
            search.add(text.ok_or_else(|| self.closed())?, Spelling::Edited, |at| {
                let is_recorded = ebook.is_timed && ebook.extent().contains(&(start + at));
                let seconds = is_recorded.then(|| ebook.seconds_at(start + at));
                let chapter = ebook.text.chapters_before(start + at + 1).max(1) - 1;
                Mention {
                    other_book: other_book.clone(),
                    chapter: ChapterName::of(&contents, chapter),
                    seconds,
                    margin: seconds.map(|seconds| ebook.timeline.margin_at(seconds)),
                    text: String::new(),
                }
            });
            self.notes
                .extend(self.margin_note(place, "was not searched"));
            search.found.source = search.found.source.or((!is_other).then_some(Source::Ebook));
            return Ok(());
        }
        let audio = self.audio.as_ref().ok_or_else(|| self.no_source())?;
        let limit = self.time_limit(spoilers);
        let stored = TimedText::stored(self.reader.ports, &audio.recording, limit).await?;
        if stored.text.is_empty() && (is_other || !self.reader.can_transcribe()) {
            return Err(self.no_source());
        }
        if limit == 0.0 {
            return Err(self.closed());
        }
        let contents = audio.contents();
        search.add(&stored.text, Spelling::Transcribed, |at| {
            let seconds = stored.seconds_at(at);
            let chapter = audio.chapters_before(seconds.next_up()).checked_sub(1);
            Mention {
                other_book: other_book.clone(),
                chapter: chapter.and_then(|chapter| ChapterName::of(&contents, chapter)),
                seconds: Some(seconds),
                margin: None,
                text: String::new(),
            }
        });
        if !is_other {
            (search.found.source, search.found.covered) =
                (Some(Source::Transcript), stored.covered);
        }
        Ok(())
    }
}
