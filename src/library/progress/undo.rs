//! Stores what a progress change replaced, and works out what undoing it takes.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::api::progress::ProgressTarget;
use crate::abs::records::{Progress, ProgressIndex, ProgressState, User};
use crate::error::{Error, Result};
use crate::ports::{Key, Ports, StoreError};
use crate::storage::{Record, is_random_id};
use crate::strings::digest;

const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// The most records that one call changes. Their undo record must fit in one stored value.
pub(crate) const MAX_CHANGES: usize = 3200;

#[derive(Serialize, Deserialize)]
struct UndoRecord {
    changes: Vec<Change>,
}

impl Record for UndoRecord {
    const FORMAT: u32 = 1;
}

/// One book's or episode's progress on each side of a change. `None` means that it had no record.
#[skip_serializing_none]
#[derive(Serialize, Deserialize)]
pub(crate) struct Change {
    pub item: Id,
    pub episode: Option<Id>,
    pub before: Option<ProgressState>,
    after: Option<ProgressState>,
}

/// How the present progress relates to a change.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum UndoStatus {
    Restored,
    Pending,
    /// The change made the record, and it is now empty, so only its removal is left.
    Emptied,
    ChangedSince,
}

impl Change {
    pub(crate) fn current<'a>(&self, progress: &ProgressIndex<'a>) -> Option<&'a Progress> {
        progress.get(self.episode.as_ref().unwrap_or(&self.item))
    }

    pub(crate) fn status(&self, progress: &ProgressIndex) -> UndoStatus {
        let current = self.current(progress).map(Progress::state);
        match (&self.before, &self.after) {
            _ if current == self.before => UndoStatus::Restored,
            _ if current == self.after => UndoStatus::Pending,
            (None, Some(after)) if current == Some(after.emptied()) => UndoStatus::Emptied,
            _ => UndoStatus::ChangedSince,
        }
    }
}

/// Stores how `targets` differ in `user`, who was read after the change, and returns the token that
/// undoes it. There is no token if nothing differs.
pub(crate) async fn save(
    ports: &Ports,
    user: &User,
    targets: &[ProgressTarget<'_>],
) -> Result<Option<String>, StoreError> {
    let progress = user.progress_index();
    let changes = targets.iter().map(|target| Change {
        item: target.item.clone(),
        episode: target.episode.cloned(),
        before: target.stored.map(Progress::state),
        after: progress.get(target.media_id()).map(Progress::state),
    });
    // A record that names no item cannot be written again.
    let changes = changes.filter(|change| change.before != change.after && !change.item.is_empty());
    let changes = Vec::from_iter(changes);
    if changes.is_empty() {
        return Ok(None);
    }
    let (token, expires) = (ports.random.id(), ports.clock.after(LIFETIME));
    let (key, record) = (key(user, &token), UndoRecord { changes });
    let store = &ports.store;
    store.insert_record(&key, &record, Some(expires)).await?;
    Ok(Some(token))
}

/// Reads the changes that `token` undoes. Another user's token is not found.
pub(crate) async fn load(ports: &Ports, user: &User, token: &str) -> Result<Vec<Change>> {
    let token = token.trim().to_ascii_lowercase();
    if is_random_id(&token)
        && let Some(stored) = (ports.store)
            .get_record::<UndoRecord>(&key(user, &token))
            .await?
    {
        return Ok(stored.record.changes);
    }
    Err(Error::not_found(
        "Nothing was changed: this user has no such undo_token. A token comes from the undoToken \
         of a progress change, and lasts seven days.",
    ))
}

fn key(user: &User, token: &str) -> Key {
    Key::new(format!("undo-{}", digest(&[&user.id])), token)
}

#[cfg(test)]
mod tests {
    use futures_executor::block_on;
    use jiff::Timestamp;

    use super::*;
    use crate::error::Code;
    use crate::ports::MAX_VALUE_BYTES;
    use crate::testing::TestPorts;

    fn long_record() -> Progress {
        let id = Id::parse("5e164a5b-dfe7-429f-9d26-23d039a34c82").unwrap();
        let moment = Timestamp::from_millisecond(1_790_000_000_123).ok();
        Progress {
            library_item_id: id.clone(),
            episode_id: Some(id),
            duration: 10_000.0 / 3.0,
            current_time: 1000.0 / 3.0,
            progress: 0.1 / 3.0,
            is_finished: true,
            hide_from_continue_listening: true,
            started_at: moment,
            finished_at: moment,
            ..Progress::default()
        }
    }

    #[test]
    fn a_token_lasts_seven_days() {
        let test = TestPorts::new(|_| unreachable!());
        let (user, deleted) = (User::default(), long_record());
        let targets = [ProgressTarget::of_record(&deleted)];
        let token = block_on(save(&test.ports, &user, &targets)).unwrap();
        let load_after = |seconds| {
            test.clock.advance(Duration::from_secs(seconds));
            block_on(load(&test.ports, &user, token.as_ref().unwrap()))
        };
        let changes = load_after(7 * 86_400 - 1).unwrap();
        assert!(changes[0].before == Some(deleted.state()));
        assert_eq!(load_after(2).err().unwrap().code, Code::NotFound);
    }

    #[test]
    fn the_largest_change_fits_in_one_value() {
        let record = long_record();
        let change = Change {
            before: Some(record.state()),
            after: Some(record.state()),
            item: record.library_item_id,
            episode: record.episode_id,
        };
        let bytes = serde_json::to_vec(&change).unwrap().len() + 1;
        assert!(bytes * MAX_CHANGES < MAX_VALUE_BYTES, "{bytes}");
    }
}
