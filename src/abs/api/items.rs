//! Library items and their covers.
