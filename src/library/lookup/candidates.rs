//! Picks among candidates by id or name, and words the error if none or several fit.

use crate::abs::Id;
use crate::error::{Candidate, Code, Error, Result};
use crate::library::normalize::nearest;
use crate::library::resolve::names::{NameKind, NameMatch, Resolution, resolve};

const MAX_CANDIDATES: usize = 10;
/// No tool reports more failures than this, and the candidates of thousands would take too much
/// time and memory.
pub(super) const MAX_FAILURES_WITH_CANDIDATES: usize = 100;

/// Returns the id of the one library, collection or playlist that `typed` names.
pub fn pick(
    noun: &str,
    typed: &str,
    candidates: &[Candidate],
    name_match: NameMatch,
) -> Result<Id> {
    Ok(pick_all(NameKind::Container, noun, typed, candidates, name_match)?.remove(0))
}

/// Returns the ids of every spelling of the one thing that `typed` names. There is at least one.
pub(in crate::library) fn pick_all(
    kind: NameKind,
    noun: &str,
    typed: &str,
    candidates: &[Candidate],
    name_match: NameMatch,
) -> Result<Vec<Id>> {
    let (error, shown) = match matching(kind, typed, candidates, name_match) {
        Resolution::Found(found) => {
            let ids = found
                .iter()
                .filter_map(|candidate| Id::parse(candidate.id.as_deref()?));
            let ids = Vec::from_iter(ids);
            return if ids.is_empty() {
                Err(not_found(noun, typed))
            } else {
                Ok(ids)
            };
        }
        Resolution::Ambiguous(found) => (ambiguous(noun, typed, found.len()), found),
        Resolution::Unknown => (
            not_found(noun, typed),
            nearest(
                typed,
                candidates,
                |candidate| &candidate.name,
                MAX_CANDIDATES,
            ),
        ),
    };
    Err(error.with_candidates(shown.into_iter().take(MAX_CANDIDATES).cloned().collect()))
}

/// Returns the candidate with this id, or else those with this name.
pub fn matching<'a>(
    kind: NameKind,
    typed: &str,
    candidates: &'a [Candidate],
    name_match: NameMatch,
) -> Resolution<&'a Candidate> {
    let has_id = |candidate: &&Candidate| {
        candidate
            .id
            .as_ref()
            .is_some_and(|id| id.eq_ignore_ascii_case(typed))
    };
    match candidates.iter().find(has_id) {
        Some(candidate) => Resolution::Found(vec![candidate]),
        None => resolve(
            kind,
            typed,
            candidates,
            |candidate| &candidate.name,
            name_match,
        ),
    }
}

pub(super) fn not_found(noun: &str, typed: &str) -> Error {
    Error::not_found(format!(
        "No {noun} has the id or exact name {typed:?}. Take an id from a list or a search."
    ))
}

pub(super) fn ambiguous(noun: &str, typed: &str, count: usize) -> Error {
    let message =
        format!("{typed:?} fits {count} of them, not one {noun}. Call again with its id.");
    Error::new(Code::Ambiguous, message)
}
