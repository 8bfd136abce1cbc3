//! The signed-in user.
