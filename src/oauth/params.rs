//! The parameters of a query or a form.

use url::form_urlencoded;

use super::error::OAuthError;

/// These parameters must not be repeated. `resource` may be, and unknown parameters are ignored.
const SINGLE_VALUED: &[&str] = &[
    "client_id",
    "client_secret",
    "code",
    "code_challenge",
    "code_challenge_method",
    "code_verifier",
    "grant_type",
    "redirect_uri",
    "refresh_token",
    "response_type",
    "scope",
    "state",
    "token",
];

/// A parameter with an empty value counts as absent.
pub struct Params(Vec<(String, String)>);

impl Params {
    pub fn parse(encoded: &[u8]) -> Self {
        let fields = form_urlencoded::parse(encoded).into_owned();
        Self(fields.filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        let fields = self.0.iter().filter(move |(field, _)| field == name);
        fields.map(|(_, value)| value.as_str())
    }

    pub(super) fn require(&self, name: &str) -> Result<&str, OAuthError> {
        self.get(name)
            .ok_or_else(|| OAuthError::invalid_request(format!("The parameter {name} is missing.")))
    }

    pub(super) fn reject_duplicates(&self) -> Result<(), OAuthError> {
        match SINGLE_VALUED
            .iter()
            .find(|name| self.all(name).nth(1).is_some())
        {
            Some(name) => Err(OAuthError::invalid_request(format!(
                "The parameter {name} is repeated."
            ))),
            None => Ok(()),
        }
    }
}
