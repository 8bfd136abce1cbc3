//! Changing a collection or a playlist.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use http::Method;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use super::edited::Edited;
use super::labels::Labels;
use super::members::{Selection, check_same_members, in_text, reordered};
use super::previous::Previous;
use super::read::load;
use super::{Key, Member, keys, route};
use crate::abs::Id;
use crate::abs::records::{Group, User};
use crate::error::{Code, Error, Result};
use crate::library::NameMatch;
use crate::strings::{count, digest};
use crate::tools::args::{Position, Reference};
use crate::tools::context::Context;
use crate::tools::tool::{Plan, Proposal};
use crate::tools::views::created;

/// Episodes of long podcasts are added a request each, while other writes wait.
const MAX_ADDED_SINGLY: usize = 25;

/// A group that the user may change.
pub struct Target<M> {
    cx: Rc<Context>,
    user: User,
    id: Id,
    pub library: Id,
    /// Those that the user can see.
    members: Vec<Key>,
    durations: HashMap<Key, f64>,
    name: String,
    description: Option<String>,
    created_at: Option<Timestamp>,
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
    previous: Previous,
}

impl<M: Member> Target<M> {
    /// `permission` is the one that this change needs on a shared group.
    pub async fn load(cx: Rc<Context>, reference: &Reference, permission: &str) -> Result<Self> {
        let (user, group) = load::<M>(&cx, reference, NameMatch::Exact).await?;
        check_permission::<M>(&user, permission)?;
        Ok(Self {
            members: keys(&group),
            durations: (group.members.iter())
                .filter_map(|member| Some((member.key(), member.duration()?)))
                .collect(),
            name: group.name,
            description: group.description,
            created_at: group.created_at,
            id: group.id,
            library: group.library_id,
            cx,
            user,
            kind: std::marker::PhantomData,
        })
    }

    pub fn update(self, labels: Labels, order: Option<Vec<Key>>) -> Result<Plan<Edited<M>>> {
        let mut body = labels.request::<M>()?;
        let mut previous = Previous::of_members::<M>(order.as_ref().map_or(&[], |_| &self.members));
        previous.name = body.get("name").map(|_| self.name.clone());
        previous.description = body
            .get("description")
            .and_then(|_| self.description.clone());
        let proposal = match &order {
            Some(order) => {
                check_same_members(&self.members, order)?;
                let also = if body == json!({}) {
                    ""
                } else {
                    ", and replace its name or description"
                };
                let question = format!(
                    "Reorder the {} of {}{also}? The new order is: {}.{}{}",
                    self.extent(order),
                    self.link(),
                    in_text(order.iter().map(|key| self.link_to(key))),
                    created(&self.cx, self.created_at),
                    previous.warning(),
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
            let stored = self.write(Method::PATCH, "", body).await;
            let stored = stored.map_err(|error| error.with_previous(&previous))?;
            Ok(Edited {
                previous: Some(previous),
                ..Edited::new(stored, &self.user, Vec::new())
            })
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

        let fits_a_batch = selection.check_cost(&self.cx, &self.library, &self.members);
        let mut stored = if fits_a_batch.await? {
            let body = json!({M::FIELD: M::request(&selection.kept)});
            self.write(Method::POST, "/batch/add", body).await?
        } else {
            self.add_singly(&mut selection).await?
        };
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

    /// The route for one entry takes time in proportion to its show, and the batch route its square.
    async fn add_singly(&self, selection: &mut Selection) -> Result<Option<Group<M>>> {
        let (mut stored, mut added) = (None, 0);
        for key in selection.kept.iter().take(MAX_ADDED_SINGLY) {
            match self.write(Method::POST, "/item", json!(key)).await {
                Ok(group) => (stored, added) = (group, added + 1),
                Err(error) if added == 0 || error.code == Code::OutcomeUnknown => {
                    return Err(error);
                }
                Err(_) => break,
            }
        }
        let mut places = 0..;
        selection
            .skip(|_| (places.next() >= Some(added)).then_some("not added yet: repeat this call"));
        Ok(stored)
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
        let positions = (1..)
            .zip(&self.members)
            .filter(|(_, key)| chosen.contains(key));
        let positions = positions.map(|(position, _)| position).collect();
        let ends_playlist = !M::IS_SHARED && leaving.len() == self.members.len();
        let question = format!(
            "Remove {} from {}, which has {}? To be removed: {}.{}",
            self.extent(&leaving),
            self.link(),
            self.members.len(),
            in_text(leaving.iter().map(|key| self.link_to(key))),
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
                    .await;
                let previous = if ends_playlist {
                    self.whole()
                } else {
                    Previous::of_members::<M>(&leaving)
                };
                let stored = stored.map_err(|error| error.with_previous(&previous))?;
                let is_gone = !M::IS_SHARED
                    && stored
                        .as_ref()
                        .is_some_and(|group| group.members.is_empty());
                let mut edited = Edited::new(stored, &self.user, selection.skipped);
                edited.num_removed = Some(leaving.len());
                edited.previous = Some(previous);
                edited.previous_positions = Some(positions);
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
        let previous = self.whole();
        let question = format!(
            "Delete {}{for_whom}? It has {}{hidden}.{} The items stay in the library.{}",
            self.link(),
            self.extent(&self.members),
            created(&self.cx, self.created_at),
            previous.warning(),
        );
        Plan::new(Some(self.proposal(question, &[])), async move {
            self.cx
                .abs
                .write_without_result(route::<M>(Method::DELETE, &self.id, ""))
                .await
                .map_err(|error| error.with_previous(&previous))?;
            Ok(Deleted {
                deleted: true,
                id: self.id,
                previous,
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

    /// All that is needed to create it again.
    fn whole(&self) -> Previous {
        let mut previous = Previous::of_members::<M>(&self.members);
        previous.library_id = Some(self.library.clone());
        previous.name = Some(self.name.clone());
        previous.description.clone_from(&self.description);
        previous
    }

    /// "3 books (12:05:00 long)".
    fn extent(&self, members: &[Key]) -> String {
        let seconds: f64 = members
            .iter()
            .filter_map(|key| self.durations.get(key))
            .sum();
        let count = count(members.len(), M::NOUNS.0, M::NOUNS.1);
        if seconds > 0.0 {
            return format!("{count} ({} long)", Position(seconds));
        }
        count
    }

    /// The angle brackets keep a sentence's punctuation out of the address.
    fn link(&self) -> String {
        format!(
            "the {} <{}>",
            M::GROUP,
            self.cx.web_page(M::GROUP, &self.id)
        )
    }

    fn link_to(&self, member: &Key) -> String {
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
