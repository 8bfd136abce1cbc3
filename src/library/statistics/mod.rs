//! Listening statistics: totals by day, item and person, streaks, and the year in review.

mod days;
pub mod history;
pub mod totals;
pub mod year;
