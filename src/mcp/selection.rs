//! Which tools the settings leave registered.

use crate::config::{Config, ConfigError};
use crate::strings::clip;
use crate::tools::{Access, DENIED_WITH, PRESETS, Tool};

const ALLOW: &str = "AUDIOBOOKSHELF_ALLOW_TOOLS";
const DENY: &str = "AUDIOBOOKSHELF_DENY_TOOLS";

pub fn select(mut tools: Vec<Tool>, config: &Config) -> Result<Vec<Tool>, ConfigError> {
    // Otherwise a typing error would hide a tool, or leave one exposed, and nobody would notice.
    for (setting, entries) in [(ALLOW, &config.allow_tools), (DENY, &config.deny_tools)] {
        if let Some(entry) = entries
            .iter()
            .find(|entry| !tools.iter().any(|tool| matches(entry, tool.name)))
        {
            let presets: Vec<_> = PRESETS.iter().map(|(name, _)| *name).collect();
            let problem = format!(
                "has the entry {:?}, which matches no tool. Use tool names, a prefix such as list_*, or a preset: {}.",
                clip(entry, 40),
                presets.join(", ")
            );
            return Err(ConfigError::new(setting, problem));
        }
    }
    let is_listed =
        |entries: &[String], name: &str| entries.iter().any(|entry| matches(entry, name));
    let is_denied = |name: &str| {
        let mut equals = DENIED_WITH.iter().filter(|(tool, _)| *tool == name);
        is_listed(&config.deny_tools, name)
            || equals.any(|(_, other)| is_listed(&config.deny_tools, other))
    };
    tools.retain(|tool| {
        (config.allow_tools.is_empty() || is_listed(&config.allow_tools, tool.name))
            && !is_denied(tool.name)
            && (tool.is_available)(config)
            && (!config.read_only || tool.access == Access::Read)
    });
    Ok(tools)
}

fn matches(entry: &str, tool: &str) -> bool {
    let preset = PRESETS.iter().find(|(name, _)| *name == entry);
    match (preset, entry.strip_suffix('*')) {
        (Some((_, members)), _) => members.contains(&tool),
        (None, Some(prefix)) => tool.starts_with(prefix),
        (None, None) => tool == entry,
    }
}
