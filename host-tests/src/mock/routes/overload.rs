//! Requests that read a podcast's whole list of files once for each of many episodes.

use super::Call;
use crate::json::Json;
use crate::mock::exchange::Stop;
use crate::mock::state::Item;

/// A real server answers nobody for about a second when it has read this many entries of file
/// lists, and runs out of memory at twenty times that.
const MAX_FILES_READ: usize = 400_000;

pub(super) fn check(call: &Call, route: &[&str]) -> Result<(), Stop> {
    let request = call.request;
    let shows = || call.state.items.iter().filter(|item| item.is_podcast());
    let squared = |is_read: &dyn Fn(&Item) -> bool| -> usize {
        let read = shows().filter(|show| is_read(show));
        read.map(|show| show.episodes.len().pow(2)).sum()
    };
    let files = match route {
        ["items", "batch", "get"] => {
            squared(&|show| request.body["libraryItemIds"].texts().contains(&show.id()))
        }
        ["playlists", _, "batch", "add"] => squared(&|show| {
            let mut entries = request.body["items"].list().iter();
            entries.any(|entry| entry["libraryItemId"] == show.id())
        }),
        ["me", "items-in-progress"] => squared(&|show| {
            let mut records = call.user().progress.iter();
            records.any(|record| record["libraryItemId"] == show.id())
        }),
        ["libraries", library, "recent-episodes" | "personalized"] => {
            let rows = request.count("limit", 10) * (request.count("page", 0) + 1);
            let lengths = call.state.items_in(library).map(|show| show.episodes.len());
            lengths.max().map_or(0, |length| length * rows.min(length))
        }
        _ => 0,
    };
    if files > MAX_FILES_READ {
        return Err(Stop::Exit("a long podcast went through a quadratic route"));
    }
    Ok(())
}
