//! Bytes of any length, as chunks in the store.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use futures_util::stream;
use futures_util::stream::{LocalBoxStream, StreamExt};
use serde::{Deserialize, Serialize};

use crate::ports::{Key, MAX_VALUE_BYTES, Store, StoreError};

const PREFIX: &str = "blob-";
const CHUNK_BYTES: u64 = MAX_VALUE_BYTES as u64;

/// A handle to a blob within its partition. A blob never changes, and only a complete one has a handle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blob {
    id: String,
    pub length: u64,
}

impl Blob {
    fn key(&self, partition: &str, chunk: u64) -> Key {
        Key::new(partition, format!("{PREFIX}{}-{chunk}", self.id))
    }

    fn keys(&self, partition: &str) -> impl Iterator<Item = Key> {
        (0..self.length.div_ceil(CHUNK_BYTES)).map(move |chunk| self.key(partition, chunk))
    }
}

impl dyn Store {
    /// Stores `bytes` under `id`, which must not be in use.
    pub async fn put_blob(
        &self,
        partition: &str,
        id: String,
        bytes: &[u8],
    ) -> Result<Blob, StoreError> {
        let length = bytes.len() as u64;
        let blob = Blob { id, length };
        for (index, chunk) in (0..).zip(bytes.chunks(MAX_VALUE_BYTES)) {
            self.insert(&blob.key(partition, index), chunk, None)
                .await?;
        }
        Ok(blob)
    }

    /// Streams `range` of a blob, with one chunk in memory at a time.
    pub fn read_blob(
        self: Rc<Self>,
        partition: &str,
        blob: &Blob,
        range: Range<u64>,
    ) -> LocalBoxStream<'static, Result<Bytes, StoreError>> {
        let (partition, blob) = (partition.to_owned(), blob.clone());
        let chunks = range.start / CHUNK_BYTES..range.end.div_ceil(CHUNK_BYTES);
        let read = move |index| {
            let (store, key) = (self.clone(), blob.key(&partition, index));
            let offset = index * CHUNK_BYTES;
            let start = range.start.saturating_sub(offset) as usize;
            let end = (range.end - offset).min(CHUNK_BYTES) as usize;
            async move {
                match store.get(&key).await? {
                    Some(entry) if entry.value.len() >= end => {
                        Ok(Bytes::from(entry.value).slice(start..end))
                    }
                    _ => Err(StoreError::Failed("part of a file is missing".into())),
                }
            }
        };
        stream::iter(chunks).then(read).boxed_local()
    }

    pub async fn remove_blob(&self, partition: &str, blob: &Blob) -> Result<(), StoreError> {
        for key in blob.keys(partition) {
            self.take(&key).await?;
        }
        Ok(())
    }

    /// Removes up to `limit` chunks, orphaned ones included, and returns true if it found any.
    pub async fn remove_chunks(&self, partition: &str, limit: usize) -> Result<bool, StoreError> {
        let names = self.list(partition, PREFIX, "", limit).await?;
        for name in &names {
            self.take(&Key::new(partition, name)).await?;
        }
        Ok(!names.is_empty())
    }

    /// Removes the partition's chunks that belong to no blob in `kept`. Interrupted writes leave those.
    pub async fn keep_only_blobs(
        &self,
        partition: &str,
        kept: impl Iterator<Item = &Blob>,
    ) -> Result<(), StoreError> {
        let kept: BTreeSet<_> = kept.flat_map(|blob| blob.keys(partition)).collect();
        for key in self.keys(partition, PREFIX).await? {
            if !kept.contains(&key) {
                self.take(&key).await?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use futures_executor::block_on;
    use futures_util::TryStreamExt;

    use super::*;
    use crate::testing::TestPorts;

    #[test]
    fn any_range_reads_back_across_chunks_until_the_blob_is_cleared() {
        let store = TestPorts::new(|_| unreachable!()).ports.store;
        let bytes: Vec<u8> = (0..251).cycle().take(MAX_VALUE_BYTES * 2 + 7).collect();
        let blob = block_on(store.put_blob("p", "a".into(), &bytes)).unwrap();
        let read = |range| {
            let chunks = store.clone().read_blob("p", &blob, range);
            block_on(chunks.map_ok(Vec::from).try_concat())
        };
        let edge = CHUNK_BYTES;
        for range in [0..blob.length, 5..6, edge - 1..edge + 1, edge..edge * 2] {
            let expected = &bytes[range.start as usize..range.end as usize];
            assert!(read(range).unwrap() == expected);
        }
        block_on(store.remove_blob("p", &blob)).unwrap();
        assert!(read(0..1).is_err());
    }
}
