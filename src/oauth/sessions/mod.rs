//! A user's sessions: signing in, the browser's session, and keeping Audiobookshelf's alive.

pub(super) mod browser;
pub(super) mod credential;
pub(super) mod openid;
pub(super) mod renewal;
pub(super) mod sign_in;
