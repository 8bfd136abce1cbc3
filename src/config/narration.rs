//! Speech providers, and the limits on narration.

use http::HeaderMap;
use http::header::AUTHORIZATION;
use url::Url;

use super::error::ConfigError;
use super::headers;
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
    /// These go with every request, as for a proxy in front of the provider.
    pub headers: HeaderMap,
    /// The key and the parts of `headers` that are redacted from what the provider says.
    pub secrets: Vec<Secret>,
    /// The list is never empty, and its first entry is the default.
    pub models: Vec<String>,
    pub voices: Vec<String>,
    prices: Vec<Price>,
}

/// What a million characters cost.
#[derive(Debug)]
struct Price {
    /// `None` stands for every model that has no price of its own.
    model: Option<String>,
    amount: f64,
    /// The currency as the operator wrote it, before and after the amount.
    currency: (String, String),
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

    /// Returns what `characters` cost with `model`, such as `7.50 USD`, if the operator set a price.
    pub fn cost(&self, model: &str, characters: u64) -> Option<String> {
        let price_of = |model| {
            let mut prices = self.prices.iter();
            prices.find(|price| price.model.as_deref() == model)
        };
        let price = price_of(Some(model)).or(price_of(None))?;
        // Rounding up keeps a short text from seeming free.
        let cents = (price.amount * characters as f64 / 10_000.0 - 1e-6).ceil() as u64;
        let (before, after) = &price.currency;
        Some(format!("{before}{}.{:02}{after}", cents / 100, cents % 100))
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
        let url = vars.api_url(&setting(&name, "URL"), "/audio/speech")?;
        let url = url.ok_or_else(|| missing("URL", "https://api.openai.com/v1"))?;
        let models = names(vars, &setting(&name, "MODELS"));
        if models.is_empty() {
            return Err(missing("MODELS", "tts-1"));
        }
        let api_key = vars.bearer_token(&setting(&name, "API_KEY"))?;
        // Without a key, the header is free for a proxy's Basic authentication.
        let allowed = Vec::from_iter(api_key.is_none().then_some(AUTHORIZATION));
        let headers = headers::parse_allowing(vars, &setting(&name, "HEADERS"), &allowed)?;
        let mut secrets = headers::secrets(&headers, &[&url]);
        secrets.extend(api_key.clone());
        Ok(Self {
            prices: prices(vars, &setting(&name, "PRICE"), &models)?,
            url,
            api_key,
            headers,
            secrets,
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

/// Parses `15 USD`, or a list such as `tts-1=$15, tts-1-hd=$30`.
fn prices(vars: &Vars, setting: &str, models: &[String]) -> Result<Vec<Price>, ConfigError> {
    let text = vars.text(setting).unwrap_or_default();
    // A comma between two digits is a decimal comma.
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let text = String::from_iter(text.char_indices().map(|(at, c)| match c {
        ',' if is_digit(at.wrapping_sub(1)) && is_digit(at + 1) => '.',
        other => other,
    }));
    let entries = text.split([',', ';', '\n']).map(str::trim);
    let prices = entries.filter(|entry| !entry.is_empty());
    let prices: Option<_> = prices.map(|entry| Price::parse(entry, models)).collect();
    prices.ok_or_else(|| {
        let problem = "must be the price of a million characters, such as 15 USD or 0.60 EUR, with \
            two decimals at most. To price models apart, write tts-1=15 USD, tts-1-hd=30 USD.";
        ConfigError::new(setting, problem)
    })
}

impl Price {
    fn parse(entry: &str, models: &[String]) -> Option<Self> {
        let (model, price) = match entry.split_once('=') {
            Some((typed, price)) => {
                let is_named = |model: &&String| model.eq_ignore_ascii_case(unquote(typed));
                (Some(models.iter().find(is_named)?.clone()), unquote(price))
            }
            None => (None, entry),
        };
        let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
        let (before, rest) = price.split_at(price.find(is_numeric)?);
        let (amount, after) = rest.split_at(rest.find(|c| !is_numeric(c)).unwrap_or(rest.len()));
        // Three decimals could be a separator of thousands, unless the amount starts with 0.
        let decimals = amount.split_once('.').map_or(0, |(_, rest)| rest.len());
        let is_currency = |text: &str| {
            text.trim().chars().count() <= 4 && !text.contains(|c| is_numeric(c) || c == '-')
        };
        let is_clear = decimals <= 2 || amount.starts_with('0');
        (is_clear && is_currency(before) && is_currency(after)).then_some(Self {
            model,
            amount: amount.parse().ok()?,
            currency: (before.into(), after.into()),
        })
    }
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

    fn provider_with(pairs: &[(&str, &str)]) -> Result<Provider, ConfigError> {
        let required = [
            ("SPEECH_PROVIDERS", "a"),
            ("SPEECH_A_URL", "http://h"),
            ("SPEECH_A_MODELS", "tts-1,tts-1-hd"),
        ];
        Ok(read(&[&required, pairs].concat())?.providers.remove(0))
    }

    #[test]
    fn a_price_is_read_as_people_write_it() {
        let cost = |typed, model, characters| {
            provider_with(&[("SPEECH_A_PRICE", typed)]).map(|read| read.cost(model, characters))
        };
        for (typed, model, characters, expected) in [
            ("15", "tts-1", 500_000, Some("7.50")),
            ("$15", "tts-1", 10, Some("$0.01")),
            ("0,62 €", "tts-1", 1_000_000, Some("0.62 €")),
            ("0", "tts-1", 1_000_000, Some("0.00")),
            (
                "15 USD, TTS-1-HD = 30 USD",
                "tts-1-hd",
                100_000,
                Some("3.00 USD"),
            ),
            ("tts-1=15,tts-1-hd=30", "tts-1", 100_000, Some("1.50")),
            ("tts-1=15", "tts-1-hd", 100_000, None),
        ] {
            assert_eq!(cost(typed, model, characters).unwrap().as_deref(), expected);
        }
        for unclear in ["free", "-1", "1,500", "$15 per 1000", "other=3"] {
            assert_eq!(cost(unclear, "", 0).unwrap_err().setting, "SPEECH_A_PRICE");
        }
    }

    #[test]
    fn headers_may_authorize_only_a_provider_without_a_key() {
        let basic = ("SPEECH_A_HEADERS", "Authorization: Basic YTpi");
        assert_eq!(
            provider_with(&[basic]).unwrap().headers[AUTHORIZATION],
            "Basic YTpi"
        );
        let both = provider_with(&[basic, ("SPEECH_A_API_KEY", "key")]);
        assert_eq!(both.unwrap_err().setting, "SPEECH_A_HEADERS");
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
