//! Descriptions and sentences that several tools write alike.

use jiff::Timestamp;

use crate::abs::redact_links;
use crate::strings::plain_text;
use crate::tools::context::Context;

/// Returns a description without its markup or any key in a link, or `None` if nothing is left.
pub(crate) fn description(html: Option<&String>) -> Option<String> {
    html.map(|html| redact_links(&plain_text(html)).into_owned())
        .filter(|text| !text.is_empty())
}

/// Returns " It was created on 2026-03-01.", for a confirmation.
pub(crate) fn created(cx: &Context, moment: Option<Timestamp>) -> String {
    let day = moment.map(|moment| cx.time_zone().to_datetime(moment).date());
    day.map(|day| format!(" It was created on {day}."))
        .unwrap_or_default()
}
