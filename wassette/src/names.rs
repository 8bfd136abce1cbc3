//! The names that Wassette's user sees. WIT has no underscores, so `library_id` becomes `library-id`.
//! The build script uses this file too.

use std::collections::HashMap;

use serde_json::Value;

use crate::registry::{Tool, Type, fields};

/// Wassette lists the tools of all components together, so ours have a prefix.
pub(crate) fn function_name(tool: &str) -> String {
    format!("abs-{}", parameter_name(tool))
}

pub(crate) fn parameter_name(argument: &str) -> String {
    let mut name = String::new();
    for word in argument.split('_') {
        // A word of a WIT name cannot begin with a digit.
        if !name.is_empty() && word.starts_with(char::is_alphabetic) {
            name.push('-');
        }
        name += &word.to_lowercase();
    }
    name
}

/// Wassette's name for each tool and argument whose name has an underscore. Any other name is
/// also an ordinary word.
pub(crate) struct Names(HashMap<String, String>);

impl Names {
    pub(crate) fn of(tools: &[Tool]) -> Self {
        let mut names = Self(HashMap::new());
        for tool in tools {
            names.0.insert(tool.name.clone(), function_name(&tool.name));
            names.add_fields(&tool.input);
        }
        names.0.retain(|name, _| name.contains('_'));
        names
    }

    fn add_fields(&mut self, schema: &Value) {
        if let Type::List(entry) = Type::of(schema) {
            self.add_fields(entry);
        }
        for field in fields(schema) {
            self.0.insert(field.name.into(), parameter_name(field.name));
            self.add_fields(field.schema);
        }
    }

    pub(crate) fn respell_word<'a>(&'a self, word: &'a str) -> &'a str {
        self.0.get(word).map_or(word, String::as_str)
    }

    /// Respells the names in a text that the server wrote. What it quotes is the user's, and is kept.
    pub(crate) fn respell(&self, mut text: &str) -> String {
        // With the slash, a path or an address is not taken for a name.
        let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '/');
        let mut respelled = String::new();
        while let Some(first) = text.chars().next() {
            let length = match first {
                '"' => quotation_length(text).unwrap_or(1),
                _ if is_in_word(first) => text.find(|c| !is_in_word(c)).unwrap_or(text.len()),
                _ => first.len_utf8(),
            };
            let (token, rest) = text.split_at(length);
            respelled += self.respell_word(token);
            text = rest;
        }
        respelled
    }
}

/// The length of the quotation at the start of `text`, as `{:?}` writes one, if it is closed.
fn quotation_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (_, b'\\') => drop(bytes.next()),
            (index, b'"') => return Some(index + 1),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::registry::tools;

    #[test]
    fn names_are_respelled_and_the_users_text_is_kept() {
        let names = Names::of(&tools());
        for (text, respelled) in [
            (
                "items[0].episode_id needs is_finished=true. See get_library_item.",
                "items[0].episode-id needs is-finished=true. See abs-get-library-item.",
            ),
            (
                r#"No book is "library_id \" get_me \\". Use search_library."#,
                r#"No book is "library_id \" get_me \\". Use abs-search-library."#,
            ),
            (
                "The provider said: 5\" é. Use list_voices",
                "The provider said: 5\" é. Use abs-list-voices",
            ),
        ] {
            assert_eq!(names.respell(text), respelled);
        }
        let kept =
            "my_library_id, not_started, LIBRARY_ID, élibrary_id, https://example.com/get_me";
        assert_eq!(names.respell(kept), kept);
    }

    #[test]
    fn a_number_joins_the_word_before_it() {
        assert_eq!(parameter_name("isbn_13_only"), "isbn13-only");
    }
}
