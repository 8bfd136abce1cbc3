//! Stored transcripts: one record for each hour of a recording.

use std::ops::Range;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};

use super::recording::Recording;
use super::transcript::{ClipTranscript, Timeline, Transcript};
use crate::abs::PARALLEL_REQUESTS;
use crate::error::Result;
use crate::ports::{Key, Ports, StoreError};
use crate::storage::Record;

const PREFIX: &str = "hour-";
const HOUR_SECONDS: f64 = 3600.0;

/// The clips that start in one hour.
#[derive(Default, Serialize, Deserialize)]
struct Hour {
    clips: Vec<ClipTranscript>,
}

impl Record for Hour {
    const FORMAT: u32 = 1;
}

/// Returns everything that has been transcribed of `recording`, up to `limit` seconds.
pub async fn stored(ports: &Ports, recording: &Recording, limit: f64) -> Result<Transcript> {
    let timeline = match load(ports, recording, 0.0..limit).await {
        Err(StoreError::Missing(_)) => Timeline::default(),
        timeline => timeline?,
    };
    Ok(timeline.into_transcript(0.0..limit, limit))
}

/// Reads the clips in and around `stretch`.
pub(super) async fn load(
    ports: &Ports,
    recording: &Recording,
    stretch: Range<f64>,
) -> Result<Timeline, StoreError> {
    let hours = hour_of(stretch.start).saturating_sub(1)..=hour_of(stretch.end).saturating_add(1);
    let mut keys = ports.store.keys(&recording.partition, PREFIX).await?;
    keys.retain(|key| (key.name[PREFIX.len()..].parse()).is_ok_and(|hour| hours.contains(&hour)));
    let clips = stream::iter(&keys).map(async |key| {
        let hour = ports.store.get_record::<Hour>(key).await?;
        Ok::<_, StoreError>(hour.map(|hour| hour.record.clips).unwrap_or_default())
    });
    let clips = clips.buffered(PARALLEL_REQUESTS).try_concat().await?;
    Ok(Timeline::of(clips))
}

pub(super) async fn save(
    ports: &Ports,
    recording: &Recording,
    clip: &ClipTranscript,
) -> Result<()> {
    let name = format!("{PREFIX}{:04}", hour_of(clip.span.start));
    let key = Key::new(&recording.partition, name);
    let append = |hour: &mut Option<Hour>| {
        hour.get_or_insert_default().clips.push(clip.clone());
        Ok(())
    };
    ports.store.change_record(&key, append).await
}

fn hour_of(seconds: f64) -> u32 {
    (seconds / HOUR_SECONDS) as u32
}
