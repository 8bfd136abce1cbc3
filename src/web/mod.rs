//! The HTTP interface: routing, access control, the MCP and OAuth endpoints, and the pages.

mod access;
mod cookie;
mod dialog;
mod endpoint;
mod form;
mod log;
mod mcp_headers;
mod narration;
mod oauth;
mod page;
mod pages;
mod paths;
mod reply;
mod request;
mod sign_in_routes;
mod site;
mod user;

pub use self::narration::byte_range;
pub use self::site::Site;

#[cfg(test)]
mod tests;
