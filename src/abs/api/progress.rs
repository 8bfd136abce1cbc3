//! Listening progress.
