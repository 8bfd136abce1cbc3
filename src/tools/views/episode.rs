//! A podcast episode in a compact result.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::progress::ProgressSummary;
use super::units::{Decimal, Iso};
use crate::abs::Id;
use crate::abs::records::{Episode, Progress};
use crate::library::IndexedEpisode;

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EpisodeSummary {
    id: Id,
    title: Option<String>,
    season: Option<String>,
    episode: Option<String>,
    published_at: Option<Iso>,
    duration_seconds: Option<Decimal>,
    progress: Option<ProgressSummary>,
}

impl EpisodeSummary {
    pub(crate) fn new(episode: &Episode, progress: Option<&Progress>) -> Self {
        Self {
            id: episode.id.clone(),
            title: episode.title.clone(),
            season: episode.season.clone(),
            episode: episode.episode.clone(),
            published_at: episode.published_at.map(Iso),
            duration_seconds: episode.duration().map(Decimal::seconds),
            progress: progress.map(|progress| ProgressSummary::new(progress, episode.duration())),
        }
    }

    pub(crate) fn of_indexed(episode: IndexedEpisode, progress: Option<&Progress>) -> Self {
        Self {
            id: Id::parse(episode.id()).unwrap_or_default(),
            title: episode.title().map(String::from),
            season: episode.season().map(String::from),
            episode: episode.number().map(String::from),
            published_at: episode.published_at().map(Iso),
            duration_seconds: episode.duration().map(Decimal::seconds),
            progress: progress.map(|progress| ProgressSummary::new(progress, episode.duration())),
        }
    }
}
