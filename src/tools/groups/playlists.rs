//! Playlists: one user's lists of books or of episodes.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use super::create::{choose_library, create};
use super::edit::{Deleted, Target};
use super::edited::Edited;
use super::labels::Labels;
use super::read::{Preview, Whole};
use super::{Key, MAX_BATCH, MAX_DESCRIPTION_CHARS, MAX_MEMBERS, Member, read};
use crate::abs::Id;
use crate::abs::lenient::Sourced;
use crate::abs::records::{Item, PlaylistEntry, ProgressIndex};
use crate::error::Result;
use crate::library::NameMatch;
use crate::tools::args::{LibraryPage, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::lookup::MediaKind;
use crate::tools::tool::{Access, Plan, Tool};
use crate::tools::views::{Detail, Detailed, EpisodeSummary, ItemSummary, non_empty};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::named("list_playlists", "List playlists", "The user's private playlists of books or episodes, each with its first 25 entries.").reads(list_playlists).paged(&["playlists"]),
        Tool::named("get_playlist", "Get a playlist", "One playlist with all its entries, in order.").reads(get_playlist).with_view().paged(&["items"]),
        Tool::named("create_playlist", "Create a playlist", "Creates a private playlist of one library's books or episodes. It may start empty.").writes(Access::Create, create_playlist),
        Tool::named("update_playlist", "Edit a playlist", "Renames, describes or reorders a playlist. Asks the user before a reorder.").guards(update_playlist),
        Tool::named("add_items_to_playlist", "Add to a playlist", "Adds books or episodes to the end of a playlist, and reports any it skipped.").writes(Access::Add, add_items),
        Tool::named("remove_items_from_playlist", "Remove from a playlist", "Takes entries out of a playlist. Removing the last deletes the playlist. Asks the user first.").guards(remove_items),
        Tool::named("delete_playlist", "Delete a playlist", "Deletes a playlist; its items stay. Asks the user first.").guards(delete_playlist),
    ]
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Entries {
    num_items: usize,
    items: Option<Vec<Detailed<EntrySummary>>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EntrySummary {
    #[serde(flatten)]
    key: Key,
    #[serde(flatten)]
    item: ItemSummary,
}

impl Member for PlaylistEntry {
    const GROUP: &'static str = "playlist";
    const NOUNS: (&'static str, &'static str) = ("entry", "entries");
    const FIELD: &'static str = "items";
    const IS_SHARED: bool = false;
    type Summary = EntrySummary;
    type List = Entries;

    /// Audiobookshelf ignores an empty or null description for a playlist.
    fn no_description() -> Value {
        " ".into()
    }

    fn key(&self) -> Key {
        Key {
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

    /// Its ids, so that its owner can still move or remove it.
    fn when_hidden(&self) -> Option<Sourced<Self>> {
        let mut entry = json!(self.key());
        entry["libraryItem"] = json!({"id": self.library_item_id});
        crate::abs::lenient::parse(&entry.to_string())
    }

    fn summary(&self, progress: &ProgressIndex) -> EntrySummary {
        let mut item = ItemSummary::of_expanded(&self.library_item);
        item.episode = self
            .episode
            .as_ref()
            .map(|episode| EpisodeSummary::new(episode, progress.get(&episode.id)));
        EntrySummary {
            key: self.key(),
            item,
        }
    }

    fn list(num_items: usize, items: Option<Vec<Detailed<EntrySummary>>>) -> Entries {
        Entries { num_items, items }
    }

    fn request(keys: &[Key]) -> Value {
        json!(keys)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Entry {
    library_item_id: Reference,
    episode_id: Option<Id>,
}

async fn resolve(cx: &Context, entries: Vec<Entry>, library: &Id) -> Result<Vec<Key>> {
    let items: Vec<_> = entries.iter().map(|entry| &entry.library_item_id).collect();
    let ids = cx.each_audio_item_id(&items, Some(library), NameMatch::Exact);
    let ids: Vec<_> = ids.await?.into_iter().collect::<Result<_>>()?;
    let key = |(library_item_id, entry): (Id, Entry)| Key {
        library_item_id,
        episode_id: entry.episode_id,
    };
    Ok(ids.into_iter().zip(entries).map(key).collect())
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Playlists {
    num_playlists: usize,
    #[serde(flatten)]
    page: PageInfo,
    playlists: Vec<Preview<PlaylistEntry>>,
}

async fn list_playlists(cx: Rc<Context>, args: LibraryPage) -> Result<Playlists> {
    let (playlists, page, num_playlists) = read::list(&cx, args).await?;
    Ok(Playlists {
        num_playlists,
        page,
        playlists,
    })
}

#[derive(Deserialize, JsonSchema)]
struct GetPlaylist {
    playlist_id: Reference,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

async fn get_playlist(cx: Rc<Context>, args: GetPlaylist) -> Result<Whole<PlaylistEntry>> {
    read::get(&cx, &args.playlist_id, args.paging, args.detail).await
}

#[derive(Deserialize, JsonSchema)]
struct CreatePlaylist {
    library_id: Option<Reference>,
    name: String,
    #[schemars(length(max = MAX_DESCRIPTION_CHARS))]
    description: Option<String>,
    #[serde(default)]
    #[schemars(length(max = MAX_BATCH))]
    items: Vec<Entry>,
}

async fn create_playlist(cx: Rc<Context>, args: CreatePlaylist) -> Result<Edited<PlaylistEntry>> {
    let media_kind = match args.items.first() {
        Some(Entry {
            episode_id: Some(_),
            ..
        }) => MediaKind::Podcasts,
        Some(_) => MediaKind::Books,
        None => MediaKind::Anything,
    };
    let named = Vec::from_iter(args.items.iter().map(|entry| &entry.library_item_id));
    let members = cx.each_audio_item_id(&named, None, NameMatch::Exact);
    let library = choose_library(&cx, args.library_id.as_ref(), media_kind, members).await?;
    let entries = resolve(&cx, args.items, &library).await?;
    let labels = Labels {
        name: Some(args.name),
        description: args.description,
        clear_description: false,
    };
    create(&cx, library, labels, entries).await
}

#[derive(Deserialize, JsonSchema)]
struct UpdatePlaylist {
    playlist_id: Reference,
    #[serde(flatten)]
    labels: Labels,
    /// The new order: every entry, once.
    #[serde(default)]
    #[schemars(length(max = MAX_MEMBERS))]
    items: Vec<Entry>,
}

async fn update_playlist(
    cx: Rc<Context>,
    args: UpdatePlaylist,
) -> Result<Plan<Edited<PlaylistEntry>>> {
    let target = Target::load(cx.clone(), &args.playlist_id, "update").await?;
    let order = resolve(&cx, args.items, &target.library).await?;
    target.update(args.labels, non_empty(order))
}

#[derive(Deserialize, JsonSchema)]
struct ChangeItems {
    playlist_id: Reference,
    #[schemars(length(max = MAX_BATCH))]
    items: Vec<Entry>,
}

impl ChangeItems {
    async fn load(self, cx: Rc<Context>) -> Result<(Target<PlaylistEntry>, Vec<Key>)> {
        let target = Target::load(cx.clone(), &self.playlist_id, "update").await?;
        let entries = resolve(&cx, self.items, &target.library).await?;
        Ok((target, entries))
    }
}

async fn add_items(cx: Rc<Context>, args: ChangeItems) -> Result<Edited<PlaylistEntry>> {
    let (target, entries) = args.load(cx).await?;
    target.add(entries).await
}

async fn remove_items(cx: Rc<Context>, args: ChangeItems) -> Result<Plan<Edited<PlaylistEntry>>> {
    let (target, entries) = args.load(cx).await?;
    target.remove(entries)
}

#[derive(Deserialize, JsonSchema)]
struct DeletePlaylist {
    playlist_id: Reference,
}

async fn delete_playlist(cx: Rc<Context>, args: DeletePlaylist) -> Result<Plan<Deleted>> {
    Ok(
        Target::<PlaylistEntry>::load(cx, &args.playlist_id, "delete")
            .await?
            .delete(),
    )
}
