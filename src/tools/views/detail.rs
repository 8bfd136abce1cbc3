//! The choice between a compact view and Audiobookshelf's own record.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::raw::{ByteBudget, raw};
use crate::abs::lenient::Sourced;

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Detail {
    #[default]
    Compact,
    Full,
}

impl Detail {
    pub(crate) fn show<'a, R, T>(
        self,
        source: &'a Sourced<R>,
        compact: impl FnOnce(&'a R) -> T,
    ) -> Detailed<T> {
        match self {
            Self::Compact => Detailed::Compact(compact(source)),
            Self::Full => Detailed::Full(raw(&source.json)),
        }
    }

    pub(crate) fn show_all<'a, R, T>(
        self,
        sources: &'a [Sourced<R>],
        compact: impl FnMut(&'a R) -> T,
    ) -> Vec<Detailed<T>> {
        self.show_within(&ByteBudget::default(), sources, compact)
    }

    /// Works like [`Self::show_all`], for one of several lists that share a budget.
    pub(crate) fn show_within<'a, R, T>(
        self,
        budget: &ByteBudget,
        sources: &'a [Sourced<R>],
        mut compact: impl FnMut(&'a R) -> T,
    ) -> Vec<Detailed<T>> {
        let show = |source: &'a Sourced<R>| {
            self.raw_within(budget, &source.json)
                .map_or_else(|| Detailed::Compact(compact(source)), Detailed::Full)
        };
        sources.iter().map(show).collect()
    }

    /// Returns the raw record, or `None` where the compact view will do.
    pub(crate) fn raw_within(self, budget: &ByteBudget, json: &RawValue) -> Option<Value> {
        (self == Self::Full).then(|| budget.grant(|| raw(json)))?
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Detailed<T> {
    Compact(T),
    Full(Value),
}

impl<T> Detailed<T> {
    pub(crate) fn compact(&self) -> Option<&T> {
        match self {
            Self::Compact(view) => Some(view),
            Self::Full(_) => None,
        }
    }

    pub(crate) fn map<U>(self, compact: impl FnOnce(T) -> U) -> Detailed<U> {
        match self {
            Self::Compact(view) => Detailed::Compact(compact(view)),
            Self::Full(record) => Detailed::Full(record),
        }
    }
}

/// The schema has the compact view's field names but no types: a raw record has some of the same
/// names, with whatever Audiobookshelf stored under them.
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

/// Sets the fields of `extra` on a raw record.
pub(crate) fn raw_with(mut record: Value, extra: impl Serialize) -> Value {
    if let (Value::Object(record), Ok(Value::Object(extra))) =
        (&mut record, serde_json::to_value(extra))
    {
        record.extend(extra);
    }
    record
}
