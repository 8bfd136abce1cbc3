//! The Audiobookshelf client: requests, shared reads, records and errors.

pub mod api;
mod client;
mod cover;
mod diagnosis;
mod files;
mod footprint;
mod id;
mod items;
pub mod lenient;
mod links;
mod listening;
mod reads;
pub mod records;
mod revalidate;
mod route;
mod session;
mod show_sizes;
mod surrogates;
mod write_barrier;

pub use self::client::Client;
pub use self::cover::Image;
pub use self::files::Upload;
pub use self::id::Id;
pub use self::links::redact_links;
pub use self::reads::PARALLEL_REQUESTS;
pub use self::route::Route;
pub use self::session::{Person, Session, Sessions};
pub use self::show_sizes::ShowSizes;
pub use self::write_barrier::WriteBarrier;

#[cfg(test)]
mod tests;
