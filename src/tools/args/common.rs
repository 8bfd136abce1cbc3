//! Sets of arguments that several tools have in common.

use schemars::JsonSchema;
use serde::Deserialize;

use super::paging::Paging;
use super::reference::Reference;
use crate::tools::views::Detail;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct NoArguments {}

/// The arguments of a tool that lists one kind of thing in a library.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct LibraryPage {
    pub library_id: Option<Reference>,
    #[serde(flatten)]
    pub paging: Paging,
    #[serde(default)]
    pub detail: Detail,
}
