//! The shelves of Audiobookshelf's home page.

use std::rc::Rc;

use futures_util::try_join;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::abs::lenient::parse;
use crate::abs::records::{Item, MediaKind, ProgressIndex};
use crate::error::{Code, Error, Result};
use crate::library::{KnownNames, NameMatch};
use crate::tools::args::{LibraryPage, PageInfo};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{
    AuthorSummary, ByteBudget, Detailed, EpisodeSummary, ItemSummary, SeriesSummary, non_empty,
};

const DEFAULT_LIMIT: usize = 10;

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "get_personalized_shelves",
            "Home shelves",
            "A library's home page shelves, such as continue series and recently added; 10 \
             entries each by default.",
        )
        .reads(get_personalized_shelves)
        .paged(&["items/*/entities"])
        .in_presets(&[Preset::Classic]),
    ]
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Shelves {
    /// Each shelf is paged alike; the figures are those of the longest.
    #[serde(flatten)]
    page: PageInfo,
    items: Vec<ShelfView>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ShelfView {
    id: Id,
    label: Option<String>,
    #[serde(rename = "type")]
    kind: String,
    total: u64,
    entities: Vec<Detailed<Entity>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Entity {
    Item(Box<ItemSummary>),
    Series(SeriesSummary),
    Author(AuthorSummary),
}

async fn get_personalized_shelves(cx: Rc<Context>, args: LibraryPage) -> Result<Shelves> {
    let library = cx
        .library_id(
            args.library_id.as_ref(),
            MediaKind::Anything,
            NameMatch::Partial,
        )
        .await?;
    let requested = args.paging.page(DEFAULT_LIMIT);
    if requested.end() > DEFAULT_LIMIT {
        let most = cx
            .show_sizes(&library)
            .await?
            .max_listed()
            .max(DEFAULT_LIMIT);
        if requested.end() > most {
            return Err(Error::new(
                Code::TooLarge,
                format!(
                    "This library has a long podcast, so only the first {most} entries of a shelf can be read. Use find_episodes or list_items_in_progress."
                ),
            ));
        }
    }
    // One entry more than the page needs shows whether there are more.
    let shelves = cx.abs.home_shelves(&library, requested.end() + 1);
    let (shelves, user) = try_join!(shelves, cx.abs.me())?;
    let longest = shelves
        .iter()
        .map(|shelf| shelf.entities.len())
        .fold(0, usize::max);

    let books = shelves
        .iter()
        .filter(|shelf| shelf.kind == "book")
        .flat_map(|shelf| requested.of(&shelf.entities));
    let books: Vec<Item> = books.filter_map(|json| parse(json.get())).collect();
    let names = KnownNames::for_items(&cx.abs, &books).await?;
    let progress = user.progress_index();
    let views = shelves.into_iter().filter_map(|shelf| {
        let budget = ByteBudget::default();
        let entities = requested.of(&shelf.entities).iter().filter_map(|json| {
            let compact = || entity(&shelf.kind, json, &names, &progress).map(Detailed::Compact);
            let full = args.detail.raw_within(&budget, json);
            full.map(Detailed::Full).or_else(compact)
        });
        let entities = non_empty(entities)?;
        Some(ShelfView {
            id: shelf.id,
            label: shelf.label,
            kind: shelf.kind,
            total: shelf.total,
            entities,
        })
    });
    Ok(Shelves {
        page: requested.info_without_total(longest),
        items: views.collect(),
    })
}

fn entity(
    kind: &str,
    json: &RawValue,
    names: &KnownNames,
    progress: &ProgressIndex,
) -> Option<Entity> {
    Some(match kind {
        "series" => Entity::Series(SeriesSummary::of_listed(&parse(json.get())?)),
        "authors" => Entity::Author(AuthorSummary::new(&parse(json.get())?)),
        _ => {
            let item: Item = parse(json.get())?;
            let mut summary = ItemSummary::new(&item, names);
            summary.episode = item
                .recent_episode
                .map(|episode| EpisodeSummary::new(&episode, progress.get(&episode.id)));
            Entity::Item(Box::new(summary))
        }
    })
}
