//! Keeps a long history between calls, as one table.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::sessions::{History, Item, Session};
use crate::abs::records::{SessionMetadata, User};
use crate::abs::{Client, Id};
use crate::library::index::Lock;
use crate::library::statistics::days::Timing;
use crate::library::{Cache, Cached, Keep, Table, Writer};
use crate::ports::Ports;
use crate::strings::digest;

const TABLE: &str = "sessions";
const COLUMNS: usize = 5;
const LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// What the latest reading left in the cache.
pub(super) struct Saved(Rc<Cached>);

impl Saved {
    pub(super) fn read_at(&self) -> Timestamp {
        self.0.read_at
    }

    /// A short history leaves an empty table.
    pub(super) fn is_short(&self) -> bool {
        self.0.table.text().is_empty()
    }

    pub(super) fn into_history(self) -> Option<History> {
        from_table(&self.0.table)
    }
}

pub(super) struct HistoryCache(Cache);

impl HistoryCache {
    /// Sessions do not depend on permissions, which each call applies to its result. Another release
    /// may lay the table out differently.
    pub(super) fn of(abs: &Client, ports: &Ports, user: &User) -> Self {
        let server = abs.upstream().url.as_str();
        let scope = digest(&[env!("CARGO_PKG_VERSION"), server, &user.id]);
        Self(Cache::in_partition(ports, format!("sessions-{scope}")))
    }

    pub(super) fn lock(&self) -> Lock<'_> {
        Lock::named(&self.0, TABLE)
    }

    pub(super) async fn load(&self) -> Option<Saved> {
        let cached = self.0.get(TABLE, COLUMNS, Keep::InStore).await?;
        let is_current = self.0.ports.clock.is_waiting(cached.expires, LIFETIME);
        is_current.then_some(Saved(cached))
    }

    pub(super) async fn save(&self, history: &History) {
        let table = match history.is_long() {
            true => to_table(history),
            false => Writer::default().finish(COLUMNS),
        };
        let clock = &self.0.ports.clock;
        let cached = Cached {
            table,
            read_at: clock.now(),
            expires: clock.after(LIFETIME),
        };
        // A table that the store once refused would otherwise hide this one.
        self.0.release(TABLE);
        self.0.put(TABLE, cached, Keep::InStore).await;
    }
}

/// Writes a row about the whole history, then a row for each item, then one for each session.
fn to_table(history: &History) -> Table {
    let mut table = Writer::default();
    let zone = history.server_zone.as_ref().and_then(TimeZone::iana_name);
    let times = history.progress_times.iter();
    table
        .number(Some(history.items.len()))
        .number(history.first_whole_year)
        .number(Some(history.breaks_year_stats))
        .text(zone.unwrap_or_default())
        .list(times.map(|time| time.as_millisecond().to_string()));
    let mut numbers = HashMap::new();
    for item in &history.items {
        numbers.insert(Rc::as_ptr(item), numbers.len());
        let (id, names) = &**item;
        table.text(id).optional(names.title.as_ref());
        table.list(&names.authors).list(&names.narrators).text("");
    }
    for Session { timing, item } in &history.sessions {
        let (start, end) = timing.span.unzip();
        table
            .number(start.map(Timestamp::as_millisecond))
            .number(end.map(Timestamp::as_millisecond))
            .number(Some(timing.seconds))
            .number(timing.recorded_day)
            .number(
                item.as_ref()
                    .and_then(|item| numbers.get(&Rc::as_ptr(item))),
            );
    }
    table.finish(COLUMNS)
}

fn from_table(table: &Table) -> Option<History> {
    let time = |text: &str| Timestamp::from_millisecond(text.parse().ok()?).ok();
    let mut rows = table.rows();
    let head = rows.next()?;
    let items = rows.by_ref().take(head.number(0)?).map(|row| {
        let names = SessionMetadata {
            title: row.optional(1).map(String::from),
            authors: row.list(2).map(String::from).collect(),
            narrators: row.list(3).map(String::from).collect(),
            ..SessionMetadata::default()
        };
        Some(Rc::new((Id::parse(row.text(0))?, names)))
    });
    let items: Vec<Item> = items.collect::<Option<_>>()?;
    let sessions = rows.map(|row| {
        let timing = Timing {
            span: time(row.text(0)).zip(time(row.text(1))),
            seconds: row.number(2)?,
            recorded_day: row.number(3),
        };
        let item = row
            .number(4)
            .and_then(|number: usize| items.get(number))
            .cloned();
        Some(Session { timing, item })
    });
    Some(History {
        sessions: sessions.collect::<Option<_>>()?,
        items: items.into_iter().collect(),
        first_whole_year: head.number(1),
        breaks_year_stats: head.number(2)?,
        server_zone: head.optional(3).and_then(|name| TimeZone::get(name).ok()),
        progress_times: head.list(4).filter_map(time).collect(),
    })
}
