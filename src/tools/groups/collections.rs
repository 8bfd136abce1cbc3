//! Collections: lists of books that every user of a library sees.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::add::add_members;
use super::args::{MAX_BATCH, MAX_DESCRIPTION_CHARS, MAX_MEMBERS, MoveMember, NameAndDescription};
use super::create::{choose_library, create_group};
use super::delete::plan_deletion;
use super::editable::EditableGroup;
use super::read::{get_group, list_groups};
use super::remove::plan_removal;
use super::results::{DeleteResult, EditResult};
use super::update::plan_update;
use super::views::{GroupPage, GroupPreview, MemberView};
use crate::abs::Id;
use crate::abs::records::{Item, MediaKind, MemberId, ProgressIndex};
use crate::error::{Error, Result};
use crate::library::NameMatch;
use crate::library::progress::rule::books_of_series;
use crate::tools::args::{LibraryPage, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::{Access, Plan, Tool};
use crate::tools::views::{Detail, Detailed, ItemSummary, non_empty};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_collections",
            "List collections",
            "Collections (ordered lists of books, shared by all users), each with its first 25 \
             books.",
        )
        .reads(list_collections)
        .paged(&["collections"])
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "get_collection",
            "Get a collection",
            "One collection with all its books, in order.",
        )
        .reads(get_collection)
        .with_view()
        .paged(&["books"])
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "create_collection",
            "Create a collection",
            "Creates a collection of at least one book, which all users will see. A private \
             list is a playlist.",
        )
        .writes(Access::Create, create_collection)
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "update_collection",
            "Edit a collection",
            "Renames, describes or reorders a collection, or moves one member. Asks the user \
             before a whole new order.",
        )
        .guards(update_collection)
        .not_idempotent()
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "add_books_to_collection",
            "Add to a collection",
            "Adds books to the end of a collection, and reports any it skipped.",
        )
        .writes(Access::Add, add_books)
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "remove_books_from_collection",
            "Remove from a collection",
            "Takes books out of a collection, not out of the library. Asks the user first.",
        )
        .guards(remove_books)
        .in_presets(&[Preset::Classic]),
        Tool::named(
            "delete_collection",
            "Delete a collection",
            "Deletes a collection for all users; its books stay. Asks the user first.",
        )
        .guards(delete_collection)
        .in_presets(&[Preset::Classic]),
    ]
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct BookList {
    num_books: usize,
    books: Option<Vec<Detailed<ItemSummary>>>,
}

impl MemberView for Item {
    const NOUNS: (&'static str, &'static str) = ("book", "books");
    type Summary = ItemSummary;
    type List = BookList;

    fn title(&self) -> &str {
        Item::title(self)
    }

    fn summary(&self, _: &ProgressIndex) -> ItemSummary {
        ItemSummary::of_expanded(self)
    }

    fn list(num_books: usize, books: Option<Vec<Detailed<ItemSummary>>>) -> BookList {
        BookList { num_books, books }
    }
}

async fn resolve_books(cx: &Context, books: &[Reference], library: &Id) -> Result<Vec<MemberId>> {
    let ids = cx
        .item_ids(&Vec::from_iter(books), Some(library), NameMatch::Exact)
        .await?;
    Ok(ids.into_iter().map(MemberId::book).collect())
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CollectionList {
    num_collections: usize,
    #[serde(flatten)]
    page: PageInfo,
    collections: Vec<GroupPreview<Item>>,
}

async fn list_collections(cx: Rc<Context>, args: LibraryPage) -> Result<CollectionList> {
    let (collections, page, num_collections) = list_groups(&cx, args).await?;
    Ok(CollectionList {
        num_collections,
        page,
        collections,
    })
}

#[derive(Deserialize, JsonSchema)]
struct GetCollection {
    collection_id: Reference,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

async fn get_collection(cx: Rc<Context>, args: GetCollection) -> Result<GroupPage<Item>> {
    get_group(&cx, &args.collection_id, args.paging, args.detail).await
}

#[derive(Deserialize, JsonSchema)]
struct CreateCollection {
    library_id: Option<Reference>,
    name: String,
    #[schemars(length(max = MAX_DESCRIPTION_CHARS))]
    description: Option<String>,
    #[serde(default)]
    #[schemars(length(max = MAX_BATCH))]
    library_item_ids: Vec<Reference>,
    /// All its books in order, in place of library_item_ids.
    series: Option<Reference>,
}

async fn create_collection(
    cx: Rc<Context>,
    mut args: CreateCollection,
) -> Result<EditResult<Item>> {
    if args.series.is_some() != args.library_item_ids.is_empty() {
        return Err(Error::invalid(
            "Give either series, or at least one book in library_item_ids.",
        ));
    }
    if let Some(series) = &args.series {
        let catalog = cx.catalog(args.library_id.as_ref(), MediaKind::Books);
        let (_, books) = books_of_series(&cx.indexer(), &mut catalog.await?, series.text()).await?;
        if books.len() > MAX_BATCH {
            return Err(Error::invalid(format!(
                "This series has more than the {MAX_BATCH} books that one call can add."
            )));
        }
        args.library_item_ids = books.into_iter().map(|book| book.item.into()).collect();
    }
    let named = Vec::from_iter(&args.library_item_ids);
    let members = cx.each_item_id(&named, None, NameMatch::Exact);
    let library = choose_library(&cx, args.library_id.as_ref(), MediaKind::Books, members).await?;
    let books = resolve_books(&cx, &args.library_item_ids, &library).await?;
    let text = NameAndDescription {
        name: Some(args.name),
        description: args.description,
        clear_description: false,
    };
    create_group(&cx, library, text, books).await
}

#[derive(Deserialize, JsonSchema)]
struct UpdateCollection {
    collection_id: Reference,
    #[serde(flatten)]
    text: NameAndDescription,
    #[serde(flatten)]
    movement: MoveMember,
    /// The new order: every member, once.
    #[schemars(length(max = MAX_MEMBERS))]
    library_item_ids: Option<Vec<Reference>>,
}

async fn update_collection(
    cx: Rc<Context>,
    args: UpdateCollection,
) -> Result<Plan<EditResult<Item>>> {
    let group = EditableGroup::load(cx.clone(), &args.collection_id, "update").await?;
    let order = resolve_books(
        &cx,
        &args.library_item_ids.unwrap_or_default(),
        &group.library,
    )
    .await?;
    plan_update(group, args.text, non_empty(order), args.movement)
}

#[derive(Deserialize, JsonSchema)]
struct ChangeBooks {
    collection_id: Reference,
    #[schemars(length(max = MAX_BATCH))]
    library_item_ids: Vec<Reference>,
}

impl ChangeBooks {
    async fn load(self, cx: Rc<Context>) -> Result<(EditableGroup<Item>, Vec<MemberId>)> {
        let group = EditableGroup::load(cx.clone(), &self.collection_id, "update").await?;
        let books = resolve_books(&cx, &self.library_item_ids, &group.library).await?;
        Ok((group, books))
    }
}

async fn add_books(cx: Rc<Context>, args: ChangeBooks) -> Result<EditResult<Item>> {
    let (group, books) = args.load(cx).await?;
    add_members(group, books).await
}

async fn remove_books(cx: Rc<Context>, args: ChangeBooks) -> Result<Plan<EditResult<Item>>> {
    let (group, books) = args.load(cx).await?;
    plan_removal(group, books)
}

#[derive(Deserialize, JsonSchema)]
struct DeleteCollection {
    collection_id: Reference,
}

async fn delete_collection(cx: Rc<Context>, args: DeleteCollection) -> Result<Plan<DeleteResult>> {
    let group = EditableGroup::<Item>::load(cx, &args.collection_id, "delete").await?;
    Ok(plan_deletion(group))
}
