//! The store in a directory that several processes share. WASI has no file locks, so every change
//! is one `rename` or `unlink` of a name that only one contender can find.
//!
//! ```text
//! <partition>/<name>.<revision>           a value, never changed once written
//! <partition>/<name>/<revision>.<expiry>  the head: an empty file that says which value is current
//! ```
//!
//! To insert is to rename a prepared directory to `<name>`, which fails if that holds a head. To
//! replace is to rename the head, and to take is to unlink it. A crash leaves at most files that
//! no head names, and the sweep removes those.

mod files;
mod head;
mod io_errors;
mod store;
mod sweep;

pub use self::store::DirectoryStore;
