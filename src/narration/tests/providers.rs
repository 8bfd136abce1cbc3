//! What real providers do: other formats, other forms of error, and other lists of voices.

use futures_util::{StreamExt, stream};

use super::*;
use crate::ports::TransportError;

impl Fixture {
    /// Speaks two short chapters.
    fn speak_briefly(&self) -> Job {
        let text = text::from_markdown("# A\n\nOne.\n\n# B\n\nTwo.").unwrap();
        let (document, _) = block_on(self.narrator.documents().add(None, &text, None)).unwrap();
        self.finish(&self.create(&document.id).unwrap()).0
    }

    fn formats(&self) -> Vec<Value> {
        let bodies = self.bodies.borrow();
        Vec::from_iter(bodies.iter().map(|body| body["response_format"].clone()))
    }
}

fn wav() -> Response<Body> {
    Response::new(audio::tone(500).into())
}

/// Returns a 200 whose connection breaks before the first byte.
fn broken() -> Response<Body> {
    let chunks = stream::iter([Err(TransportError::Interrupted)]);
    Response::new(Body::Stream(chunks.boxed_local()))
}

#[test]
fn a_provider_that_always_sends_wav_works() {
    let fixture = fixture(&[], |_| Some(wav()));
    let job = fixture.speak_briefly();
    assert_eq!((job.status, fixture.formats().len()), (Status::Ready, 2));
    assert!(
        (3400..4000).contains(&job.milliseconds()),
        "{}",
        job.milliseconds()
    );
}

#[test]
fn a_provider_that_refuses_mp3_is_asked_for_wav_from_then_on() {
    for (status, body) in [
        (
            400,
            r#"{"error":{"message":"response_format must be one of [wav]"}}"#,
        ),
        (500, r#"{"detail":"Cannot convert to mp3: no ffmpeg"}"#),
    ] {
        let fixture = fixture(&[], move |earlier| {
            Some(if earlier == 0 {
                refused(status, body)
            } else {
                wav()
            })
        });
        assert_eq!(fixture.speak_briefly().status, Status::Ready);
        assert_eq!(fixture.formats(), ["mp3", "wav", "wav"]);
    }
}

#[test]
fn a_lasting_fault_fails_on_the_first_reply_with_the_advice_that_fits() {
    let cases = [
        (
            200,
            "",
            "sent no audio, as some do for a voice that they lack. Check the voice",
        ),
        (
            200,
            "OggS....",
            "not MP3 or WAV audio. The operator must check that SPEECH_A_URL",
        ),
        (
            200,
            r#"{"error":"No such speaker"}"#,
            r#""No such speaker". Check the voice"#,
        ),
        (
            400,
            r#"{"error":"No voice en-US-Wavenet-A"}"#,
            "Check the voice",
        ),
        (302, "", "set SPEECH_A_HEADERS"),
        (
            400,
            r#"{"error":"Missing 'input'"}"#,
            r#""Missing 'input'""#,
        ),
        (
            400,
            r#"{"error":{"message":"Model a1 is gone"}}"#,
            "must check SPEECH_A_MODELS",
        ),
        (
            400,
            r#"{"message":"Input is too long for this model"}"#,
            "takes 2,000 characters",
        ),
        (
            404,
            r#"{"detail":"Not Found"}"#,
            "SPEECH_A_URL and SPEECH_A_MODELS",
        ),
        (
            422,
            r#"{"detail":[{"loc":["body","speed"],"msg":"Too high"}]}"#,
            "another speed",
        ),
        (
            500,
            r#"{"error":"Failed","details":"Invalid voice 'ann'"}"#,
            "Check the voice",
        ),
    ];
    for (status, body, advice) in cases {
        let fixture = fixture(&[], move |_| Some(refused(status, body)));
        let failure = fixture.speak_briefly().failure.unwrap();
        assert!(failure.contains(advice), "{failure}");
        assert_eq!(fixture.formats().len(), 1, "{failure}");
    }
}

#[test]
fn a_reply_that_breaks_at_once_is_lasting_only_for_a_voice_that_has_never_worked() {
    for (broken_at, status, requests) in [(0, Status::Failed, 1), (1, Status::Ready, 3)] {
        let fixture = fixture(&[], move |earlier| (earlier == broken_at).then(broken));
        assert_eq!(
            (fixture.speak_briefly().status, fixture.formats().len()),
            (status, requests)
        );
    }
}

#[test]
fn the_operators_headers_are_sent_and_never_quoted() {
    let fixture = fixture(&[("SPEECH_A_HEADERS", "X-Access: proxy-secret-1")], |_| {
        None
    });
    let provider = &fixture.narrator.user.config.narration.providers[0];
    let echo = TestPorts::new(|request| {
        let sent = request.headers()["x-access"].to_str().unwrap();
        Ok(refused(
            400,
            &json!({"error": format!("Bad {sent}")}).to_string(),
        ))
    });
    let speaker = VoiceSettings {
        provider: "a".into(),
        model: "a1".into(),
        voice: "ann".into(),
    };
    let request = SpeechRequest::new(provider, &speaker);
    let error = block_on(speak(&echo.ports, &request, "Hello."))
        .err()
        .unwrap();
    assert!(error.message.contains("Bad [redacted]"), "{error:?}");
}

#[test]
fn voices_are_found_in_a_catalogue_of_models() {
    let fixture = fixture(&[], |_| None);
    let provider = &fixture.narrator.user.config.narration.providers[0];
    let catalogue = json!({"data": [
        {"id": "org/other", "supported_voices": ["zed"]},
        {"id": "org/a1", "supported_voices": ["eve", "ada"]},
    ]});
    let open_router = TestPorts::new(move |request| {
        Ok(match request.uri().path_and_query().unwrap().as_str() {
            "/v1/models?output_modalities=speech" => refused(200, &catalogue.to_string()),
            _ => refused(404, ""),
        })
    });
    let voices = |model| block_on(voices(&open_router.ports, provider, model)).unwrap();
    assert_eq!(
        [voices("org/a1"), voices("a2")],
        [Some(vec!["ada".into(), "eve".into()]), None]
    );
}

#[test]
fn a_refused_address_is_the_cause_of_a_missing_list_of_voices() {
    let fixture = fixture(&[], |_| None);
    let provider = &fixture.narrator.user.config.narration.providers[0];
    let host = TestPorts::new(|_| Err(TransportError::Denied));
    let error = block_on(voices(&host.ports, provider, "a1")).unwrap_err();
    assert!(error.message.contains("SPEECH_A_URL"), "{error:?}");
}

#[test]
fn without_a_list_of_voices_the_model_chooses_or_the_operator_is_told() {
    let unlisted = [("SPEECH_A_VOICES", "")];
    let local_ai = fixture(&unlisted, |_| None);
    assert_eq!(local_ai.speak_briefly().status, Status::Ready);
    assert_eq!(local_ai.bodies.borrow()[0].get("voice"), None);

    let required = r#"{"error":{"message":"Missing required parameter: 'voice'."}}"#;
    let open_ai = fixture(&unlisted, move |_| Some(refused(400, required)));
    assert!(
        open_ai
            .speak_briefly()
            .failure
            .unwrap()
            .contains("SPEECH_A_VOICES")
    );
}
