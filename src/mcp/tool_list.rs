//! The tools as `tools/list` describes them.

use std::cell::OnceCell;

use serde_json::value::{RawValue, to_raw_value};

use super::messages::{self, SecurityScheme, ToolAnnotations};
use super::view;
use crate::tools::{Access, Tool};

/// The list, which is serialized only once.
#[derive(Default)]
pub(super) struct ToolListCache(OnceCell<Box<RawValue>>);

impl ToolListCache {
    pub(super) fn get(&self, tools: &[Tool], has_sign_in: bool) -> &RawValue {
        self.0.get_or_init(|| {
            let tools = Vec::from_iter(tools.iter().map(|tool| describe(tool, has_sign_in)));
            to_raw_value(&tools).unwrap_or_default()
        })
    }
}

fn describe(tool: &Tool, has_sign_in: bool) -> messages::Tool {
    let schemas = tool.schemas();
    messages::Tool {
        name: tool.name,
        title: tool.title,
        description: tool.description,
        input_schema: schemas.input,
        output_schema: schemas.output,
        annotations: ToolAnnotations {
            read_only_hint: tool.access == Access::Read,
            destructive_hint: matches!(tool.access, Access::Overwrite | Access::Guarded),
            idempotent_hint: tool.is_idempotent,
            open_world_hint: tool.is_open_world,
        },
        security_schemes: has_sign_in.then_some([SecurityScheme::OAuth2 {
            scopes: [tool.scope.name()],
        }]),
        // Some clients draw views without declaring that they can, so every client is told.
        meta: tool.has_view.then_some(view::TOOL_META),
    }
}
