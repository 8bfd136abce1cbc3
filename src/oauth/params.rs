use url::form_urlencoded;

use super::Refusal;

/// What may come only once. `resource` may come twice, and an unknown parameter must be ignored.
const SINGLE: &[&str] = &[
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

/// The fields of a query or a form. An empty one counts as absent.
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

    pub(super) fn require(&self, name: &str) -> Result<&str, Refusal> {
        self.get(name)
            .ok_or_else(|| Refusal::invalid_request(format!("The parameter {name} is missing.")))
    }

    pub(super) fn refuse_repeats(&self) -> Result<(), Refusal> {
        match SINGLE.iter().find(|name| self.all(name).nth(1).is_some()) {
            Some(name) => Err(Refusal::invalid_request(format!(
                "The parameter {name} is repeated."
            ))),
            None => Ok(()),
        }
    }
}
