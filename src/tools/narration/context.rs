//! What the narration tools share.

use crate::error::Result;
use crate::narration::{Document, Narrator};
use crate::tools::context::Context;

impl Context {
    /// Returns the caller's narration, which is the same whether they signed in or the operator's
    /// key is theirs.
    pub async fn narrator(&self) -> Result<Narrator> {
        Ok(Narrator::new(
            self.config.clone(),
            self.ports.clone(),
            self.user_id().await?,
        ))
    }

    /// Returns links at which the user can check which document a confirmation is about.
    pub(super) fn document_links(&self, document: &Document) -> String {
        let source = document
            .source_item()
            .map(|item| format!("\nIts source: {}", self.web_url(&item)));
        let page = self
            .document_url(&document.id)
            .map(|url| format!("\nIts page: {url}"));
        source.into_iter().chain(page).collect()
    }

    pub(super) fn document_url(&self, document: &str) -> Option<String> {
        Some(format!("{}/documents/{document}", self.config.base_url()?))
    }
}
