//! The step that sends one file of a finished book to Audiobookshelf.

use std::rc::Rc;

use askama::filters::{Html, escape};
use futures_util::{StreamExt, TryStreamExt};
use serde_json::json;

use super::context::JobContext;
use super::record::{Attempts, Job, partition};
use crate::abs::Client;
use crate::abs::api::files::Upload;
use crate::error::{Code, Error, Result};
use crate::narration::audio::{AudioFile, Id3Tags, Track};
use crate::narration::audiobooks::Audiobooks;
use crate::narration::delivery::{Delivery, UploadStatus};
use crate::narration::finished::{FinishedAudiobook, safe_name};
use crate::narration::narrated_item::directory_name;
use crate::narration::restrictions::Restrictions;
use crate::ports::{Body, TransportError};

/// This is under the 100 MB that Cloudflare lets through to a server behind it.
const MAX_FILE_BYTES: u64 = 90_000_000;
const MAX_FOLDER_NAMES: usize = 20;

pub(super) async fn upload_next_file(cx: &JobContext, job: &Job) -> Result<()> {
    let Some(mut delivery) = job.delivery.clone() else {
        return Ok(());
    };
    if cx.config.narration.library.as_ref() != Some(&delivery.setting) {
        let message = "NARRATION_LIBRARY has changed since the upload was asked for.";
        return Err(Error::new(Code::NotConfigured, message));
    }
    let abs = cx.act_as_owner(job, &delivery.credential).await?;
    let user = abs.me().await?;
    let owner = cx.user(job);
    let (_, book) = Audiobooks { user: &owner }.finished(&job.id).await?;
    let document = owner.load().await?.document(&job.document)?.clone();
    let restrictions = Restrictions::for_upload(&abs, &user, &document, &delivery.library).await?;
    // No audio is sent before a metadata.json with the source's current restrictions.
    let next_track = delivery.sent.checked_sub(1);
    let next_track = next_track.filter(|_| delivery.restrictions == restrictions);
    let files = files(&book.tracks);
    let upload = |directory: &str, name: String, length, content| Upload {
        library: delivery.library.clone(),
        folder: delivery.folder.clone(),
        directory: directory.into(),
        name,
        length,
        content,
    };
    match (&delivery.directory, next_track) {
        // The name is stored before anything is sent, so that a retry overwrites only its own.
        (None, _) => delivery.directory = Some(new_directory(&abs, &delivery, job, &book).await?),
        // Audiobookshelf keeps the chapters of its first scan, which may come between two files.
        (Some(directory), None) => {
            let json = metadata(job, &book, &restrictions);
            let length = json.len() as u64;
            let content: Rc<dyn Fn() -> Body> = Rc::new(move || json.clone().into());
            abs.upload(upload(directory, "metadata.json".into(), length, content))
                .await
                .map_err(without_retry)?;
            delivery.sent = delivery.sent.max(1);
            delivery.restrictions = restrictions;
        }
        (Some(directory), Some(index)) => {
            let (track, number) = (&files[index], index as u32 + 1);
            let tags = Id3Tags {
                track: Some((&track.title, number)),
                // Audiobookshelf takes the cover from the first file that has one.
                cover: book.metadata.cover.as_ref().filter(|_| index == 0),
                ..book.tags()
            };
            let file = AudioFile::new(&partition(&job.id), &tags, &files[index..=index]);
            let (store, length) = (cx.ports.store.clone(), file.length());
            let content = Rc::new(move || {
                let chunks = file
                    .read(&store, 0..length)
                    .map_err(|_| TransportError::Interrupted);
                Body::Stream(chunks.boxed_local())
            });
            let name = format!("{number:04} {}.mp3", safe_name(&track.title));
            abs.upload(upload(directory, name, length, content)).await?;
            delivery.sent += 1;
        }
    }
    delivery.tracks = files.len();
    delivery.changed = cx.ports.clock.now();
    delivery.stage = if delivery.sent > files.len() {
        UploadStatus::Scanning
    } else {
        UploadStatus::Uploading
    };
    let note = |job: &mut Job| {
        (job.delivery, job.attempts) = (Some(delivery.clone()), Attempts::default())
    };
    Job::change(&cx.ports, &job.id, note).await.map(drop)
}

/// Prevents a retry of the first file, which makes the folder. If Audiobookshelf cannot make it, it
/// exits, and would at each retry.
fn without_retry(error: Error) -> Error {
    if error.code != Code::OutcomeUnknown {
        return error;
    }
    let message = "Audiobookshelf did not confirm the first file. It exits if it cannot write to \
        the folder of NARRATION_LIBRARY, as on a read-only mount, so this is not repeated. Check \
        that folder and its log first.";
    Error::new(Code::Conflict, message)
}

/// Finds an unused directory name. Part of the job's id keeps two jobs from choosing one name at
/// the same moment.
async fn new_directory(
    abs: &Client,
    delivery: &Delivery,
    job: &Job,
    book: &FinishedAudiobook,
) -> Result<String> {
    for attempt in 1..=MAX_FOLDER_NAMES {
        let name = directory_name(&book.title, &job.id, attempt);
        if !abs.path_exists(&delivery.folder_path, &name).await? {
            return Ok(name);
        }
    }
    Err(Error::new(
        Code::Conflict,
        "Every name that was tried for the book's folder is taken.",
    ))
}

/// Returns a file for each chapter, or several for one that is too long.
fn files(chapters: &[Track]) -> Vec<Track> {
    let mut files: Vec<Track> = Vec::new();
    for Track { title, recordings } in chapters {
        let mut bytes_left = 0;
        for recording in recordings {
            match files
                .last_mut()
                .filter(|_| recording.blob.length <= bytes_left)
            {
                Some(file) => file.recordings.push(recording.clone()),
                None => {
                    files.push(Track {
                        title: title.clone(),
                        recordings: vec![recording.clone()],
                    });
                    bytes_left = MAX_FILE_BYTES;
                }
            }
            bytes_left = bytes_left.saturating_sub(recording.blob.length);
        }
    }
    files
}

fn metadata(job: &Job, book: &FinishedAudiobook, restrictions: &Restrictions) -> String {
    let seconds = |milliseconds: u64| milliseconds as f64 / 1000.0;
    let chapters = book
        .tracks
        .iter()
        .zip(Track::spans(&book.tracks))
        .enumerate();
    let chapters = chapters.map(|(id, (track, span))| {
        json!({"id": id, "title": track.title, "start": seconds(span.start), "end": seconds(span.end)})
    });
    let tags = book.tags();
    let series = book
        .metadata
        .series
        .iter()
        .map(|(name, place)| match place {
            // Audiobookshelf reads a place only if it has no space.
            Some(place) => format!("{name} #{}", place.replace([' ', '#'], "")),
            None => name.clone(),
        });
    // Audiobookshelf shows a description as HTML.
    let paragraph = |line| {
        let Ok(text) = escape(line, Html);
        format!("<p>{text}</p>\n")
    };
    json!({
        "title": book.title,
        "subtitle": tags.subtitle,
        "genres": tags.genres,
        "publisher": tags.publisher,
        "authors": tags.authors,
        "narrators": [job.speaker.narrator()],
        "series": Vec::from_iter(series),
        "description": tags.description.map(|text| String::from_iter(text.lines().map(paragraph))),
        "publishedYear": tags.year.map(|year| year.to_string()),
        "language": tags.language,
        "explicit": restrictions.explicit,
        "tags": restrictions.tags,
        "chapters": Vec::from_iter(chapters),
    })
    .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::narration::audio::{Recording, frames_of, silence};

    #[test]
    fn a_chapter_past_90_mb_takes_another_file() {
        let (clip, _) = frames_of(&silence(10)).unwrap();
        let recording = |length: u64| Recording {
            clip,
            blob: serde_json::from_value(json!({"id": "a", "length": length})).unwrap(),
        };
        let count = |last| {
            let chapter = Track {
                title: "One".into(),
                recordings: vec![recording(89_000_000), recording(last)],
            };
            files(&[chapter]).len()
        };
        assert_eq!([1_000_000, 1_000_001].map(count), [1, 2]);
    }
}
