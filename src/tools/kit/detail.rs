//! The choice between a compact view and Audiobookshelf's own record.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use url::Url;

use super::Context;
use crate::abs::Route;
use crate::abs::lenient::{Lenient, Sourced};
use crate::abs::records::Listing;
use crate::error::Result;

const CREDENTIAL_FIELDS: &[&str] = &[
    "token",
    "accessToken",
    "refreshToken",
    "apiKey",
    "pash",
    "password",
];

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    #[default]
    Compact,
    Full,
}

impl Detail {
    pub fn show<'a, R, T>(
        self,
        source: &'a Sourced<R>,
        compact: impl FnOnce(&'a R) -> T,
    ) -> Detailed<T> {
        match self {
            Self::Compact => Detailed::Compact(compact(source)),
            Self::Full => Detailed::Full(raw(&source.json)),
        }
    }

    pub fn show_all<'a, R, T>(
        self,
        sources: &'a [Sourced<R>],
        compact: impl Fn(&'a R) -> T,
    ) -> Vec<Detailed<T>> {
        sources
            .iter()
            .map(|source| self.show(source, &compact))
            .collect()
    }

    /// For a long list, whose compact form should not pay for keeping each record's JSON.
    pub async fn read_listing<R: Lenient>(
        self,
        cx: &Context,
        route: Route,
    ) -> Result<Listing<Detailed<R>>> {
        Ok(match self {
            Self::Compact => cx
                .abs
                .read::<Listing<R>>(route)
                .await?
                .map(Detailed::Compact),
            Self::Full => {
                let listing: Listing<Sourced<R>> = cx.abs.read(route).await?;
                listing.map(|source| Detailed::Full(raw(&source.json)))
            }
        })
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Detailed<T> {
    Compact(T),
    Full(Value),
}

impl<T> Detailed<T> {
    pub fn compact(&self) -> Option<&T> {
        match self {
            Self::Compact(view) => Some(view),
            Self::Full(_) => None,
        }
    }

    pub fn map<U>(self, compact: impl FnOnce(T) -> U) -> Detailed<U> {
        match self {
            Self::Compact(view) => Detailed::Compact(compact(view)),
            Self::Full(record) => Detailed::Full(record),
        }
    }
}

/// The compact view's field names without their types: a raw record has some of the same names,
/// with whatever Audiobookshelf stored under them.
impl<T: JsonSchema> JsonSchema for Detailed<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Detailed{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let compact = T::json_schema(generator);
        let names = compact
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(Map::keys);
        let properties: Map<_, _> = names
            .map(|name| (name.clone(), Map::new().into()))
            .collect();
        json_schema!({"type": "object", "properties": properties})
    }
}

/// A record as Audiobookshelf sent it, less any credential.
pub fn raw(json: &RawValue) -> Value {
    let mut record = serde_json::from_str(json.get()).unwrap_or_else(|_| Map::new().into());
    remove_credentials(&mut record);
    record
}

/// A raw record with the fields of `extra` set on it.
pub fn raw_with(mut record: Value, extra: impl Serialize) -> Value {
    if let (Value::Object(record), Ok(Value::Object(extra))) =
        (&mut record, serde_json::to_value(extra))
    {
        record.extend(extra);
    }
    record
}

fn remove_credentials(value: &mut Value) {
    match value {
        Value::Array(entries) => entries.iter_mut().for_each(remove_credentials),
        Value::Object(fields) => {
            fields.retain(|name, _| !CREDENTIAL_FIELDS.contains(&name.as_str()));
            for (name, field) in fields {
                match (name.as_str(), field) {
                    // A paid podcast's addresses carry the subscriber's key, anywhere after the host.
                    ("feedUrl" | "url" | "enclosureUrl", Value::String(address)) => {
                        let origin =
                            Url::parse(address).map(|url| url.origin().ascii_serialization());
                        *address = format!("{}/[redacted]", origin.unwrap_or_default());
                    }
                    (_, field) => remove_credentials(field),
                }
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use serde_json::value::to_raw_value;

    use super::*;

    #[test]
    fn a_raw_record_loses_tokens_and_feed_keys_at_any_depth() {
        let record = json!({"users": [{"id": 1, "token": "t"}], "feedUrl": "https://me:pw@pod.example/k3y?a=b"});
        let expected = json!({"users": [{"id": 1}], "feedUrl": "https://pod.example/[redacted]"});
        assert_eq!(raw(&to_raw_value(&record).unwrap()), expected);
    }
}
