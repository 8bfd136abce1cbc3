//! Parts of audio files. This route opens no playback session, and so leaves no trace in statistics.

use std::ops::Range;

use headers::{ContentRange, HeaderMapExt};
use http::StatusCode;

use crate::abs::client::Client;
use crate::abs::diagnosis::is_web_page;
use crate::abs::id::Id;
use crate::abs::route::Route;
use crate::error::{Code, Error, Result};
use crate::outbound::Kind;

pub struct FilePart {
    pub bytes: Vec<u8>,
    pub file_length: u64,
}

impl Client {
    /// Reads `range` of one of an item's files, up to the file's end. The range must not be empty.
    pub async fn file_part(&self, item: &Id, file: &Id, range: Range<u64>) -> Result<FilePart> {
        let mut route = Route::get(format!("/api/items/{item}/file/{file}"))
            .about("audio file of library item", item);
        route.kind = Kind::Transfer;
        route.range = Some(range.clone());
        let reply = self.read_reply(&route).await?;
        let is_partial = reply.head.status == StatusCode::PARTIAL_CONTENT;
        if is_web_page(&reply) || is_partial && reply.body.is_err() {
            return Err(self.diagnosis(&route).unexpected(&reply));
        }
        let sent = reply.head.headers.typed_get::<ContentRange>();
        let sent = sent.and_then(|sent| sent.bytes_range().zip(sent.bytes_len()));
        match (sent, reply.body) {
            (Some(((start, _), file_length)), Ok(bytes))
                if start == range.start
                    && start + bytes.len() as u64 == range.end.min(file_length) =>
            {
                Ok(FilePart { bytes, file_length })
            }
            _ => Err(Error::new(
                Code::UnexpectedResponse,
                "The answer was not the part of the audio file that was asked for. A proxy in \
                 front of Audiobookshelf must pass on the Range header.",
            )),
        }
    }
}
