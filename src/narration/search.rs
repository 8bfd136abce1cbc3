//! Finds documents by their words.

use super::user_documents::Document;
use crate::library::fold;

/// A document's id, or words that must all be in its title, author or origin.
pub struct DocumentQuery<'a> {
    text: &'a str,
    words: Vec<String>,
}

impl<'a> DocumentQuery<'a> {
    pub fn new(text: &'a str) -> Self {
        let words = text.split_whitespace().map(fold).collect();
        Self { text, words }
    }

    /// The title and author of a document whose source is hidden are not searched.
    pub fn matches(&self, document: &Document, is_hidden: bool) -> bool {
        let fields = [
            Some(&document.title).filter(|_| !is_hidden),
            document.author.as_ref().filter(|_| !is_hidden),
            document.origin.as_ref(),
        ];
        let fields = Vec::from_iter(fields.into_iter().flatten().map(|field| fold(field)));
        let is_found = |word: &String| fields.iter().any(|field| field.contains(word));
        document.id.eq_ignore_ascii_case(self.text) || self.words.iter().all(is_found)
    }
}
