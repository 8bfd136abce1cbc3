//! Credentials for requests to Audiobookshelf.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::config::Secret;
use crate::error::{Code, Error, Result};
use crate::strings::digest;

/// A credential supplies the bearer token for requests to Audiobookshelf.
#[async_trait(?Send)]
pub trait Credential {
    /// Returns a name that stays the same when the token is renewed. It holds no secret.
    fn id(&self) -> String;

    async fn token(&self) -> Result<Secret>;

    /// Returns another token to try after Audiobookshelf refused `token`, or the error to report.
    async fn replace_refused(&self, token: &Secret) -> Result<Secret>;
}

/// Names a credential, for work that goes on after a call. It holds no secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CredentialRef {
    Operator,
    SignIn { account: String, id: String },
}

/// The operator's `AUDIOBOOKSHELF_API_KEY`.
pub struct ApiKey(pub Secret);

#[async_trait(?Send)]
impl Credential for ApiKey {
    fn id(&self) -> String {
        digest(&[self.0.expose()])
    }

    async fn token(&self) -> Result<Secret> {
        Ok(self.0.clone())
    }

    async fn replace_refused(&self, _: &Secret) -> Result<Secret> {
        Err(Error::new(
            Code::Unauthorized,
            "Audiobookshelf refused the API key (HTTP 401). Check AUDIOBOOKSHELF_API_KEY, and under \
             Settings → API Keys that the key is active and has not expired. Its user may also \
             have been switched off, under Settings → Users. If an access proxy \
             stands in front, it may need AUDIOBOOKSHELF_HEADERS.",
        ))
    }
}
