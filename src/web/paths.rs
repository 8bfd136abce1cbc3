//! The paths of pages that other pages link to.

pub(super) const SIGN_IN: &str = "/sign-in";
pub(super) const ACCOUNT: &str = "/account";
pub(super) const VOICE: &str = "/account/narration";
pub(super) const DOCUMENTS: &str = "/documents";
