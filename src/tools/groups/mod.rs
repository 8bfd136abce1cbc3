//! Collections and playlists. Both are named, ordered lists, so `read` and `edit` serve both, and
//! [`Member`] holds what differs.

mod collections;
mod create;
mod edit;
mod edited;
mod labels;
mod members;
mod playlists;
mod previous;
mod read;

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::abs::lenient::{Lenient, Sourced};
use crate::abs::records::{Group, Item, ProgressIndex};
use crate::abs::{Id, Route};
use crate::tools::tool::Tool;
use crate::tools::views::Detailed;

/// The most members that one call adds or removes.
const MAX_BATCH: usize = 500;
/// The most members that a reorder can name: about what fits the limit on one reply.
const MAX_MEMBERS: usize = 5000;
const MAX_DESCRIPTION_CHARS: usize = 10_000;

pub fn tools() -> Vec<Tool> {
    collections::tools()
        .into_iter()
        .chain(playlists::tools())
        .collect()
}

/// An entry of a collection or of a playlist.
trait Member: Lenient + 'static {
    /// `collection` or `playlist`.
    const GROUP: &'static str;
    /// What one and several members are called.
    const NOUNS: (&'static str, &'static str);
    /// The field that holds the members, in requests and replies.
    const FIELD: &'static str;
    /// Every user sees the same groups, and needs permission to change them.
    const IS_SHARED: bool;
    /// The description to send in order to have none.
    fn no_description() -> Value;

    type Summary: Serialize + JsonSchema;
    /// The members as fields of a result.
    type List: Serialize + JsonSchema;

    fn key(&self) -> Key;
    fn item(&self) -> &Item;
    /// The length of its audio, in seconds.
    fn duration(&self) -> Option<f64>;
    /// What is left of a member whose item the user may not see.
    fn when_hidden(&self) -> Option<Sourced<Self>>;
    fn summary(&self, progress: &ProgressIndex) -> Self::Summary;
    fn list(total: usize, shown: Option<Vec<Detailed<Self::Summary>>>) -> Self::List;
    /// `keys` as a request's members.
    fn request(keys: &[Key]) -> Value;
}

/// A book, or one episode of a podcast.
#[skip_serializing_none]
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Key {
    library_item_id: Id,
    episode_id: Option<Id>,
}

impl Key {
    fn book(id: Id) -> Self {
        Self {
            library_item_id: id,
            episode_id: None,
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.library_item_id)?;
        self.episode_id
            .iter()
            .try_for_each(|episode| write!(formatter, " episode {episode}"))
    }
}

fn keys<M: Member>(group: &Group<M>) -> Vec<Key> {
    group.members.iter().map(|member| member.key()).collect()
}

/// A route at or below one group. Each answers with all its members.
fn route<M: Member>(method: http::Method, id: &Id, rest: &str) -> Route {
    Route::new(method, format!("/api/{}s/{id}{rest}", M::GROUP))
        .about(M::GROUP, id)
        .with_all_members()
}
