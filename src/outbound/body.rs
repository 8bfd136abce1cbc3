//! Reads HTTP bodies within a size limit.

use futures_util::stream::{self, StreamExt};
use http::HeaderMap;

use crate::ports::{Body, BodyError, Chunks, declared_length};

impl Body {
    pub fn into_stream(self) -> Chunks {
        match self {
            Self::Full(bytes) => stream::iter([Ok(bytes)]).boxed_local(),
            Self::Stream(chunks) => chunks,
        }
    }

    /// Reads at most `limit` bytes. A larger length declared in `headers` is refused unread.
    pub async fn collect(self, headers: &HeaderMap, limit: usize) -> Result<Vec<u8>, BodyError> {
        let declared = declared_length(headers).unwrap_or(0);
        if declared > limit as u64 {
            return Err(BodyError::TooLarge);
        }
        let mut bytes = Vec::with_capacity(declared as usize);
        let mut chunks = self.into_stream();
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(BodyError::Transport)?;
            let needed = bytes.len() + chunk.len();
            if needed > limit {
                return Err(BodyError::TooLarge);
            }
            // Left to itself, a vector can double to twice the limit.
            if needed > bytes.capacity() {
                bytes.reserve_exact(needed.next_power_of_two().min(limit) - bytes.len());
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    }
}
