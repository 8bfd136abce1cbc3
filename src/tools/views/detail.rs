//! The choice between a compact view and Audiobookshelf's own record.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{ByteBudget, raw};
use crate::abs::Route;
use crate::abs::lenient::{Lenient, Sourced};
use crate::abs::records::Listing;
use crate::error::Result;
use crate::tools::context::Context;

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
        self.show_within(&ByteBudget::default(), sources, compact)
    }

    /// [`Self::show_all`], for one of several lists that follow each other.
    pub fn show_within<'a, R, T>(
        self,
        budget: &ByteBudget,
        sources: &'a [Sourced<R>],
        compact: impl Fn(&'a R) -> T,
    ) -> Vec<Detailed<T>> {
        let show = |source: &'a Sourced<R>| {
            self.raw_within(budget, &source.json)
                .map_or_else(|| Detailed::Compact(compact(source)), Detailed::Full)
        };
        sources.iter().map(show).collect()
    }

    /// `None` where the compact view will do.
    pub fn raw_within(self, budget: &ByteBudget, json: &RawValue) -> Option<Value> {
        (self == Self::Full).then(|| budget.grant(|| raw(json)))?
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
                let budget = ByteBudget::default();
                let full = |json: &RawValue| self.raw_within(&budget, json).unwrap_or_default();
                listing.map(|source| Detailed::Full(full(&source.json)))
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

/// A raw record with the fields of `extra` set on it.
pub fn raw_with(mut record: Value, extra: impl Serialize) -> Value {
    if let (Value::Object(record), Ok(Value::Object(extra))) =
        (&mut record, serde_json::to_value(extra))
    {
        record.extend(extra);
    }
    record
}
