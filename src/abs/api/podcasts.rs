//! Podcast episodes.
