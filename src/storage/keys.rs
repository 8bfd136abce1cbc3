//! Checks on the keys and ids that name stored values.

use crate::ports::{Key, StoreError};

impl Key {
    /// Refuses a key that could leave a directory, or collide where letter case is ignored.
    pub fn check(&self) -> Result<(), StoreError> {
        let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
        let is_valid = |part: &str| (1..=120).contains(&part.len()) && part.bytes().all(is_allowed);
        if is_valid(&self.partition) && is_valid(&self.name) {
            return Ok(());
        }
        Err(StoreError::Failed("a key is not valid".into()))
    }
}

/// True if `text` is shaped like a [`Random::id`](crate::ports::Random::id), in either case.
pub fn is_random_id(text: &str) -> bool {
    hex::decode_to_slice(text, &mut [0; 16]).is_ok()
}
