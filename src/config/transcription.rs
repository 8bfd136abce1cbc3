//! The transcription provider, and the limit on its use.

use url::Url;

use super::error::ConfigError;
use super::secret::Secret;
use super::vars::Vars;

pub const DAILY_MINUTES: &str = "TRANSCRIPTION_DAILY_MINUTES";
const URL: &str = "TRANSCRIPTION_URL";
const MODEL: &str = "TRANSCRIPTION_MODEL";
const API_KEY: &str = "TRANSCRIPTION_API_KEY";

#[derive(Debug)]
pub struct Transcription {
    /// Requests go to this URL with `/audio/transcriptions` appended.
    pub url: Url,
    pub model: String,
    pub api_key: Option<Secret>,
    /// Each user can have this much audio transcribed in 24 hours.
    pub daily_minutes: u64,
}

pub(super) fn parse(vars: &Vars) -> Result<Option<Transcription>, ConfigError> {
    let missing = |name, example| {
        let problem = format!("is missing. Give it a value such as {example}.");
        Err(ConfigError::new(name, problem))
    };
    let api_key = vars.bearer_token(API_KEY)?;
    let daily_minutes = vars.amount(DAILY_MINUTES, 120)?;
    match (
        vars.api_url(URL, "/audio/transcriptions")?,
        vars.text(MODEL),
    ) {
        (None, None) if api_key.is_none() => Ok(None),
        (None, _) => missing(URL, "https://api.openai.com/v1"),
        (_, None) => missing(MODEL, "whisper-1"),
        (Some(url), Some(model)) => Ok(Some(Transcription {
            url,
            model: model.into(),
            api_key,
            daily_minutes,
        })),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(pairs: &[(&str, &str)]) -> Result<Option<Transcription>, ConfigError> {
        let pairs = pairs.iter();
        parse(&Vars::new(
            pairs.map(|&(name, value)| (name.into(), value.into())),
        ))
    }

    #[test]
    fn the_provider_reads_the_same_however_its_address_is_typed() {
        for url in [
            "http://h:1",
            " http://h:1/v1/",
            "http://h:1/v1/audio/transcriptions",
        ] {
            let settings = read(&[(URL, url), (MODEL, "'Org/Tiny'")]).unwrap().unwrap();
            assert_eq!(settings.url.as_str(), "http://h:1/v1");
            assert_eq!(
                (&*settings.model, settings.daily_minutes),
                ("Org/Tiny", 120)
            );
        }
    }

    #[test]
    fn a_missing_or_unreadable_setting_is_named() {
        assert!(read(&[(URL, "")]).unwrap().is_none());
        let named = |pairs: &[_]| read(pairs).unwrap_err().setting;
        assert_eq!(named(&[(URL, "http://h")]), MODEL);
        assert_eq!(named(&[(MODEL, "whisper-1")]), URL);
        assert_eq!(named(&[(API_KEY, "key")]), URL);
        assert_eq!(named(&[(DAILY_MINUTES, "2 hours")]), DAILY_MINUTES);
    }
}
