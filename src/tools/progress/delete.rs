use crate::tools::kit::*;
use crate::tools::views::ProgressView;

#[derive(Deserialize, JsonSchema)]
pub struct DeleteProgress {
    /// The id from get_media_progress, not the item's.
    media_progress_id: Id,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Deleted {
    deleted: bool,
    previous: ProgressView,
}

pub async fn delete_media_progress(cx: Rc<Context>, args: DeleteProgress) -> Result<Plan<Deleted>> {
    let id = args.media_progress_id;
    // Before 2.33, Audiobookshelf deletes anyone's record, and answers 200 for one that is not there.
    let records = cx.abs.me().await?.media_progress;
    let Some(record) = records.iter().find(|record| record.id == id) else {
        let of_item = records
            .iter()
            .find(|record| record.library_item_id == id && record.episode_id.is_none());
        return Err(match of_item {
            Some(record) => Error::invalid(format!(
                "{id} is a library item. Its progress record has the id {}.",
                record.id
            )),
            None => Error::not_found(format!(
                "This user has no progress record {id}. get_media_progress gives a record's id."
            )),
        });
    };
    let proposal = Proposal {
        question: format!(
            "Delete progress record {id} of library item {}? Its position and finished state are erased.",
            record.library_item_id
        ),
        target: id.to_string(),
    };
    let previous = ProgressView::new(record, None);
    Ok(Plan::new(Some(proposal), async move {
        let route = Route::delete(format!("/api/me/progress/{id}")).about("progress record", &id);
        cx.abs.write_without_result(route).await?;
        Ok(Deleted {
            deleted: true,
            previous,
        })
    }))
}
