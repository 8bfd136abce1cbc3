//! Audio files in Audiobookshelf, MP4 and MP3, and a transcription provider's reply.
//!
//! The input is a line with the start of the stretch, a line with the reply, and then the file.

use std::rc::Rc;

use audiobookshelf_mcp::abs::{Client, Id, lenient};
use audiobookshelf_mcp::auth::ApiKey;
use audiobookshelf_mcp::testing::TestPorts;
use audiobookshelf_mcp::transcription::{Recording, Transcriber};
use futures_executor::block_on;
use http::Response;

use crate::world::{config_with, first_line};

const BOOK: &str =
    r#"{"id": "a", "media": {"tracks": [{"ino": "1", "codec": "mp3", "duration": 900}]}}"#;

pub(crate) fn check(input: &[u8]) {
    let (start, rest) = first_line(input);
    let start = f64::from(String::from_utf8_lossy(start).parse::<u16>().unwrap_or(0)) / 10.0;
    let (reply, file) = first_line(rest);
    let (reply, file) = (reply.to_vec(), file.to_vec());
    let test = TestPorts::new(move |request| {
        let Some(range) = request.headers().get("range") else {
            return Ok(Response::new(reply.clone().into()));
        };
        let (first, last) = range.to_str().unwrap()["bytes=".len()..]
            .split_once('-')
            .unwrap();
        let (first, last): (usize, usize) = (first.parse().unwrap(), last.parse().unwrap());
        assert!(first <= last && (first == 0 || last < file.len()));
        let part = file[first..file.len().min(last + 1)].to_vec();
        let last = (first + part.len()).saturating_sub(1);
        let range = format!("bytes {first}-{last}/{}", file.len());
        let response = Response::builder()
            .status(206)
            .header("content-range", range);
        Ok(response.body(part.into()).unwrap())
    });
    let settings = [
        ("TRANSCRIPTION_URL", "https://words.example"),
        ("TRANSCRIPTION_MODEL", "a"),
    ];
    let config = config_with(&settings).unwrap();
    let key = Rc::new(ApiKey(config.api_key.unwrap()));
    let transcriber = Transcriber {
        abs: &Client::new(test.ports.clone(), config.upstream.unwrap(), key),
        ports: &test.ports,
        settings: &config.transcription.unwrap(),
        user: &Id::default(),
        report_progress: &|_, _, _| (),
    };
    let recording = Recording::of_book(&lenient::parse(BOOK).unwrap()).unwrap();

    // The second stretch has to be joined to the first.
    for limit in [start + 1.0, start + 200.0] {
        let Ok(transcript) = block_on(transcriber.transcribe(&recording, start..limit, limit))
        else {
            continue;
        };
        assert!(
            transcript
                .words()
                .all(|(time, _)| (start..=limit).contains(&time))
        );
        assert!(
            transcript
                .segments
                .is_sorted_by_key(|segment| segment.start)
        );
    }
}
