//! Decides whether a provider's failure will last, and what advice goes with it.

use jiff::Timestamp;

use crate::config::Provider;
use crate::narration::audio::NOT_MP3;
use crate::narration::job::error::JobError;
use crate::outbound::{self, Reply, openai};
use crate::ports::TransportError;

pub(super) fn transport_error(provider: &Provider, cause: &TransportError) -> JobError {
    let message = format!(
        "The speech provider {} could not be reached: {cause}. Check that it is running, and that {} is right.",
        provider.name,
        provider.setting("URL")
    );
    match cause {
        TransportError::Denied => JobError::permanent(message),
        _ => JobError::transient(message),
    }
}

/// A reply that brought no audio that can be used.
pub(super) struct BadReply<'a> {
    pub provider: &'a Provider,
    pub reply: &'a Reply,
    /// The voice that was asked for, which is empty if none was.
    pub voice: &'a str,
    /// True if the same settings have given audio before, so that they cannot be the cause.
    pub has_worked: bool,
}

impl BadReply<'_> {
    /// Returns true if the provider turned down the format that was asked for, as Groq does MP3.
    pub(super) fn refuses_format(&self) -> bool {
        let is_refusal = match self.reply.head.status.as_u16() {
            400 | 406 | 415 | 422 => true,
            // A server that lacks its encoder fails with the text of an exception.
            500 | 501 => !self.has_worked,
            _ => false,
        };
        // A voice may be named `Emily.wav` or `en-US-Wavenet-A`.
        let names_format = self.mentions(&["wav", "mp3"]) && !self.mentions(&["voice"]);
        is_refusal && (names_format || self.mentions(&["response_format"]))
    }

    /// Makes the error for a status other than success.
    pub(super) fn status_error(&self, now: Timestamp) -> JobError {
        let provider = self.provider;
        let status = self.reply.head.status.as_u16();
        let bare = format!(
            "The speech provider {} answered HTTP {status}",
            provider.name
        );
        let answered = format!("{bare}{}.", self.quotation());
        let wait = outbound::retry_after(&self.reply.head.headers, now);
        // Several servers answer an unknown voice or model with the text of an exception.
        let blames_request = !self.has_worked
            && self.mentions(&["voice", "model"])
            && self.mentions(&["invalid", "unknown", "not found", "no such", "not exist"]);
        let advise = |advice: &str| JobError::permanent(format!("{answered} {advice}"));
        match status {
            _ if openai::is_out_of_credit(self.reply) => JobError::permanent(format!(
                "{bare}: its quota is spent. The operator must add credit there."
            )),
            // The provider's own words may quote part of the key.
            401 | 403 => JobError::permanent(format!(
                "{bare}. The operator must check {}, and {} if a proxy guards it.",
                provider.setting("API_KEY"),
                provider.setting("HEADERS")
            )),
            429 => JobError::throttled(answered).after(wait),
            500 if blames_request => advise(&self.advice().unwrap_or_default()),
            408 | 500 | 502.. => JobError::transient(answered).after(wait),
            300..400 => advise(&self.address_advice()),
            400 | 413 | 422 => advise(&self.advice().unwrap_or_else(|| {
                format!(
                    "Check the voice against list_voices, and the model in {}.",
                    provider.setting("MODELS")
                )
            })),
            _ => advise(&self.advice().unwrap_or_else(|| {
                format!(
                    "The operator must check {} and {}.",
                    provider.setting("URL"),
                    provider.setting("MODELS")
                )
            })),
        }
    }

    /// Makes the error for a successful status whose body has `fault`, such as "is cut short".
    pub(super) fn audio_error(&self, fault: &str) -> JobError {
        let name = format!("The speech provider {}", self.provider.name);
        let gave = format!("{name} gave a reply that {fault}{}.", self.quotation());
        if self.has_worked {
            JobError::billed(gave)
        } else if !self.reply.has_bytes {
            // Speaches checks the voice after its status has gone out.
            JobError::permanent(format!(
                "{name} accepted the request and then sent no audio, as some do for a voice that \
                 they lack. {}",
                self.voice_advice()
            ))
        } else if fault == NOT_MP3 {
            let advice = self.advice().unwrap_or_else(|| self.address_advice());
            JobError::permanent(format!("{gave} {advice}"))
        } else {
            JobError::billed(gave)
        }
    }

    /// Returns advice about whichever part of the request the provider's message names.
    fn advice(&self) -> Option<String> {
        let advice = if self.refuses_format() {
            "This server needs a provider that gives MP3 or WAV.".into()
        } else if self.mentions(&["instructions"]) {
            "Ask again without instructions.".into()
        } else if self.mentions(&["speed"]) {
            "Ask again with another speed, or with none.".into()
        } else if self.mentions(&["voice", "speaker"]) {
            self.voice_advice()
        } else if self.mentions(&["too long", "characters", "length", "tokens"]) {
            "This server needs a model that takes 2,000 characters at once.".into()
        } else if self.mentions(&["model"]) {
            let setting = self.provider.setting("MODELS");
            format!("The operator must check {setting}, and that the provider has that model.")
        } else {
            return None;
        };
        Some(advice)
    }

    fn voice_advice(&self) -> String {
        match self.voice {
            "" => format!(
                "It lists no voices, so name one, or ask the operator to set {}.",
                self.provider.setting("VOICES")
            ),
            _ => "Check the voice against list_voices.".into(),
        }
    }

    fn address_advice(&self) -> String {
        format!(
            "The operator must check that {} leads to a provider that gives MP3 or WAV, and set {} \
             if a proxy guards it.",
            self.provider.setting("URL"),
            self.provider.setting("HEADERS")
        )
    }

    fn mentions(&self, words: &[&str]) -> bool {
        let said = self.said().to_lowercase();
        words.iter().any(|word| said.contains(word))
    }

    fn quotation(&self) -> String {
        match self.said() {
            said if said.is_empty() => said,
            said => format!(": {said:?}"),
        }
    }

    /// Returns the provider's own words about the failure, or nothing.
    fn said(&self) -> String {
        openai::explanation(self.reply, &self.provider.secrets)
    }
}
