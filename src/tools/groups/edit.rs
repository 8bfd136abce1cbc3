//! Changing a collection or a playlist.

use std::collections::HashSet;

use http::Method;
use serde_json::{Value, json};

use super::edited::Edited;
use super::labels::Labels;
use super::members::{Selection, check_same_members, in_text, reordered};
use super::read::load;
use super::{Key, Member, keys, route};
use crate::abs::records::{Group, User};
use crate::text::{count, digest};
use crate::tools::kit::*;

/// A group that the user may change.
pub struct Target<M> {
    cx: Rc<Context>,
    user: User,
    id: Id,
    pub library: Id,
    /// Those that the user can see.
    members: Vec<Key>,
    kind: std::marker::PhantomData<M>,
}

pub fn check_permission<M: Member>(user: &User, permission: &str) -> Result<()> {
    if !M::IS_SHARED || user.may(permission) {
        return Ok(());
    }
    let message = format!(
        "This user lacks Audiobookshelf's \"{permission}\" permission, which this change to a {} needs. An administrator grants it under Settings → Users.",
        M::GROUP
    );
    Err(Error::new(Code::Forbidden, message))
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deleted {
    deleted: bool,
    id: Id,
}

impl<M: Member> Target<M> {
    /// `permission` is the one that this change needs on a shared group.
    pub async fn load(cx: Rc<Context>, reference: &Reference, permission: &str) -> Result<Self> {
        let (user, group) = load::<M>(&cx, reference, Intent::Write).await?;
        check_permission::<M>(&user, permission)?;
        Ok(Self {
            members: keys(&group),
            id: group.id,
            library: group.library_id,
            cx,
            user,
            kind: std::marker::PhantomData,
        })
    }

    pub fn update(self, labels: Labels, order: Option<Vec<Key>>) -> Result<Plan<Edited<M>>> {
        let mut body = labels.request::<M>()?;
        let proposal = match &order {
            Some(order) => {
                check_same_members(&self.members, order)?;
                let also = if body == json!({}) {
                    ""
                } else {
                    ", and replace its name or description"
                };
                let question = format!(
                    "Reorder the {} of {} {}{also}? The present order is not kept.",
                    Self::count(order),
                    M::GROUP,
                    self.id
                );
                Some(self.proposal(question, order))
            }
            None if body == json!({}) => {
                return Err(Error::invalid(
                    "There is nothing to change. Give a name, a description or a new order.",
                ));
            }
            None => None,
        };
        Ok(Plan::new(proposal, async move {
            if let Some(mut order) = order {
                if M::IS_SHARED && self.user.is_restricted() {
                    // Only the answer to a write names the hidden members, which must keep their places.
                    let all = self.write(Method::PATCH, "", json!({})).await?;
                    order = all.map_or(order.clone(), |all| reordered(keys(&all), &order));
                }
                body[M::FIELD] = M::request(&order);
            }
            Ok(Edited::new(
                self.write(Method::PATCH, "", body).await?,
                &self.user,
                Vec::new(),
            ))
        }))
    }

    pub async fn add(self, named: Vec<Key>) -> Result<Edited<M>> {
        let members: HashSet<_> = self.members.iter().collect();
        let mut selection = Selection::new(named);
        let present = selection.skip(|key| members.contains(key).then_some("already a member"));
        selection
            .skip_invalid(&self.cx, &self.user, &self.library)
            .await?;
        if selection.kept.is_empty() {
            if present == 0 {
                return Err(selection.refusal());
            }
            let unchanged = self.read().await?;
            return Ok(Edited {
                num_added: Some(0),
                ..Edited::new(Some(unchanged), &self.user, selection.skipped)
            });
        }

        let mut stored = self
            .write(
                Method::POST,
                "/batch/add",
                json!({M::FIELD: M::request(&selection.kept)}),
            )
            .await?;
        let mut is_in_order = true;
        if let Some(answer) = &stored {
            let answer = keys(answer);
            let now_members: HashSet<_> = answer.iter().collect();
            selection.skip(|key| {
                (!now_members.contains(key)).then_some("not accepted by Audiobookshelf")
            });
            match self.put_last(answer, &selection.kept).await {
                Ok(Some(corrected)) => stored = Some(corrected),
                outcome => is_in_order = outcome.is_ok(),
            }
        }
        let mut edited = Edited::new(stored, &self.user, selection.skipped);
        edited.num_added = Some(selection.kept.len());
        if !is_in_order {
            edited.note = Some("They were added, but may not stand last or in the order given.");
        }
        Ok(edited)
    }

    /// Audiobookshelf adds to a collection in any order. It can put a playlist's new entries in the
    /// middle, yet answers as if it had not. Returns the group if it had to be corrected.
    async fn put_last(&self, answer: Vec<Key>, added: &[Key]) -> Result<Option<Group<M>>> {
        let new: HashSet<_> = added.iter().collect();
        let wanted: Vec<_> = answer
            .iter()
            .filter(|key| !new.contains(key))
            .chain(added)
            .cloned()
            .collect();
        let stored = if M::IS_SHARED {
            answer
        } else {
            keys(&self.read().await?)
        };
        if stored == wanted {
            return Ok(None);
        }
        self.write(
            Method::PATCH,
            "",
            json!({M::FIELD: M::request(&reordered(stored, &wanted))}),
        )
        .await
    }

    pub fn remove(self, named: Vec<Key>) -> Result<Plan<Edited<M>>> {
        let members: HashSet<_> = self.members.iter().collect();
        let mut selection = Selection::new(named);
        selection.skip(|key| (!members.contains(key)).then_some("not a member"));
        if selection.kept.is_empty() {
            return Err(selection.refusal());
        }
        // A playlist can hold an entry twice, and loses one for each time that it is named.
        let chosen: HashSet<_> = selection.kept.iter().collect();
        let leaving: Vec<_> = self
            .members
            .iter()
            .filter(|key| chosen.contains(key))
            .cloned()
            .collect();
        let ends_playlist = !M::IS_SHARED && leaving.len() == self.members.len();
        let question = format!(
            "Remove {} ({}) from {} {}?{}",
            Self::count(&leaving),
            in_text(leaving.iter()),
            M::GROUP,
            self.id,
            if ends_playlist {
                " Nothing would be left in it, so Audiobookshelf will delete the playlist."
            } else {
                ""
            }
        );
        Ok(Plan::new(
            Some(self.proposal(question, &leaving)),
            async move {
                let stored = self
                    .write(
                        Method::POST,
                        "/batch/remove",
                        json!({M::FIELD: M::request(&leaving)}),
                    )
                    .await?;
                let is_gone = !M::IS_SHARED
                    && stored
                        .as_ref()
                        .is_some_and(|group| group.members.is_empty());
                let mut edited = Edited::new(stored, &self.user, selection.skipped);
                edited.num_removed = Some(leaving.len());
                if is_gone {
                    edited.playlist_deleted = Some(true);
                    edited.note =
                        Some("That was its last entry, so Audiobookshelf deleted the playlist.");
                }
                Ok(edited)
            },
        ))
    }

    pub fn delete(self) -> Plan<Deleted> {
        let for_whom = if M::IS_SHARED { " for all users" } else { "" };
        let hidden = if M::IS_SHARED && self.user.is_restricted() {
            ", and any that are hidden from you"
        } else {
            ""
        };
        let question = format!(
            "Delete {} {}{for_whom}? It has {}{hidden}. The items stay in the library.",
            M::GROUP,
            self.id,
            Self::count(&self.members)
        );
        Plan::new(Some(self.proposal(question, &[])), async move {
            self.cx
                .abs
                .write_without_result(route::<M>(Method::DELETE, &self.id, ""))
                .await?;
            Ok(Deleted {
                deleted: true,
                id: self.id,
            })
        })
    }

    fn proposal(&self, question: String, affected: &[Key]) -> Proposal {
        let affected: Vec<_> = affected.iter().map(Key::to_string).collect();
        Proposal {
            question,
            target: digest(&[&self.id, &affected.join(",")]),
        }
    }

    fn count(members: &[Key]) -> String {
        count(members.len(), M::NOUNS.0, M::NOUNS.1)
    }

    async fn read(&self) -> Result<Group<M>> {
        self.cx
            .abs
            .read(route::<M>(Method::GET, &self.id, ""))
            .await
    }

    async fn write(&self, method: Method, rest: &str, body: Value) -> Result<Option<Group<M>>> {
        self.cx
            .abs
            .write(route::<M>(method, &self.id, rest).with_body(body))
            .await
    }
}
