//! The step that makes a book of the spoken parts.

use futures_util::TryStreamExt;

use super::context::{JobContext, access_error};
use super::error::JobError;
use super::parts;
use super::record::{Attempts, BOOK, Job, Status, key, partition};
use super::spoken::Spoken;
use crate::abs::api::covers::Image;
use crate::abs::records::Item;
use crate::error::{Code, Error, Result};
use crate::narration::documents::{self, Documents};
use crate::narration::finished::FinishedAudiobook;
use crate::narration::metadata::{BookMetadata, store_cover};
use crate::narration::user_documents::Document;

/// Audiobookshelf scales a cover to this many pixels, which is sharp on a phone.
const COVER_WIDTH: u32 = 800;

pub(super) async fn finish(cx: &JobContext, job: &Job) -> Result<(), JobError> {
    let user = &cx.user(job);
    let document = user.load().await?.document(&job.document)?.clone();
    let outline = Documents { user }.outline(&document.id).await?;
    let mut tracks = Vec::new();
    for chapter in outline.chapters {
        if job.has_part(chapter.parts.start) {
            tracks.push(parts::track(&cx.ports, job, chapter).await?);
        }
    }
    let words = parts::all_spoken_words(user, job).await?;
    if let Some(spoken) = Spoken::before_short_part(&words, &tracks) {
        let rewind =
            |job: &mut Job| (job.spoken, job.attempts) = (spoken.clone(), Attempts::default());
        return Ok(Job::change(&cx.ports, &job.id, rewind).await.map(drop)?);
    }
    let source = library_source(cx, job, &document)
        .await
        .map_err(access_error)?;
    let metadata = metadata(cx, job, outline.metadata, source).await?;
    let titles = Vec::from_iter(tracks.iter().map(|track| &*track.title));
    let book = FinishedAudiobook {
        title: job.title(&document.title, &titles),
        author: metadata.authors.first().cloned().or(document.author),
        narrator: Some(job.speaker.narrator()),
        metadata,
        tracks,
    };
    Ok(publish(cx, job, book).await?)
}

/// Reads the library item that the document came from, and its cover, if they are still there.
async fn library_source(
    cx: &JobContext,
    job: &Job,
    document: &Document,
) -> Result<Option<(Item, Option<Image>)>> {
    let Some((id, credential)) = document.source_item().zip(job.credential.as_ref()) else {
        return Ok(None);
    };
    let abs = cx.act_as_owner(job, credential).await?;
    let item = match abs.item(&id).await {
        Err(error) if error.code == Code::NotFound => return Ok(None),
        item => item?,
    };
    let cover = match abs.cover(&id, COVER_WIDTH).await {
        Err(error) if matches!(error.code, Code::Unreachable | Code::Timeout) => return Err(error),
        // A cover that is missing, or that Audiobookshelf cannot scale, must not hold up the book.
        cover => cover.ok(),
    };
    Ok(Some((item, cover)))
}

/// Lays the library's metadata over the document's own, and stores the cover beside the audio.
async fn metadata(
    cx: &JobContext,
    job: &Job,
    mut metadata: BookMetadata,
    source: Option<(Item, Option<Image>)>,
) -> Result<BookMetadata> {
    let (item, image) = source.unzip();
    if let Some(item) = item {
        metadata.update_from(&item);
    }
    let (media_type, bytes) = match (image.flatten(), metadata.cover.take()) {
        (Some(image), _) => (image.media_type.to_owned(), image.bytes),
        (None, Some(own)) => {
            let (store, partition) = (cx.ports.store.clone(), documents::partition(&job.document));
            let chunks = store.read_blob(&partition, &own.blob, 0..own.blob.length);
            (own.media_type, chunks.map_ok(Vec::from).try_concat().await?)
        }
        (None, None) => return Ok(metadata),
    };
    metadata.cover = Some(store_cover(&cx.ports, &partition(&job.id), &media_type, &bytes).await?);
    Ok(metadata)
}

/// Stores the book, removes what it does not use, and marks the job as ready.
async fn publish(cx: &JobContext, job: &Job, new: FinishedAudiobook) -> Result<()> {
    let (store, key) = (&cx.ports.store, key(&job.id, BOOK));
    // An interrupted attempt may have stored the book already, with another copy of the cover.
    let keep_first = |stored: &mut Option<FinishedAudiobook>| {
        Ok::<_, Error>(stored.get_or_insert_with(|| new.clone()).clone())
    };
    let book = store.change_record(&key, keep_first).await?;
    store
        .keep_only_blobs(&partition(&job.id), book.blobs())
        .await?;
    let bytes = book.blobs().map(|blob| blob.length).sum();
    cx.settle(job, bytes, 0).await?;
    let finish = |job: &mut Job| (job.status, job.attempts) = (Status::Ready, Attempts::default());
    Job::change(&cx.ports, &job.id, finish).await?;
    cx.log(&job.id, "ready", None);
    Ok(())
}
