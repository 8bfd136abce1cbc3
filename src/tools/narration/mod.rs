//! Narration: documents, voices and audiobooks. The work itself is in `crate::narration`.

mod audiobooks;
mod context;
mod documents;
mod estimate;
mod voices;

use crate::tools::tool::Tool;

pub(super) fn tools() -> Vec<Tool> {
    let files = [documents::tools(), voices::tools(), audiobooks::tools()];
    let tools = files.into_iter().flatten();
    tools
        .map(|tool| tool.only_with("SPEECH_PROVIDERS", |config| config.narration.is_on()))
        .collect()
}
