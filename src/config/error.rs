/// An invalid setting. The message names the variable, and never quotes a value that could be a secret.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{setting} {problem}")]
pub struct ConfigError {
    pub setting: String,
    pub problem: String,
}

impl ConfigError {
    pub fn new(setting: &str, problem: impl Into<String>) -> Self {
        Self {
            setting: setting.into(),
            problem: problem.into(),
        }
    }
}
