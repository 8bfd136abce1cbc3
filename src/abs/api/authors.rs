//! Authors and narrators.
