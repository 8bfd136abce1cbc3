//! Seconds listened by day and by item, from which every statistic follows.

use std::collections::BTreeMap;

use jiff::civil::Date;

use crate::abs::Id;
use crate::abs::records::{ListeningStats, SessionMetadata};
use crate::library::{is_contributor, person_key};

#[derive(Default)]
pub struct ListeningTotals {
    pub total: f64,
    pub days: BTreeMap<Date, f64>,
    /// The metadata of each item, and the seconds spent on it.
    pub items: BTreeMap<Id, (SessionMetadata, f64)>,
}

/// Consecutive days with listening.
pub struct Streak {
    pub first: Date,
    pub last: Date,
    pub days: usize,
}

impl From<ListeningStats> for ListeningTotals {
    fn from(stats: ListeningStats) -> Self {
        let days = stats
            .days
            .0
            .into_iter()
            .filter(|(_, seconds)| *seconds > 0.0);
        let items = stats
            .items
            .0
            .into_iter()
            .map(|(_, item)| (item.id, (item.media_metadata, item.time_listening)));
        Self {
            total: stats.total_time.unwrap_or_default(),
            days: days
                .filter_map(|(day, seconds)| Some((day.parse().ok()?, seconds)))
                .collect(),
            items: items.collect(),
        }
    }
}

impl ListeningTotals {
    /// Adds the seconds that one session of `item` has on each of `days`.
    pub(super) fn add(
        &mut self,
        days: impl Iterator<Item = (Date, f64)>,
        item: Option<&(Id, SessionMetadata)>,
    ) {
        let mut sum = 0.0;
        for (day, seconds) in days.filter(|(_, seconds)| *seconds > 0.0) {
            *self.days.entry(day).or_default() += seconds;
            sum += seconds;
        }
        self.total += sum;
        if let Some((id, metadata)) = item.filter(|_| sum > 0.0) {
            let entry = self.items.entry(id.clone());
            entry.or_insert_with(|| (metadata.clone(), 0.0)).1 += sum;
        }
    }

    /// Keeps an item's time, but not its title or people.
    pub fn forget_metadata(&mut self, item: &Id) {
        if let Some((metadata, _)) = self.items.get_mut(item) {
            *metadata = SessionMetadata::default();
        }
    }

    /// Seconds for each person, most first. A book counts in full for each of its people.
    pub fn top_people(&self, names: fn(&SessionMetadata) -> &[String]) -> Vec<(&String, f64)> {
        let credits = self
            .items
            .values()
            .flat_map(|(metadata, seconds)| names(metadata).iter().map(|name| (name, *seconds)));
        seconds_by_person(credits)
    }

    /// The items with their seconds, most first.
    pub fn top_items(&self) -> Vec<(&Id, &(SessionMetadata, f64))> {
        let mut items: Vec<_> = self.items.iter().collect();
        items.sort_by(|(_, (_, a)), (_, (_, b))| b.total_cmp(a));
        items
    }

    /// The length of the streak that is running. A streak is not broken until `today` is over.
    pub fn current_streak_days(&self, today: Date) -> usize {
        let is_running = |streak: &Streak| {
            today
                .yesterday()
                .is_ok_and(|yesterday| streak.last >= yesterday)
        };
        self.streaks()
            .pop()
            .filter(is_running)
            .map_or(0, |streak| streak.days)
    }

    /// The longest streak, or the latest of several that are equally long.
    pub fn longest_streak(&self) -> Option<Streak> {
        self.streaks().into_iter().max_by_key(|streak| streak.days)
    }

    /// Every streak, oldest first.
    fn streaks(&self) -> Vec<Streak> {
        let mut streaks: Vec<Streak> = Vec::new();
        for &day in self.days.keys() {
            match streaks.last_mut() {
                Some(streak) if streak.last.tomorrow().ok() == Some(day) => {
                    streak.last = day;
                    streak.days += 1;
                }
                _ => streaks.push(Streak {
                    first: day,
                    last: day,
                    days: 1,
                }),
            }
        }
        streaks
    }
}

/// Sums the seconds of each person's spellings, most first, without translators and the like.
pub fn seconds_by_person<'a>(
    credits: impl Iterator<Item = (&'a String, f64)>,
) -> Vec<(&'a String, f64)> {
    let mut totals = BTreeMap::new();
    for (name, seconds) in credits.filter(|(name, _)| !is_contributor(name)) {
        totals.entry(person_key(name)).or_insert((name, 0.0)).1 += seconds;
    }
    let mut totals = Vec::from_iter(totals.into_values());
    totals.sort_by(|a, b| b.1.total_cmp(&a.1));
    totals
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn a_person_counts_once_under_any_spelling_and_a_translator_not_at_all() {
        let names = ["Bo Marsh", "Dee Lamb - translator", "Marsh, Bo"].map(String::from);
        let totals = seconds_by_person(names.iter().map(|name| (name, 60.0)));
        assert_eq!(totals, [(&names[0], 120.0)]);
    }

    #[test]
    fn a_streak_runs_across_a_month_end_and_stops_at_a_gap() {
        let days = [
            date(2024, 2, 28),
            date(2024, 2, 29),
            date(2024, 3, 1),
            date(2024, 3, 3),
        ];
        let totals = ListeningTotals {
            days: days.into_iter().map(|day| (day, 1.0)).collect(),
            ..ListeningTotals::default()
        };
        let lengths: Vec<_> = totals
            .streaks()
            .iter()
            .map(|streak| (streak.first, streak.days))
            .collect();
        assert_eq!(lengths, [(days[0], 3), (days[3], 1)]);
    }
}
