//! Audiobookshelf's own records, as trees. A reply can be 300 times what a result holds, and its tree
//! several times that, so only what may reach the result is built.

use std::cell::Cell;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::abs::lenient::parse;
use crate::abs::records::Episode;
use crate::abs::redact_links;
use crate::config::MAX_RESULT_BYTES;

/// A list or a string of this size is certain to be truncated in the result, so no more is built.
const MAX_FIELD_BYTES: usize = 2 * MAX_RESULT_BYTES;
/// A record with several long lists stays under these. Past them, it loses its remaining fields.
const MAX_RECORD_BYTES: usize = 10 * MAX_FIELD_BYTES;
const MAX_RECORD_VALUES: usize = 120_000;
const MAX_FIELDS: usize = 10_000;
/// A truncated list ends in an entry with only this field, which counts the entries left out.
const UNREAD: &str = "unreadEntries";

const PRIVATE_FIELDS: &[&str] = &[
    "token",
    "accessToken",
    "refreshToken",
    "apiKey",
    "pash",
    "password",
    "ipAddress",
];

/// Returns a record as Audiobookshelf sent it, without any credential or IP address.
pub(crate) fn raw(json: &RawValue) -> Value {
    let record = (&BoundedTreeBuilder::default()).deserialize(json);
    record.unwrap_or_else(|_| Map::new().into())
}

/// Returns the length that a list had before [`raw`] cut it.
pub fn original_length(entries: &[Value]) -> usize {
    let unread = entries.last().and_then(|last| last[UNREAD].as_u64());
    unread.map_or(entries.len(), |unread| {
        (entries.len() - 1).saturating_add(unread as usize)
    })
}

/// This budget allows raw records for the entries of one list until the list exceeds any result.
#[derive(Default)]
pub(crate) struct ByteBudget(Cell<usize>);

impl ByteBudget {
    /// Builds the record, or returns `None` for an entry that will be dropped from the result.
    pub(crate) fn grant(&self, record: impl FnOnce() -> Value) -> Option<Value> {
        let record = (self.0.get() < MAX_FIELD_BYTES).then(record)?;
        self.0.update(|bytes| bytes + record.to_string().len());
        Some(record)
    }
}

/// Returns the unparsed episodes of a podcast whose ids are in `ids`, in that order.
pub(crate) fn raw_episodes<'a>(podcast: &'a RawValue, ids: &[&str]) -> Vec<&'a RawValue> {
    #[derive(Deserialize)]
    struct Podcast<'a> {
        #[serde(borrow)]
        media: Media<'a>,
    }
    #[derive(Deserialize)]
    struct Media<'a> {
        #[serde(borrow)]
        episodes: Vec<&'a RawValue>,
    }
    let podcast = Podcast::deserialize(podcast);
    let episodes = podcast.map_or(Vec::new(), |podcast| podcast.media.episodes);
    let mut picked = vec![None; ids.len()];
    for json in episodes {
        let id = parse::<Episode>(json.get()).map(|episode| episode.id);
        let index = id.and_then(|id| ids.iter().position(|wanted| **wanted == *id));
        if let Some(index) = index {
            picked[index] = Some(json);
        }
    }
    picked.into_iter().flatten().collect()
}

#[derive(Default)]
struct BoundedTreeBuilder {
    /// This is a lower bound on the serialized size of the record so far.
    bytes: Cell<usize>,
    values: Cell<usize>,
}

impl BoundedTreeBuilder {
    fn count(&self, bytes: usize) {
        self.bytes.update(|so_far| so_far + bytes);
    }

    fn is_full(&self) -> bool {
        self.bytes.get() > MAX_RECORD_BYTES || self.values.get() > MAX_RECORD_VALUES
    }

    /// Counts a finished value as two bytes: at least one for itself, and one for its separator.
    fn built<E>(&self, value: impl Into<Value>) -> Result<Value, E> {
        self.count(2);
        self.values.update(|so_far| so_far + 1);
        Ok(value.into())
    }
}

impl<'de> DeserializeSeed<'de> for &BoundedTreeBuilder {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        source.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &BoundedTreeBuilder {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        self.built(())
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        self.built(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        self.built(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        self.built(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        self.built(value)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        let text = redact_links(&text[..text.floor_char_boundary(MAX_FIELD_BYTES)]);
        self.count(text.len());
        self.built(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let (mut entries, end) = (Vec::new(), self.bytes.get() + MAX_FIELD_BYTES);
        while self.bytes.get() < end && !self.is_full() {
            match list.next_element_seed(self)? {
                Some(entry) => entries.push(entry),
                None => return self.built(entries),
            }
        }
        let mut unread = 0;
        while let Some(IgnoredAny) = list.next_element()? {
            unread += 1;
        }
        entries.extend((unread > 0).then(|| json!({UNREAD: unread})));
        self.built(entries)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(name) = object.next_key::<String>()? {
            let is_full = self.is_full() || fields.len() >= MAX_FIELDS;
            if is_full || name.len() > MAX_FIELD_BYTES || PRIVATE_FIELDS.contains(&name.as_str()) {
                object.next_value::<IgnoredAny>()?;
                continue;
            }
            self.count(name.len() + 3);
            fields.insert(name, object.next_value_seed(self)?);
        }
        self.built(fields)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::value::to_raw_value;

    use super::*;

    #[test]
    fn a_record_keeps_its_fields_up_to_its_size_values_and_fields() {
        // With its name, the text counts as 100,000 bytes. The list is 1,000 values.
        for (field, kept) in [
            (json!("a".repeat(99_990)), 21),
            (json!(vec![0; 999]), 121),
            (json!(0), 10_000),
        ] {
            let fields = (0..=kept).map(|number| (format!("{number:05}"), field.clone()));
            let record = raw(&to_raw_value(&Map::from_iter(fields)).unwrap());
            assert_eq!(record.as_object().unwrap().len(), kept);
        }
    }

    #[test]
    fn a_raw_record_loses_tokens_and_feed_keys_at_any_depth() {
        let with = |address: &str| json!({"feedUrl": address, "imageUrl": address, "description": format!("<a href=\"{address}\">Feed</a>")});
        let record = json!({"users": [{"id": 1, "token": "t", "ipAddress": "192.0.2.1"}], "show": with("https://me:pw@pod.example/k3y?a=b")});
        let expected =
            json!({"users": [{"id": 1}], "show": with("https://pod.example/[redacted]")});
        assert_eq!(raw(&to_raw_value(&record).unwrap()), expected);
    }
}
