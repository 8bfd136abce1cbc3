use std::collections::HashSet;

use url::form_urlencoded;

use super::Refusal;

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

    /// OAuth lets only `resource` come twice.
    pub(super) fn refuse_repeats(&self) -> Result<(), Refusal> {
        let mut seen = HashSet::new();
        if self
            .0
            .iter()
            .all(|(name, _)| name == "resource" || seen.insert(name))
        {
            return Ok(());
        }
        Err(Refusal::invalid_request("A parameter is repeated."))
    }
}
