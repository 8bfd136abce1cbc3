//! The server and the user that calls run as.

use std::collections::BTreeMap;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::error::Result;
use crate::tools::args::NoArguments;
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::raw;
use crate::tools::views::{Detail, Detailed, Iso, non_empty};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "get_me",
            "Current user",
            "The Audiobookshelf user that calls run as, with permissions and restrictions.",
        )
        .reads(get_me)
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "get_server_status",
            "Server status",
            "Audiobookshelf's version, and whether it is reachable.",
        )
        .reads(get_server_status)
        .trusted()
        .in_presets(&[Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct GetMe {
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct UserView {
    id: Id,
    username: String,
    #[serde(rename = "type")]
    kind: String,
    is_active: bool,
    is_locked: bool,
    created_at: Option<Iso>,
    permissions: BTreeMap<String, bool>,
    libraries_accessible: Option<Vec<Id>>,
    item_tags_selected: Option<Vec<String>>,
    num_media_progresses: usize,
    num_bookmarks: usize,
    num_series_hidden_from_continue_listening: usize,
}

async fn get_me(cx: Rc<Context>, args: GetMe) -> Result<Detailed<UserView>> {
    if args.detail == Detail::Full {
        return Ok(Detailed::Full(raw(&cx.abs.sourced_me().await?.json)));
    }
    let user = cx.abs.me().await?;
    Ok(Detailed::Compact(UserView {
        id: user.id.clone(),
        username: user.username.clone(),
        kind: user.kind.clone(),
        is_active: user.is_active,
        is_locked: user.is_locked,
        created_at: user.created_at.map(Iso),
        permissions: user.permissions.0.iter().cloned().collect(),
        libraries_accessible: non_empty(user.libraries_accessible.clone()),
        item_tags_selected: non_empty(user.item_tags_selected.clone()),
        num_media_progresses: user.media_progress.len(),
        num_bookmarks: user.bookmarks.len(),
        num_series_hidden_from_continue_listening: user.series_hide_from_continue_listening.len(),
    }))
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Status {
    app: Option<String>,
    server_version: String,
    is_init: bool,
    language: Option<String>,
    auth_methods: Option<Vec<String>>,
}

async fn get_server_status(cx: Rc<Context>, _: NoArguments) -> Result<Status> {
    let status = cx.abs.status().await?;
    Ok(Status {
        app: status.app,
        server_version: status.server_version,
        is_init: status.is_init,
        language: status.language,
        auth_methods: non_empty(status.auth_methods),
    })
}
