//! A tool's result on the wire.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::abs::Image;

/// The JSON goes out twice, as text and as structured content, since clients show a model only one.
pub struct ToolResult {
    pub json: Box<RawValue>,
    pub image: Option<Image>,
    pub is_error: bool,
}

impl ToolResult {
    pub fn of(result: &Value, is_error: bool) -> Self {
        Self {
            json: to_raw_value(result).unwrap_or_default(),
            image: None,
            is_error,
        }
    }
}

#[derive(Serialize)]
#[serde(
    tag = "type",
    rename_all = "lowercase",
    rename_all_fields = "camelCase"
)]
enum Content<'a> {
    Text { text: &'a str },
    Image { data: String, mime_type: &'a str },
}

impl Serialize for ToolResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut content = vec![Content::Text {
            text: self.json.get(),
        }];
        content.extend(self.image.iter().map(|image| Content::Image {
            data: BASE64_STANDARD.encode(&image.bytes),
            mime_type: image.media_type,
        }));
        let mut result = serializer.serialize_map(None)?;
        result.serialize_entry("content", &content)?;
        result.serialize_entry("structuredContent", &self.json)?;
        result.serialize_entry("isError", &self.is_error)?;
        result.end()
    }
}
