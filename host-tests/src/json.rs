//! Short ways to read and build JSON. A missing field reads as empty, zero or false.

use serde_json::{Value, json};

pub trait Json {
    fn text(&self) -> &str;
    fn number(&self) -> f64;
    fn flag(&self) -> bool;
    fn list(&self) -> &[Value];
    /// The entries of a list of strings.
    fn texts(&self) -> Vec<&str>;
    /// The string field `key` of every entry of a list.
    fn each(&self, key: &str) -> Vec<&str>;
    /// The entry of a list whose field `key` is `value`. Panics if there is none.
    fn entry(&self, key: &str, value: &str) -> &Value;
    /// This object with the fields of `more` added or replaced.
    fn with(self, more: Value) -> Value;
    fn remove(&mut self, keys: &[&str]);
    /// Calls `visit` with the key and value of every field at any depth.
    fn walk(&self, visit: &mut dyn FnMut(&str, &Value));
}

impl Json for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn number(&self) -> f64 {
        self.as_f64().unwrap_or_default()
    }

    fn flag(&self) -> bool {
        self.as_bool().unwrap_or_default()
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(&self) -> Vec<&str> {
        self.list().iter().map(Json::text).collect()
    }

    fn each(&self, key: &str) -> Vec<&str> {
        self.list().iter().map(|entry| entry[key].text()).collect()
    }

    #[track_caller]
    fn entry(&self, key: &str, value: &str) -> &Value {
        match self.list().iter().find(|entry| entry[key] == value) {
            Some(entry) => entry,
            None => panic!("no entry with {key} = {value} in {self}"),
        }
    }

    fn with(mut self, more: Value) -> Value {
        if let (Value::Object(fields), Value::Object(more)) = (&mut self, more) {
            fields.extend(more);
        }
        self
    }

    fn remove(&mut self, keys: &[&str]) {
        if let Value::Object(fields) = self {
            fields.retain(|key, _| !keys.contains(&key.as_str()));
        }
    }

    fn walk(&self, visit: &mut dyn FnMut(&str, &Value)) {
        for (key, value) in self.as_object().into_iter().flatten() {
            visit(key, value);
            value.walk(visit);
        }
        self.list().iter().for_each(|entry| entry.walk(visit));
    }
}

/// A number as JavaScript prints it: a whole one has no fraction.
pub fn js_number(value: f64) -> Value {
    if value.fract() == 0.0 {
        json!(value as i64)
    } else {
        json!(value)
    }
}
