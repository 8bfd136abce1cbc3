//! The routes that collections and playlists have in common. [`GroupMember`] holds what differs.
//!
//! Every group that a public method returns is already without the items that its user may not see.

use std::collections::HashSet;

use futures_util::try_join;
use http::Method;
use serde_json::{Value, json};

use crate::abs::client::Client;
use crate::abs::id::Id;
use crate::abs::lenient::{Lenient, Sourced};
use crate::abs::page::Page;
use crate::abs::records::{Group, Item, Library, Listing, MemberId, User};
use crate::abs::route::Route;
use crate::error::{Code, Error, Result};
use crate::strings::plain_text;

/// A book in a collection, or an entry in a playlist.
pub trait GroupMember: Lenient + 'static {
    /// The kind of group, as routes spell it: `collection` or `playlist`.
    const GROUP: &'static str;
    /// The JSON field that holds the members.
    const FIELD: &'static str;
    /// True if all users see the same groups, and need a permission to change them.
    const IS_SHARED: bool;

    /// The value to send in order to clear a description.
    fn empty_description() -> Value;
    /// The value of [`Self::FIELD`] in a request about `members`.
    fn request_list(members: &[MemberId]) -> Value;

    fn member_id(&self) -> MemberId;
    fn item(&self) -> &Item;
    /// The length of the member's audio, in seconds.
    fn duration(&self) -> Option<f64>;
    /// What stands in for this member when the user may not see its item.
    fn placeholder(&self) -> Option<Sourced<Self>>;
}

impl<M: GroupMember> Group<M> {
    pub fn member_ids(&self) -> Vec<MemberId> {
        self.members
            .iter()
            .map(|member| member.member_id())
            .collect()
    }

    /// Removes the items that `user` may not see. Audiobookshelf does that when a collection is
    /// read, but not when it is written, and never for a playlist.
    pub(super) fn visible_to(mut self, user: &User) -> Self {
        let shown = |member: Sourced<M>| {
            if user.can_see(member.item()) {
                Some(member)
            } else {
                member.placeholder()
            }
        };
        self.members = self.members.into_iter().filter_map(shown).collect();
        self
    }
}

/// A group's name, which is known to survive Audiobookshelf's removal of HTML tags.
pub struct GroupName(String);

impl GroupName {
    pub fn new(name: String) -> Result<Self> {
        if plain_text(&name).is_empty() {
            return Err(Error::invalid(
                "Audiobookshelf removes HTML tags from a name, and nothing would be left of this one.",
            ));
        }
        Ok(Self(name))
    }
}

pub enum DescriptionUpdate {
    Set(String),
    Clear,
}

/// The name and description to write. A field that is `None` stays as it is.
pub struct GroupFields {
    pub name: Option<GroupName>,
    pub description: Option<DescriptionUpdate>,
}

impl GroupFields {
    pub fn is_empty(&self) -> bool {
        self.name.is_none() && self.description.is_none()
    }

    fn into_body<M: GroupMember>(self) -> Value {
        let mut body = json!({});
        if let Some(GroupName(name)) = self.name {
            body["name"] = name.into();
        }
        match self.description {
            Some(DescriptionUpdate::Set(text)) => body["description"] = text.into(),
            Some(DescriptionUpdate::Clear) => body["description"] = M::empty_description(),
            None => {}
        }
        body
    }
}

/// Fails if the group is shared and `user` lacks `permission`, which is `update` or `delete`.
pub fn check_permission<M: GroupMember>(user: &User, permission: &str) -> Result<()> {
    if !M::IS_SHARED || user.may(permission) {
        return Ok(());
    }
    let message = format!(
        "This user lacks Audiobookshelf's \"{permission}\" permission, which this change to a {} needs. An administrator grants it under Settings → Users.",
        M::GROUP
    );
    Err(Error::new(Code::Forbidden, message))
}

impl Client {
    /// The user, and their groups in all libraries.
    pub async fn groups<M: GroupMember>(&self) -> Result<(User, Vec<Group<M>>)> {
        let route = Route::get(format!("/api/{}s", M::GROUP));
        let (user, mut groups, _) = self.list_groups::<M>(route).await?;
        // Before 2.34, Audiobookshelf does not check the user's access to the library.
        groups.retain(|group| user.can_open(&group.library_id));
        Ok((user, groups))
    }

    /// The user, a page of their groups in one library, and the number on all pages.
    pub async fn groups_in_library<M: GroupMember>(
        &self,
        library: &Id,
        page: Page,
    ) -> Result<(User, Vec<Group<M>>, usize)> {
        let route = Route::library(library, &format!("/{}s", M::GROUP));
        let route = route.page(page);
        self.list_groups(route.fresh()).await
    }

    /// The user and one group. The group is `None` if the user may not open its library.
    pub async fn group<M: GroupMember>(&self, id: &Id) -> Result<(User, Option<Group<M>>)> {
        let (user, group) = try_join!(self.me(), self.read_group::<M>(id))?;
        let group = user
            .can_open(&group.library_id)
            .then(|| group.visible_to(&user));
        Ok((user, group))
    }

    /// The present state of a group that `user` is known to have access to.
    pub async fn reload_group<M: GroupMember>(&self, user: &User, id: &Id) -> Result<Group<M>> {
        Ok(self.read_group::<M>(id).await?.visible_to(user))
    }

    /// Fails if there is no such library. Audiobookshelf would create a group in it all the same.
    pub async fn check_library_exists(&self, library: &Id) -> Result<()> {
        self.read::<Library>(Route::library(library, ""))
            .await
            .map(drop)
    }

    /// Creates a group. Each member must have passed
    /// [`invalid_member_reason`](super::group_members::invalid_member_reason).
    pub async fn create_group<M: GroupMember>(
        &self,
        user: &User,
        library: &Id,
        fields: GroupFields,
        members: &[MemberId],
    ) -> Result<Option<Group<M>>> {
        let mut body = fields.into_body::<M>();
        body["libraryId"] = json!(library);
        body[M::FIELD] = M::request_list(members);
        let route = Route::post(format!("/api/{}s", M::GROUP), body).about("library", library);
        let created: Option<Group<M>> = self.write(route.with_all_members()).await?;
        Ok(created.map(|group| group.visible_to(user)))
    }

    /// The order to send so that the members which `user` can see end up in `order`, and the hidden
    /// ones keep their places.
    pub async fn order_with_hidden_members<M: GroupMember>(
        &self,
        user: &User,
        id: &Id,
        order: Vec<MemberId>,
    ) -> Result<Vec<MemberId>> {
        if !M::IS_SHARED || !user.is_restricted() {
            return Ok(order);
        }
        // Only the reply to a write names a collection's hidden books.
        Ok(
            match self
                .write_group::<M>(Method::PATCH, id, "", json!({}))
                .await?
            {
                Some(group) => reordered(group.member_ids(), &order),
                None => order,
            },
        )
    }

    /// Changes a group's fields and order. `order` must name every member, because Audiobookshelf
    /// moves those that are left out to the front, and ignores unknown ones.
    pub async fn update_group<M: GroupMember>(
        &self,
        user: &User,
        id: &Id,
        fields: GroupFields,
        order: Option<&[MemberId]>,
    ) -> Result<Option<Group<M>>> {
        let mut body = fields.into_body::<M>();
        if let Some(order) = order {
            body[M::FIELD] = M::request_list(order);
        }
        let updated = self.write_group::<M>(Method::PATCH, id, "", body).await?;
        Ok(updated.map(|group| group.visible_to(user)))
    }

    pub async fn delete_group<M: GroupMember>(&self, id: &Id) -> Result<()> {
        self.write_without_result(group_route(M::GROUP, Method::DELETE, id, ""))
            .await
    }

    async fn list_groups<M: GroupMember>(
        &self,
        route: Route,
    ) -> Result<(User, Vec<Group<M>>, usize)> {
        let listing = self.read::<Listing<Group<M>>>(route.with_all_members());
        let (user, listing) = try_join!(self.me(), listing)?;
        let (groups, total) = listing.map(|group| group.visible_to(&user)).into_page();
        Ok((user, groups, total))
    }

    pub(super) async fn read_group<M: GroupMember>(&self, id: &Id) -> Result<Group<M>> {
        self.read(group_route(M::GROUP, Method::GET, id, "")).await
    }

    pub(super) async fn write_group<M: GroupMember>(
        &self,
        method: Method,
        id: &Id,
        subpath: &str,
        body: Value,
    ) -> Result<Option<Group<M>>> {
        self.write(group_route(M::GROUP, method, id, subpath).with_body(body))
            .await
    }
}

/// A route at or below one group. Each of them answers with all the group's members.
fn group_route(kind: &str, method: Method, id: &Id, subpath: &str) -> Route {
    Route::new(method, format!("/api/{kind}s/{id}{subpath}"))
        .about(kind, id)
        .with_all_members()
}

/// Sorts the members of `all` that `order` names into that order. The others keep their places.
pub(super) fn reordered(all: Vec<MemberId>, order: &[MemberId]) -> Vec<MemberId> {
    let present: HashSet<_> = all.iter().cloned().collect();
    let named: HashSet<_> = order.iter().collect();
    let mut order = order.iter().filter(|member| present.contains(member));
    let place = |member: MemberId| {
        if named.contains(&member) {
            order.next().cloned().unwrap_or(member)
        } else {
            member
        }
    };
    all.into_iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn books(ids: &str) -> Vec<MemberId> {
        ids.split(' ')
            .map(|id| MemberId::book(Id::parse(id).unwrap()))
            .collect()
    }

    #[test]
    fn members_that_an_order_does_not_name_keep_their_places() {
        let order = reordered(books("a hidden b c"), &books("c gone a b"));
        assert!(order == books("c hidden a b"));
    }
}
