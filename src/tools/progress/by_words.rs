//! The moves of `set_media_progress` that need the book's words.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::abs::Id;
use crate::abs::api::progress::ProgressUpdate;
use crate::error::Result;
use crate::reading::{AudioDestination, EbookDestination};
use crate::tools::context::Context;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum SyncDirection {
    FromEbook,
    ToEbook,
}

#[derive(Clone, Copy)]
pub(super) enum WordsMove<'a> {
    Passage(&'a str),
    Sync(SyncDirection),
}

#[derive(Default)]
pub(super) struct Destination {
    /// The item to change. The ebook and the audio of one work may be two items.
    pub item: Id,
    pub update: ProgressUpdate,
    pub margin: Option<f64>,
    pub phrase: Option<String>,
    pub matched: Option<String>,
    pub notes: Vec<String>,
}

impl WordsMove<'_> {
    pub(super) async fn destination(
        self,
        cx: &Context,
        item: &Id,
        episode: Option<&Id>,
    ) -> Result<Destination> {
        let reader = cx.reader();
        let mut book = reader.open(item, episode).await?;
        let item = book.item.clone();
        let destination = match self {
            Self::Passage(words) => book.find_passage(words).await.map(|it| in_audio(item, it)),
            Self::Sync(SyncDirection::FromEbook) => {
                (book.ebook_position_in_audio().await).map(|it| in_audio(item, it))
            }
            Self::Sync(SyncDirection::ToEbook) => {
                (book.audio_position_in_ebook().await).map(|it| in_ebook(item, it))
            }
        };
        let mut destination = destination.map_err(|error| book.named_in(error))?;
        destination.notes.extend(book.notes);
        Ok(destination)
    }
}

fn in_audio(item: Id, found: AudioDestination) -> Destination {
    Destination {
        item,
        update: ProgressUpdate {
            position: Some(found.seconds),
            ..ProgressUpdate::default()
        },
        margin: found.margin,
        matched: found.words,
        ..Destination::default()
    }
}

fn in_ebook(item: Id, found: EbookDestination) -> Destination {
    let mut destination = Destination {
        item,
        margin: found.margin,
        phrase: Some(found.phrase).filter(|phrase| !phrase.is_empty()),
        ..Destination::default()
    };
    destination.notes.extend(found.margin.map(|_| {
        "The place is an estimate, so the ebook opens about marginSeconds short of it.".into()
    }));
    match found.saved {
        Some((item, location, fraction)) => {
            destination.item = item;
            destination.update.ebook_location = Some(location);
            destination.update.ebook_progress = Some(fraction);
        }
        None => destination.notes.push(
            "Nothing was changed, because Audiobookshelf saves a position only in an item's \
             primary ebook. Search the ebook for searchPhrase."
                .into(),
        ),
    }
    destination
}
