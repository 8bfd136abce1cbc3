//! The paths of pages that other pages link to.

pub const SIGN_IN: &str = "/sign-in";
pub const ACCOUNT: &str = "/account";
