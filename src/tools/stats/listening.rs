//! Listening statistics for all time or for a period.

use std::collections::BTreeMap;
use std::rc::Rc;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use super::view::NamedTime;
use crate::abs::Id;
use crate::abs::records::SessionMetadata;
use crate::error::{Error, Result};
use crate::library::statistics::history::{Period, totals_in_period, totals_of_server};
use crate::library::statistics::totals::ListeningTotals;
use crate::tools::args::Days;
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Decimal, Detail, Detailed, non_empty, raw};

const RECENT_DAYS: usize = 31;
const TOP_ITEMS: usize = 10;
const TOP_PEOPLE: usize = 5;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "get_listening_stats",
            "Listening statistics",
            "Time listened, by day and weekday, with top books, authors, narrators and streaks: \
             for all time, or between two dates.",
        )
        .reads(get_listening_stats)
        .with_view()
        .in_presets(&[Preset::Listener, Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct GetListeningStats {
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
struct StatsView {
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
    top_authors: Option<Vec<NamedTime>>,
    top_narrators: Option<Vec<NamedTime>>,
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

async fn get_listening_stats(
    cx: Rc<Context>,
    args: GetListeningStats,
) -> Result<Detailed<StatsView>> {
    let (from, to) = (
        args.from.map(|days| days.first),
        args.to.map(|days| days.last),
    );
    let days = from.unwrap_or(Date::MIN)..=to.unwrap_or(Date::MAX);
    let is_all_time = from.is_none() && to.is_none();
    if days.is_empty() {
        return Err(Error::invalid("from is after to."));
    }
    if is_all_time && args.detail == Detail::Full {
        return raw_stats(&cx).await.map(Detailed::Full);
    }
    let (zone, user) = (cx.config.time_zone.as_ref(), cx.abs.me().await?);
    let (mut totals, today) = if is_all_time && zone.is_none() {
        totals_of_server(&cx.abs, &cx.ports).await?
    } else {
        let period = Period {
            days,
            zone: zone.cloned(),
        };
        totals_in_period(&cx.abs, &cx.ports, &user, &period).await?
    };
    let items = Vec::from_iter(totals.items.keys().cloned());
    for hidden in cx.hidden_items(&user, &items).await? {
        totals.forget_metadata(hidden);
    }
    Ok(Detailed::Compact(StatsView {
        from: from.map(|day| day.to_string()),
        to: to.map(|day| day.to_string()),
        time_zone: zone.and_then(|zone| zone.iana_name()).map(str::to_owned),
        ..stats_view(&totals, today)
    }))
}

/// Audiobookshelf's own record, less what it says about items that are now hidden from the user.
async fn raw_stats(cx: &Context) -> Result<Value> {
    let stats = cx.abs.listening_stats().await?;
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

/// The compact result. `today` is given only if it is inside the period.
fn stats_view(totals: &ListeningTotals, today: Option<Date>) -> StatsView {
    let top_people = |names: fn(&SessionMetadata) -> &[String]| {
        non_empty(
            totals
                .top_people(names)
                .into_iter()
                .take(TOP_PEOPLE)
                .map(|(name, seconds)| NamedTime::new(name, seconds)),
        )
    };
    StatsView {
        from: None,
        to: None,
        time_zone: None,
        total_time_seconds: Decimal::seconds(totals.total),
        today_seconds: today
            .map(|today| Decimal::seconds(totals.days.get(&today).copied().unwrap_or(0.0))),
        num_days_with_listening: totals.days.len(),
        num_items_listened: totals.items.len(),
        current_streak_days: today.map(|today| totals.current_streak_days(today)),
        longest_streak: totals.longest_streak().map(|streak| StreakView {
            days: streak.days,
            from: streak.first.to_string(),
            to: streak.last.to_string(),
        }),
        day_of_week_seconds: seconds_by_label(totals.days.iter(), "%A"),
        recent_days_seconds: seconds_by_label(totals.days.iter().rev().take(RECENT_DAYS), "%F"),
        top_items: non_empty(totals.top_items().into_iter().take(TOP_ITEMS).map(
            |(id, (metadata, seconds))| TopItem {
                id: id.clone(),
                title: metadata.title.clone(),
                time_listening_seconds: Decimal::seconds(*seconds),
            },
        )),
        top_authors: top_people(|book| &book.authors),
        top_narrators: top_people(|book| &book.narrators),
    }
}

/// Sums the seconds of the days that have the same text in the `strftime` `format`.
fn seconds_by_label<'a>(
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
