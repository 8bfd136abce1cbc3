//! The named sets of tools that the allow and deny lists accept.

#[derive(Clone, Copy, PartialEq)]
pub enum Preset {
    /// The fewest tools that browse a library and keep progress.
    Essential,
    /// The tools that answer a listener's everyday questions.
    Listener,
    /// The tools that follow Audiobookshelf's own routes.
    Classic,
}

impl Preset {
    pub const ALL: [Self; 3] = [Self::Essential, Self::Listener, Self::Classic];

    pub fn name(self) -> &'static str {
        match self {
            Self::Essential => "essential",
            Self::Listener => "listener",
            Self::Classic => "classic",
        }
    }
}
