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
