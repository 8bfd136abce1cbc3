//! Reading a stretch of a book.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::open::spoilers;
use crate::abs::Id;
use crate::error::{Error, Result};
use crate::library::NameMatch;
use crate::reading::{ChapterName, Source, Stretch, StretchEnd};
use crate::tools::args::{Position, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Decimal, non_empty};

/// A page is about 25 minutes of speech.
const MAX_PAGE_BYTES: usize = 24_000;
/// A result needs this much for its other fields.
const OTHER_FIELDS_BYTES: usize = 3000;

pub(super) fn tool() -> Tool {
    Tool::named(
        "read_book",
        "Read a book",
        "The words of a book or episode, for recaps: by default the 5 minutes up to the user's \
         place in what they heard last. Nothing after that place is returned. Use it, not your \
         memory of the book.",
    )
    .reads(read_book)
    .open_world()
    .in_presets(&[Preset::Listener])
}

#[derive(Deserialize, JsonSchema)]
struct ReadBook {
    library_item_id: Option<Reference>,
    episode_id: Option<Reference>,
    /// Where the stretch ends. Seconds, or h:mm:ss.
    at: Option<Position>,
    #[schemars(range(min = 0, max = 100_000))]
    minutes: Option<f64>,
    /// A number, 3-5, words of a title, current or previous.
    chapter: Option<String>,
    /// Only if the user asks to see ahead.
    #[serde(default)]
    allow_spoilers: bool,
    #[schemars(range(max = 100_000))]
    page: Option<usize>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Reading {
    library_item_id: Id,
    episode_id: Option<Id>,
    title: Option<String>,
    words_from: Source,
    chapter: Option<ChapterName>,
    /// The chapter in which the words end, if it is another.
    end_chapter: Option<ChapterName>,
    start_seconds: Option<Decimal>,
    end_seconds: Option<Decimal>,
    /// By how much the times may be off.
    margin_seconds: Option<Decimal>,
    num_pages: Option<usize>,
    next_page: Option<usize>,
    note: Option<String>,
    text: String,
}

impl ReadBook {
    fn end(&self) -> Result<StretchEnd<'_>> {
        match (&self.chapter, self.at) {
            // Models send 0 for an argument that they do not use.
            (Some(chapter), None | Some(Position(0.0))) => Ok(StretchEnd::Chapter(chapter)),
            (Some(_), _) => Err(Error::invalid("Give only one of at and chapter.")),
            (None, Some(Position(seconds))) => Ok(StretchEnd::Time(seconds)),
            (None, None) => Ok(StretchEnd::Place),
        }
    }
}

async fn read_book(cx: Rc<Context>, args: ReadBook) -> Result<Reading> {
    let stretch = Stretch {
        end: args.end()?,
        seconds: (args.minutes.map(|minutes| minutes * 60.0)).filter(|seconds| *seconds > 0.0),
        spoilers: spoilers(args.allow_spoilers),
        page: args.page.unwrap_or(0),
        // In JSON, a quotation mark or a line end takes two bytes.
        page_bytes: MAX_PAGE_BYTES.min((cx.config.max_result_bytes - OTHER_FIELDS_BYTES) / 2),
    };
    let (item, episode) = (args.library_item_id.as_ref(), args.episode_id.as_ref());
    let (item, episode) = (cx.named_or_last_heard(item, episode, NameMatch::Partial)).await?;
    let reader = cx.reader();
    let mut book = reader.open(&item, episode.as_ref()).await?;
    if let (Some(at), Some(length)) = (args.at, book.audio_length()) {
        at.within(Some(length))?;
    }
    let excerpt = (book.read(stretch).await).map_err(|error| book.named_in(error))?;

    let next_page = Some(stretch.page + 1).filter(|next| *next < excerpt.num_pages);
    (book.notes)
        .extend(next_page.map(|page| format!("There is more: call again with page={page}.")));
    let [chapter, end_chapter] = excerpt.chapters;
    Ok(Reading {
        library_item_id: book.item,
        episode_id: book.episode,
        title: book.title,
        words_from: excerpt.source,
        end_chapter: end_chapter.filter(|end| Some(end) != chapter.as_ref()),
        chapter,
        start_seconds: (excerpt.times.as_ref()).map(|times| Decimal::whole(times.start)),
        end_seconds: excerpt.times.map(|times| Decimal::whole(times.end)),
        margin_seconds: excerpt.margin.map(Decimal::whole),
        num_pages: Some(excerpt.num_pages).filter(|count| *count > 1),
        next_page,
        note: non_empty(book.notes).map(|notes| notes.join(" ")),
        text: excerpt.text,
    })
}
