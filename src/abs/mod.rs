//! The Audiobookshelf client: the only code that knows its routes, records and quirks.

pub mod api;
mod client;
mod conditional;
mod diagnosis;
mod id;
pub mod lenient;
mod links;
mod list_budget;
mod list_stream;
mod page;
mod page_fingerprint;
pub mod records;
mod redactor;
mod reply_cache;
mod route;
mod show_sizes;
mod surrogates;
mod write_barrier;
mod write_lock;

pub use self::api::PARALLEL_REQUESTS;
pub use self::api::covers::Image;
pub use self::client::Client;
pub use self::conditional::Fingerprinted;
pub use self::id::Id;
pub use self::links::redact_links;
pub use self::page::Page;
pub use self::page_fingerprint::PageFingerprint;
pub use self::reply_cache::erase_copies;
pub use self::show_sizes::ShowSizes;
pub use self::write_barrier::WriteBarrier;
pub use self::write_lock::WriteLock;

#[cfg(test)]
mod tests;
