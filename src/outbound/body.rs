//! Reads an HTTP message's headers, and its body within a size limit.

use futures_util::stream::{self, StreamExt};
use http::HeaderMap;
use http::header::{AsHeaderName, CONTENT_LENGTH};

use crate::ports::{Body, Chunks, TransportError};

#[derive(Debug, PartialEq)]
pub enum BodyError {
    TooLarge,
    Transport(TransportError),
}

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

/// Returns the first header of this name, if its value is text.
pub fn header_text(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

pub fn declared_length(headers: &HeaderMap) -> Option<u64> {
    header_text(headers, CONTENT_LENGTH)?.parse().ok()
}
