//! Resolves what someone typed to things in a library. Every tool resolves names with [`names`],
//! and titles with [`books`].

pub(super) mod books;
pub(super) mod names;
