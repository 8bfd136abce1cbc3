//! The MP3 itself, and the page that starts its download.

use std::ops::Range;
use std::rc::Rc;

use askama::Template;
use futures_util::{StreamExt, TryStreamExt};
use headers::{AcceptRanges, ContentLength, ContentRange, HeaderMapExt};
use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, ETAG, HeaderValue, IF_RANGE, RANGE};
use http::request::Parts;
use http::{Method, Response, StatusCode};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::shared::clock_time;
use crate::abs::Client;
use crate::error::Result;
use crate::narration::{FinishedAudiobook, Job, Narrator};
use crate::outbound::header_text;
use crate::ports::{Body, Store, TransportError};
use crate::web::page;
use crate::web::reply::{self, with_header};

#[derive(Template)]
#[template(path = "download.html")]
struct Download {
    job: Job,
    book: FinishedAudiobook,
    duration: String,
    size: String,
}

pub(super) async fn page(narrator: &Narrator, abs: &Client, id: &str) -> Result<Response<Body>> {
    let (job, book) = narrator.visible_audiobook(abs, id).await?;
    let duration = clock_time(job.milliseconds());
    let size = file_size(book.file(&job).length());
    Ok(page::show(
        StatusCode::OK,
        &Download {
            job,
            book,
            duration,
            size,
        },
    ))
}

/// Formats a size as `4.5 KB` or `120 MB`, with a decimal only below ten.
fn file_size(bytes: u64) -> String {
    let (unit, name) = match bytes {
        ..999_500 => (1_000, "KB"),
        999_500..999_500_000 => (1_000_000, "MB"),
        _ => (1_000_000_000, "GB"),
    };
    let rounded = |unit: u64| bytes.saturating_add(unit / 2) / unit;
    match rounded(unit / 10) {
        tenths @ ..100 => format!("{}.{} {name}", tenths / 10, tenths % 10),
        _ => format!("{} {name}", rounded(unit)),
    }
}

pub(super) async fn file(
    narrator: &Narrator,
    abs: &Client,
    store: &Rc<dyn Store>,
    head: &Parts,
    id: &str,
) -> Result<Response<Body>> {
    let (job, book) = narrator.visible_audiobook(abs, id).await?;
    let file = book.file(&job);
    let length = file.length();
    let tag = format!("\"{}-{length}\"", job.id);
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
                return Ok(response);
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
    let name = book.file_name();
    let name = utf8_percent_encode(&name, NON_ALPHANUMERIC);
    let disposition = format!("attachment; filename*=UTF-8''{name}");
    let response = with_header(
        with_header(response, CONTENT_DISPOSITION, &disposition),
        ETAG,
        &tag,
    );
    if head.method == Method::HEAD {
        return Ok(response);
    }
    let chunks = file
        .read(store, range)
        .map_err(|_| TransportError::Interrupted);
    Ok(response.map(|_| Body::Stream(chunks.boxed_local())))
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
    fn a_size_is_shown_in_the_unit_that_fits_it() {
        assert_eq!(
            [4_500, 9_960, 999_499, 999_500, 120_400_000, 2_340_000_000].map(file_size),
            ["4.5 KB", "10 KB", "999 KB", "1.0 MB", "120 MB", "2.3 GB"]
        );
    }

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
