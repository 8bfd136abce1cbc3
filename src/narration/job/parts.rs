//! Reads the words and the stored audio of a job's parts.

use super::record::{Job, key};
use crate::error::{Error, Result};
use crate::narration::audio::{Recording, Track};
use crate::narration::documents::{Chapter, Documents};
use crate::narration::user_store::UserStore;
use crate::ports::{Key, Ports};

pub(super) const PART: &str = "part-";

/// Returns the document's own words for each of `indexes`, which are in order.
pub(crate) async fn words(user: &UserStore, job: &Job, indexes: &[usize]) -> Result<Vec<String>> {
    let Some((&first, &last)) = indexes.first().zip(indexes.last()) else {
        return Ok(Vec::new());
    };
    let all = Documents { user }
        .parts(&job.document, first..last + 1)
        .await?;
    let wanted = (first..)
        .zip(all)
        .filter(|(index, _)| indexes.binary_search(index).is_ok());
    Ok(wanted.map(|(_, words)| words).collect())
}

/// Returns the words that go to the provider for each part of the job.
pub(crate) async fn all_spoken_words(user: &UserStore, job: &Job) -> Result<Vec<String>> {
    let mut parts = words(user, job, &Vec::from_iter(job.part_indexes())).await?;
    for part in &mut parts {
        *part = job.options.pronounce(part);
    }
    Ok(parts)
}

pub(crate) async fn recording(ports: &Ports, id: &str, index: usize) -> Result<Option<Recording>> {
    let stored = ports.store.get_record(&part_key(id, index)).await?;
    Ok(stored.map(|stored| stored.record))
}

/// Returns the audio of a chapter that has been spoken.
pub(crate) async fn track(ports: &Ports, job: &Job, chapter: Chapter) -> Result<Track> {
    let mut recordings = Vec::new();
    for index in chapter.parts {
        recordings.push(
            recording(ports, &job.id, index)
                .await?
                .ok_or_else(missing_part)?,
        );
    }
    Ok(Track {
        title: chapter.title,
        recordings,
    })
}

pub(super) fn part_key(id: &str, index: usize) -> Key {
    key(id, &format!("{PART}{index}"))
}

pub(super) fn missing_part() -> Error {
    Error::not_found(
        "A spoken part is missing from the server's state. Delete the audiobook and make it again.",
    )
}
