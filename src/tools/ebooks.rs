//! Sending an ebook to an e-reader.

use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::error::Result;
use crate::library::{find_ebook, pick_device};
use crate::tools::args::Reference;
use crate::tools::context::Context;
use crate::tools::tool::{Access, Tool};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "send_ebook",
            "Send an ebook",
            "Emails an ebook to the user's Kindle or other e-reader. device is optional.",
        )
        .writes(Access::Create, send_ebook)
        .open_world(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct SendEbook {
    library_item_id: Reference,
    device: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Delivery {
    sent: bool,
    library_item_id: Id,
    title: String,
    device: String,
    note: Option<&'static str>,
}

async fn send_ebook(cx: Rc<Context>, args: SendEbook) -> Result<Delivery> {
    let indexer = cx.indexer();
    let book = find_ebook(&indexer, args.library_item_id.text());
    let (book, ereaders) = try_join!(book, cx.abs.ereaders())?;
    let device = pick_device(args.device.as_deref(), ereaders.names())?;
    let sent = cx.abs.send_ebook(&book.id, &ereaders, &device).await?;
    Ok(Delivery {
        sent,
        title: book.title().to_owned(),
        library_item_id: book.id,
        device,
        note: (!sent).then_some(
            "It was not sent again, because a call in the last 5 minutes sent it to this device, \
             or may have. Ask the user to check the device.",
        ),
    })
}
