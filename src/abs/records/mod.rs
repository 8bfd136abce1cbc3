//! Audiobookshelf's JSON, reduced to the fields in use. Every field reads leniently.

mod group;
mod item;
mod library;
mod library_file;
mod listening;
mod listing;
mod macros;
mod progress;
mod user;

pub use self::group::{Group, MemberId, PlaylistEntry};
pub use self::item::{AudioFile, Author, Chapter, Episode, Item, Metadata, Named, Series};
pub use self::library::{
    Authorization, FilterData, FinishRule, Library, LibraryStats, MediaKind, RankedItem,
    SearchResults, ServerStatus, Shelf,
};
pub use self::library_file::LibraryFile;
pub use self::listening::{ListeningSession, ListeningStats, SessionMetadata, YearStats};
pub use self::listing::Listing;
pub use self::progress::{Progress, ProgressState};
pub use self::user::{Bookmark, ProgressIndex, User};
