//! Converts arguments between the server's form and Wassette's.

use serde_json::Value;

use crate::names::parameter_name;
use crate::registry::{Type, fields};

/// Names a function's parameters, or a record's fields, which come in the order of the schema.
pub(crate) fn for_server(values: impl IntoIterator<Item = Value>, object: &Value) -> Value {
    let pairs = fields(object).into_iter().zip(values);
    pairs
        .map(|(field, value)| (field.name, value_for_server(value, field.schema)))
        .collect()
}

fn value_for_server(value: Value, schema: &Value) -> Value {
    match (value, Type::of(schema)) {
        (Value::Array(entries), Type::List(entry)) => entries
            .into_iter()
            .map(|value| value_for_server(value, entry))
            .collect(),
        (Value::Object(record), _) => for_server(record.into_values(), schema),
        // The server reads null as absent, an enum's case in any spelling, and JSON in a text.
        (value, _) => value,
    }
}

/// Gives arguments that Wassette accepts. It wants every one, with null for those that are absent.
pub(crate) fn for_wassette(arguments: &Value, object: &Value) -> Value {
    let fields = fields(object).into_iter();
    fields
        .map(|field| {
            let value = value_for_wassette(&arguments[field.name], field.schema);
            (parameter_name(field.name), value)
        })
        .collect()
}

fn value_for_wassette(value: &Value, schema: &Value) -> Value {
    match (value, Type::of(schema)) {
        (Value::Array(entries), Type::List(entry)) => entries
            .iter()
            .map(|value| value_for_wassette(value, entry))
            .collect(),
        (Value::Object(_), Type::Record) => for_wassette(value, schema),
        (Value::Null | Value::String(_), _) => value.clone(),
        (_, Type::Text | Type::Json) => value.to_string().into(),
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn schema() -> Value {
        let word =
            json!({"type": "object", "properties": {"type": {"type": "string"}, "say_as": {}}});
        json!({"properties": {
            "start_time": {"type": "number"},
            "word_groups": {"type": "array", "items": {"type": "array", "items": word}},
            "options": {"type": "object"},
            "limit": {"type": "integer"},
        }})
    }

    #[test]
    fn parameters_and_fields_get_the_servers_names() {
        let words = json!([[{"type_": "noun", "say_as": null}]]);
        assert_eq!(
            for_server([json!("1:02"), words, json!("{}"), json!(5)], &schema()),
            json!({"start_time": "1:02", "word_groups": [[{"type": "noun", "say_as": null}]], "options": "{}", "limit": 5})
        );
    }

    #[test]
    fn arguments_for_wassette_are_complete_and_have_its_types() {
        let arguments =
            json!({"start_time": 62.5, "word_groups": [[{"type": "a_b"}]], "options": {"a_b": 1}});
        assert_eq!(
            for_wassette(&arguments, &schema()),
            json!({"start-time": "62.5", "word-groups": [[{"type": "a_b", "say-as": null}]], "options": "{\"a_b\":1}", "limit": null})
        );
    }
}
