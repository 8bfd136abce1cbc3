use std::collections::BTreeMap;
use std::rc::Rc;

use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::hours::Hours;
use crate::abs::Id;
use crate::abs::records::MediaKind;
use crate::error::Result;
use crate::library::lookup::facets::name_of;
use crate::library::query::{
    BookDetail, BookFormat, BookGroup, BookQuery, BookSort, Bounds, GroupBy, ListeningStatus,
    NameFilters,
};
use crate::library::{Book, Catalog, Facet, Terms, finished_in_another_copy};
use crate::tools::args::{Days, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{Decimal, Iso, ListedBook};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "find_books",
            "Find books",
            "Books that fit all conditions (any entry of a list), 20 by default, and the count \
             and length of all matches (limit=1 for a backlog). group_by gives totals, such as \
             top narrators.",
        )
        .reads(find_books)
        .with_view()
        .paged(&["books", "groups"])
        .in_presets(&[Preset::Listener]),
    ]
}

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(description = "")]
struct Names(#[schemars(length(max = 20))] Vec<String>);

#[derive(Deserialize, JsonSchema)]
struct FindBooks {
    library_id: Option<Reference>,
    /// Words in the title, description or details.
    text: Option<String>,
    authors: Option<Names>,
    narrators: Option<Names>,
    series: Option<Names>,
    genres: Option<Names>,
    tags: Option<Names>,
    languages: Option<Names>,
    exclude_text: Option<String>,
    exclude_authors: Option<Names>,
    exclude_narrators: Option<Names>,
    exclude_series: Option<Names>,
    exclude_genres: Option<Names>,
    exclude_tags: Option<Names>,
    exclude_languages: Option<Names>,
    status: Option<ListeningStatus>,
    #[serde(flatten)]
    hours: Hours,
    /// Of publication.
    min_year: Option<u16>,
    max_year: Option<u16>,
    /// Dates are YYYY[-MM[-DD]], inclusive.
    added_from: Option<Days>,
    #[schemars(description = "")]
    added_to: Option<Days>,
    #[schemars(description = "")]
    finished_from: Option<Days>,
    #[schemars(description = "")]
    finished_to: Option<Days>,
    format: Option<BookFormat>,
    #[serde(default)]
    #[schemars(length(max = 20))]
    missing: Vec<BookDetail>,
    group_by: Option<GroupBy>,
    sort: Option<BookSort>,
    #[serde(default)]
    descending: bool,
    #[serde(flatten)]
    paging: Paging,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Found {
    #[serde(flatten)]
    page: PageInfo,
    total_duration_seconds: Decimal,
    /// The number of matching books, where `total` counts groups.
    num_books: Option<usize>,
    num_ungrouped: Option<usize>,
    /// How the books were put into groups, where that is not obvious.
    grouping: Option<&'static str>,
    /// What each name was taken for, where that is not just what was typed.
    understood: Option<BTreeMap<String, String>>,
    indexed_at: Option<Iso>,
    books: Option<Vec<ListedBook>>,
    groups: Option<Vec<Group>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Group {
    name: String,
    num_books: usize,
    duration_seconds: Decimal,
}

impl Group {
    fn new(group: &BookGroup) -> Self {
        Self {
            name: group.name.clone(),
            num_books: group.num_books,
            duration_seconds: Decimal::whole(group.seconds),
        }
    }
}

async fn find_books(cx: Rc<Context>, mut args: FindBooks) -> Result<Found> {
    let seconds = args.hours.in_seconds()?;
    let years = Bounds::new(("min_year", args.min_year), ("max_year", args.max_year))?;
    let added = Bounds::new(
        ("added_from", args.added_from.map(|days| days.first)),
        ("added_to", args.added_to.map(|days| days.last)),
    )?;
    let finished = Bounds::new(
        ("finished_from", args.finished_from.map(|days| days.first)),
        ("finished_to", args.finished_to.map(|days| days.last)),
    )?;
    let catalog = cx
        .catalog(args.library_id.as_ref(), MediaKind::Books)
        .await?;
    replace_ids(&cx, &catalog, &mut args).await?;
    let query = BookQuery {
        names: name_filters(&catalog, &args)?,
        text: args.text.as_deref().map(Terms::new),
        exclude_text: args.exclude_text.as_deref().map(Terms::new),
        status: args.status,
        seconds,
        years,
        added,
        finished,
        format: args.format,
        missing: args.missing,
        sort: args.sort,
        descending: args.descending,
    };
    let progress = catalog.user.progress_index();
    let books = query.filter(&catalog, &progress, &cx.time_zone()).await?;
    let requested = args.paging.page(20);
    let seconds = books.iter().filter_map(|book| book.duration());
    let totals = Found {
        page: requested.info(books.len()),
        total_duration_seconds: Decimal::whole(seconds.fold(0.0, |sum, seconds| sum + seconds)),
        num_books: None,
        num_ungrouped: None,
        grouping: None,
        understood: Some(query.names.understood.clone()).filter(|names| !names.is_empty()),
        indexed_at: catalog.indexed_at().map(Iso),
        books: None,
        groups: None,
    };
    if let Some(group_by) = args.group_by {
        let all = group_by.group(&books, &catalog, &progress);
        let groups = all.first(requested.end(), query.sort, query.descending);
        return Ok(Found {
            page: requested.info(all.groups.len()),
            num_books: Some(books.len()),
            num_ungrouped: Some(all.num_ungrouped).filter(|count| *count > 0),
            grouping: matches!(group_by, GroupBy::Genre).then_some(
                "A book counts in every genre that covers one of its own, as Fiction covers Horror.",
            ),
            groups: Some(
                requested
                    .of(&groups)
                    .iter()
                    .copied()
                    .map(Group::new)
                    .collect(),
            ),
            ..totals
        });
    }
    let books = query.first(&books, requested.end(), &progress);
    catalog
        .check_visible(&cx.abs, requested.of(&books).iter().copied())
        .await?;
    let libraries = cx.library_names(&catalog).await?;
    let heard = finished_in_another_copy(requested.of(&books), catalog.books(), &progress);
    let show = |book: &Book| ListedBook {
        finished_in_another_edition: heard.contains(book.id()).then_some(true),
        added_at: book
            .added_at()
            .filter(|_| query.sort == Some(BookSort::Added) || query.added.is_set())
            .map(Iso),
        ..ListedBook::new(*book, &progress).in_library(book.library, &libraries)
    };
    Ok(Found {
        books: Some(requested.of(&books).iter().map(show).collect()),
        ..totals
    })
}

/// Replaces the ids of authors and series with their names, because other tools return ids and the
/// index knows only names.
async fn replace_ids(cx: &Context, catalog: &Catalog, args: &mut FindBooks) -> Result<()> {
    let lists = [
        &mut args.authors,
        &mut args.exclude_authors,
        &mut args.series,
        &mut args.exclude_series,
    ];
    let typed = lists.into_iter().flatten().flat_map(|Names(names)| names);
    let ids = Vec::from_iter(typed.filter_map(|typed| Some((Id::parse_uuid(typed)?, typed))));
    if ids.is_empty() {
        return Ok(());
    }
    let lists = catalog
        .indexes
        .iter()
        .map(|index| cx.abs.filter_data(&index.library));
    let lists = try_join_all(lists).await?;
    for (id, typed) in ids {
        if let Some(name) = name_of(&cx.abs, catalog, &lists, &id).await? {
            *typed = name;
        }
    }
    Ok(())
}

fn name_filters<'a>(catalog: &'a Catalog, args: &FindBooks) -> Result<NameFilters<'a>> {
    let mut filters = NameFilters::default();
    for (facet, wanted, unwanted) in [
        (Facet::Authors, &args.authors, &args.exclude_authors),
        (Facet::Narrators, &args.narrators, &args.exclude_narrators),
        (Facet::Series, &args.series, &args.exclude_series),
        (Facet::Genres, &args.genres, &args.exclude_genres),
        (Facet::Tags, &args.tags, &args.exclude_tags),
        (Facet::Languages, &args.languages, &args.exclude_languages),
    ] {
        for (typed, is_wanted) in [(wanted, true), (unwanted, false)] {
            if let Some(Names(typed)) = typed {
                filters.add(catalog, facet, typed, is_wanted)?;
            }
        }
    }
    Ok(filters)
}
