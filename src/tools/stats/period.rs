use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use super::days::{recorded_today, seconds_by_day};
use super::tally::Tally;
use crate::abs::lenient::Sourced;
use crate::abs::records::{ListeningSession, ListeningStats, Metadata};
use crate::abs::{Id, Route};
use crate::error::{Error, Result};
use crate::tools::args::Days;
use crate::tools::context::Context;
use crate::tools::views::{Decimal, Detail, Detailed, non_empty, raw};

const RECENT_DAYS: usize = 31;
const TOP_ITEMS: usize = 10;
const TOP_PEOPLE: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub struct GetStats {
    /// First day, YYYY-MM-DD.
    from: Option<Days>,
    /// Last day, inclusive.
    to: Option<Days>,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    from: Option<String>,
    to: Option<String>,
    /// Absent when the days are those that Audiobookshelf recorded.
    time_zone: Option<String>,
    total_time_seconds: Decimal,
    today_seconds: Option<Decimal>,
    num_days_with_listening: usize,
    num_items_listened: usize,
    current_streak_days: Option<usize>,
    longest_streak: Option<StreakView>,
    day_of_week_seconds: Option<BTreeMap<String, Decimal>>,
    /// The last days that had any listening.
    recent_days_seconds: Option<BTreeMap<String, Decimal>>,
    top_items: Option<Vec<TopItem>>,
    top_authors: Option<Vec<TimeWith>>,
    top_narrators: Option<Vec<TimeWith>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct StreakView {
    days: usize,
    from: String,
    to: String,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TopItem {
    id: Id,
    title: Option<String>,
    time_listening_seconds: Decimal,
}

/// Time spent with an author, narrator or genre.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TimeWith {
    name: String,
    time_listening_seconds: Decimal,
}

impl TimeWith {
    pub fn new(name: &str, seconds: f64) -> Self {
        Self {
            name: name.to_owned(),
            time_listening_seconds: Decimal::seconds(seconds),
        }
    }
}

pub async fn get_listening_stats(cx: Rc<Context>, args: GetStats) -> Result<Detailed<Stats>> {
    let (from, to) = (
        args.from.map(|days| days.first),
        args.to.map(|days| days.last),
    );
    let period = from.unwrap_or(Date::MIN)..=to.unwrap_or(Date::MAX);
    let is_all_time = from.is_none() && to.is_none();
    if period.is_empty() {
        return Err(Error::invalid("from is after to."));
    }
    let zone = cx.config.time_zone.as_ref();

    // The server's own totals take one request, but cover only all time, by its recorded days.
    let (mut tally, today) = if is_all_time && (args.detail == Detail::Full || zone.is_none()) {
        let route = Route::get("/api/me/listening-stats").with_all_members();
        let stats: Sourced<ListeningStats> = cx.abs.read(route).await?;
        if args.detail == Detail::Full {
            return full(&cx, &stats).await.map(Detailed::Full);
        }
        let today = today(&cx, &stats.recent_sessions).await?;
        (stats.record.into(), today)
    } else {
        tally_sessions(&cx, &period).await?
    };
    let items = Vec::from_iter(tally.items.keys().cloned());
    for hidden in cx.hidden_items(&cx.abs.me().await?, &items).await? {
        tally.forget_metadata(hidden);
    }
    Ok(Detailed::Compact(Stats {
        from: from.map(|day| day.to_string()),
        to: to.map(|day| day.to_string()),
        time_zone: zone.and_then(|zone| zone.iana_name()).map(str::to_owned),
        ..view(&tally, period.contains(&today).then_some(today))
    }))
}

/// Audiobookshelf's own record, less what it says about items that are now hidden from the user.
async fn full(cx: &Context, stats: &Sourced<ListeningStats>) -> Result<Value> {
    let items = stats.items.0.iter().map(|(_, item)| &item.id);
    let hidden = cx.hidden_items(&cx.abs.me().await?, items).await?;
    let is_hidden = |id: &Value| {
        id.as_str()
            .and_then(Id::parse)
            .is_some_and(|id| hidden.contains(&id))
    };
    let mut record = raw(&stats.json);
    if let Some(Value::Object(items)) = record.get_mut("items") {
        for item in items.values_mut().filter(|item| is_hidden(&item["id"])) {
            *item = json!({"id": item["id"], "timeListening": item["timeListening"]});
        }
    }
    if let Some(Value::Array(sessions)) = record.get_mut("recentSessions") {
        sessions.retain(|session| !is_hidden(&session["libraryItemId"]));
    }
    Ok(record)
}

/// `recent` has the user's latest sessions, newest first.
async fn today(cx: &Context, recent: &[ListeningSession]) -> Result<Date> {
    let now = cx.ports.clock.now();
    Ok(match &cx.config.time_zone {
        Some(zone) => zone.to_datetime(now).date(),
        None => recorded_today(now, cx.abs.server_time_zone().await?.as_ref(), recent),
    })
}

/// The listening in `period`, and today's date on the same calendar.
async fn tally_sessions(cx: &Context, period: &RangeInclusive<Date>) -> Result<(Tally, Date)> {
    let (mut sessions, mut is_last) = cx.abs.session_history(0).await?;
    let (mut tally, today) = (Tally::default(), today(cx, &sessions).await?);
    for next_page in 1.. {
        let mut is_before_period = false;
        for session in sessions {
            let mut days = seconds_by_day(&session, cx.config.time_zone.as_ref());
            // Sessions come in the order of their last update, which can be after their recorded day.
            let updated = session
                .updated_at
                .map(|at| cx.time_zone().to_datetime(at).date());
            let day_after = updated.and_then(|day| day.tomorrow().ok());
            is_before_period = day_after.is_some_and(|day| day < *period.start());
            days.retain(|(day, _)| period.contains(day));
            tally.add(days, session);
        }
        if is_last || is_before_period {
            break;
        }
        (sessions, is_last) = cx.abs.session_history(next_page).await?;
    }
    Ok((tally, today))
}

/// `today` is given if it is inside the period.
fn view(tally: &Tally, today: Option<Date>) -> Stats {
    let streaks = tally.streaks();
    // A streak is not broken until today is over.
    let current_streak = |today: Date| {
        let latest = streaks.last().filter(|streak| {
            today
                .yesterday()
                .is_ok_and(|yesterday| streak.last >= yesterday)
        });
        latest.map_or(0, |streak| streak.days)
    };
    let mut items: Vec<_> = tally.items.iter().collect();
    items.sort_by(|(_, (_, a)), (_, (_, b))| b.total_cmp(a));
    let top_people = |names: fn(&Metadata) -> Vec<&String>| {
        non_empty(
            tally
                .by_name(names)
                .into_iter()
                .take(TOP_PEOPLE)
                .map(|(name, seconds)| TimeWith::new(name, seconds)),
        )
    };
    Stats {
        from: None,
        to: None,
        time_zone: None,
        total_time_seconds: Decimal::seconds(tally.total),
        today_seconds: today
            .map(|today| Decimal::seconds(tally.days.get(&today).copied().unwrap_or(0.0))),
        num_days_with_listening: tally.days.len(),
        num_items_listened: tally.items.len(),
        current_streak_days: today.map(current_streak),
        longest_streak: streaks
            .iter()
            .max_by_key(|streak| streak.days)
            .map(|streak| StreakView {
                days: streak.days,
                from: streak.first.to_string(),
                to: streak.last.to_string(),
            }),
        day_of_week_seconds: sums(tally.days.iter(), "%A"),
        recent_days_seconds: sums(tally.days.iter().rev().take(RECENT_DAYS), "%F"),
        top_items: non_empty(
            items
                .into_iter()
                .take(TOP_ITEMS)
                .map(|(id, (metadata, seconds))| TopItem {
                    id: id.clone(),
                    title: metadata.title.clone(),
                    time_listening_seconds: Decimal::seconds(*seconds),
                }),
        ),
        top_authors: top_people(|book| book.authors.iter().map(|author| &author.name).collect()),
        top_narrators: top_people(|book| book.narrators.iter().collect()),
    }
}

/// Seconds summed under each day's spelling in `format`.
fn sums<'a>(
    days: impl Iterator<Item = (&'a Date, &'a f64)>,
    format: &str,
) -> Option<BTreeMap<String, Decimal>> {
    let mut sums = BTreeMap::new();
    for (day, seconds) in days {
        *sums.entry(day.strftime(format).to_string()).or_insert(0.0) += seconds;
    }
    (!sums.is_empty()).then(|| {
        sums.into_iter()
            .map(|(key, seconds)| (key, Decimal::seconds(seconds)))
            .collect()
    })
}
