//! Calls the composed component by Wassette's rules, with a new wasmtime process for each call.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use host_tests::harness::Launch;
use host_tests::json::Json;
use serde_json::Value;
use tokio::sync::OnceCell;
use wasmparser::{Parser, Payload};
use wit_parser::decoding::{DecodedWasm, decode};
use wit_parser::{Function, Resolve, Type, TypeDefKind, WorldItem};

pub(crate) static PLUGIN: LazyLock<Plugin> = LazyLock::new(Plugin::load);

pub(crate) struct Plugin {
    path: PathBuf,
    resolve: Resolve,
    pub functions: BTreeMap<String, Function>,
    package_docs: Value,
    /// The first call compiles the component, and the others wait for wasmtime's cache.
    compiled: OnceCell<()>,
}

impl Plugin {
    fn load() -> Self {
        let path = Path::new(env!("CARGO_MANIFEST_DIR"));
        let path = path.join("../target/audiobookshelf_wassette.wasm");
        let bytes = fs::read(&path).expect("run scripts/build-wassette");
        let Ok(DecodedWasm::Component(resolve, world)) = decode(&bytes) else {
            panic!("it is not a component");
        };
        let function = |export: &WorldItem| match export {
            WorldItem::Function(function) => (function.name.clone(), function.clone()),
            other => panic!("Wassette would make tools of {other:?}"),
        };
        let exports = resolve.worlds[world].exports.values();
        let package_docs = Parser::new(0)
            .parse_all(&bytes)
            .find_map(|payload| match payload {
                Ok(Payload::CustomSection(section)) if section.name() == "package-docs" => {
                    serde_json::from_slice(&section.data()[1..]).ok()
                }
                _ => None,
            });
        Self {
            path,
            functions: exports.map(function).collect(),
            resolve,
            package_docs: package_docs.expect("a package-docs section"),
            compiled: OnceCell::new(),
        }
    }

    pub(crate) fn description(&self, function: &str) -> &str {
        self.package_docs["worlds"]["adapter"]["func_exports"][function]["docs"].text()
    }

    /// Calls `function` with null for each argument that is not given.
    pub(crate) async fn call(&self, launch: &Launch, function: &str, given: Value) -> Value {
        let parameters = self.functions[function].params.iter();
        let nulls: Value = parameters.map(|it| (&it.name, Value::Null)).collect();
        self.call_exactly(launch, function, &nulls.with(given))
            .await
    }

    pub(crate) async fn call_exactly(
        &self,
        launch: &Launch,
        function: &str,
        given: &Value,
    ) -> Value {
        let compile = async || drop(launch.invoke(&self.path, "abs-get-me(none)").await);
        self.compiled.get_or_init(compile).await;

        let parameters = &self.functions[function].params;
        let count = given.as_object().map(|given| given.len());
        assert_eq!(count, Some(parameters.len()), "{function} {given}");
        let values = parameters
            .iter()
            .map(|it| self.wave(&given[&it.name], it.ty));
        let call = format!("{function}({})", Vec::from_iter(values).join(", "));
        // wasmtime prints the returned string, so stdout has more only if the component wrote to it.
        let stdout = launch.invoke(&self.path, &call).await;
        let quoted = stdout
            .strip_prefix('"')
            .and_then(|it| it.strip_suffix("\"\n"));
        let text = unescape(quoted.unwrap_or_else(|| panic!("{call} wrote {stdout}")));
        serde_json::from_str(&text).unwrap_or_else(|_| panic!("{call} wrote {stdout}"))
    }

    /// Writes a value as `wasmtime run --invoke` reads it. Like Wassette, it converts no types.
    fn wave(&self, value: &Value, kind: Type) -> String {
        let id = match (value, kind) {
            (Value::String(text), Type::String) => return format!("\"{}\"", text.escape_default()),
            (Value::Bool(_), Type::Bool) | (Value::Number(_), Type::S64 | Type::F64) => {
                return value.to_string();
            }
            (_, Type::Id(id)) => id,
            _ => panic!("{value} is no {kind:?}"),
        };
        match (value, &self.resolve.types[id].kind) {
            (Value::Null, TypeDefKind::Option(_)) => "none".into(),
            (_, TypeDefKind::Option(inner)) => format!("some({})", self.wave(value, *inner)),
            (Value::String(case), TypeDefKind::Enum(_)) => format!("%{case}"),
            (Value::Array(entries), TypeDefKind::List(inner)) => {
                let entries = entries.iter().map(|entry| self.wave(entry, *inner));
                format!("[{}]", Vec::from_iter(entries).join(", "))
            }
            (Value::Object(_), TypeDefKind::Record(record)) => {
                let fields = record.fields.iter();
                let fields = fields
                    .map(|it| format!("%{}: {}", it.name, self.wave(&value[&it.name], it.ty)));
                format!("{{{}}}", Vec::from_iter(fields).join(", "))
            }
            (_, kind) => panic!("{value} is no {kind:?}"),
        }
    }
}

/// Minified JSON has no line breaks or tabs, so only these escapes occur.
fn unescape(wave: &str) -> String {
    let (mut text, mut rest) = (String::new(), wave.chars());
    while let Some(next) = rest.next() {
        text.extend(match next {
            '\\' => match rest.next() {
                Some('u') => {
                    let hex: String = rest.by_ref().skip(1).take_while(|c| *c != '}').collect();
                    u32::from_str_radix(&hex, 16).ok().and_then(char::from_u32)
                }
                escaped => escaped,
            },
            plain => Some(plain),
        });
    }
    text
}
