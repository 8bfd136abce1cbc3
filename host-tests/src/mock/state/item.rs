//! A book or podcast, and the three forms in which Audiobookshelf sends one.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::json::{Json, js_number};
use crate::mock::Version;

#[derive(Clone)]
pub struct Item {
    /// The minified form, as lists have it.
    pub listed: Value,
    /// A book's `authors`, `narrators`, `series` and `descriptionPlain`.
    pub credits: Value,
    /// A book's `audioFiles`, `chapters`, `ebookFile` and `tracks`. Copies share them.
    pub contents: Arc<Value>,
    /// `lastScan`, `scanVersion` and `libraryFiles`.
    pub scan: Arc<Value>,
    /// A podcast's episodes, expanded, oldest first.
    pub episodes: Vec<Value>,
}

const COUNTS: [&str; 4] = ["numTracks", "numAudioFiles", "numChapters", "numEpisodes"];

impl Item {
    pub fn id(&self) -> &str {
        self.listed["id"].text()
    }

    pub fn library(&self) -> &str {
        self.listed["libraryId"].text()
    }

    pub fn is_podcast(&self) -> bool {
        self.listed["mediaType"] == "podcast"
    }

    pub fn media(&self) -> &Value {
        &self.listed["media"]
    }

    pub fn metadata(&self) -> &Value {
        &self.media()["metadata"]
    }

    pub fn title(&self) -> &str {
        self.metadata()["title"].text()
    }

    pub fn duration(&self) -> f64 {
        self.media()["duration"].number() + self.episode_total("duration")
    }

    fn episode_total(&self, key: &str) -> f64 {
        self.episodes
            .iter()
            .map(|episode| episode[key].number())
            .sum()
    }

    /// Its `genres`, `tags` or `narrators`.
    pub fn labels(&self, kind: &str) -> Vec<&str> {
        match kind {
            "tags" => self.media()[kind].texts(),
            "narrators" => self.credits[kind].texts(),
            _ => self.metadata()[kind].texts(),
        }
    }

    /// Its entry for one of its `authors` or `series`.
    pub fn credit(&self, kind: &str, id: &str) -> Option<&Value> {
        self.credits[kind]
            .list()
            .iter()
            .find(|entry| entry["id"] == id)
    }

    /// Its number in a series as the database casts it: `2-3` is 2, and none sorts last.
    pub fn sequence(&self, series: &str) -> f64 {
        let sequence = self
            .credit("series", series)
            .and_then(|entry| entry["sequence"].as_str());
        sequence.map_or(f64::MAX, |text| {
            text.split('-')
                .next()
                .and_then(|n| n.parse().ok())
                .unwrap_or(0.0)
        })
    }

    pub fn episode(&self, id: &str) -> Option<&Value> {
        self.episodes.iter().find(|episode| episode["id"] == id)
    }

    pub fn expanded(&self, version: Version) -> Value {
        let mut item = self.listed.clone().with((*self.scan).clone());
        let mut media = item["media"]
            .take()
            .with(json!({"libraryItemId": self.id()}));
        if self.is_podcast() {
            media["episodes"] = json!(self.episodes);
            media["size"] = js_number(self.episode_total("size"));
        } else {
            media["metadata"] = media["metadata"].take().with(self.credits.clone());
            media = media.with((*self.contents).clone());
        }
        if version == Version::V2_26 {
            item.remove(&["numFiles"]);
            media.remove(&COUNTS);
        }
        item.with(json!({"media": media}))
    }

    /// Neither minified nor expanded: it has no duration.
    pub fn plain(&self) -> Value {
        let mut item = self.expanded(Version::V2_26);
        item.remove(&["size"]);
        let media = &mut item["media"];
        media.remove(&["duration", "size", "tracks", "ebookFormat"]);
        media["metadata"].remove(&[
            "titleIgnorePrefix",
            "authorName",
            "authorNameLF",
            "narratorName",
            "seriesName",
            "descriptionPlain",
        ]);
        if self.is_podcast() {
            media["episodes"] = self.episodes.iter().map(Self::plain_episode).collect();
        }
        item
    }

    pub fn plain_episode(episode: &Value) -> Value {
        let mut episode = episode.clone();
        episode.remove(&["audioTrack", "size", "duration"]);
        episode
    }

    /// The minified podcast, standing for one of its episodes.
    pub fn listed_with(&self, episode: &Value) -> Value {
        let mut listed = self
            .listed
            .clone()
            .with(json!({"recentEpisode": Self::plain_episode(episode)}));
        listed["media"]["size"] = js_number(self.episode_total("size"));
        listed
    }

    /// As search and playlists send a podcast: it claims to have no episodes.
    pub fn without_episodes(&self) -> Self {
        let mut item = Self {
            listed: self.listed.clone(),
            credits: self.credits.clone(),
            contents: self.contents.clone(),
            scan: self.scan.clone(),
            episodes: Vec::new(),
        };
        if self.is_podcast() {
            item.listed["media"]["numEpisodes"] = json!(0);
            item.listed["media"]["size"] = json!(0);
        }
        item
    }
}
