//! A client for OpenAI's transcription API, which Groq, Speaches and whisper.cpp also implement.

use http::Method;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};

use super::audio::{self, Clip};
use super::reply::segments_of;
use super::transcript::Segment;
use crate::config::Transcription;
use crate::error::{Code, Error, Result};
use crate::outbound::{self, Kind, Multipart, Reply, openai};
use crate::ports::{Ports, TransportError};

const NAME: &str = "The transcription provider";
const MODEL_ADVICE: &str = "TRANSCRIPTION_MODEL must be a model that gives times (verbose_json), \
    such as whisper-1. OpenAI's gpt-4o models do not.";

pub(super) struct Failure {
    pub error: Error,
    pub may_be_billed: bool,
}

impl Failure {
    pub(super) fn unbilled(error: Error) -> Self {
        Self {
            error,
            may_be_billed: false,
        }
    }
}

/// Has a second of silence transcribed, since nothing less tests the key, the model and the format.
pub async fn check_provider(ports: &Ports, settings: &Transcription) -> Result<String> {
    let outcome = transcribe(ports, settings, audio::silence()?).await;
    outcome.map_err(|failure| failure.error)?;
    Ok(format!(
        "takes M4A audio with the model {:?}, for up to {} minutes a day for each user",
        settings.model, settings.daily_minutes
    ))
}

/// Returns the clip's segments, timed from its start.
pub(super) async fn transcribe(
    ports: &Ports,
    settings: &Transcription,
    clip: Clip,
) -> Result<Vec<Segment>, Failure> {
    let reply = send(ports, settings, clip).await.map_err(no_reply)?;
    if !reply.head.status.is_success() {
        return Err(Failure::unbilled(refusal(ports, settings, &reply)));
    }
    let segments = reply.body.ok().and_then(|body| segments_of(&body));
    segments.ok_or_else(|| Failure {
        error: Error::new(
            Code::UnexpectedResponse,
            format!(
                "{NAME} gave no transcript with times. Check TRANSCRIPTION_URL. {MODEL_ADVICE}"
            ),
        ),
        may_be_billed: true,
    })
}

async fn send(
    ports: &Ports,
    settings: &Transcription,
    clip: Clip,
) -> Result<Reply, outbound::Failure> {
    // Speaches' segments are up to 30 seconds long, so the words' times are needed to divide them.
    let fields = [
        ("model", &*settings.model),
        ("response_format", "verbose_json"),
        ("timestamp_granularities[]", "word"),
        ("timestamp_granularities[]", "segment"),
    ];
    // OpenAI and Groq tell the format by the file's name.
    let Multipart {
        media_type,
        before,
        after,
    } = Multipart::new(&ports.random.id(), &fields, clip.file_name, clip.media_type);
    let mut body = clip.bytes;
    body.reserve_exact(before.len() + after.len());
    body.splice(..0, before.bytes());
    body.extend(after.bytes());
    let request = openai::request(
        &settings.url,
        settings.api_key.as_ref(),
        "audio/transcriptions",
    )
    .method(Method::POST)
    .header(CONTENT_TYPE, media_type)
    .header(CONTENT_LENGTH, body.len())
    .body(body.into())
    .map_err(|_| outbound::Failure::Transport(TransportError::UnknownHost))?;
    outbound::exchange(ports, Kind::Transcription, ports.clock.now(), request).await
}

fn no_reply(failure: outbound::Failure) -> Failure {
    match failure {
        outbound::Failure::TimedOut => Failure {
            error: Error::new(Code::Timeout, format!("{NAME} did not answer in time.")),
            may_be_billed: true,
        },
        outbound::Failure::Transport(cause) => {
            let advice = match cause {
                TransportError::OverQuota => "Repeat the call to continue.",
                _ => "Check that it is running, and that TRANSCRIPTION_URL is right.",
            };
            let message = format!("{NAME} could not be reached: {cause}. {advice}");
            Failure {
                error: Error::new(Code::Unreachable, message),
                may_be_billed: cause == TransportError::Interrupted,
            }
        }
    }
}

fn refusal(ports: &Ports, settings: &Transcription, reply: &Reply) -> Error {
    let status = reply.head.status.as_u16();
    let bare = format!("{NAME} answered HTTP {status}");
    let answered = match &*openai::explanation(reply, settings.api_key.as_slice()) {
        "" => format!("{bare}."),
        said => format!("{bare}: {said:?}."),
    };
    let (code, message) = match status {
        _ if openai::is_out_of_credit(reply) => (
            Code::NotConfigured,
            format!("{bare}: its quota is spent. The operator must add credit there."),
        ),
        // The provider's own words may quote part of the key.
        401 | 403 => (
            Code::NotConfigured,
            format!("{bare}. The operator must check TRANSCRIPTION_API_KEY."),
        ),
        429 => (Code::RateLimited, answered),
        408 | 500.. => (Code::UpstreamError, answered),
        413 => (Code::TooLarge, format!("{answered} Ask for fewer minutes.")),
        400 | 415 | 422 => (
            Code::NotConfigured,
            format!("{answered} {MODEL_ADVICE} whisper.cpp needs --convert to read M4A audio."),
        ),
        _ => (
            Code::NotConfigured,
            format!(
                "{answered} The operator must check TRANSCRIPTION_URL and TRANSCRIPTION_MODEL. \
                 whisper.cpp needs --inference-path /v1/audio/transcriptions."
            ),
        ),
    };
    let error = Error::new(code, message);
    match outbound::retry_after(&reply.head.headers, ports.clock.now()) {
        Some(wait) => error.retry_after(wait),
        None => error,
    }
}
