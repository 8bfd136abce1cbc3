//! Narration: documents, voices and audiobooks. The work itself is in `crate::narration`.

mod audiobooks;
mod documents;
mod voices;

use crate::auth::Scope;
use crate::error::Result;
use crate::narration::{Document, Narrator};
use crate::tools::context::Context;
use crate::tools::tool::{Access, Tool};

pub fn tools() -> Vec<Tool> {
    let tools = [
        Tool::named(
            "list_documents",
            "List documents",
            "Lists or searches the user's documents for narration, newest first, with the ids of their audiobooks. A single match comes with its chapters.",
        )
        .reads(documents::list_documents)
        .needs(Scope::DocumentsRead)
        .paged(&["documents"]),
        Tool::named(
            "add_document",
            "Add a document",
            "Adds a text, a public web page or a library item's EPUB as a private document, and returns its chapters and length. Give one of text, url and library_item_id. It makes no speech: create_audiobook does.",
        )
        .writes(Access::Add, documents::add_document)
        .needs(Scope::DocumentsWrite)
        .may_need(&[Scope::LibraryRead])
        .open_world(),
        Tool::named(
            "delete_document",
            "Delete a document",
            "Deletes a document and its audiobooks, and stops any that are being made. Nothing in Audiobookshelf is deleted. Asks the user first.",
        )
        .guards(documents::delete_document)
        .needs(Scope::DocumentsWrite),
        Tool::named(
            "list_providers",
            "List speech providers",
            "Lists the speech providers and their models, and what create_audiobook uses when it names none.",
        )
        .reads(voices::list_providers)
        .needs(Scope::DocumentsRead),
        Tool::named("list_voices", "List voices", "Lists the voices of one speech provider and model, custom ones included.")
            .reads(voices::list_voices)
            .needs(Scope::DocumentsRead)
            .paged(&["voices"])
            .open_world(),
        Tool::named(
            "create_audiobook",
            "Create an audiobook",
            "Starts to narrate a document or one chapter, and returns at once: follow it with get_audiobook. Speech can cost money. The same request gives the same audiobook, and resumes a failed one.",
        )
        .spends(audiobooks::create_audiobook)
        .needs(Scope::AudioGenerate)
        .may_need(&[Scope::LibraryWrite])
        .open_world(),
        Tool::named(
            "get_audiobook",
            "Get an audiobook's status",
            "Reports an audiobook's status and progress, why it failed, and once it is ready where to get it.",
        )
        .reads(audiobooks::get_audiobook)
        .needs(Scope::DocumentsRead),
    ];
    tools
        .map(|tool| tool.only_if(|config| config.narration.is_on()))
        .into()
}

impl Context {
    /// A user has the same documents whether they signed in or the operator's key is theirs.
    pub async fn narrator(&self) -> Result<Narrator> {
        Ok(Narrator::new(
            self.config.clone(),
            self.ports.clone(),
            self.user_id().await?,
        ))
    }

    /// Where the user can check which document a confirmation is about.
    fn document_links(&self, document: &Document) -> String {
        let source = document
            .source_item()
            .map(|item| format!("\nIts source: {}", self.web_url(&item)));
        let page = self
            .document_url(&document.id)
            .map(|url| format!("\nIts page: {url}"));
        source.into_iter().chain(page).collect()
    }

    fn document_url(&self, document: &str) -> Option<String> {
        Some(format!("{}/documents/{document}", self.config.base_url()?))
    }
}
