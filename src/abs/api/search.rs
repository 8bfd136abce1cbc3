//! Search within a library.
