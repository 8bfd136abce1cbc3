//! Applies read-only mode and the allow and deny lists to the registry.

use crate::config::{Config, ConfigError};
use crate::strings::clip;
use crate::tools::{Access, Preset, Tool};

const ALLOW: &str = "AUDIOBOOKSHELF_ALLOW_TOOLS";
const DENY: &str = "AUDIOBOOKSHELF_DENY_TOOLS";

pub(super) fn select(mut tools: Vec<Tool>, config: &Config) -> Result<Vec<Tool>, ConfigError> {
    // Otherwise a typing error would hide a tool, or leave one exposed, and nobody would notice.
    for (setting, entries) in [(ALLOW, &config.allow_tools), (DENY, &config.deny_tools)] {
        if let Some(entry) = entries
            .iter()
            .find(|entry| !tools.iter().any(|tool| includes(entry, tool)))
        {
            let presets = Preset::ALL.map(Preset::name);
            let problem = format!(
                "has the entry {:?}, which matches no tool. Use tool names, a prefix such as list_*, or a preset: {}.",
                clip(entry, 40),
                presets.join(", ")
            );
            return Err(ConfigError::new(setting, problem));
        }
    }
    let is_listed =
        |entries: &[String], tool: &Tool| entries.iter().any(|entry| includes(entry, tool));
    let denied: Vec<&str> = tools
        .iter()
        .filter(|tool| is_listed(&config.deny_tools, tool))
        .map(|tool| tool.name)
        .collect();
    tools.retain(|tool| {
        (config.allow_tools.is_empty() || is_listed(&config.allow_tools, tool))
            && !denied.contains(&tool.name)
            && !tool
                .denied_with
                .is_some_and(|other| denied.contains(&other))
            && (tool.is_available)(config)
            && (!config.read_only || tool.access == Access::Read)
    });
    Ok(tools)
}

/// True if `entry` is the tool's name, a prefix of it with `*`, or one of its presets.
fn includes(entry: &str, tool: &Tool) -> bool {
    match entry.strip_suffix('*') {
        Some(prefix) => tool.name.starts_with(prefix),
        None => tool.name == entry || tool.presets.iter().any(|preset| preset.name() == entry),
    }
}
