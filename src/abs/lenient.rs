//! Lenient JSON parsing. Audiobookshelf passes on whatever a scanner or a feed gave it,
//! so a field of the wrong type is converted where it has one meaning and is otherwise absent.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::id::Id;
use super::list_budget;

/// This is ten times what a result holds, so that a description keeps its words when it loses its markup.
const MAX_TEXT_BYTES: usize = 1024 * 1024;

/// Reads a field leniently. Use it with `#[serde(deserialize_with)]`.
pub fn field<'de, D: Deserializer<'de>, T: Lenient + Default>(source: D) -> Result<T, D::Error> {
    Ok(T::read(source)?.unwrap_or_default())
}

/// Returns `None` if `json` is not JSON, or not a `T`.
pub fn parse<T: Lenient>(json: &str) -> Option<T> {
    list_budget::bounded(|| serde_json::from_str::<OrNone<T>>(json).ok()?.0)
}

/// A type that tries to make itself from any JSON value.
pub trait Lenient: Sized {
    fn read<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Self>, D::Error> {
        source.deserialize_any(LenientVisitor(PhantomData))
    }

    /// True if this value can be a whole reply. See [`Object::has_own_fields`].
    fn is_of_its_kind(&self) -> bool {
        true
    }

    fn from_text(_: &str) -> Option<Self> {
        None
    }

    fn from_number(_: f64) -> Option<Self> {
        None
    }

    fn from_bool(_: bool) -> Option<Self> {
        None
    }

    fn from_list<'de, A: SeqAccess<'de>>(list: A) -> Result<Option<Self>, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| None)
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Option<Self>, A::Error> {
        IgnoredAny.visit_map(object).map(|_| None)
    }
}

/// A struct whose fields all read through [`field`].
pub trait Object: DeserializeOwned {
    /// True if this is the expected record, and not some other JSON object.
    fn is_recognizable(&self) -> bool {
        true
    }

    /// True if the record has fields that other kinds of record lack. Only a whole reply, or one entry of a
    /// whole list, must: inside another record it may be a mere mention.
    fn has_own_fields(&self) -> bool {
        true
    }
}

impl<T: Object> Lenient for T {
    fn is_of_its_kind(&self) -> bool {
        self.has_own_fields()
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Option<Self>, A::Error> {
        let record = T::deserialize(MapAccessDeserializer::new(object))?;
        Ok(record.is_recognizable().then_some(record))
    }
}

impl Lenient for String {
    fn from_text(text: &str) -> Option<Self> {
        let text = text[..text.floor_char_boundary(MAX_TEXT_BYTES)].trim();
        (!text.is_empty()).then(|| text.to_owned())
    }

    fn from_number(number: f64) -> Option<Self> {
        Some(number.to_string())
    }
}

impl Lenient for Id {
    fn from_text(text: &str) -> Option<Self> {
        Id::parse(text)
    }
}

impl Lenient for f64 {
    fn from_text(text: &str) -> Option<Self> {
        text.trim().parse().ok().and_then(Self::from_number)
    }

    fn from_number(number: f64) -> Option<Self> {
        number.is_finite().then_some(number)
    }
}

impl Lenient for u64 {
    fn from_text(text: &str) -> Option<Self> {
        f64::from_text(text).and_then(Self::from_number)
    }

    fn from_number(number: f64) -> Option<Self> {
        (number >= 0.0).then_some(number as u64)
    }
}

impl Lenient for bool {
    fn from_text(text: &str) -> Option<Self> {
        text.parse().ok()
    }

    fn from_number(number: f64) -> Option<Self> {
        Some(number != 0.0)
    }

    fn from_bool(value: bool) -> Option<Self> {
        Some(value)
    }
}

/// Audiobookshelf writes times as milliseconds since 1970, or in a few places as ISO 8601.
impl Lenient for jiff::Timestamp {
    fn from_text(text: &str) -> Option<Self> {
        let as_number = || f64::from_text(text).and_then(Self::from_number);
        text.parse().ok().or_else(as_number)
    }

    fn from_number(milliseconds: f64) -> Option<Self> {
        Self::from_millisecond(milliseconds as i64).ok()
    }
}

impl<T: Lenient> Lenient for Option<T> {
    fn is_of_its_kind(&self) -> bool {
        self.as_ref().is_some_and(T::is_of_its_kind)
    }

    fn read<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Self>, D::Error> {
        T::read(source).map(Some)
    }
}

/// Unreadable entries are left out. A list of nothing else is unreadable, not empty.
impl<T: Lenient> Lenient for Vec<T> {
    fn is_of_its_kind(&self) -> bool {
        self.is_empty() || self.iter().any(T::is_of_its_kind)
    }

    fn from_text(text: &str) -> Option<Self> {
        T::from_text(text).map(|only| vec![only])
    }

    fn from_list<'de, A: SeqAccess<'de>>(mut list: A) -> Result<Option<Self>, A::Error> {
        let mut entries = Vec::new();
        let mut had_any = false;
        while let Some(OrNone(entry)) = list.next_element::<OrNone<T>>()? {
            had_any = true;
            list_budget::add(&mut entries, entry)?;
        }
        Ok((!had_any || !entries.is_empty()).then_some(entries))
    }

    fn from_object<'de, A: MapAccess<'de>>(object: A) -> Result<Option<Self>, A::Error> {
        let mut only = Vec::new();
        list_budget::add(&mut only, T::from_object(object)?)?;
        Ok((!only.is_empty()).then_some(only))
    }
}

/// An object used as a map, in its own order.
pub struct Pairs<T>(pub Vec<(String, T)>);

impl<T> Default for Pairs<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Lenient> Lenient for Pairs<T> {
    fn from_object<'de, A: MapAccess<'de>>(mut object: A) -> Result<Option<Self>, A::Error> {
        let mut pairs = Vec::new();
        while let Some((key, OrNone(value))) = object.next_entry::<String, OrNone<T>>()? {
            list_budget::add(&mut pairs, value.map(|value| (key, value)))?;
        }
        Ok(Some(Self(pairs)))
    }
}

/// A record together with the JSON it came from, for `detail="full"`. That costs a second pass.
#[derive(Clone)]
pub struct Sourced<T> {
    pub record: T,
    pub json: Box<RawValue>,
}

impl<T: Lenient> Lenient for Sourced<T> {
    fn is_of_its_kind(&self) -> bool {
        self.record.is_of_its_kind()
    }

    fn read<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Self>, D::Error> {
        let json = Box::<RawValue>::deserialize(source)?;
        Ok(parse(json.get()).map(|record| Self { record, json }))
    }
}

impl Lenient for Box<RawValue> {
    fn read<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Self>, D::Error> {
        Self::deserialize(source).map(Some)
    }
}

impl<T> Deref for Sourced<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.record
    }
}

impl<T> std::borrow::Borrow<T> for Sourced<T> {
    fn borrow(&self) -> &T {
        &self.record
    }
}

struct OrNone<T>(Option<T>);

impl<'de, T: Lenient> Deserialize<'de> for OrNone<T> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        T::read(source).map(Self)
    }
}

struct LenientVisitor<T>(PhantomData<T>);

impl<'de, T: Lenient> Visitor<'de> for LenientVisitor<T> {
    type Value = Option<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Option<T>, E> {
        Ok(T::from_bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Option<T>, E> {
        Ok(T::from_number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Option<T>, E> {
        Ok(T::from_number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Option<T>, E> {
        Ok(T::from_number(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Option<T>, E> {
        Ok(T::from_text(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Option<T>, A::Error> {
        T::from_list(list)
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<Option<T>, A::Error> {
        T::from_object(object)
    }
}
