//! The MP3 itself.

use std::ops::Range;

use futures_util::{StreamExt, TryStreamExt};
use headers::{AcceptRanges, ContentLength, ContentRange, HeaderMapExt};
use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, ETAG, HeaderValue, IF_RANGE, RANGE};
use http::{Method, Response, StatusCode};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::context::PageContext;
use crate::error::{Code, Result};
use crate::narration::AudioFile;
use crate::outbound::header_text;
use crate::ports::{Body, TransportError};
use crate::web::page::{self, Notice};
use crate::web::reply::{self, with_header};

/// Serves the finished audiobook, or with `?chapter=N` one chapter as soon as that is spoken.
pub(super) async fn file(cx: &PageContext<'_>, id: &str) -> Result<Response<Body>> {
    let outcome = match cx.chapter() {
        Some(position) => chapter(cx, id, position).await,
        None => whole(cx, id).await,
    };
    match outcome {
        Err(error) if error.code == Code::Conflict => {
            let notice = Notice {
                title: "This audio is unfinished",
                text: "The audiobook's page says how far it is, or why it stopped.",
                link: Some(("Go to the audiobook", "listen")),
            };
            Ok(page::show(StatusCode::CONFLICT, &notice))
        }
        outcome => outcome,
    }
}

async fn chapter(cx: &PageContext<'_>, id: &str, position: usize) -> Result<Response<Body>> {
    let (job, _) = cx.audiobook(id).await?;
    let audiobooks = cx.narrator.audiobooks();
    let file = audiobooks.chapter_file(&job, position).await?;
    Ok(serve(cx, &file, &format!("{}-{position}", job.id)))
}

async fn whole(cx: &PageContext<'_>, id: &str) -> Result<Response<Body>> {
    let (job, book) = cx.narrator.visible_audiobook(&cx.abs, id).await?;
    let name = book.file_name();
    let name = utf8_percent_encode(&name, NON_ALPHANUMERIC);
    let disposition = format!("attachment; filename*=UTF-8''{name}");
    let response = serve(cx, &book.file(&job), &job.id);
    Ok(with_header(response, CONTENT_DISPOSITION, &disposition))
}

/// Answers with the file or a range of it. `identity` tells it from every other file.
fn serve(cx: &PageContext, file: &AudioFile, identity: &str) -> Response<Body> {
    let (head, length) = (&cx.head, file.length());
    let tag = format!("\"{identity}-{length}\"");
    let is_current = head.headers.get(IF_RANGE).is_none_or(|known| *known == tag);
    let asked = header_text(&head.headers, RANGE).filter(|_| is_current);
    let requested = asked.and_then(|asked| byte_range(asked, length));
    let mut response = match requested.clone() {
        None => reply::empty(StatusCode::OK),
        Some(range) => {
            let is_inside = !range.is_empty();
            let Some(Ok(content_range)) = is_inside.then(|| ContentRange::bytes(range, length))
            else {
                let mut response = reply::empty(StatusCode::RANGE_NOT_SATISFIABLE);
                response
                    .headers_mut()
                    .typed_insert(ContentRange::unsatisfied_bytes(length));
                return response;
            };
            let mut response = reply::empty(StatusCode::PARTIAL_CONTENT);
            response.headers_mut().typed_insert(content_range);
            response
        }
    };
    let range = requested.unwrap_or(0..length);
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("audio/mpeg"));
    headers.typed_insert(ContentLength(range.end - range.start));
    headers.typed_insert(AcceptRanges::bytes());
    let response = with_header(response, ETAG, &tag);
    if head.method == Method::HEAD {
        return response;
    }
    let chunks = file
        .read(&cx.auth.ports.store, range)
        .map_err(|_| TransportError::Interrupted);
    response.map(|_| Body::Stream(chunks.boxed_local()))
}

/// Parses a `Range` header. The range is empty if it lies past the end. Anything but one range of
/// bytes gives `None`, since a server may ignore it. `headers::Range` is not used because it drops
/// a suffix that is longer than the file, for which RFC 9110 selects the whole file.
pub fn byte_range(header: &str, length: u64) -> Option<Range<u64>> {
    let (unit, range) = header.split_once('=')?;
    let (first, last) = range
        .trim()
        .split_once('-')
        .filter(|_| unit.eq_ignore_ascii_case("bytes"))?;
    if first.is_empty() {
        return Some(length.saturating_sub(last.parse().ok()?)..length);
    }
    let first: u64 = first.parse().ok()?;
    let last = if last.is_empty() {
        u64::MAX
    } else {
        last.parse().ok()?
    };
    (first <= last).then(|| first..last.saturating_add(1).min(length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_one_range_is_read_and_the_rest_ignored() {
        let ranges = [
            ("0-0", 0..1),
            ("5-", 5..10),
            ("-3", 7..10),
            ("-30", 0..10),
            ("8-18446744073709551615", 8..10),
        ];
        for (typed, range) in ranges {
            assert_eq!(byte_range(&format!("bytes={typed}"), 10), Some(range));
        }
        for past_the_end in ["bytes=10-", "bytes=12-15", "bytes=-0"] {
            assert!(byte_range(past_the_end, 10).unwrap().is_empty());
        }
        for ignored in [
            "bytes=5-2",
            "bytes=0-1,4-5",
            "items=0-1",
            "bytes=-",
            "bytes",
        ] {
            assert_eq!(byte_range(ignored, 10), None);
        }
    }
}
