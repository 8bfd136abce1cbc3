//! The named sets of tools that the allow and deny lists accept.

#[derive(Clone, Copy, PartialEq)]
pub enum Preset {
    /// The fewest tools that browse a library and keep progress.
    Essential,
    /// The tools that answer a listener's everyday questions.
    Listener,
    /// The tools that follow Audiobookshelf's own routes.
    Classic,
}

impl Preset {
    pub const ALL: [Self; 3] = [Self::Essential, Self::Listener, Self::Classic];

    pub fn name(self) -> &'static str {
        match self {
            Self::Essential => "essential",
            Self::Listener => "listener",
            Self::Classic => "classic",
        }
    }
}

/// Named sets of tools.
pub const PRESETS: &[(&str, &[&str])] = &[
    ("essential", ESSENTIAL),
    ("listener", LISTENER),
    ("classic", CLASSIC),
];

/// A tool, and one whose denial denies it too because it can do the same.
pub const DENIED_WITH: &[(&str, &str)] = &[("mark_finished", "set_media_progress")];

const ESSENTIAL: &[&str] = &[
    "list_libraries",
    "search_library",
    "list_library_items",
    "get_library_item",
    "get_item_chapters",
    "list_items_in_progress",
    "get_media_progress",
    "set_media_progress",
];

const LISTENER: &[&str] = &[
    "search_library",
    "find_books",
    "check_owned",
    "get_series_progress",
    "recommend_books",
    "find_episodes",
    "get_library_item",
    "list_items_in_progress",
    "set_media_progress",
    "mark_finished",
    "get_listening_stats",
    "create_playlist",
];

/// The tools that follow Audiobookshelf's own routes.
const CLASSIC: &[&str] = &[
    "list_libraries",
    "get_library",
    "get_library_stats",
    "get_library_filter_data",
    "list_library_items",
    "search_library",
    "get_personalized_shelves",
    "list_series",
    "get_series",
    "list_authors",
    "get_author",
    "list_tags",
    "list_genres",
    "get_server_status",
    "get_library_item",
    "get_item_chapters",
    "get_podcast_episode",
    "list_recent_episodes",
    "get_me",
    "list_items_in_progress",
    "get_media_progress",
    "get_listening_stats",
    "get_year_stats",
    "list_listening_sessions",
    "list_bookmarks",
    "list_collections",
    "get_collection",
    "list_playlists",
    "get_playlist",
    "set_media_progress",
    "delete_media_progress",
    "create_bookmark",
    "update_bookmark",
    "delete_bookmark",
    "create_collection",
    "update_collection",
    "add_books_to_collection",
    "remove_books_from_collection",
    "delete_collection",
    "create_playlist",
    "update_playlist",
    "add_items_to_playlist",
    "remove_items_from_playlist",
    "delete_playlist",
];
