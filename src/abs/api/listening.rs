//! Listening sessions and statistics.
