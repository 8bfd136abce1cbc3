//! The paths of the MCP endpoint and the OAuth endpoints.

pub const RESOURCE: &str = "/api/mcp";
pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource/api/mcp";
/// Clients fall back on this path for the resource metadata.
pub const ROOT_RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
pub const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";
pub const AUTHORIZE: &str = "/oauth/authorize";
pub const TOKEN: &str = "/oauth/token";
pub const REGISTER: &str = "/oauth/register";
pub const REVOKE: &str = "/oauth/revoke";
/// Audiobookshelf returns the browser here from its OpenID provider.
pub const OPENID_CALLBACK: &str = "/sign-in/openid/callback";
