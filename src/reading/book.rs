//! A book or an episode with the sources of its words, as one user may see them.

use std::cmp::Reverse;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::ebook::Ebook;
use super::ebook_file::{EbookFile, Format};
use super::narrated::narrated_ebook;
use super::reader::Reader;
use crate::abs::Id;
use crate::abs::records::{Chapter, Item, Progress};
use crate::error::{Code, Error, Result};
use crate::library::{Edition, TableOfContents, is_part_of_a_book, other_copies};
use crate::narration::Narrator;
use crate::strings::clip;
use crate::transcription::{HOW_TO_ENABLE, Recording};

/// This many other items of a work are opened to see what ebooks they have.
const MAX_COPIES: usize = 3;
const MAX_TITLE_CHARS: usize = 200;

pub struct Book<'a> {
    pub(super) reader: &'a Reader<'a>,
    /// The item with the recording, if the work has one.
    pub item: Id,
    pub episode: Option<Id>,
    pub title: Option<String>,
    pub(super) audio: Option<Audio>,
    pub(super) ebook: Option<Ebook>,
    /// Why an ebook that is there cannot be read.
    pub(super) ebook_failure: Option<String>,
    /// What the user should know about the results so far.
    pub notes: Vec<String>,
}

pub(super) struct Audio {
    pub recording: Recording,
    pub chapters: Vec<Chapter>,
    pub progress: Progress,
    /// True if the title says that the recording is one piece of its book.
    pub is_part: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Ebook,
    Transcript,
}

#[skip_serializing_none]
#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct ChapterName {
    number: Option<u32>,
    part: Option<u32>,
    title: String,
}

impl ChapterName {
    pub(super) fn of(contents: &TableOfContents, offset: usize) -> Option<Self> {
        let title = contents.title(offset).filter(|title| !title.is_empty())?;
        Some(Self {
            number: contents.stated_number(offset),
            part: contents.part(offset),
            title: clip(title, MAX_TITLE_CHARS),
        })
    }
}

impl Audio {
    pub(super) fn contents(&self) -> TableOfContents<'_> {
        let titles = self.chapters.iter().map(|chapter| chapter.title.as_deref());
        TableOfContents::new(titles.map(Option::unwrap_or_default))
    }

    /// Returns how many chapters begin before this time.
    pub(super) fn chapters_before(&self, seconds: f64) -> usize {
        let chapters = self.chapters.iter();
        chapters.take_while(|it| it.start < seconds).count()
    }

    /// The listener's position. In a book that was marked finished without listening, it is the end.
    pub(super) fn position(&self) -> f64 {
        match self.progress.current_time {
            position if position > 0.0 => position.min(self.recording.duration()),
            _ if self.progress.is_finished => self.recording.duration(),
            _ => 0.0,
        }
    }
}

impl<'a> Reader<'a> {
    pub async fn open(&'a self, item: &Id, episode: Option<&Id>) -> Result<Book<'a>> {
        let Some(id) = episode else {
            return self.open_item(&self.abs.item(item).await?).await;
        };
        let (episode, progress) =
            try_join!(self.abs.episode(item, id), self.abs.progress(item, episode))?;
        let episode = episode.record;
        let audio = Recording::of_episode(item, &episode).map(|recording| Audio {
            recording,
            chapters: episode.chapters,
            progress: progress.map(|progress| progress.record).unwrap_or_default(),
            is_part: false,
        });
        Ok(Book {
            episode: Some(id.clone()),
            audio,
            ..self.book(item, episode.title)
        })
    }

    pub(super) async fn open_item(&'a self, item: &Item) -> Result<Book<'a>> {
        if item.is_podcast() {
            return Err(Error::invalid(
                "This item is a podcast, so episode_id is required. get_library_item lists its episodes.",
            ));
        }
        let own = EbookFile::of(item);
        let has_epub = own.as_ref().is_some_and(|own| own.format == Format::Epub);
        let copies = match (item.audio_length(), has_epub) {
            (None, _) => Vec::from_iter(self.recording_of(item).await?),
            (_, false) => self.ebooks_of(item).await?,
            _ => Vec::new(),
        };
        let mut items = [item].into_iter().chain(&copies);
        let mut files = Vec::from_iter(items.clone().filter_map(EbookFile::of));
        files.sort_by_key(EbookFile::rank);
        let audio = items.find(|item| item.audio_length().is_some());
        let named = audio.unwrap_or(item);

        let mut book = self.book(&named.id, named.media.metadata.title.clone());
        for file in files {
            match file.text(self).await? {
                Ok(text) => book.ebook = Ebook::new(text, &file, audio),
                Err(failure) => book.ebook_failure = Some(failure),
            }
            if book.ebook.is_some() {
                break;
            }
        }
        // An item that we uploaded has no ebook of its own.
        if let Some(audio) = audio.filter(|audio| EbookFile::of(audio).is_none()) {
            let narrator = Narrator::new(
                self.config.clone(),
                self.ports.clone(),
                self.user_id().await?,
            );
            // Without its parts, it is a recording like any other.
            if let Ok(Some(parts)) = narrator.narrated_parts(self.abs, audio).await {
                book.ebook = narrated_ebook(book.ebook, &parts, &audio.media.chapters);
            }
        }
        book.audio = audio.and_then(|audio| {
            Some(Audio {
                recording: Recording::of_book(audio)?,
                chapters: audio.media.chapters.clone(),
                progress: audio.user_media_progress.clone().unwrap_or_default(),
                is_part: is_part_of_a_book(audio),
            })
        });
        Ok(book)
    }

    fn book(&'a self, item: &Id, title: Option<String>) -> Book<'a> {
        Book {
            reader: self,
            item: item.clone(),
            episode: None,
            title,
            audio: None,
            ebook: None,
            ebook_failure: None,
            notes: Vec::new(),
        }
    }

    /// Reads the other items of the work that have an ebook, those that the user has opened first.
    async fn ebooks_of(&self, item: &Item) -> Result<Vec<Item>> {
        let catalog = self.catalog().await?;
        let progress = catalog.user.progress_index();
        let mut copies = other_copies(catalog, &item.id);
        copies.retain(|copy| copy.has_ebook());
        copies.sort_by_key(|copy| progress.get(copy.id()).is_none());
        self.still_visible(copies.iter().take(MAX_COPIES).map(|copy| copy.owned_id()))
            .await
    }

    /// Reads the recording of an ebook that the user heard last, or else the best edition.
    async fn recording_of(&self, item: &Item) -> Result<Option<Item>> {
        let catalog = self.catalog().await?;
        let progress = catalog.user.progress_index();
        let copies = other_copies(catalog, &item.id).into_iter();
        let best = copies.filter(|copy| copy.duration().is_some_and(|seconds| seconds > 0.0));
        let best = best.min_by_key(|copy| {
            let heard = progress.get(copy.id()).and_then(|it| it.last_update);
            (Reverse(heard), Edition::of(*copy))
        });
        let best = best.iter().map(|copy| copy.owned_id());
        Ok(self.still_visible(best).await?.pop())
    }

    /// Reads items of the index as they are now, each with the user's progress.
    async fn still_visible(&self, ids: impl Iterator<Item = Id>) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for id in ids {
            match self.abs.item(&id).await {
                Err(error) if matches!(error.code, Code::Forbidden | Code::NotFound) => {}
                item => items.push(item?),
            }
        }
        Ok(items)
    }
}

impl Book<'_> {
    pub fn audio_length(&self) -> Option<f64> {
        Some(self.audio.as_ref()?.recording.duration())
    }

    pub(super) fn text_end(&self) -> usize {
        self.ebook.as_ref().map_or(0, |ebook| ebook.text.end())
    }

    /// Adds the book's title to an error, because the caller may not have named the book.
    pub fn named_in(&self, mut error: Error) -> Error {
        if let Some(title) = &self.title {
            error.message += &format!(" This is about {:?}.", clip(title, MAX_TITLE_CHARS));
        }
        error
    }

    /// Says why no ebook has a place for each time in the recording.
    pub(super) fn ebook_problem(&self) -> &str {
        match (&self.episode, &self.ebook, &self.ebook_failure) {
            (Some(_), ..) => "An episode has no ebook.",
            (_, Some(_), _) => {
                "The ebook's chapters and length do not fit the recording, so no place in it is \
                 known. It may be another edition, or the recording may be only a part."
            }
            (.., Some(failure)) => failure,
            _ => {
                "This book has no EPUB or PDF with its words. Put one in its folder, or add one to \
                 a library with the same title and author."
            }
        }
    }

    /// The error for a book whose words cannot be had. It says what would make it work.
    pub(super) fn no_source(&self) -> Error {
        let mut message = self.ebook_problem().to_owned();
        if self.audio.is_some() && !self.reader.can_transcribe() {
            message.extend([" ", HOW_TO_ENABLE]);
        }
        Error::new(Code::NotConfigured, message)
    }
}
