//! Adding members to a collection or playlist, and removing them.

use std::collections::HashSet;

use http::Method;
use serde_json::json;

use super::groups::{GroupMember, reordered};
use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::records::{Group, Item, MemberId, User};
use crate::abs::show_sizes::ShowSizes;
use crate::error::{Code, Error, Result};

/// The most entries that one call adds with a request each, since other writes wait meanwhile.
const MAX_ADDED_SINGLY: usize = 25;

/// Why `member`, whose library item is `item`, must not be sent for a group in `library`.
///
/// Audiobookshelf does not check a playlist's entries. It exits on an unknown episode, and on a
/// podcast without an episode.
pub fn invalid_member_reason(
    member: &MemberId,
    item: Option<&Item>,
    library: &Id,
) -> Option<&'static str> {
    let Some(item) = item else {
        return Some("no such library item");
    };
    match &member.episode_id {
        _ if item.library_id != *library => Some("in another library"),
        None if item.is_podcast() => {
            Some("a podcast, which only a playlist takes, with an episode_id")
        }
        Some(_) if !item.is_podcast() => Some("a book, which has no episodes"),
        Some(id) if item.media.episodes.iter().all(|episode| episode.id != *id) => {
            Some("no such episode in this podcast")
        }
        _ => None,
    }
}

/// The route by which members are added.
#[derive(Clone, Copy)]
pub enum AddStrategy {
    /// One request for all. Its time grows with the square of a podcast's episodes.
    Batch,
    /// A request for each playlist entry. Its time grows in proportion to the podcast's episodes.
    OneByOne,
}

impl AddStrategy {
    /// Chooses how to add episodes to a playlist that has the `present` entries. Fails if the
    /// playlist would then stall the server each time that it is opened.
    pub fn for_episodes(
        sizes: &ShowSizes,
        present: &[MemberId],
        added: &[MemberId],
    ) -> Result<Self> {
        let added = added.iter().map(|member| &member.library_item_id);
        let present = present.iter().map(|member| &member.library_item_id);
        if !sizes.fit_a_playlist(present.chain(added.clone())) {
            let message = "Nothing was changed. With this many episodes of long podcasts, \
                Audiobookshelf would stop answering everyone each time the playlist is opened. \
                Choose fewer episodes.";
            return Err(Error::new(Code::TooLarge, message));
        }
        Ok(if sizes.fit_a_batch(added) {
            Self::Batch
        } else {
            Self::OneByOne
        })
    }
}

/// The outcome of [`Client::add_members`].
pub struct AddedMembers<M> {
    /// The group afterwards, or `None` if it was too large to read.
    pub group: Option<Group<M>>,
    /// The members that are left for another call.
    pub unsent: HashSet<MemberId>,
    /// The members that were sent, and that Audiobookshelf did not add.
    pub ignored: HashSet<MemberId>,
    /// False if the new members could not be moved to the end.
    pub is_in_order: bool,
}

impl Client {
    /// Adds `members` to the end of a group. Each must have passed [`invalid_member_reason`].
    pub async fn add_members<M: GroupMember>(
        &self,
        user: &User,
        id: &Id,
        members: &[MemberId],
        strategy: AddStrategy,
    ) -> Result<AddedMembers<M>> {
        let (mut group, num_sent) = match strategy {
            AddStrategy::Batch => {
                let body = json!({M::FIELD: M::request_list(members)});
                let group = self.write_group::<M>(Method::POST, id, "/batch/add", body);
                (group.await?, members.len())
            }
            AddStrategy::OneByOne => self.add_one_by_one(id, members).await?,
        };
        let (sent, unsent) = members.split_at(num_sent);
        let (mut ignored, mut is_in_order) = (HashSet::new(), true);
        if let Some(replied) = group.as_ref().map(Group::member_ids) {
            let present: HashSet<_> = replied.iter().collect();
            let mut added = sent.to_vec();
            ignored.extend(added.extract_if(.., |member| !present.contains(&*member)));
            match self.move_to_end(id, replied, &added).await {
                Ok(Some(corrected)) => group = Some(corrected),
                outcome => is_in_order = outcome.is_ok(),
            }
        }
        Ok(AddedMembers {
            group: group.map(|group| group.visible_to(user)),
            unsent: unsent.iter().cloned().collect(),
            ignored,
            is_in_order,
        })
    }

    /// Removes `members` from a group. A playlist can hold an entry twice, and loses one for each
    /// time that it is named. Audiobookshelf deletes a playlist that becomes empty.
    pub async fn remove_members<M: GroupMember>(
        &self,
        user: &User,
        id: &Id,
        members: &[MemberId],
    ) -> Result<Option<Group<M>>> {
        let body = json!({M::FIELD: M::request_list(members)});
        let group = self
            .write_group::<M>(Method::POST, id, "/batch/remove", body)
            .await?;
        Ok(group.map(|group| group.visible_to(user)))
    }

    /// Returns the last reply, and how many of the first `members` were added.
    async fn add_one_by_one<M: GroupMember>(
        &self,
        id: &Id,
        members: &[MemberId],
    ) -> Result<(Option<Group<M>>, usize)> {
        let (mut stored, mut num_added) = (None, 0);
        for member in members.iter().take(MAX_ADDED_SINGLY) {
            match self
                .write_group(Method::POST, id, "/item", json!(member))
                .await
            {
                Ok(group) => (stored, num_added) = (group, num_added + 1),
                Err(error) if num_added == 0 || error.code == Code::OutcomeUnknown => {
                    return Err(error);
                }
                Err(_) => break,
            }
        }
        Ok((stored, num_added))
    }

    /// Moves the `added` members to the end, and returns the group if that took a write.
    ///
    /// Audiobookshelf adds to a collection in any order. It can put a playlist's new entries in the
    /// middle while its reply, `replied`, shows them at the end.
    async fn move_to_end<M: GroupMember>(
        &self,
        id: &Id,
        replied: Vec<MemberId>,
        added: &[MemberId],
    ) -> Result<Option<Group<M>>> {
        let new: HashSet<_> = added.iter().collect();
        let old = replied.iter().filter(|member| !new.contains(member));
        let wanted: Vec<_> = old.chain(added).cloned().collect();
        let stored = if M::IS_SHARED {
            replied
        } else {
            self.read_group::<M>(id).await?.member_ids()
        };
        if stored == wanted {
            return Ok(None);
        }
        let body = json!({M::FIELD: M::request_list(&reordered(stored, &wanted))});
        self.write_group(Method::PATCH, id, "", body).await
    }
}
