//! What is particular to playlists. Their routes are in [`groups`](super::groups).

use serde_json::{Value, json};

use super::groups::GroupMember;
use crate::abs::lenient::{self, Sourced};
use crate::abs::records::{Item, MemberId, PlaylistEntry};

impl GroupMember for PlaylistEntry {
    const GROUP: &'static str = "playlist";
    const FIELD: &'static str = "items";
    const IS_SHARED: bool = false;

    fn request_list(entries: &[MemberId]) -> Value {
        json!(entries)
    }

    /// Audiobookshelf ignores an empty or null description for a playlist.
    fn empty_description() -> Value {
        " ".into()
    }

    fn member_id(&self) -> MemberId {
        MemberId {
            library_item_id: self.library_item_id.clone(),
            episode_id: self.episode_id.clone(),
        }
    }

    fn item(&self) -> &Item {
        &self.library_item
    }

    fn duration(&self) -> Option<f64> {
        match &self.episode {
            Some(episode) => episode.duration(),
            None => self.library_item.audio_length(),
        }
    }

    /// A hidden entry keeps its ids, so that the playlist's owner can still move or remove it.
    fn placeholder(&self) -> Option<Sourced<Self>> {
        let mut entry = json!(self.member_id());
        entry["libraryItem"] = json!({"id": self.library_item_id});
        lenient::parse(&entry.to_string())
    }
}
