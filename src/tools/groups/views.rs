//! How a collection or playlist appears in a result.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use serde_with::skip_serializing_none;

use crate::abs::api::groups::GroupMember;
use crate::abs::records::{Group, ProgressIndex};
use crate::abs::{Id, Page};
use crate::strings::count;
use crate::tools::args::PageInfo;
use crate::tools::views::{ByteBudget, Detail, Detailed, Iso, non_empty, raw_with};

/// The members that a [`GroupPreview`] shows.
pub(super) const PREVIEW_PAGE: Page = Page { page: 0, limit: 25 };

/// How the members of one kind of group appear in results and messages.
pub(super) trait MemberView: GroupMember {
    /// The singular and the plural word for a member.
    const NOUNS: (&'static str, &'static str);
    type Summary: Serialize + JsonSchema;
    /// The fields of a result that hold the members and their number.
    type List: Serialize + JsonSchema;

    fn title(&self) -> &str;
    fn summary(&self, progress: &ProgressIndex) -> Self::Summary;
    fn list(total: usize, shown: Option<Vec<Detailed<Self::Summary>>>) -> Self::List;

    /// A number of members in words, such as "3 books".
    fn count(number: usize) -> String {
        count(number, Self::NOUNS.0, Self::NOUNS.1)
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(bound = "")]
#[schemars(bound = "", rename = "Group")]
pub(super) struct GroupView<M: MemberView> {
    #[serde(flatten)]
    header: Detailed<GroupHeader>,
    #[serde(flatten)]
    members: M::List,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct GroupHeader {
    id: Id,
    library_id: Id,
    name: String,
    description: Option<String>,
    created_at: Option<Iso>,
    last_update: Option<Iso>,
}

impl<M: MemberView> GroupView<M> {
    fn new(
        group: &Group<M>,
        progress: &ProgressIndex,
        requested: Page,
        detail: Detail,
        budget: &ByteBudget,
    ) -> Self {
        let header = match detail {
            Detail::Compact => Detailed::Compact(GroupHeader {
                id: group.id.clone(),
                library_id: group.library_id.clone(),
                name: group.name.clone(),
                description: group.description.clone(),
                created_at: group.created_at.map(Iso),
                last_update: group.last_update.map(Iso),
            }),
            // The record is rebuilt, because keeping a group's JSON would cost up to 32 MB more.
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
        let shown = detail.show_within(budget, requested.of(&group.members), |member| {
            member.summary(progress)
        });
        Self {
            header,
            members: M::list(group.members.len(), non_empty(shown)),
        }
    }
}

/// A group with its first members.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(bound = "")]
#[schemars(bound = "", rename = "GroupPreview")]
pub(super) struct GroupPreview<M: MemberView> {
    #[serde(flatten)]
    group: GroupView<M>,
    more: Option<String>,
}

impl<M: MemberView> GroupPreview<M> {
    pub(super) fn new(
        group: &Group<M>,
        progress: &ProgressIndex,
        detail: Detail,
        budget: &ByteBudget,
    ) -> Self {
        Self::of_first(PREVIEW_PAGE.limit, group, progress, detail, budget)
    }

    /// Shows at most `limit` members, which may be none.
    pub(super) fn of_first(
        limit: usize,
        group: &Group<M>,
        progress: &ProgressIndex,
        detail: Detail,
        budget: &ByteBudget,
    ) -> Self {
        let more = (limit > 0 && group.members.len() > limit).then(|| {
            format!(
                "These are the first {limit}. get_{} has them all.",
                M::GROUP
            )
        });
        Self {
            group: GroupView::new(group, progress, Page { page: 0, limit }, detail, budget),
            more,
        }
    }
}

/// A group with one page of its members.
#[derive(Serialize, JsonSchema)]
#[serde(bound = "")]
#[schemars(bound = "", rename = "GroupPage")]
pub(super) struct GroupPage<M: MemberView> {
    #[serde(flatten)]
    page: PageInfo,
    #[serde(flatten)]
    group: GroupView<M>,
}

impl<M: MemberView> GroupPage<M> {
    pub(super) fn new(
        group: &Group<M>,
        progress: &ProgressIndex,
        requested: Page,
        detail: Detail,
    ) -> Self {
        Self {
            page: requested.info(group.members.len()),
            group: GroupView::new(group, progress, requested, detail, &ByteBudget::default()),
        }
    }
}
