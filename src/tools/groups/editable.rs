//! A collection or playlist that is about to be changed, and how confirmations describe it.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::rc::Rc;

use jiff::Timestamp;

use super::read::find_group;
use super::results::PreviousState;
use super::views::MemberView;
use crate::abs::Id;
use crate::abs::api::groups::check_permission;
use crate::abs::records::{MemberId, User};
use crate::error::Result;
use crate::library::NameMatch;
use crate::library::group_members::abbreviated_list;
use crate::strings::digest;
use crate::tools::args::{Position, Reference};
use crate::tools::context::Context;
use crate::tools::tool::Proposal;

/// A group that the user has permission to change. It keeps ids in place of the members' records.
pub(super) struct EditableGroup<M> {
    pub cx: Rc<Context>,
    pub user: User,
    pub id: Id,
    pub library: Id,
    /// The members that the user can see.
    pub members: Vec<MemberId>,
    /// The title of each of `members`.
    pub titles: Vec<String>,
    pub name: String,
    pub description: Option<String>,
    pub created_at: Option<Timestamp>,
    durations: HashMap<MemberId, f64>,
    kind: PhantomData<M>,
}

impl<M: MemberView> EditableGroup<M> {
    /// `permission` is the one that this change needs on a shared group.
    pub(super) async fn load(
        cx: Rc<Context>,
        reference: &Reference,
        permission: &str,
    ) -> Result<Self> {
        let (user, group) = find_group::<M>(&cx, reference, NameMatch::Exact).await?;
        check_permission::<M>(&user, permission)?;
        Ok(Self {
            members: group.member_ids(),
            titles: group
                .members
                .iter()
                .map(|member| member.title().to_owned())
                .collect(),
            durations: (group.members.iter())
                .filter_map(|member| Some((member.member_id(), member.duration()?)))
                .collect(),
            name: group.name,
            description: group.description,
            created_at: group.created_at,
            id: group.id,
            library: group.library_id,
            cx,
            user,
            kind: PhantomData,
        })
    }

    /// A confirmation that holds for this group and exactly the `affected` members.
    pub(super) fn proposal(&self, question: String, affected: &[MemberId]) -> Proposal {
        let affected: Vec<_> = affected.iter().map(MemberId::to_string).collect();
        Proposal {
            question,
            target: digest(&[&self.id, &affected.join(",")]),
        }
    }

    /// Everything that is needed to create the group again.
    pub(super) fn snapshot(&self) -> PreviousState {
        let mut previous = PreviousState::of_members::<M>(&self.members);
        previous.library_id = Some(self.library.clone());
        previous.name = Some(self.name.clone());
        previous.description.clone_from(&self.description);
        previous
    }

    /// Describes `members` as in "3 books (12:05:00 long)".
    pub(super) fn count_and_length(&self, members: &[MemberId]) -> String {
        let seconds: f64 = members
            .iter()
            .filter_map(|member| self.durations.get(member))
            .sum();
        let count = M::count(members.len());
        if seconds > 0.0 {
            return format!("{count} ({} long)", Position(seconds));
        }
        count
    }

    /// Links to the group. The angle brackets keep a sentence's punctuation out of the address.
    pub(super) fn link(&self) -> String {
        format!(
            "the {} <{}>",
            M::GROUP,
            self.cx.web_page(M::GROUP, &self.id)
        )
    }

    /// Links to the first few of `members`.
    pub(super) fn member_links(&self, members: &[MemberId]) -> String {
        abbreviated_list(members.iter().map(|member| self.member_link(member)))
    }

    fn member_link(&self, member: &MemberId) -> String {
        let page = self.cx.web_url(&member.library_item_id);
        let length = self.durations.get(member);
        let length = length.map(|seconds| format!(" ({} long)", Position(*seconds)));
        let episode = member.episode_id.as_ref();
        let episode = episode.map(|episode| format!("episode {episode} of "));
        format!(
            "{}<{page}>{}",
            episode.unwrap_or_default(),
            length.unwrap_or_default()
        )
    }
}
