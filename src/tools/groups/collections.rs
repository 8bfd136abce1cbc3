//! Collections: lists of books that every user of a library sees.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

use super::create::{choose_library, create};
use super::edit::{Deleted, Target};
use super::edited::Edited;
use super::labels::Labels;
use super::read::{Preview, Whole};
use super::{Key, MAX_BATCH, MAX_DESCRIPTION_CHARS, MAX_MEMBERS, Member, read};
use crate::abs::Id;
use crate::abs::lenient::Sourced;
use crate::abs::records::{Item, ProgressIndex};
use crate::error::Result;
use crate::library::NameMatch;
use crate::tools::args::{LibraryPage, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::lookup::MediaKind;
use crate::tools::tool::{Access, Plan, Tool};
use crate::tools::views::{Detail, Detailed, ItemSummary, non_empty};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::named("list_collections", "List collections", "Collections (ordered lists of books, shared by all users), each with its first 25 books.").reads(list_collections).paged(&["collections"]),
        Tool::named("get_collection", "Get a collection", "One collection with all its books, in order.").reads(get_collection).with_view().paged(&["books"]),
        Tool::named("create_collection", "Create a collection", "Creates a collection of at least one book, which all users will see. A private list is a playlist.").writes(Access::Create, create_collection),
        Tool::named("update_collection", "Edit a collection", "Renames, describes or reorders a collection. Asks the user before a reorder.").guards(update_collection),
        Tool::named("add_books_to_collection", "Add to a collection", "Adds books to the end of a collection, and reports any it skipped.").writes(Access::Add, add_books),
        Tool::named("remove_books_from_collection", "Remove from a collection", "Takes books out of a collection, not out of the library. Asks the user first.").guards(remove_books),
        Tool::named("delete_collection", "Delete a collection", "Deletes a collection for all users; its books stay. Asks the user first.").guards(delete_collection),
    ]
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Books {
    num_books: usize,
    books: Option<Vec<Detailed<ItemSummary>>>,
}

impl Member for Item {
    const GROUP: &'static str = "collection";
    const NOUNS: (&'static str, &'static str) = ("book", "books");
    const FIELD: &'static str = "books";
    const IS_SHARED: bool = true;
    type Summary = ItemSummary;
    type List = Books;

    fn no_description() -> Value {
        Value::Null
    }

    fn key(&self) -> Key {
        Key::book(self.id.clone())
    }

    fn item(&self) -> &Item {
        self
    }

    fn duration(&self) -> Option<f64> {
        self.audio_length()
    }

    fn when_hidden(&self) -> Option<Sourced<Self>> {
        None
    }

    fn summary(&self, _: &ProgressIndex) -> ItemSummary {
        ItemSummary::of_expanded(self)
    }

    fn list(num_books: usize, books: Option<Vec<Detailed<ItemSummary>>>) -> Books {
        Books { num_books, books }
    }

    fn request(keys: &[Key]) -> Value {
        keys.iter().map(|key| json!(key.library_item_id)).collect()
    }
}

async fn resolve(cx: &Context, books: &[Reference], library: &Id) -> Result<Vec<Key>> {
    let ids = cx
        .item_ids(&Vec::from_iter(books), Some(library), NameMatch::Exact)
        .await?;
    Ok(ids.into_iter().map(Key::book).collect())
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Collections {
    num_collections: usize,
    #[serde(flatten)]
    page: PageInfo,
    collections: Vec<Preview<Item>>,
}

async fn list_collections(cx: Rc<Context>, args: LibraryPage) -> Result<Collections> {
    let (collections, page, num_collections) = read::list(&cx, args).await?;
    Ok(Collections {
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

async fn get_collection(cx: Rc<Context>, args: GetCollection) -> Result<Whole<Item>> {
    read::get(&cx, &args.collection_id, args.paging, args.detail).await
}

#[derive(Deserialize, JsonSchema)]
struct CreateCollection {
    library_id: Option<Reference>,
    name: String,
    #[schemars(length(max = MAX_DESCRIPTION_CHARS))]
    description: Option<String>,
    #[schemars(length(max = MAX_BATCH))]
    library_item_ids: Vec<Reference>,
}

async fn create_collection(cx: Rc<Context>, args: CreateCollection) -> Result<Edited<Item>> {
    let named = Vec::from_iter(&args.library_item_ids);
    let members = cx.each_item_id(&named, None, NameMatch::Exact);
    let library = choose_library(&cx, args.library_id.as_ref(), MediaKind::Books, members).await?;
    let books = resolve(&cx, &args.library_item_ids, &library).await?;
    let labels = Labels {
        name: Some(args.name),
        description: args.description,
        clear_description: false,
    };
    create(&cx, library, labels, books).await
}

#[derive(Deserialize, JsonSchema)]
struct UpdateCollection {
    collection_id: Reference,
    #[serde(flatten)]
    labels: Labels,
    /// The new order: every member, once.
    #[schemars(length(max = MAX_MEMBERS))]
    library_item_ids: Option<Vec<Reference>>,
}

async fn update_collection(cx: Rc<Context>, args: UpdateCollection) -> Result<Plan<Edited<Item>>> {
    let target = Target::load(cx.clone(), &args.collection_id, "update").await?;
    let order = resolve(
        &cx,
        &args.library_item_ids.unwrap_or_default(),
        &target.library,
    )
    .await?;
    target.update(args.labels, non_empty(order))
}

#[derive(Deserialize, JsonSchema)]
struct ChangeBooks {
    collection_id: Reference,
    #[schemars(length(max = MAX_BATCH))]
    library_item_ids: Vec<Reference>,
}

impl ChangeBooks {
    async fn load(self, cx: Rc<Context>) -> Result<(Target<Item>, Vec<Key>)> {
        let target = Target::load(cx.clone(), &self.collection_id, "update").await?;
        let books = resolve(&cx, &self.library_item_ids, &target.library).await?;
        Ok((target, books))
    }
}

async fn add_books(cx: Rc<Context>, args: ChangeBooks) -> Result<Edited<Item>> {
    let (target, books) = args.load(cx).await?;
    target.add(books).await
}

async fn remove_books(cx: Rc<Context>, args: ChangeBooks) -> Result<Plan<Edited<Item>>> {
    let (target, books) = args.load(cx).await?;
    target.remove(books)
}

#[derive(Deserialize, JsonSchema)]
struct DeleteCollection {
    collection_id: Reference,
}

async fn delete_collection(cx: Rc<Context>, args: DeleteCollection) -> Result<Plan<Deleted>> {
    Ok(Target::<Item>::load(cx, &args.collection_id, "delete")
        .await?
        .delete())
}
