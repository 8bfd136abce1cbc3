//! Checking the members that a call names.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;

use super::Key;
use crate::abs::Id;
use crate::abs::records::User;
use crate::error::{Code, Error, Result};
use crate::tools::context::Context;
use crate::tools::views::non_empty;

const MAX_KEYS_IN_TEXT: usize = 10;

/// A named member that a write left out.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Skipped {
    #[serde(flatten)]
    key: Key,
    pub reason: &'static str,
}

/// The members that a call names, sorted into those to act on and those to leave out.
pub struct Selection {
    pub kept: Vec<Key>,
    pub skipped: Vec<Skipped>,
}

impl Selection {
    pub fn new(named: Vec<Key>) -> Self {
        let mut selection = Self {
            kept: named,
            skipped: Vec::new(),
        };
        let mut seen = HashSet::new();
        selection.skip(|key| (!seen.insert(key.clone())).then_some("named twice"));
        selection
    }

    /// Leaves out each member for which there is a reason, and says how many that were.
    pub fn skip(&mut self, mut reason: impl FnMut(&Key) -> Option<&'static str>) -> usize {
        let before = self.skipped.len();
        for key in std::mem::take(&mut self.kept) {
            match reason(&key) {
                Some(reason) => self.skipped.push(Skipped { key, reason }),
                None => self.kept.push(key),
            }
        }
        self.skipped.len() - before
    }

    /// Leaves out what cannot be a member in `library`. Audiobookshelf does not check a playlist's
    /// entries, and exits on an unknown episode or on a podcast without one.
    pub async fn skip_invalid(&mut self, cx: &Context, user: &User, library: &Id) -> Result<usize> {
        let ids = Vec::from_iter(self.kept.iter().map(|key| key.library_item_id.clone()));
        let items = cx.visible_items(user, &ids).await?;
        let items: HashMap<_, _> = items.iter().map(|item| (&item.id, item)).collect();
        Ok(self.skip(|key| {
            let Some(item) = items.get(&key.library_item_id) else {
                return Some("no such library item");
            };
            match &key.episode_id {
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
        }))
    }

    /// Whether Audiobookshelf can add the kept members to `present` in one request. It is an error
    /// if the playlist would then stall the server each time that it is opened.
    pub async fn check_cost(&self, cx: &Context, library: &Id, present: &[Key]) -> Result<bool> {
        if self.kept.iter().all(|key| key.episode_id.is_none()) {
            return Ok(true);
        }
        let sizes = cx.show_sizes(library).await?;
        let added = self.kept.iter().map(|key| &key.library_item_id);
        let present = present.iter().map(|key| &key.library_item_id);
        if sizes.fit_a_playlist(present.chain(added.clone())) {
            return Ok(sizes.fit_a_batch(added));
        }
        let message = "Nothing was changed. With this many episodes of long podcasts, Audiobookshelf \
            would stop answering everyone each time the playlist is opened. Choose fewer episodes.";
        Err(Error::new(Code::TooLarge, message))
    }

    pub fn refusal(&self) -> Error {
        let reasons = self
            .skipped
            .iter()
            .map(|skipped| format!("{} ({})", skipped.key, skipped.reason));
        Error::invalid(format!(
            "Nothing was changed. These cannot be used: {}.",
            in_text(reasons)
        ))
    }
}

/// The first few, for a message or a question.
pub fn in_text(entries: impl ExactSizeIterator<Item = impl ToString>) -> String {
    let more = entries.len().saturating_sub(MAX_KEYS_IN_TEXT);
    let listed: Vec<_> = entries
        .take(MAX_KEYS_IN_TEXT)
        .map(|entry| entry.to_string())
        .collect();
    let listed = listed.join(", ");
    if more > 0 {
        format!("{listed} and {more} more")
    } else {
        listed
    }
}

/// Audiobookshelf would move omitted members to the front, and ignore strangers.
pub fn check_same_members(members: &[Key], order: &[Key]) -> Result<()> {
    let mut balance = std::collections::BTreeMap::<&Key, isize>::new();
    members
        .iter()
        .for_each(|key| *balance.entry(key).or_default() += 1);
    order
        .iter()
        .for_each(|key| *balance.entry(key).or_default() -= 1);
    let listed = |label: &str, sign: isize| {
        let keys = non_empty(
            balance
                .iter()
                .filter(|(_, count)| count.signum() == sign)
                .map(|(key, _)| key),
        )?;
        Some(format!(" {label}: {}.", in_text(keys.into_iter())))
    };
    let problems: String = [
        listed("Missing", 1),
        listed("Not members, or named twice", -1),
    ]
    .into_iter()
    .flatten()
    .collect();
    if problems.is_empty() {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "A new order must name each of the {} members exactly once.{problems}",
        members.len()
    )))
}

/// `all`, with the members that `order` names put into that order and the others where they were.
pub fn reordered(all: Vec<Key>, order: &[Key]) -> Vec<Key> {
    let present: HashSet<_> = all.iter().cloned().collect();
    let named: HashSet<_> = order.iter().collect();
    let mut order = order.iter().filter(|key| present.contains(key));
    let place = |key: Key| {
        if named.contains(&key) {
            order.next().cloned().unwrap_or(key)
        } else {
            key
        }
    };
    all.into_iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(ids: &str) -> Vec<Key> {
        ids.split(' ')
            .map(|id| Key::book(Id::parse(id).unwrap()))
            .collect()
    }

    #[test]
    fn members_that_an_order_does_not_name_keep_their_places() {
        assert_eq!(
            in_text(reordered(keys("a hidden b c"), &keys("c gone a b")).iter()),
            "c, hidden, a, b"
        );
    }

    #[test]
    fn an_order_must_name_each_member_once() {
        assert_eq!(check_same_members(&keys("a b"), &keys("b a")), Ok(()));
        let error = check_same_members(&keys("a b"), &keys("a a x")).unwrap_err();
        assert!(
            error
                .message
                .ends_with("Missing: b. Not members, or named twice: a, x."),
            "{error}"
        );
    }
}
