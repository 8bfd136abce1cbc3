//! Reads a user's sessions from Audiobookshelf, as far back as is needed or cheap.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use jiff::Timestamp;

use super::period::{Period, years_at};
use super::sessions::History;
use crate::abs::Client;
use crate::abs::api::listening::SESSIONS_PER_PAGE;
use crate::abs::records::{ListeningSession, User};
use crate::error::{Code, Error, Result};
use crate::library::statistics::days::Timing;
use crate::ports::{Clock, Ports};

const MAX_SESSIONS: usize = 200_000;
const MAX_BYTES: usize = 24 * 1024 * 1024;
/// This many sessions are read whatever the period.
const MIN_SESSIONS: usize = 1000;

/// Returns a history that has all the sessions of `period`.
pub(super) async fn read(
    abs: &Client,
    ports: &Ports,
    user: &User,
    period: &Period,
) -> Result<History> {
    let started = ports.clock.now();
    let reader = Rc::new(RefCell::new(Reader {
        history: History::default(),
        bytes: 0,
        first_year: *period.years(started).start(),
        period: period.clone(),
        clock: ports.clock.clone(),
        started,
        read_all_until: None,
    }));
    for page in 0.. {
        let shared = reader.clone();
        let visit = move |session| shared.borrow_mut().add(session);
        let is_last = abs.stream_sessions(page, visit).await?;
        let reader = reader.borrow();
        let is_done = is_last || reader.history.first_whole_year.is_some();
        if reader.bytes > MAX_BYTES || (!is_done && (page + 1) * SESSIONS_PER_PAGE >= MAX_SESSIONS)
        {
            let message =
                "The listening history since that date is too long to read. Give a later from.";
            return Err(Error::new(Code::TooLarge, message));
        }
        if is_done {
            break;
        }
    }
    let mut history = std::mem::take(&mut reader.borrow_mut().history);
    let records = user.media_progress.iter();
    history.progress_times = records.filter_map(|record| record.last_update).collect();
    if history.is_long() || (period.zone.is_none() && period.may_include(started)) {
        history.server_zone = abs.server_time_zone().await?;
    }
    Ok(history)
}

struct Reader {
    history: History,
    bytes: usize,
    period: Period,
    /// The period needs every session that began in this year or later.
    first_year: i16,
    clock: Rc<dyn Clock>,
    started: Timestamp,
    /// A question about an earlier year would have to wait for the server again. So sessions that this
    /// period does not need are read too, for as long as the server took to begin its reply.
    read_all_until: Option<Timestamp>,
}

impl Reader {
    fn add(&mut self, session: ListeningSession) -> ControlFlow<()> {
        let (clock, timing) = (&self.clock, Timing::from(&session));
        let wait_again = || clock.after(clock.since(self.started));
        let read_all_until = *self.read_all_until.get_or_insert_with(wait_again);
        self.bytes += self.history.push(session);
        if self.bytes > MAX_BYTES {
            return ControlFlow::Break(());
        }
        if let Some(years) = self.period.years_of(&timing) {
            self.first_year = self.first_year.min(*years.start());
        }
        let count = self.history.sessions.len();
        let last_year = timing.span.map(|(_, end)| *years_at(end).end());
        // Reading the clock is a call to the host.
        if let Some(year) = last_year.filter(|year| *year < self.first_year)
            && count >= MIN_SESSIONS
            && count.is_multiple_of(100)
            && (clock.now() > read_all_until || count == SESSIONS_PER_PAGE)
        {
            self.history.first_whole_year = Some(year + 1);
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }
}
