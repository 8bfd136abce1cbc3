use futures_executor::block_on;
use http::header::AUTHORIZATION;
use http::{Request, Response};
use serde_json::json;

use super::*;
use crate::ports::{Body, TransportError};
use crate::testing::TestPorts;

const WORKING: [(&str, &str); 11] = [
    ("AUDIOBOOKSHELF_URL", "http://abs.test"),
    ("AUDIOBOOKSHELF_API_KEY", "uploader"),
    ("SPEECH_PROVIDERS", "box"),
    ("SPEECH_BOX_URL", "http://speech.test"),
    ("SPEECH_BOX_API_KEY", "speech-key"),
    ("SPEECH_BOX_MODELS", "tts-1"),
    ("SPEECH_BOX_VOICES", "amy"),
    ("NARRATION_LIBRARY", "books"),
    ("TRANSCRIPTION_URL", "http://speech.test"),
    ("TRANSCRIPTION_MODEL", "whisper-1"),
    ("TRANSCRIPTION_API_KEY", "speech-key"),
];
const BASE_URL: (&str, &str) = ("BASE_URL", "https://mcp.test");
const AUTH_SECRET: (&str, &str) = ("AUTH_SECRET", "0123456789abcdef0123456789abcdef");

fn answer(request: Request<Body>) -> Result<Response<Body>, TransportError> {
    let has_key = |key: &str| request.headers()[AUTHORIZATION] == format!("Bearer {key}");
    let refusal = |status| {
        Ok(Response::builder()
            .status(status)
            .body(Body::empty())
            .unwrap())
    };
    let body = match (request.uri().host().unwrap(), request.uri().path()) {
        ("abs.test", "/status") => {
            json!({"app": "audiobookshelf", "serverVersion": "2.36.0", "authMethods": ["local"]})
        }
        ("abs.test", "/api/me") => {
            json!({"id": "u", "username": "ann", "isActive": true, "permissions": {"upload": has_key("uploader")}})
        }
        ("abs.test", "/api/libraries") => json!({"libraries": [
            {"id": "l", "name": "Books", "mediaType": "book", "folders": [{"id": "f", "fullPath": "/books"}]}
        ]}),
        ("speech.test", _) if !has_key("speech-key") => return refusal(401),
        ("speech.test", "/v1/audio/speech") => {
            // This is an MP3 frame of silence, at 128 kbit/s and 44.1 kHz.
            let frame = [&[0xff, 0xfb, 0x90, 0][..], &[0; 413]].concat();
            return Ok(Response::new(frame.repeat(20).into()));
        }
        ("speech.test", "/v1/audio/transcriptions") => json!({"segments": []}),
        ("speech.test", _) => return refusal(404),
        _ => return Err(TransportError::Unreachable),
    };
    Ok(Response::new(body.to_string().into()))
}

fn report(changes: &[(&str, &str)]) -> Vec<String> {
    let settings = WORKING.iter().chain(changes);
    let config = Config::from_vars(settings.map(|&(name, value)| (name.into(), value.into())));
    let server = config.and_then(|config| Server::new(config, TestPorts::new(answer).ports));
    let mut lines = Vec::new();
    block_on(run(server.map(Rc::new), &mut |finding| {
        lines.push(finding.to_string())
    }));
    lines
}

#[test]
fn everything_that_is_configured_gets_a_line() {
    assert_eq!(
        report(&[BASE_URL, AUTH_SECRET])[1..],
        [
            "ok  Audiobookshelf: version 2.36.0 at http://abs.test/",
            r#"ok  API key: acts as "ann", who sees 1 library"#,
            r#"ok  Sign-in: apps connect to https://mcp.test/api/mcp, and Audiobookshelf offers the methods ["local"]"#,
            r#"ok  Speech provider box: speaks with the model "tts-1" and the voice "amy""#,
            r#"ok  Narration library: audiobooks go into "/books""#,
            r#"ok  Transcription: takes M4A audio with the model "whisper-1", for up to 120 minutes a day for each user"#,
            "ok  State: can be written",
        ]
    );
}

#[test]
fn each_fault_gets_one_line_that_names_what_to_change() {
    for (changes, advice) in [
        (&[("ELICITATION", "maybe")][..], "ELICITATION"),
        (
            &[("AUDIOBOOKSHELF_URL", "http://down.test")],
            "AUDIOBOOKSHELF_URL",
        ),
        (
            &[("AUDIOBOOKSHELF_API_KEY", "listener")],
            "upload permission",
        ),
        (&[BASE_URL], "AUTH_SECRET"),
        (&[("NARRATION_LIBRARY", "Boks")], "NARRATION_LIBRARY"),
        (&[("SPEECH_PROVIDERS", "")], "SPEECH_PROVIDERS"),
        (
            &[
                ("SPEECH_BOX_URL", "http://down.test"),
                ("SPEECH_BOX_VOICES", ""),
            ],
            "SPEECH_BOX_URL",
        ),
        (
            &[("SPEECH_BOX_URL", "http://speech.test/v2")],
            "SPEECH_BOX_URL",
        ),
        (&[("SPEECH_BOX_API_KEY", "revoked")], "SPEECH_BOX_API_KEY"),
        (
            &[("TRANSCRIPTION_URL", "http://down.test")],
            "TRANSCRIPTION_URL",
        ),
        (
            &[("TRANSCRIPTION_API_KEY", "revoked")],
            "TRANSCRIPTION_API_KEY",
        ),
    ] {
        let mut lines = report(changes);
        lines.retain(|line| line.starts_with("FIX "));
        assert!(
            matches!(&lines[..], [line] if line.contains(advice)),
            "{changes:?}: {lines:?}"
        );
    }
}

#[test]
fn a_library_that_no_key_can_look_up_is_reported_as_not_tested() {
    let lines = report(&[BASE_URL, AUTH_SECRET, ("AUDIOBOOKSHELF_API_KEY", "")]);
    assert!(
        lines
            .iter()
            .any(|line| line.starts_with("--  Narration library")),
        "{lines:?}"
    );
    assert!(
        !lines.iter().any(|line| line.starts_with("FIX")),
        "{lines:?}"
    );
}
