//! Arguments as models send them, checked against a tool's input schema. Whatever has one meaning
//! is accepted, and everything else is refused with the valid choices.

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::strings::clip;

/// The longest text that an argument takes if its schema sets no limit.
pub(crate) const MAX_TEXT_CHARS: u64 = 1000;
const MAX_ECHO_CHARS: usize = 60;

pub(crate) fn clean(arguments: Value, schema: &Value) -> Result<Map<String, Value>> {
    match arguments {
        Value::Null => object(Map::new(), schema, ""),
        arguments => match decode_json(arguments) {
            Value::Object(fields) => object(fields, schema, ""),
            _ => Err(Error::invalid("The arguments must be an object.")),
        },
    }
}

/// The one of `choices` that `given` spells, whatever its case and separators.
pub(crate) fn choose<'a>(name: &str, given: &str, choices: &[&'a str]) -> Result<&'a str> {
    let letters = |text: &str| text.replace(['-', '_', ' '], "").to_lowercase();
    let choice = choices
        .iter()
        .find(|choice| letters(choice) == letters(given));
    choice.copied().ok_or_else(|| {
        let (given, choices) = (clip(given, MAX_ECHO_CHARS), choices.join(", "));
        Error::invalid(format!(
            "{name} cannot be {given:?}. Use one of: {choices}."
        ))
    })
}

fn object(
    mut given: Map<String, Value>,
    schema: &Value,
    prefix: &str,
) -> Result<Map<String, Value>> {
    let no_properties = Map::new();
    let properties = schema["properties"].as_object().unwrap_or(&no_properties);
    if let Some(unknown) = given.keys().find(|name| !properties.contains_key(*name)) {
        let valid: Vec<_> = properties.keys().map(String::as_str).collect();
        let valid = if valid.is_empty() {
            "none".into()
        } else {
            valid.join(", ")
        };
        let unknown = clip(unknown, MAX_ECHO_CHARS);
        return Err(Error::invalid(format!(
            "Unknown argument {prefix}{unknown}. Valid arguments: {valid}."
        )));
    }
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let mut cleaned = Map::new();
    for (name, property) in properties {
        let path = format!("{prefix}{name}");
        match value(given.swap_remove(name).unwrap_or_default(), property, &path)? {
            Some(value) => drop(cleaned.insert(name.clone(), value)),
            None if required.iter().any(|required| required == name) => {
                return Err(Error::invalid(format!(
                    "{path} is required, and cannot be empty."
                )));
            }
            None => {}
        }
    }
    Ok(cleaned)
}

/// Returns `None` for null, blank text and empty lists, which models send for unused arguments.
fn value(given: Value, schema: &Value, path: &str) -> Result<Option<Value>> {
    if given.is_null() || given.as_str().is_some_and(|text| text.trim().is_empty()) {
        return Ok(None);
    }
    let cleaned = match schema["type"].as_str() {
        Some("array") => return list(decode_json(given), schema, path),
        Some("object") => entry(decode_json(given), schema, path)?,
        Some("boolean") => boolean(&given, path)?,
        Some("integer" | "number") => number(given, schema, path)?,
        _ => text(given, schema, path)?,
    };
    Ok(Some(cleaned))
}

fn decode_json(given: Value) -> Value {
    let json = given
        .as_str()
        .filter(|text| text.trim_start().starts_with(['[', '{']));
    json.and_then(|json| crate::json::tree(json.as_bytes()).ok())
        .unwrap_or(given)
}

fn list(given: Value, schema: &Value, path: &str) -> Result<Option<Value>> {
    let entries = match given {
        Value::Array(entries) => entries,
        only => vec![only],
    };
    if let Some(max) = schema["maxItems"]
        .as_u64()
        .filter(|max| entries.len() as u64 > *max)
    {
        return Err(Error::invalid(format!(
            "{path} takes at most {max} entries."
        )));
    }
    let mut cleaned = Vec::new();
    for (index, entry) in entries.into_iter().enumerate() {
        cleaned.extend(value(entry, &schema["items"], &format!("{path}[{index}]"))?);
    }
    Ok((!cleaned.is_empty()).then(|| cleaned.into()))
}

fn entry(given: Value, schema: &Value, path: &str) -> Result<Value> {
    let fields = match (given, schema["required"].as_array().map(Vec::as_slice)) {
        (Value::Object(fields), _) => fields,
        // A bare value stands for the object's one required field.
        (bare @ Value::String(_), Some([Value::String(name)])) => {
            Map::from_iter([(name.clone(), bare)])
        }
        _ => return Err(Error::invalid(format!("{path} must be an object."))),
    };
    object(fields, schema, &format!("{path}.")).map(Value::Object)
}

fn boolean(given: &Value, path: &str) -> Result<Value> {
    let word = given
        .as_str()
        .map_or_else(|| given.to_string(), |text| text.trim().to_lowercase());
    match word.as_str() {
        "true" | "yes" | "1" => Ok(true.into()),
        "false" | "no" | "0" => Ok(false.into()),
        _ => Err(Error::invalid(format!("{path} must be true or false."))),
    }
}

fn number(given: Value, schema: &Value, path: &str) -> Result<Value> {
    let is_integer = schema["type"] == "integer";
    let parsed = given
        .as_f64()
        .or_else(|| given.as_str()?.trim().parse().ok());
    let (min, max) = (schema["minimum"].as_f64(), schema["maximum"].as_f64());
    let fits = |number: &f64| {
        number.is_finite()
            && (!is_integer || number.fract() == 0.0)
            && min.is_none_or(|min| *number >= min)
            && max.is_none_or(|max| *number <= max)
    };
    match parsed.filter(fits) {
        Some(number) if is_integer => Ok((number as i64).into()),
        Some(number) => Ok(number.into()),
        // A number without an upper bound is a position, whose own type reads "1:02:03".
        None if parsed.is_none() && given.is_string() && !is_integer && max.is_none() => {
            text(given, schema, path)
        }
        None => {
            let kind = if is_integer {
                "a whole number"
            } else {
                "a number"
            };
            let from = min.map(|min| format!(" from {min}")).unwrap_or_default();
            let to = max.map(|max| format!(" to {max}")).unwrap_or_default();
            Err(Error::invalid(format!("{path} must be {kind}{from}{to}.")))
        }
    }
}

fn text(given: Value, schema: &Value, path: &str) -> Result<Value> {
    let text = match given {
        Value::String(text) => text.trim().replace("\r\n", "\n"),
        Value::Number(number) => number.to_string(),
        _ => return Err(Error::invalid(format!("{path} must be text."))),
    };
    let max = schema["maxLength"].as_u64().unwrap_or(MAX_TEXT_CHARS);
    if text.chars().count() as u64 > max {
        return Err(Error::invalid(format!(
            "{path} takes at most {max} characters."
        )));
    }
    // A NUL would end the SQL statement that Audiobookshelf puts the text into.
    if text.contains('\0') {
        return Err(Error::invalid(format!(
            "{path} cannot contain a NUL character."
        )));
    }
    match schema["enum"].as_array() {
        Some(choices) => {
            let choices: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
            choose(path, &text, &choices).map(Value::from)
        }
        None => Ok(text.into()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn cleaned(arguments: Value) -> Result<Value> {
        let entry =
            json!({"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}}});
        let schema = json!({"properties": {
            "limit": {"type": "integer", "minimum": 1, "maximum": 100},
            "flag": {"type": "boolean"},
            "mode": {"type": "string", "enum": ["feed-open"]},
            "items": {"type": "array", "maxItems": 2, "items": entry},
        }});
        clean(arguments, &schema).map(Value::Object)
    }

    #[test]
    fn every_spelling_with_one_meaning_gives_the_same_arguments() {
        let clean = json!({"limit": 25, "flag": true, "mode": "feed-open", "items": [{"id": "7"}]});
        for sloppy in [
            json!({"items": "[{\"id\": 7}]", "mode": "Feed_Open", "flag": "TRUE", "limit": " 25"}),
            json!({"limit": 25.0, "flag": 1, "mode": "feed open", "items": "7"}),
            Value::String(clean.to_string()),
        ] {
            assert_eq!(cleaned(sloppy).unwrap().to_string(), clean.to_string());
        }
    }

    #[test]
    fn fillers_are_absent() {
        let fillers = json!({"limit": null, "flag": "", "mode": " ", "items": []});
        assert_eq!(cleaned(fillers).unwrap(), json!({}));
    }

    #[test]
    fn a_refusal_names_the_argument_and_what_is_valid() {
        for (arguments, message) in [
            (
                json!({"limt": 1}),
                "Unknown argument limt. Valid arguments: limit, flag, mode, items.",
            ),
            (
                json!({"limit": 101}),
                "limit must be a whole number from 1 to 100.",
            ),
            (
                json!({"limit": "NaN"}),
                "limit must be a whole number from 1 to 100.",
            ),
            (
                json!({"mode": "x"}),
                "mode cannot be \"x\". Use one of: feed-open.",
            ),
            (
                json!({"items": [{}]}),
                "items[0].id is required, and cannot be empty.",
            ),
            (
                json!({"items": ["a", "b", "c"]}),
                "items takes at most 2 entries.",
            ),
            (
                json!({"items": ["a\0"]}),
                "items[0].id cannot contain a NUL character.",
            ),
        ] {
            assert_eq!(cleaned(arguments).unwrap_err().message, message);
        }
    }
}
