//! The tools' schemas, which `tools/generated` derives from their types ahead of time. To derive
//! them here would take half of a start.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::value::RawValue;

static LINES: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("schemas.jsonl").lines().collect());

#[derive(Deserialize)]
pub struct Schemas<'a> {
    #[serde(borrow)]
    pub input: &'a RawValue,
    #[serde(borrow)]
    pub output: &'a RawValue,
}

pub(super) fn of(tool: &str) -> Schemas<'static> {
    let start = format!(r#"{{"tool":"{tool}","#);
    let line = LINES.iter().find(|line| line.starts_with(&start));
    line.and_then(|line| serde_json::from_str(line).ok())
        .expect("schemas.jsonl has every tool: CONTRIBUTING.md says how to regenerate it")
}
