//! The WIT world with a function for each tool, and the Rust code that implements it.

use serde_json::Value;

use crate::names::{function_name, parameter_name};
use crate::registry::{Tool, Type, choices, fields};

pub(crate) fn source(tools: &[Tool]) -> String {
    let mut types = Types::default();
    let (mut exports, mut methods) = (String::new(), String::new());
    for tool in tools {
        let function = function_name(&tool.name);
        let (wit_parameters, rust_types) = types.of_fields(&tool.input);
        exports += &format!("export {function}: func({wit_parameters}) -> string;\n");

        let (mut parameters, mut values) = (String::new(), String::new());
        for (index, rust_type) in rust_types.iter().enumerate() {
            parameters += &format!("p{index}: {rust_type}, ");
            values += &format!("serde_json::json!(p{index}), ");
        }
        methods += &format!(
            "fn {}({parameters}) -> String {{ call(&Adapter, {:?}, vec![{values}]) }}\n",
            function.replace('-', "_"),
            tool.name,
        );
    }
    let world = format!(
        "package audiobookshelf:wassette;
        world adapter {{
            import audiobookshelf:mcp/handler@0.1.0;
            {}
            {exports}
        }}",
        types.definitions.join("\n"),
    );
    format!(
        r#"wit_bindgen::generate!({{
            inline: {world:?},
            path: "../wit",
            world: "audiobookshelf:wassette/adapter",
            generate_all,
            additional_derives: [serde::Serialize],
            skip: ["[method]connection.handle"],
        }});
        impl Guest for Adapter {{ {methods} }}"#
    )
}

/// The records and enums, which WIT needs names for. Wassette never shows those, so they are numbered.
#[derive(Default)]
struct Types {
    definitions: Vec<String>,
}

impl Types {
    /// Returns an object's fields in WIT, and the Rust type of each. `%` lets a name be a keyword.
    fn of_fields(&mut self, object: &Value) -> (String, Vec<String>) {
        let required = object["required"].as_array().map_or(&[][..], Vec::as_slice);
        let (mut wit_fields, mut rust_types) = (Vec::new(), Vec::new());
        for field in fields(object) {
            let (mut wit, mut rust) = self.of(field.schema);
            if !required.contains(&field.name.into()) {
                (wit, rust) = (format!("option<{wit}>"), format!("Option<{rust}>"));
            }
            wit_fields.push(format!("%{}: {wit}", parameter_name(field.name)));
            rust_types.push(rust);
        }
        (wit_fields.join(", "), rust_types)
    }

    /// Returns a schema's type in WIT and in Rust.
    fn of(&mut self, schema: &Value) -> (String, String) {
        match Type::of(schema) {
            Type::Boolean => ("bool".into(), "bool".into()),
            Type::Integer => ("s64".into(), "i64".into()),
            Type::Number => ("f64".into(), "f64".into()),
            Type::Text | Type::Json => ("string".into(), "String".into()),
            Type::Enum => self.define("enum", &format!("%{}", choices(schema).join(", %"))),
            Type::List(entry) => {
                let (wit, rust) = self.of(entry);
                (format!("list<{wit}>"), format!("Vec<{rust}>"))
            }
            Type::Record => {
                let (fields, _) = self.of_fields(schema);
                self.define("record", &fields)
            }
        }
    }

    fn define(&mut self, keyword: &str, body: &str) -> (String, String) {
        let number = self.definitions.len();
        self.definitions
            .push(format!("{keyword} type{number} {{ {body} }}"));
        (format!("type{number}"), format!("Type{number}"))
    }
}
