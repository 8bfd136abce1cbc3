//! Checks of the members that a call names for a collection or playlist.

use std::collections::{BTreeMap, HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::lookup::candidates::{matching, pick};
use super::title::Title;
use super::{NameKind, NameMatch, Resolution};
use crate::abs::Id;
use crate::abs::api::group_members::invalid_member_reason;
use crate::abs::records::{Item, MemberId};
use crate::error::{Candidate, Error, Result};

const MAX_LISTED_IN_MESSAGE: usize = 10;

/// A member that the call named and the write left out.
#[derive(Serialize, JsonSchema)]
pub struct SkippedMember {
    #[serde(flatten)]
    member: MemberId,
    reason: &'static str,
}

/// The members that a call names, sorted into those to act on and those to leave out.
pub struct MemberSelection {
    pub kept: Vec<MemberId>,
    pub skipped: Vec<SkippedMember>,
}

impl MemberSelection {
    pub fn new(named: Vec<MemberId>) -> Self {
        let mut selection = Self {
            kept: named,
            skipped: Vec::new(),
        };
        let mut seen = HashSet::new();
        selection.skip(|member| (!seen.insert(member.clone())).then_some("named twice"));
        selection
    }

    /// Skips each member for which `reason` gives one, and returns how many it skipped.
    pub fn skip(&mut self, mut reason: impl FnMut(&MemberId) -> Option<&'static str>) -> usize {
        let before = self.skipped.len();
        for member in std::mem::take(&mut self.kept) {
            match reason(&member) {
                Some(reason) => self.skipped.push(SkippedMember { member, reason }),
                None => self.kept.push(member),
            }
        }
        self.skipped.len() - before
    }

    /// The library items of the kept members.
    pub fn item_ids(&self) -> Vec<Id> {
        self.kept
            .iter()
            .map(|member| member.library_item_id.clone())
            .collect()
    }

    /// Skips what cannot be a member of a group in `library`, and returns how many it skipped.
    /// `visible_items` are those of [`Self::item_ids`] that exist for the user.
    pub fn skip_invalid(&mut self, visible_items: &[Item], library: &Id) -> usize {
        let items: HashMap<_, _> = visible_items.iter().map(|item| (&item.id, item)).collect();
        self.skip(|member| {
            invalid_member_reason(member, items.get(&member.library_item_id).copied(), library)
        })
    }

    /// The error for a call that changes nothing because of the skipped members.
    pub fn to_error(&self) -> Error {
        let reasons = self
            .skipped
            .iter()
            .map(|skipped| format!("{} ({})", skipped.member, skipped.reason));
        Error::invalid(format!(
            "Nothing was changed. These cannot be used: {}.",
            abbreviated_list(reasons)
        ))
    }
}

/// Joins the first few entries with commas, and counts the rest.
pub fn abbreviated_list(entries: impl ExactSizeIterator<Item = impl ToString>) -> String {
    let more = entries.len().saturating_sub(MAX_LISTED_IN_MESSAGE);
    let listed: Vec<_> = entries
        .take(MAX_LISTED_IN_MESSAGE)
        .map(|entry| entry.to_string())
        .collect();
    let listed = listed.join(", ");
    if more > 0 {
        format!("{listed} and {more} more")
    } else {
        listed
    }
}

/// Returns the offset of the member that `typed` names. `titles` has the title of each member.
/// Part of a title will do, because a move loses nothing and its result names the member.
pub(crate) fn find_member(members: &[MemberId], titles: &[String], typed: &str) -> Result<usize> {
    let id_of = |member: &MemberId| {
        member
            .episode_id
            .as_ref()
            .unwrap_or(&member.library_item_id)
            .to_string()
    };
    let mut seen = HashSet::new();
    let candidates = (1..)
        .zip(members.iter().zip(titles))
        .filter(|(_, (member, _))| seen.insert(*member));
    let candidates =
        Vec::from_iter(
            candidates.map(|(position, (member, title)): (usize, _)| Candidate {
                id: Some(id_of(member)),
                name: title.clone(),
                detail: Some(format!("at position {position}")),
            }),
        );
    // "Dune" means "Dune (Unabridged)", although "Dune Messiah" has that word too.
    let mut plain = candidates.clone();
    plain
        .iter_mut()
        .for_each(|one| one.name = Title::typed(&one.name).base.into_owned());
    let by_whole_title = [&candidates, &plain].into_iter().find_map(|candidates| {
        match matching(NameKind::Container, typed, candidates, NameMatch::Exact) {
            Resolution::Found(found) => found.first()?.id.clone(),
            _ => None,
        }
    });
    let id = match by_whole_title {
        Some(id) => id,
        None => pick("member", typed, &candidates, NameMatch::Partial)?.to_string(),
    };
    let offset = members.iter().position(|member| id_of(member) == id);
    offset.ok_or_else(|| Error::not_found(format!("{typed:?} is not a member.")))
}

/// Fails unless `order` names each of `members` exactly once.
pub fn check_new_order(members: &[MemberId], order: &[MemberId]) -> Result<()> {
    let mut balance = BTreeMap::<&MemberId, isize>::new();
    for (list, step) in [(members, 1), (order, -1)] {
        for member in list {
            *balance.entry(member).or_default() += step;
        }
    }
    let mut problems = String::new();
    for (label, sign) in [("Missing", 1), ("Not members, or named twice", -1)] {
        let wrong = balance.iter().filter(|(_, count)| count.signum() == sign);
        let wrong: Vec<_> = wrong.map(|(member, _)| member).collect();
        if !wrong.is_empty() {
            problems += &format!(" {label}: {}.", abbreviated_list(wrong.into_iter()));
        }
    }
    if problems.is_empty() {
        return Ok(());
    }
    Err(Error::invalid(format!(
        "A new order must name each of the {} members exactly once.{problems}",
        members.len()
    )))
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
    fn an_order_must_name_each_member_once() {
        assert_eq!(check_new_order(&books("a b"), &books("b a")), Ok(()));
        let error = check_new_order(&books("a b"), &books("a a x")).unwrap_err();
        assert!(
            error
                .message
                .ends_with("Missing: b. Not members, or named twice: a, x."),
            "{error}"
        );
    }
}
