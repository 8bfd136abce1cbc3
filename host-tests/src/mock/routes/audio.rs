//! An item's audio files, whole or in part.

use super::Call;
use crate::mock::Reply;
use crate::mock::exchange::{Outcome, Stop, require};

pub(super) fn file(call: &Call, id: &str, inode: &str) -> Outcome {
    require(inode.starts_with(call.item(id)?.id()), 404)?;
    let file = call.state.files.get(inode).ok_or(Stop::status(404))?;
    let range = call.request.header("range").and_then(|range| {
        let (first, last) = range.strip_prefix("bytes=")?.split_once('-')?;
        Some((
            first.parse::<usize>().ok()?,
            last.parse().unwrap_or(usize::MAX),
        ))
    });
    let Some((first, last)) = range else {
        return Ok(Reply::new(200, "audio/mpeg", file.clone()));
    };
    require(first <= last && first < file.len(), 416)?;
    let last = last.min(file.len() - 1);
    let part = Reply::new(206, "audio/mpeg", file.slice(first..=last));
    Ok(part.header(
        "content-range",
        format!("bytes {first}-{last}/{}", file.len()),
    ))
}
