//! The format of authorization codes and tokens. Each names its grant and is signed, so a forged
//! one costs no store read and cannot end a grant.

use crate::oauth::keys::Keys;
use crate::oauth::logins::login::LoginId;

pub(crate) const CODE: &str = "code";
pub(crate) const ACCESS: &str = "access";
pub(crate) const REFRESH: &str = "refresh";

/// The grant that a code or token belongs to.
pub(crate) struct GrantRef {
    pub login: LoginId,
    pub grant: String,
}

impl GrantRef {
    pub(crate) fn to_token(&self, keys: &Keys, kind: &str, nonce: &str) -> String {
        keys.sign(
            kind,
            &[&self.login.account, &self.login.id, &self.grant, nonce],
        )
    }

    /// Returns `None` unless `token` is a correctly signed token of this `kind`.
    pub(crate) fn from_token(keys: &Keys, kind: &str, token: &str) -> Option<Self> {
        let [account, id, grant, _] = keys.verify(kind, token)?;
        Some(Self {
            login: LoginId {
                account: account.into(),
                id: id.into(),
            },
            grant: grant.into(),
        })
    }
}
