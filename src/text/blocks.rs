//! The pieces that markup and PDF pages are read into, before they are grouped into chapters.

use super::model::Matter;

#[derive(Debug, PartialEq)]
pub(super) enum Block {
    Words(Words),
    SceneBreak,
    /// A place that a link can point to.
    Anchor(String),
}

/// A heading or a paragraph.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Words {
    pub text: String,
    pub heading: Option<u8>,
    /// In markup, the last block element or line break that began before the words. In a PDF, the
    /// page.
    pub element: usize,
    pub matter: Option<Matter>,
    /// True if all the words are links to places in the same book.
    pub is_link: bool,
    /// True if some of the words link to a website or an email address.
    pub has_web_link: bool,
    /// Set if a drop cap comes first, as a picture that does not say which letter it shows.
    pub lost_initial: Option<Initial>,
}

/// What a drop cap is of the paragraph's first word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Initial {
    Letter,
    /// It is perhaps the whole word, such as "I", because a space follows it.
    Word,
}

impl Block {
    pub(super) fn heading(&self) -> Option<u8> {
        match self {
            Self::Words(words) => words.heading,
            _ => None,
        }
    }
}
