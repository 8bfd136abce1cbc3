//! Formats sizes, times and counts for people.

use std::borrow::Borrow;
use std::time::Duration;

/// Formats a size as `4.5 KB` or `120 MB`, with a decimal only below ten.
pub(super) fn file_size(bytes: impl Borrow<u64>) -> String {
    let bytes = *bytes.borrow();
    let (unit, name) = match bytes {
        ..100 => return format!("{bytes} B"),
        100..999_500 => (1_000, "KB"),
        999_500..999_500_000 => (1_000_000, "MB"),
        _ => (1_000_000_000, "GB"),
    };
    let rounded = |unit: u64| bytes.saturating_add(unit / 2) / unit;
    match rounded(unit / 10) {
        tenths @ ..100 => format!("{}.{} {name}", tenths / 10, tenths % 10),
        _ => format!("{} {name}", rounded(unit)),
    }
}

/// Formats milliseconds as `1:02:03` or `2:03`.
pub(super) fn clock_time(milliseconds: impl Borrow<u64>) -> String {
    let seconds = milliseconds.borrow() / 1000;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// Formats milliseconds as seconds, for a media fragment or a script.
pub(super) fn seconds(milliseconds: impl Borrow<u64>) -> String {
    let milliseconds = milliseconds.borrow();
    format!("{}.{:03}", milliseconds / 1000, milliseconds % 1000)
}

pub(super) fn time_left(left: Duration) -> String {
    match (left.as_secs() + 30) / 60 {
        0 => "under a minute left".into(),
        minutes @ ..60 => format!("about {minutes} min left"),
        minutes => format!("about {} h {} min left", minutes / 60, minutes % 60),
    }
}

/// Names a provider's model. A model with its provider's name, such as `kokoro`, is named once.
pub(super) fn model(provider: &str, model: &str) -> String {
    match provider.eq_ignore_ascii_case(model) {
        true => provider.into(),
        false => format!("{provider}: {model}"),
    }
}

/// Formats a number as `1,234,567`.
pub(super) fn thousands(number: impl Borrow<u64>) -> String {
    match *number.borrow() {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", thousands(large / 1000), large % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_shown_in_the_unit_that_fits_it() {
        assert_eq!([0, 99, 100].map(file_size), ["0 B", "99 B", "0.1 KB"]);
        assert_eq!(
            [4_500, 9_960, 999_499, 999_500, 120_400_000, 2_340_000_000].map(file_size),
            ["4.5 KB", "10 KB", "999 KB", "1.0 MB", "120 MB", "2.3 GB"]
        );
    }

    #[test]
    fn time_left_is_rounded_to_minutes() {
        assert_eq!(
            [29, 30, 3570].map(Duration::from_secs).map(time_left),
            [
                "under a minute left",
                "about 1 min left",
                "about 1 h 0 min left"
            ]
        );
    }

    #[test]
    fn digits_are_grouped_in_threes() {
        assert_eq!(
            [999, 1000, 12_003_040].map(thousands),
            ["999", "1,000", "12,003,040"]
        );
    }
}
