//! The tools as `tools/list` describes them.

use std::cell::OnceCell;

use serde_json::value::{RawValue, to_raw_value};

use super::messages::{self, ToolAnnotations};
use super::view;
use crate::tools::{Access, Tool};

/// The serialized list, once for clients without views and once for clients with them.
#[derive(Default)]
pub(super) struct ToolListCache([OnceCell<Box<RawValue>>; 2]);

impl ToolListCache {
    pub(super) fn get(&self, tools: &[Tool], shows_views: bool) -> &RawValue {
        self.0[usize::from(shows_views)].get_or_init(|| {
            let tools = Vec::from_iter(tools.iter().map(|tool| describe(tool, shows_views)));
            to_raw_value(&tools).unwrap_or_default()
        })
    }
}

fn describe(tool: &Tool, shows_views: bool) -> messages::Tool {
    let schemas = tool.schemas();
    messages::Tool {
        name: tool.name,
        title: tool.title,
        description: tool.description,
        input_schema: schemas.input,
        output_schema: schemas.output,
        annotations: ToolAnnotations {
            read_only_hint: tool.access == Access::Read,
            destructive_hint: matches!(
                tool.access,
                Access::Overwrite | Access::Adjust | Access::Guarded
            ),
            idempotent_hint: !matches!(tool.access, Access::Create | Access::Adjust),
            open_world_hint: tool.is_open_world,
        },
        meta: (tool.has_view && shows_views).then_some(view::TOOL_META),
    }
}
