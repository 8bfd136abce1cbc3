//! Searching the words of a book.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::open::spoilers;
use crate::abs::Id;
use crate::error::Result;
use crate::library::NameMatch;
use crate::reading::{ChapterName, Fit, Mention, Mentions, Query, Source};
use crate::tools::args::{PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Decimal, non_empty};

const DEFAULT_PASSAGES: usize = 8;

pub(super) fn tool() -> Tool {
    Tool::named(
        "search_book",
        "Search inside a book",
        "Finds a name or words in a book or episode, up to the user's place: the first mention, \
         then the latest. Use it for \"who is that?\". Spelling by ear works. Defaults to what \
         they heard last.",
    )
    .reads(search_book)
    .open_world()
    .paged(&["passages"])
    .in_presets(&[Preset::Listener])
}

#[derive(Deserialize, JsonSchema)]
struct SearchBook {
    q: String,
    library_item_id: Option<Reference>,
    episode_id: Option<Reference>,
    /// Also the finished books of its series.
    #[serde(default)]
    include_series: bool,
    /// Only if the user asks to see ahead.
    #[serde(default)]
    allow_spoilers: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Passages {
    library_item_id: Id,
    episode_id: Option<Id>,
    title: Option<String>,
    words_from: Option<Source>,
    /// The start and the end of each stretch of transcript that was searched.
    covered_seconds: Option<Vec<[Decimal; 2]>>,
    /// The other books of the series that were searched.
    also_searched: Option<Vec<String>>,
    /// The book's spellings that were taken for words of `q`.
    matched_as: Option<Vec<String>>,
    /// What was and was not searched.
    search_note: Option<String>,
    /// The number of mentions, with the first.
    num_mentions: usize,
    first_mention: Option<Passage>,
    /// Absent unless there are other mentions.
    #[serde(flatten)]
    page: Option<PageInfo>,
    /// The other mentions, latest first.
    passages: Vec<Passage>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Passage {
    /// These two are given for another book of the series.
    library_item_id: Option<Id>,
    book_title: Option<String>,
    chapter: Option<ChapterName>,
    time_seconds: Option<Decimal>,
    margin_seconds: Option<Decimal>,
    text: String,
}

impl From<Mention> for Passage {
    fn from(mention: Mention) -> Self {
        let (library_item_id, book_title) = mention.other_book.unzip();
        Self {
            library_item_id,
            book_title: book_title.flatten(),
            chapter: mention.chapter,
            time_seconds: mention.seconds.map(Decimal::whole),
            margin_seconds: mention.margin.map(Decimal::whole),
            text: mention.text,
        }
    }
}

async fn search_book(cx: Rc<Context>, args: SearchBook) -> Result<Passages> {
    let (query, page) = (Query::new(&args.q)?, args.paging.page(DEFAULT_PASSAGES));
    let spoilers = spoilers(args.allow_spoilers);
    let (item, episode) = (args.library_item_id.as_ref(), args.episode_id.as_ref());
    let (item, episode) = (cx.named_or_last_heard(item, episode, NameMatch::Partial)).await?;
    let reader = cx.reader();
    let mut book = reader.open(&item, episode.as_ref()).await?;
    let found = match args.include_series {
        true => book.search_series(&query, spoilers, page).await,
        false => book.search(&query, spoilers, page).await,
    };
    let found = found.map_err(|error| book.named_in(error))?;

    let notes = notes_on(&found).map(String::from).chain(book.notes);
    let is_transcript = found.source == Some(Source::Transcript);
    let covered = found.covered.iter();
    let covered = covered.map(|times| [times.start, times.end].map(Decimal::whole));
    Ok(Passages {
        library_item_id: book.item,
        episode_id: book.episode,
        title: book.title,
        words_from: found.source,
        covered_seconds: is_transcript.then(|| covered.collect()),
        search_note: non_empty(notes).map(|notes| notes.join(" ")),
        also_searched: non_empty(found.other_books),
        matched_as: non_empty(found.spellings),
        first_mention: found.first.map(Passage::from),
        num_mentions: found.total,
        page: (found.total > 1).then(|| page.info(found.total - 1)),
        passages: found.later.into_iter().map(Passage::from).collect(),
    })
}

fn notes_on(found: &Mentions) -> impl Iterator<Item = &'static str> + use<> {
    let fit = match found.fit {
        _ if found.total == 0 => Some(
            "Nothing that was searched has these words. Do not answer from memory, which may spoil the book.",
        ),
        Fit::Phrase => None,
        Fit::AllWords => Some("The passages have the words near each other, not as a phrase."),
        Fit::MostWords => Some("The passages have only some of the words."),
    };
    let coverage = (found.source == Some(Source::Transcript)).then_some(
        "Only the stretches in coveredSeconds were searched, so there may be earlier mentions. read_book transcribes more.",
    );
    fit.into_iter().chain(coverage)
}
