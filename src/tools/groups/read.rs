//! Finding and showing collections and playlists.

use futures_util::try_join;
use http::Method;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use serde_with::skip_serializing_none;

use super::{Member, route};
use crate::abs::lenient::Sourced;
use crate::abs::records::{Group, Listing, User};
use crate::abs::{Id, Route};
use crate::error::{Candidate, Error, Result};
use crate::library::NameMatch;
use crate::tools::args::{LibraryPage, PageInfo, Paging, Reference, Window};
use crate::tools::context::Context;
use crate::tools::lookup::pick;
use crate::tools::views::{ByteBudget, Detail, Detailed, Iso, non_empty, raw_with};

/// Members shown where a group is not the call's only subject.
const EMBEDDED: Window = Window { page: 0, limit: 25 };

#[derive(Serialize, JsonSchema)]
#[serde(bound = "")]
#[schemars(bound = "", rename = "Group")]
pub struct GroupView<M: Member> {
    #[serde(flatten)]
    head: Detailed<Head>,
    #[serde(flatten)]
    members: M::List,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Head {
    id: Id,
    library_id: Id,
    name: String,
    description: Option<String>,
    created_at: Option<Iso>,
    last_update: Option<Iso>,
}

impl<M: Member> GroupView<M> {
    fn new(
        group: &Group<M>,
        user: &User,
        window: Window,
        detail: Detail,
        budget: &ByteBudget,
    ) -> Self {
        let head = match detail {
            Detail::Compact => Detailed::Compact(Head {
                id: group.id.clone(),
                library_id: group.library_id.clone(),
                name: group.name.clone(),
                description: group.description.clone(),
                created_at: group.created_at.map(Iso),
                last_update: group.last_update.map(Iso),
            }),
            // Rebuilt, since keeping a copy of a group's JSON would double up to 32 MB.
            Detail::Full => Detailed::Full(raw_with(
                json!({
                    "id": group.id,
                    "libraryId": group.library_id,
                    "name": group.name,
                    "description": group.description,
                    "createdAt": group.created_at.map(|moment| moment.as_millisecond()),
                    "lastUpdate": group.last_update.map(|moment| moment.as_millisecond()),
                }),
                group.user_id.as_ref().map(|id| json!({"userId": id})),
            )),
        };
        let progress = user.progress_index();
        let shown = detail.show_within(budget, window.of(&group.members), |member| {
            member.summary(&progress)
        });
        Self {
            head,
            members: M::list(group.members.len(), non_empty(shown)),
        }
    }
}

/// A group with its first members.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(bound = "")]
#[schemars(bound = "", rename = "Preview")]
pub struct Preview<M: Member> {
    #[serde(flatten)]
    group: GroupView<M>,
    more: Option<String>,
}

impl<M: Member> Preview<M> {
    pub fn new(group: &Group<M>, user: &User, detail: Detail, budget: &ByteBudget) -> Self {
        let more = (group.members.len() > EMBEDDED.limit).then(|| {
            format!(
                "These are the first {}. get_{} has them all.",
                EMBEDDED.limit,
                M::GROUP
            )
        });
        Self {
            group: GroupView::new(group, user, EMBEDDED, detail, budget),
            more,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(bound = "")]
#[schemars(bound = "", rename = "Whole")]
pub struct Whole<M: Member> {
    #[serde(flatten)]
    page: PageInfo,
    #[serde(flatten)]
    group: GroupView<M>,
}

/// A page of groups, and the number on all pages.
pub async fn list<M: Member>(
    cx: &Context,
    args: LibraryPage,
) -> Result<(Vec<Preview<M>>, PageInfo, usize)> {
    let library = cx.optional_library_id(args.library_id.as_ref()).await?;
    // Raw members are large, and a result could not hold more.
    let window = if args.detail == Detail::Full {
        args.paging.window(5)
    } else {
        args.paging.window_or_all()
    };
    let (user, mut groups, total) = match library {
        Some(library) => {
            let route = window
                .apply(Route::library(&library, &format!("/{}s", M::GROUP)))
                .with_all_members()
                .fresh();
            let (user, listing) = try_join!(cx.abs.me(), cx.abs.read::<Listing<Group<M>>>(route))?;
            let (groups, total) = listing.into_page();
            (user, groups, total)
        }
        None => {
            let (user, mut groups) = all::<M>(cx).await?;
            let total = groups.len();
            groups.truncate(window.end());
            groups.drain(..window.start().min(groups.len()));
            (user, groups, total)
        }
    };
    groups
        .iter_mut()
        .for_each(|group| hide_members(group, &user));
    let budget = ByteBudget::default();
    let previews = groups
        .iter()
        .map(|group| Preview::new(group, &user, args.detail, &budget))
        .collect();
    Ok((previews, window.info(total), total))
}

pub async fn get<M: Member>(
    cx: &Context,
    reference: &Reference,
    paging: Paging,
    detail: Detail,
) -> Result<Whole<M>> {
    let (user, group) = load::<M>(cx, reference, NameMatch::Partial).await?;
    let window = if detail == Detail::Full {
        paging.window(EMBEDDED.limit)
    } else {
        paging.window_or_all()
    };
    Ok(Whole {
        page: window.info(group.members.len()),
        group: GroupView::new(&group, &user, window, detail, &ByteBudget::default()),
    })
}

pub async fn load<M: Member>(
    cx: &Context,
    reference: &Reference,
    name_match: NameMatch,
) -> Result<(User, Group<M>)> {
    let (user, groups, id) = match reference.as_id() {
        Some(id) => {
            let (user, group) = try_join!(
                cx.abs.me(),
                cx.abs.read::<Group<M>>(route::<M>(Method::GET, &id, ""))
            )?;
            let groups = Vec::from_iter(user.can_open(&group.library_id).then_some(group));
            (user, groups, id)
        }
        None => {
            let (user, groups) = all::<M>(cx).await?;
            let candidates = groups.iter().map(|group| Candidate {
                id: Some(group.id.to_string()),
                name: group.name.clone(),
                detail: Some(crate::strings::count(
                    group.members.len(),
                    M::NOUNS.0,
                    M::NOUNS.1,
                )),
            });
            let id = pick(
                M::GROUP,
                reference,
                &candidates.collect::<Vec<_>>(),
                name_match,
            )?;
            (user, groups, id)
        }
    };
    let group = groups.into_iter().find(|group| group.id == id);
    let mut group = group.ok_or_else(|| {
        Error::not_found(format!(
            "This user sees no {0} {id}. Take the id from list_{0}s.",
            M::GROUP
        ))
    })?;
    hide_members(&mut group, &user);
    Ok((user, group))
}

async fn all<M: Member>(cx: &Context) -> Result<(User, Vec<Group<M>>)> {
    let route = Route::get(format!("/api/{}s", M::GROUP)).with_all_members();
    let (user, listing) = try_join!(cx.abs.me(), cx.abs.read::<Listing<Group<M>>>(route))?;
    let mut groups = listing.into_entries();
    // Before 2.34, Audiobookshelf does not check the library.
    groups.retain(|group| user.can_open(&group.library_id));
    Ok((user, groups))
}

/// Audiobookshelf leaves hidden books out of a collection when it is read, but not when it is
/// written, and never out of a playlist.
pub fn hide_members<M: Member>(group: &mut Group<M>, user: &User) {
    let shown = |member: Sourced<M>| {
        if user.can_see(member.item()) {
            Some(member)
        } else {
            member.when_hidden()
        }
    };
    group.members = std::mem::take(&mut group.members)
        .into_iter()
        .filter_map(shown)
        .collect();
}
