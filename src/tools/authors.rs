//! Authors and their books.

use super::kit::*;
use super::views::{AuthorSummary, ItemSummary, description, summaries};
use crate::abs::records::{Author, Listing};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "list_authors",
            "List authors",
            "A library's authors by name, with the number of books of each.",
        )
        .reads(list_authors)
        .paged(&["authors"]),
        Tool::named(
            "get_author",
            "Get an author",
            "One author's biography and number of books; with include_items, the books.",
        )
        .reads(get_author)
        .paged(&["libraryItems"]),
    ]
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Authors {
    num_authors: usize,
    #[serde(flatten)]
    page: PageInfo,
    authors: Vec<Detailed<AuthorSummary>>,
}

async fn list_authors(cx: Rc<Context>, args: LibraryPage) -> Result<Authors> {
    let library = cx
        .library_id(args.library_id.as_ref(), Holding::Books, Intent::Read)
        .await?;
    let window = args.paging.window_or_all();
    let route = window
        .apply(Route::library(&library, "/authors"))
        .query("sort", "name");
    let (authors, total) = cx.abs.read::<Listing<_>>(route).await?.into_page();
    Ok(Authors {
        num_authors: total,
        page: window.info(total),
        authors: args.detail.show_all(&authors, AuthorSummary::new),
    })
}

#[derive(Deserialize, JsonSchema)]
struct GetAuthor {
    author_id: Reference,
    #[serde(default)]
    include_items: bool,
    library_id: Option<Reference>,
    #[serde(flatten)]
    paging: Paging,
    #[serde(default)]
    detail: Detail,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AuthorView {
    #[serde(flatten)]
    head: Detailed<AuthorHead>,
    #[serde(flatten)]
    page: Option<PageInfo>,
    library_items: Option<Vec<Detailed<ItemSummary>>>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AuthorHead {
    id: Id,
    library_id: Id,
    name: String,
    num_books: usize,
    description: Option<String>,
    added_at: Option<Iso>,
}

async fn get_author(cx: Rc<Context>, args: GetAuthor) -> Result<AuthorView> {
    let library = cx.optional_library_id(args.library_id.as_ref()).await?;
    let id = cx.author_id(&args.author_id, library.as_ref()).await?;
    // Only the books tell how many there are.
    let route = Route::get(format!("/api/authors/{id}"))
        .about("author", &id)
        .query("include", "items");
    let (mut author, user) = try_join!(cx.abs.read::<Sourced<Author>>(route), cx.abs.me())?;
    let mut books = std::mem::take(&mut author.record.library_items);
    // The route checks neither the library nor whether the user may see any of the books.
    books.retain(|book| user.can_see(book));
    let is_hidden = books.is_empty() && !user.sees_everything();
    if is_hidden || library.is_some_and(|library| library != author.library_id) {
        return Err(Error::not_found(format!(
            "This user sees no author {id} there. Take the id from list_authors."
        )));
    }

    let mut head = args.detail.show(&author, |author| AuthorHead {
        id: author.id.clone(),
        library_id: author.library_id.clone(),
        name: author.name.clone(),
        num_books: books.len(),
        description: description(author.description.as_ref()),
        added_at: author.added_at.map(Iso),
    });
    if let Detailed::Full(serde_json::Value::Object(fields)) = &mut head {
        fields.shift_remove("libraryItems");
    }
    if !args.include_items {
        return Ok(AuthorView {
            head,
            page: None,
            library_items: None,
        });
    }
    let window = args.paging.window_or_all();
    let shown = args.detail.show_all(window.of(&books), |book| book);
    Ok(AuthorView {
        head,
        page: Some(window.info(books.len())),
        library_items: Some(summaries(&cx, shown).await?),
    })
}
