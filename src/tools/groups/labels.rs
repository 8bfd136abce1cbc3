//! A collection's or playlist's name and description, as arguments.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{MAX_DESCRIPTION_CHARS, Member};
use crate::error::{Error, Result};
use crate::strings::plain_text;

#[derive(Deserialize, JsonSchema)]
pub struct Labels {
    pub name: Option<String>,
    #[schemars(length(max = MAX_DESCRIPTION_CHARS))]
    pub description: Option<String>,
    #[serde(default)]
    pub clear_description: bool,
}

impl Labels {
    pub fn request<M: Member>(self) -> Result<Value> {
        let mut body = json!({});
        if let Some(name) = self.name {
            if plain_text(&name).is_empty() {
                return Err(Error::invalid(
                    "Audiobookshelf removes HTML tags from a name, and nothing would be left of this one.",
                ));
            }
            body["name"] = name.into();
        }
        match (self.description, self.clear_description) {
            (Some(_), true) => {
                return Err(Error::invalid(
                    "description cannot go with clear_description.",
                ));
            }
            (Some(description), false) => body["description"] = description.into(),
            (None, true) => body["description"] = M::no_description(),
            (None, false) => {}
        }
        Ok(body)
    }
}
