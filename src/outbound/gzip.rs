//! Asks every server for gzip, and decodes it as the body is read. Size limits and the memory
//! budget are applied above this, and so count decoded bytes.

use std::io::Write;
use std::mem;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::{Buf, Bytes};
use flate2::write::MultiGzDecoder;
use futures_util::stream::{self, LocalBoxStream};
use futures_util::{StreamExt, TryStreamExt, future};
use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_LENGTH};
use http::{HeaderMap, HeaderValue, Request, Response};

use crate::ports::{Body, HttpClient, TransportError};

const MAX_NAME_CHARS: usize = 30;

type Chunks = LocalBoxStream<'static, Result<Bytes, TransportError>>;

pub struct GzipClient(pub Rc<dyn HttpClient>);

#[async_trait(?Send)]
impl HttpClient for GzipClient {
    async fn send(&self, mut request: Request<Body>) -> Result<Response<Body>, TransportError> {
        let gzip = HeaderValue::from_static("gzip");
        request.headers_mut().insert(ACCEPT_ENCODING, gzip);
        let (mut head, body) = self.0.send(request).await?.into_parts();
        let encodings = encodings(&head.headers);
        if encodings.is_empty() {
            return Ok(Response::from_parts(head, body));
        }
        head.headers.remove(CONTENT_ENCODING);
        head.headers.remove(CONTENT_LENGTH);
        // A 304 or a redirect can name an encoding and have no body.
        let has_bytes = |chunk: &Bytes| future::ready(!chunk.is_empty());
        let chunks = body.into_stream().try_filter(has_bytes).boxed_local();
        let chunks = if matches!(&*encodings, "gzip" | "x-gzip") {
            decode(chunks)
        } else {
            // The error is the body's, because the status still says whether a write was made.
            let error = TransportError::UnsupportedEncoding(encodings);
            chunks.map(move |_| Err(error.clone())).boxed_local()
        };
        Ok(Response::from_parts(head, Body::Stream(chunks)))
    }
}

/// Returns the content encodings of a reply, in a form that is safe to quote.
fn encodings(headers: &HeaderMap) -> String {
    let values = headers.get_all(CONTENT_ENCODING).into_iter();
    let values = Vec::from_iter(values.map(HeaderValue::as_bytes)).join(&b',');
    let values = String::from_utf8_lossy(&values).to_ascii_lowercase();
    let names = values.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let mut names =
        Vec::from_iter(names.filter(|name| !matches!(*name, "" | "identity"))).join(",");
    names.truncate(MAX_NAME_CHARS);
    names
}

fn decode(input: Chunks) -> Chunks {
    let decoder = Decoder {
        input: input.fuse().boxed_local(),
        unread: Bytes::new(),
        gzip: None,
    };
    let next = async |mut decoder: Decoder| Ok(decoder.next().await?.map(|chunk| (chunk, decoder)));
    stream::try_unfold(decoder, next).boxed_local()
}

struct Decoder {
    input: Chunks,
    unread: Bytes,
    /// The decoder exists from the first byte of input to the last.
    gzip: Option<MultiGzDecoder<Vec<u8>>>,
}

impl Decoder {
    /// One `write` decodes a few tens of kilobytes at most, however well the input is compressed.
    async fn next(&mut self) -> Result<Option<Bytes>, TransportError> {
        if self.unread.is_empty() {
            let Some(chunk) = self.input.try_next().await? else {
                let rest = self.gzip.take().map(MultiGzDecoder::finish).transpose();
                return Ok(rest
                    .map_err(|_| TransportError::InvalidGzip)?
                    .map(Bytes::from));
            };
            self.unread = chunk;
        }
        let gzip = self
            .gzip
            .get_or_insert_with(|| MultiGzDecoder::new(Vec::new()));
        match gzip.write(&self.unread) {
            Ok(0) | Err(_) => return Err(TransportError::InvalidGzip),
            Ok(read) => self.unread.advance(read),
        }
        Ok(Some(mem::take(gzip.get_mut()).into()))
    }
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::write::GzEncoder;
    use futures_executor::block_on;

    use super::*;
    use crate::outbound::body::BodyError;
    use crate::testing::ScriptedHttp;

    fn gzipped(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    fn receive(encoding: &'static str, body: &[u8], chunk_bytes: usize) -> Response<Body> {
        let (length, chunks) = (body.len(), body.chunks(chunk_bytes));
        let chunks = Vec::from_iter(chunks.map(|chunk| Ok(Bytes::copy_from_slice(chunk))));
        let client = GzipClient(Rc::new(ScriptedHttp(move |request: Request<Body>| {
            assert_eq!(request.headers()[ACCEPT_ENCODING], "gzip");
            let response = Response::builder().header(CONTENT_ENCODING, encoding);
            let body = Body::Stream(stream::iter(chunks.clone()).boxed_local());
            Ok(response.header(CONTENT_LENGTH, length).body(body).unwrap())
        })));
        block_on(client.send(Request::new(Body::empty()))).unwrap()
    }

    fn read(response: Response<Body>, limit: usize) -> Result<Vec<u8>, BodyError> {
        let (head, body) = response.into_parts();
        block_on(body.collect(&head.headers, limit))
    }

    #[test]
    fn gzip_is_decoded_however_it_is_named_and_cut() {
        let two_members = [gzipped(b"Caf"), gzipped("é".as_bytes())].concat();
        for encoding in ["gzip", " GZIP", "x-gzip", "identity, gzip"] {
            for chunk_bytes in [1, 7, 1000] {
                let response = receive(encoding, &two_members, chunk_bytes);
                assert_eq!(read(response, 5), Ok("Café".into()), "{encoding}");
            }
        }
        assert_eq!(
            read(receive("identity", b"plain", 2), 5),
            Ok("plain".into())
        );
    }

    #[test]
    fn the_limit_counts_decoded_bytes_which_come_in_small_pieces() {
        let size = 1 << 20;
        let response = || receive("gzip", &gzipped(&vec![0; size]), size);
        assert_eq!(read(response(), size).map(|bytes| bytes.len()), Ok(size));
        assert_eq!(read(response(), size - 1), Err(BodyError::TooLarge));
        let chunks = response().into_body().into_stream();
        let sizes: Vec<_> = block_on(chunks.map(|chunk| chunk.unwrap().len()).collect());
        assert!(sizes.iter().all(|size| *size <= 128 * 1024), "{sizes:?}");
    }

    #[test]
    fn a_body_that_is_cut_short_damaged_or_not_gzip_is_an_error() {
        let whole = gzipped(b"Some words");
        let mut damaged = whole.clone();
        damaged[whole.len() - 5] ^= 1;
        let cut = (1..whole.len()).map(|length| &whole[..length]);
        for body in cut.chain([&damaged[..], b"Some plain words"]) {
            let error = BodyError::Transport(TransportError::InvalidGzip);
            assert_eq!(read(receive("gzip", body, 4), 99), Err(error), "{body:?}");
        }
    }

    #[test]
    fn another_encoding_is_named_unless_there_is_no_body() {
        for (encoding, name) in [("Br", "br"), ("gzip, zstd", "gzip,zstd")] {
            let error = TransportError::UnsupportedEncoding(name.into());
            assert_eq!(
                read(receive(encoding, b"x", 1), 9),
                Err(BodyError::Transport(error))
            );
        }
        for encoding in ["gzip", "br"] {
            assert_eq!(read(receive(encoding, b"", 1), 9), Ok(Vec::new()));
        }
    }
}
