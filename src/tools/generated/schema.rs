//! JSON Schemas in the plain subset that every client accepts: no references, type lists or formats.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::tools::Tool;

const KEPT_KEYWORDS: &[&str] = &[
    "type",
    "description",
    "enum",
    "properties",
    "required",
    "items",
    "minimum",
    "maximum",
    "minItems",
    "maxItems",
    "maxLength",
];

pub(crate) fn plain<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value();
    simplify(&mut schema);
    schema
}

fn simplify(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else {
        *schema = json!({});
        return;
    };
    // An absent value is left out, never null.
    if let Some(Value::Array(mut choices)) = keywords.remove("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        if let [Value::Object(only)] = choices.as_mut_slice() {
            for (keyword, value) in std::mem::take(only) {
                keywords.entry(keyword).or_insert(value);
            }
        }
    }
    if let Some(Value::Array(types)) = keywords.get("type") {
        let only = types.iter().find(|name| *name != "null").cloned();
        keywords.insert("type".into(), only.unwrap_or_default());
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    keywords.retain(|keyword, _| KEPT_KEYWORDS.contains(&keyword.as_str()));
    keywords.retain(|keyword, value| keyword != "description" || value != "");
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    for_each_subschema(schema, simplify);
}

fn for_each_subschema(schema: &mut Value, visit: fn(&mut Value)) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().for_each(visit);
    }
    if let Some(items) = schema.get_mut("items") {
        visit(items);
    }
}

pub(super) fn of_input(tool: &Tool) -> Value {
    let mut schema = (tool.derive_input_schema)();
    let mut properties = take_properties(&mut schema);
    if tool.access.is_gated() {
        let description = "Only if one was returned.";
        properties.insert(
            "confirm_token".into(),
            json!({"type": "string", "description": description}),
        );
    }
    let mut input = object_with(properties);
    if let Some(required) = schema.get("required") {
        input["required"] = required.clone();
    }
    input
}

/// Clients check errors and token prompts against this too, so it requires nothing.
pub(super) fn of_output(tool: &Tool) -> Value {
    let mut schema = (tool.derive_output_schema)();
    keep_shape_only(&mut schema);
    let mut properties = take_properties(&mut schema);
    let mut add = |name: &str, kind: &str| properties.insert(name.into(), json!({"type": kind}));
    if tool.is_untrusted {
        add("untrusted", "boolean");
        add("source", "string");
    }
    if tool.access.is_gated() {
        add("confirmationRequired", "boolean");
        add("confirm_token", "string");
    }
    add("truncated", "object");
    add("error", "object");
    object_with(properties)
}

/// A result's doc comments are written for this code's readers, and a cut result may lack any field.
fn keep_shape_only(schema: &mut Value) {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.retain(|keyword, _| {
            ["type", "enum", "properties", "items"].contains(&keyword.as_str())
        });
    }
    for_each_subschema(schema, keep_shape_only);
}

fn take_properties(schema: &mut Value) -> Map<String, Value> {
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    properties.map(std::mem::take).unwrap_or_default()
}

fn object_with(properties: Map<String, Value>) -> Value {
    let mut schema = json!({"type": "object"});
    schema["properties"] = properties.into();
    schema
}
