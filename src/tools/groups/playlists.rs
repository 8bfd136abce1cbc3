//! Playlists: one user's lists of books or of episodes.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::add::add_members;
use super::args::{MAX_BATCH, MAX_DESCRIPTION_CHARS, MAX_MEMBERS, MoveMember, NameAndDescription};
use super::create::{choose_library, create_group};
use super::delete::plan_deletion;
use super::editable::EditableGroup;
use super::read::{get_group, list_groups};
use super::remove::plan_removal;
use super::results::{DeleteResult, EditResult};
use super::update::plan_update;
use super::views::{GroupPage, GroupPreview, MemberView};
use crate::abs::Id;
use crate::abs::api::groups::GroupMember;
use crate::abs::records::MediaKind;
use crate::abs::records::{MemberId, PlaylistEntry, ProgressIndex};
use crate::error::Result;
use crate::library::NameMatch;
use crate::tools::args::{LibraryPage, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::{Access, Plan, Tool};
use crate::tools::views::{Detail, Detailed, EpisodeSummary, ItemSummary, non_empty};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_playlists",
            "List playlists",
            "The user's private playlists of books or episodes, each with its first 25 entries.",
        )
        .reads(list_playlists)
        .paged(&["playlists"])
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "get_playlist",
            "Get a playlist",
            "One playlist with all its entries, in order.",
        )
        .reads(get_playlist)
        .with_view()
        .paged(&["items"])
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "create_playlist",
            "Create a playlist",
            "Creates a private playlist of one library's books or episodes. It may start empty.",
        )
        .writes(Access::Create, create_playlist)
        .in_presets(&[Preset::Listener, Preset::Classic]),
        Tool::named(
            "update_playlist",
            "Edit a playlist",
            "Renames, describes or reorders a playlist, or moves one member. Asks the user before a whole new order.",
        )
        .guards(update_playlist)
.not_idempotent()
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "add_items_to_playlist",
            "Add to a playlist",
            "Adds books or episodes to the end of a playlist, and reports any it skipped.",
        )
        .writes(Access::Add, add_items)
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "remove_items_from_playlist",
            "Remove from a playlist",
            "Takes entries out of a playlist. Removing the last deletes the playlist. Asks the \
             user first.",
        )
        .guards(remove_items)
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "delete_playlist",
            "Delete a playlist",
            "Deletes a playlist; its items stay. Asks the user first.",
        )
        .guards(delete_playlist)
        .in_presets(&[Preset::Classic]),
    ]
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct EntryList {
    num_items: usize,
    items: Option<Vec<Detailed<EntrySummary>>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct EntrySummary {
    #[serde(flatten)]
    member: MemberId,
    #[serde(flatten)]
    item: ItemSummary,
}

impl MemberView for PlaylistEntry {
    const NOUNS: (&'static str, &'static str) = ("entry", "entries");
    type Summary = EntrySummary;
    type List = EntryList;

    fn title(&self) -> &str {
        let episode = self.episode.as_ref().and_then(|one| one.title.as_deref());
        episode.unwrap_or(self.library_item.title())
    }

    fn summary(&self, progress: &ProgressIndex) -> EntrySummary {
        let mut item = ItemSummary::of_expanded(&self.library_item);
        item.episode = self
            .episode
            .as_ref()
            .map(|episode| EpisodeSummary::new(episode, progress.get(&episode.id)));
        EntrySummary {
            member: self.member_id(),
            item,
        }
    }

    fn list(num_items: usize, items: Option<Vec<Detailed<EntrySummary>>>) -> EntryList {
        EntryList { num_items, items }
    }
}

#[derive(Deserialize, JsonSchema)]
struct EntryArgument {
    library_item_id: Reference,
    episode_id: Option<Reference>,
}

async fn resolve_entries(
    cx: &Context,
    entries: Vec<EntryArgument>,
    library: &Id,
) -> Result<Vec<MemberId>> {
    let items: Vec<_> = entries.iter().map(|entry| &entry.library_item_id).collect();
    let ids = cx.each_audio_item_id(&items, Some(library), NameMatch::Exact);
    let ids: Vec<_> = ids.await?.into_iter().collect::<Result<_>>()?;
    let episodes = entries.iter().map(|entry| entry.episode_id.as_ref());
    let named = Vec::from_iter(ids.iter().zip(episodes));
    let episodes = cx.each_episode_id(&named, NameMatch::Exact).await;
    let member = |(library_item_id, episode_id): (Id, Result<Option<Id>>)| {
        Ok(MemberId {
            library_item_id,
            episode_id: episode_id?,
        })
    };
    ids.into_iter().zip(episodes).map(member).collect()
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PlaylistList {
    num_playlists: usize,
    #[serde(flatten)]
    page: PageInfo,
    playlists: Vec<GroupPreview<PlaylistEntry>>,
}

async fn list_playlists(cx: Rc<Context>, args: LibraryPage) -> Result<PlaylistList> {
    let (playlists, page, num_playlists) = list_groups(&cx, args).await?;
    Ok(PlaylistList {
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

async fn get_playlist(cx: Rc<Context>, args: GetPlaylist) -> Result<GroupPage<PlaylistEntry>> {
    get_group(&cx, &args.playlist_id, args.paging, args.detail).await
}

#[derive(Deserialize, JsonSchema)]
struct CreatePlaylist {
    library_id: Option<Reference>,
    name: String,
    #[schemars(length(max = MAX_DESCRIPTION_CHARS))]
    description: Option<String>,
    #[serde(default)]
    #[schemars(length(max = MAX_BATCH))]
    items: Vec<EntryArgument>,
}

async fn create_playlist(
    cx: Rc<Context>,
    args: CreatePlaylist,
) -> Result<EditResult<PlaylistEntry>> {
    let media_kind = match args.items.first() {
        Some(EntryArgument {
            episode_id: Some(_),
            ..
        }) => MediaKind::Podcasts,
        Some(_) => MediaKind::Books,
        None => MediaKind::Anything,
    };
    let named = Vec::from_iter(args.items.iter().map(|entry| &entry.library_item_id));
    let members = cx.each_audio_item_id(&named, None, NameMatch::Exact);
    let library = choose_library(&cx, args.library_id.as_ref(), media_kind, members).await?;
    let entries = resolve_entries(&cx, args.items, &library).await?;
    let text = NameAndDescription {
        name: Some(args.name),
        description: args.description,
        clear_description: false,
    };
    create_group(&cx, library, text, entries).await
}

#[derive(Deserialize, JsonSchema)]
struct UpdatePlaylist {
    playlist_id: Reference,
    #[serde(flatten)]
    text: NameAndDescription,
    #[serde(flatten)]
    movement: MoveMember,
    /// The new order: every entry, once.
    #[serde(default)]
    #[schemars(length(max = MAX_MEMBERS))]
    items: Vec<EntryArgument>,
}

async fn update_playlist(
    cx: Rc<Context>,
    args: UpdatePlaylist,
) -> Result<Plan<EditResult<PlaylistEntry>>> {
    let group = EditableGroup::load(cx.clone(), &args.playlist_id, "update").await?;
    let order = resolve_entries(&cx, args.items, &group.library).await?;
    plan_update(group, args.text, non_empty(order), args.movement)
}

#[derive(Deserialize, JsonSchema)]
struct ChangeItems {
    playlist_id: Reference,
    #[schemars(length(max = MAX_BATCH))]
    items: Vec<EntryArgument>,
}

impl ChangeItems {
    async fn load(self, cx: Rc<Context>) -> Result<(EditableGroup<PlaylistEntry>, Vec<MemberId>)> {
        let group = EditableGroup::load(cx.clone(), &self.playlist_id, "update").await?;
        let entries = resolve_entries(&cx, self.items, &group.library).await?;
        Ok((group, entries))
    }
}

async fn add_items(cx: Rc<Context>, args: ChangeItems) -> Result<EditResult<PlaylistEntry>> {
    let (group, entries) = args.load(cx).await?;
    add_members(group, entries).await
}

async fn remove_items(
    cx: Rc<Context>,
    args: ChangeItems,
) -> Result<Plan<EditResult<PlaylistEntry>>> {
    let (group, entries) = args.load(cx).await?;
    plan_removal(group, entries)
}

#[derive(Deserialize, JsonSchema)]
struct DeletePlaylist {
    playlist_id: Reference,
}

async fn delete_playlist(cx: Rc<Context>, args: DeletePlaylist) -> Result<Plan<DeleteResult>> {
    let group = EditableGroup::<PlaylistEntry>::load(cx, &args.playlist_id, "delete").await?;
    Ok(plan_deletion(group))
}
