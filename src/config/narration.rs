//! Speech providers, and the limits on narration.

use url::Url;

use super::error::ConfigError;
use super::secret::Secret;
use super::vars::{Vars, unquote};

pub const DAILY_CHARACTERS: &str = "NARRATION_DAILY_CHARACTERS";
pub const STORAGE_MB: &str = "NARRATION_STORAGE_MB";

#[derive(Debug)]
pub struct Narration {
    /// The first provider is the default. Without any, narration is off.
    pub providers: Vec<Provider>,
    /// The name or id of the library that finished books may go into.
    pub library: Option<String>,
    pub daily_characters: u64,
    pub storage_bytes: u64,
    /// This is the value that `AUDIOBOOKSHELF_URL` had when 0.2.1 or an earlier release stored documents.
    pub previous_url: Option<Url>,
}

#[derive(Debug)]
pub struct Provider {
    pub name: String,
    /// Requests go to this URL with `/audio/speech` appended.
    pub url: Url,
    pub api_key: Option<Secret>,
    /// The list is never empty, and its first entry is the default.
    pub models: Vec<String>,
    pub voices: Vec<String>,
}

impl Narration {
    pub(super) fn from_vars(vars: &Vars) -> Result<Self, ConfigError> {
        let names = vars.list("SPEECH_PROVIDERS")?.into_iter();
        let providers = names.map(|name| Provider::from_vars(vars, name));
        Ok(Self {
            providers: providers.collect::<Result<_, _>>()?,
            library: vars.text("NARRATION_LIBRARY").map(str::to_owned),
            daily_characters: vars.amount(DAILY_CHARACTERS, 1_000_000)?,
            storage_bytes: vars.amount(STORAGE_MB, 4000)?.saturating_mul(1_000_000),
            previous_url: vars.base_url("NARRATION_PREVIOUS_URL")?,
        })
    }

    pub fn is_on(&self) -> bool {
        !self.providers.is_empty()
    }

    pub fn provider(&self, name: &str) -> Option<&Provider> {
        let mut providers = self.providers.iter();
        providers.find(|provider| provider.name.eq_ignore_ascii_case(name))
    }
}

impl Provider {
    /// The full name of one of this provider's settings, such as `URL`.
    pub fn setting(&self, suffix: &str) -> String {
        setting(&self.name, suffix)
    }

    fn from_vars(vars: &Vars, name: String) -> Result<Self, ConfigError> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if !name.chars().all(is_allowed) {
            let problem = "must list names made of letters, digits, - and _.";
            return Err(ConfigError::new("SPEECH_PROVIDERS", problem));
        }
        let missing = |suffix, example| {
            let problem = format!("is missing. Give it a value such as {example}.");
            ConfigError::new(&setting(&name, suffix), problem)
        };
        let url = vars.base_url(&setting(&name, "URL"))?;
        let mut url = url.ok_or_else(|| missing("URL", "https://api.openai.com/v1"))?;
        let path = match url.path().trim_end_matches("/audio/speech") {
            "/" => "/v1".to_owned(),
            path => path.to_owned(),
        };
        url.set_path(&path);
        let models = names(vars, &setting(&name, "MODELS"));
        if models.is_empty() {
            return Err(missing("MODELS", "tts-1"));
        }
        Ok(Self {
            url,
            api_key: vars.bearer_token(&setting(&name, "API_KEY"))?,
            models,
            voices: names(vars, &setting(&name, "VOICES")),
            name,
        })
    }
}

fn setting(provider: &str, suffix: &str) -> String {
    let provider = provider.to_uppercase().replace('-', "_");
    format!("SPEECH_{provider}_{suffix}")
}

/// Parses a list of names and keeps their letter case, which matters to providers.
fn names(vars: &Vars, setting: &str) -> Vec<String> {
    let entries = vars.text(setting).unwrap_or_default().split([',', '\n']);
    let entries = entries.map(|entry| unquote(entry).trim_matches('"').to_owned());
    entries.filter(|entry| !entry.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(pairs: &[(&str, &str)]) -> Result<Narration, ConfigError> {
        let pairs = pairs
            .iter()
            .map(|&(name, value)| (name.into(), value.into()));
        Narration::from_vars(&Vars::new(pairs))
    }

    #[test]
    fn a_provider_reads_the_same_however_its_address_is_typed() {
        for url in ["http://h:1", "http://h:1/v1/", "http://h:1/v1/audio/speech"] {
            let narration = read(&[
                ("SPEECH_PROVIDERS", " My-Box "),
                ("SPEECH_MY_BOX_URL", url),
                ("SPEECH_MY_BOX_MODELS", "org/Kokoro-82M, tts-1"),
                (DAILY_CHARACTERS, "2,000,000"),
            ])
            .unwrap();
            let provider = narration.provider("MY-BOX").unwrap();
            assert_eq!(provider.url.as_str(), "http://h:1/v1");
            assert_eq!(provider.models, ["org/Kokoro-82M", "tts-1"]);
            assert_eq!(narration.daily_characters, 2_000_000);
        }
    }

    #[test]
    fn a_missing_or_unreadable_setting_is_named() {
        let named = |pairs: &[_]| read(pairs).unwrap_err().setting;
        let listed = ("SPEECH_PROVIDERS", "a");
        assert_eq!(named(&[listed]), "SPEECH_A_URL");
        assert_eq!(
            named(&[listed, ("SPEECH_A_URL", "http://h")]),
            "SPEECH_A_MODELS"
        );
        assert_eq!(named(&[(STORAGE_MB, "2 GB")]), STORAGE_MB);
    }
}
