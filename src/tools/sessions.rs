//! The history of listening sessions.

use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::records::ListeningSession;
use crate::error::Result;
use crate::tools::args::{PageInfo, Paging};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Decimal, Detail, Detailed, Iso};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_listening_sessions",
            "Listening history",
            "Listening sessions, newest first, 10 by default: what, when, how long, which \
             device.",
        )
        .reads(list_listening_sessions)
        .paged(&["sessions"])
        .in_presets(&[Preset::Classic]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct ListSessions {
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SessionList {
    #[serde(flatten)]
    page: PageInfo,
    num_pages: usize,
    sessions: Vec<Detailed<SessionView>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SessionView {
    id: Id,
    library_item_id: Option<Id>,
    episode_id: Option<Id>,
    title: Option<String>,
    author: Option<String>,
    started_at: Option<Iso>,
    updated_at: Option<Iso>,
    time_listening_seconds: Decimal,
    start_time_seconds: Option<Decimal>,
    current_time_seconds: Option<Decimal>,
    device: Option<String>,
}

async fn list_listening_sessions(cx: Rc<Context>, args: ListSessions) -> Result<SessionList> {
    let requested = args.paging.page(10);
    let page = cx.abs.sessions(requested);
    let ((sessions, total), user) = try_join!(page, cx.abs.me())?;
    let items = sessions.iter().flat_map(|session| &session.library_item_id);
    let hidden = cx.hidden_items(&user, items).await?;
    let mut shown = args.detail.show_all(&sessions, session_view);
    for (shown, session) in shown.iter_mut().zip(&sessions) {
        if session.library_item_id.iter().any(|id| hidden.contains(id)) {
            *shown = Detailed::Compact(SessionView {
                title: None,
                author: None,
                ..session_view(session)
            });
        }
    }
    Ok(SessionList {
        page: requested.info(total),
        num_pages: total.div_ceil(requested.limit),
        sessions: shown,
    })
}

fn session_view(session: &ListeningSession) -> SessionView {
    let device = &session.device_info;
    SessionView {
        id: session.id.clone(),
        library_item_id: session.library_item_id.clone(),
        episode_id: session.episode_id.clone(),
        title: session.display_title.clone(),
        author: session.display_author.clone(),
        started_at: session.started_at.map(Iso),
        updated_at: session.updated_at.map(Iso),
        time_listening_seconds: Decimal::seconds(session.time_listening),
        start_time_seconds: session.start_time.map(Decimal::seconds),
        current_time_seconds: session.current_time.map(Decimal::seconds),
        device: device.device_name.clone().or(device.client_name.clone()),
    }
}
