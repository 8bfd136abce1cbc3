//! Cached bytes of any length. A cache is not written durably, and its parts are written one by
//! one, so a checksum shows whether what is read back is whole.

use jiff::Timestamp;

use crate::ports::{Key, MAX_VALUE_BYTES, Store, StoreError};

impl dyn Store {
    /// Stores `bytes` in place of what `key` held, in values of which only the last is short.
    pub async fn put_cached(
        &self,
        key: &Key,
        mut bytes: Vec<u8>,
        expires: Timestamp,
    ) -> Result<(), StoreError> {
        bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
        for part in 0..=bytes.len() / MAX_VALUE_BYTES {
            let rest = &bytes[part * MAX_VALUE_BYTES..];
            let (key, value) = (
                part_key(key, part),
                &rest[..rest.len().min(MAX_VALUE_BYTES)],
            );
            if self.insert(&key, value, Some(expires)).await?.is_none()
                && let Some(old) = self.get(&key).await?
            {
                self.replace(&key, &old.revision, value, Some(expires))
                    .await?;
            }
        }
        Ok(())
    }

    /// Returns `None` if the bytes are absent, damaged, or being replaced.
    pub async fn get_cached(&self, key: &Key) -> Result<Option<Vec<u8>>, StoreError> {
        let (mut bytes, mut parts) = (Vec::new(), 0);
        while bytes.len() == parts * MAX_VALUE_BYTES {
            let Some(entry) = self.get(&part_key(key, parts)).await? else {
                return Ok(None);
            };
            match parts {
                0 => bytes = entry.value,
                _ => bytes.extend(entry.value),
            }
            parts += 1;
        }
        let Some((content, checksum)) = bytes.split_last_chunk() else {
            return Ok(None);
        };
        let is_whole = crc32fast::hash(content) == u32::from_be_bytes(*checksum);
        bytes.truncate(content.len());
        Ok(is_whole.then_some(bytes))
    }
}

fn part_key(key: &Key, part: usize) -> Key {
    Key::new(&key.partition, format!("{}-{part}", key.name))
}

#[cfg(test)]
mod tests {
    use futures_executor::block_on;

    use super::*;
    use crate::testing::TestPorts;

    #[test]
    fn bytes_of_any_length_replace_longer_and_shorter_ones() {
        let store = TestPorts::new(|_| unreachable!()).ports.store;
        let key = Key::in_cache("test", "bytes");
        let full = MAX_VALUE_BYTES;
        for length in [1, 2 * full, full - 4, full - 2, 0, full] {
            let bytes = vec![length as u8; length];
            block_on(store.put_cached(&key, bytes.clone(), Timestamp::MAX)).unwrap();
            assert!(block_on(store.get_cached(&key)).unwrap() == Some(bytes));
        }
    }

    #[test]
    fn what_a_power_cut_leaves_reads_as_absent() {
        let store = TestPorts::new(|_| unreachable!()).ports.store;
        let (key, stored) = (Key::in_cache("test", "a"), Key::in_cache("test", "a-0"));
        let damages: [fn(&mut Vec<u8>); 3] = [Vec::clear, |v| v.truncate(6), |v| v.fill(0)];
        for damage in damages {
            block_on(store.put_cached(&key, b"some bytes".into(), Timestamp::MAX)).unwrap();
            let mut value = block_on(store.take(&stored)).unwrap().unwrap();
            damage(&mut value);
            block_on(store.insert(&stored, &value, None)).unwrap();
            assert_eq!(block_on(store.get_cached(&key)), Ok(None));
        }
    }
}
