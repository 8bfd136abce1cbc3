//! The words and times of a library item that this server narrated.

use std::ops::Range;

use super::audiobooks::Audiobooks;
use super::documents::Documents;
use super::finished::safe_name;
use super::job::parts;
use super::user_store::UserStore;
use crate::abs::Client;
use crate::abs::records::Item;
use crate::error::{Code, Result};

/// An upload's directory is named with this much of its audiobook's id.
const ID_CHARS_IN_DIRECTORY: usize = 8;
/// An item that differs by more than this has other audio, or only some of it.
const MAX_DIFFERENCE_SECONDS: f64 = 5.0;

/// What one request to the provider spoke.
pub struct NarratedPart {
    /// The offset of its chapter among the audiobook's own.
    pub chapter: usize,
    /// The document's words, with a line for each paragraph.
    pub words: String,
    /// Its time in the item, without the pause after it.
    pub milliseconds: Range<u64>,
}

/// Returns the parts of `item` if it is an upload of this user's that is still stored here.
pub(super) async fn narrated_parts(
    user: &UserStore,
    abs: &Client,
    item: &Item,
) -> Result<Option<Vec<NarratedPart>>> {
    let Some(prefix) = id_prefix(&item.rel_path) else {
        return Ok(None);
    };
    let record = user.load().await?;
    let mut audiobooks = record.documents().flat_map(|document| &document.audiobooks);
    let Some((id, _)) = audiobooks.find(|(id, _)| id.starts_with(prefix)) else {
        return Ok(None);
    };
    let (job, book) = match (Audiobooks { user }).finished(id).await {
        Err(error) if matches!(error.code, Code::NotFound | Code::Conflict) => return Ok(None),
        found => found?,
    };
    let difference = item.audio_length().unwrap_or_default() - job.milliseconds() as f64 / 1000.0;
    if job.delivery.is_none() || difference.abs() > MAX_DIFFERENCE_SECONDS {
        return Ok(None);
    }
    Documents { user }.visible(abs, &job.document).await?;
    let words = parts::words(user, &job, &Vec::from_iter(job.part_indexes())).await?;
    let clips = book.tracks.iter().enumerate().flat_map(|(chapter, track)| {
        track
            .recordings
            .iter()
            .map(move |recording| (chapter, recording.clip))
    });
    let mut frames = 0;
    let parts = clips.zip(words).map(|((chapter, clip), words)| {
        let start = clip.format.milliseconds(frames);
        frames += clip.frames;
        NarratedPart {
            chapter,
            words: words.trim_end().into(),
            milliseconds: start..start + clip.speech_milliseconds(),
        }
    });
    Ok(Some(parts.collect()))
}

/// Names the directory of an audiobook's upload. `copy` counts from 1.
pub(super) fn directory_name(title: &str, id: &str, copy: usize) -> String {
    let (title, id) = (safe_name(title), &id[..ID_CHARS_IN_DIRECTORY]);
    match copy {
        1 => format!("{title} ({id})"),
        _ => format!("{title} ({id}-{copy})"),
    }
}

/// Returns the start of an audiobook's id from a path such as `Emma (1a2b3c4d)`.
fn id_prefix(path: &str) -> Option<&str> {
    let prefix = path.rsplit_once(" (")?.1.get(..ID_CHARS_IN_DIRECTORY)?;
    prefix
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit())
        .then_some(prefix)
}
