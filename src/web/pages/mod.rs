//! The HTML pages, one in each file. The pages for documents are in `web::narration`.

pub(super) mod account;
pub(super) mod approval;
pub(super) mod home;
pub(super) mod openid;
pub(super) mod sign_in;
