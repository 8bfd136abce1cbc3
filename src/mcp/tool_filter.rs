//! Applies read-only mode and the allow and deny lists to the registry.

use crate::config::{Config, ConfigError};
use crate::strings::clip;
use crate::tools::{Access, Preset, Tool};

const ALLOW: &str = "AUDIOBOOKSHELF_ALLOW_TOOLS";
const DENY: &str = "AUDIOBOOKSHELF_DENY_TOOLS";

/// A tool that the settings leave out.
pub(super) struct HiddenTool {
    pub name: &'static str,
    /// A clause that names the setting.
    pub cause: String,
}

pub(super) fn select(
    mut tools: Vec<Tool>,
    config: &Config,
) -> Result<(Vec<Tool>, Vec<HiddenTool>), ConfigError> {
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
    let cause_of_hiding = |tool: &Tool| {
        let missing = tool.required_setting.filter(|it| !(it.is_set)(config));
        if config.read_only && tool.access != Access::Read {
            Some("AUDIOBOOKSHELF_READ_ONLY is on".into())
        } else if denied.contains(&tool.name) {
            Some(format!("{DENY} includes it"))
        } else if let Some(other) = tool.denied_with.filter(|other| denied.contains(other)) {
            Some(format!("{DENY} includes {other}"))
        } else if !config.allow_tools.is_empty() && !is_listed(&config.allow_tools, tool) {
            Some(format!("{ALLOW} does not include it"))
        } else {
            missing.map(|setting| format!("{} is not set", setting.name))
        }
    };
    let mut hidden = Vec::new();
    tools.retain(|tool| {
        let Some(cause) = cause_of_hiding(tool) else {
            return true;
        };
        let name = tool.name;
        hidden.push(HiddenTool { name, cause });
        false
    });
    Ok((tools, hidden))
}

/// True if `entry` is the tool's name, a prefix of it with `*`, or one of its presets.
fn includes(entry: &str, tool: &Tool) -> bool {
    // Wassette's users know `list_libraries` as `abs-list-libraries`.
    let entry = entry.trim_start_matches("abs-").replace('-', "_");
    match entry.strip_suffix('*') {
        Some(prefix) => tool.name.starts_with(prefix),
        None => tool.name == entry || tool.presets.iter().any(|preset| preset.name() == entry),
    }
}
