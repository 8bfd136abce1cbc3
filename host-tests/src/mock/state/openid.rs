//! The settings for single sign-on, and the sign-ins that are under way.

#[derive(Clone, Default)]
pub struct OpenId {
    /// The label of the button. `None` switches single sign-on off.
    pub button_text: Option<String>,
    /// True if passwords are switched off.
    pub is_only_method: bool,
    pub redirect_uris: Vec<String>,
    pub flows: Vec<OpenIdFlow>,
}

#[derive(Clone)]
pub struct OpenIdFlow {
    /// The value of the cookie `connect.sid`.
    pub session: String,
    pub state: String,
    pub challenge: String,
    pub redirect_uri: String,
    /// The provider's code, and the name of the person who signed in there.
    pub authorized: Option<(String, String)>,
}
