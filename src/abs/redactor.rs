//! Keeps the credentials that were sent to Audiobookshelf out of results and errors.

use std::cell::RefCell;
use std::sync::Arc;

use crate::config::{Secret, Upstream};

#[derive(Clone)]
pub(super) struct Redactor {
    sent_tokens: RefCell<Vec<Secret>>,
    header_secrets: Arc<[Secret]>,
}

impl Redactor {
    pub(super) fn new(upstream: &Upstream) -> Self {
        Self {
            sent_tokens: RefCell::default(),
            header_secrets: upstream.header_secrets.clone(),
        }
    }

    pub(super) fn add(&self, token: &Secret) {
        let mut sent_tokens = self.sent_tokens.borrow_mut();
        if !sent_tokens.iter().any(|sent| sent.matches(token.expose())) {
            sent_tokens.push(token.clone());
        }
    }

    /// Replaces each secret of at least `min_length` bytes. Returns `None` if `text` holds none.
    pub(super) fn redact(&self, text: &str, min_length: usize) -> Option<String> {
        let tokens = self.sent_tokens.borrow();
        let secrets = tokens
            .iter()
            .chain(&*self.header_secrets)
            .map(Secret::expose);
        let mut redacted: Option<String> = None;
        for secret in secrets.filter(|secret| secret.len() >= min_length) {
            let current = redacted.as_deref().unwrap_or(text);
            if current.contains(secret) {
                redacted = Some(current.replace(secret, "[redacted]"));
            }
        }
        redacted
    }
}
