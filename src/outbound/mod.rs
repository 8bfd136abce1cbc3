//! Outbound HTTP: deadlines and size limits, gzip, untrusted addresses and the memory budget.

mod body;
mod exchange;
mod gzip;
mod memory_budget;
mod multipart;
pub mod openai;
#[cfg(test)]
mod tests;
pub mod untrusted;

pub use self::body::{BodyError, declared_length, header_text};
pub use self::exchange::{
    BodyFilter, Failure, Kind, OUR_USER_AGENT, Reply, exchange, filtered_exchange, retry_after,
};
pub use self::gzip::GzipClient;
pub use self::memory_budget::{CopySize, MemoryBudget, Permit, for_one_call};
pub use self::multipart::Multipart;
