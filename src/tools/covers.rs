//! Cover images.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::error::{Code, Error, Result};
use crate::library::NameMatch;
use crate::tools::args::Reference;
use crate::tools::context::Context;
use crate::tools::tool::Tool;

/// An image of this size still fits in a result once it is in base64.
const MAX_IMAGE_BYTES: usize = 70_000;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "get_cover",
            "Get a cover",
            "A book's or podcast's cover as a small image.",
        )
        .reads(get_cover),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct GetCover {
    library_item_id: Reference,
    library_id: Option<Reference>,
    /// In pixels, 200 by default.
    #[schemars(range(min = 32, max = 400))]
    width: Option<u32>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Cover {
    library_item_id: Id,
    title: Option<String>,
    mime_type: &'static str,
    width: u32,
}

async fn get_cover(cx: Rc<Context>, args: GetCover) -> Result<Cover> {
    let library = cx.optional_library_id(args.library_id.as_ref()).await?;
    let ids = cx
        .item_ids(
            &[&args.library_item_id],
            library.as_ref(),
            NameMatch::Partial,
        )
        .await?;
    // This is the only check that the user may see the item.
    let item = cx
        .abs
        .item(&ids.into_iter().next().unwrap_or_default())
        .await?;
    if item.media.cover_path.is_none() {
        return Err(Error::not_found(format!(
            "Library item {} has no cover.",
            item.id
        )));
    }
    let width = args.width.unwrap_or(200);
    let image = cx.abs.cover(&item.id, width).await?;
    if image.bytes.len() > MAX_IMAGE_BYTES {
        let message = format!(
            "At this width the cover is over {MAX_IMAGE_BYTES} bytes. Ask for a smaller width."
        );
        return Err(Error::new(Code::TooLarge, message));
    }
    let mime_type = image.media_type;
    cx.attach_image(image);
    Ok(Cover {
        library_item_id: item.id,
        title: item.media.metadata.title,
        mime_type,
        width,
    })
}
