//! A user's sessions, reduced to what statistics need.

use std::collections::HashSet;
use std::rc::Rc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::abs::Id;
use crate::abs::records::{ListeningSession, SessionMetadata};
use crate::library::statistics::days::Timing;

/// A shorter history costs about as much to read as to revalidate, so it is read by every call.
const MIN_LONG_HISTORY: usize = 200;

/// An item as a session describes it. The sessions that agree on that share one.
pub(super) type Item = Rc<(Id, SessionMetadata)>;

pub(super) struct Session {
    pub timing: Timing,
    pub item: Option<Item>,
}

#[derive(Default)]
pub(super) struct History {
    /// The sessions, most recently updated first.
    pub sessions: Vec<Session>,
    pub items: HashSet<Item>,
    /// If the oldest sessions were left unread, this is the first year that lacks none.
    pub first_whole_year: Option<i16>,
    pub server_zone: Option<TimeZone>,
    /// When each progress record had last been updated, before the sessions were read.
    pub progress_times: HashSet<Timestamp>,
    /// True if one of the sessions would make Audiobookshelf exit while it reviews a year.
    pub breaks_year_stats: bool,
}

impl History {
    /// Appends a session, and returns about how many bytes of memory that took.
    pub(super) fn push(&mut self, session: ListeningSession) -> usize {
        self.breaks_year_stats |= session.media_metadata.breaks_year_stats;
        let (timing, mut bytes) = (Timing::from(&session), size_of::<Session>());
        let item = session.library_item_id.map(|id| {
            let item = (id, session.media_metadata);
            self.items.get(&item).cloned().unwrap_or_else(|| {
                let (id, names) = &item;
                let texts = names
                    .title
                    .iter()
                    .chain(&names.authors)
                    .chain(&names.narrators);
                let texts = texts.map(|text| size_of_val(text) + text.len());
                bytes += size_of_val(&item) + id.len() + texts.sum::<usize>();
                let item = Rc::new(item);
                self.items.insert(item.clone());
                item
            })
        });
        self.sessions.push(Session { timing, item });
        bytes
    }

    pub(super) fn is_long(&self) -> bool {
        self.sessions.len() >= MIN_LONG_HISTORY
    }
}
