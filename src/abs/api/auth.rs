//! Signing in and out, and refreshing tokens.
