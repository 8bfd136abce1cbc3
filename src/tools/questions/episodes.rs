use std::collections::HashMap;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::abs::Id;
use crate::error::Result;
use crate::library::query::{Bounds, EpisodeQuery, EpisodeSort, ListeningStatus};
use crate::library::{Book, IndexedEpisode, Terms};
use crate::tools::args::{Days, PageInfo, Paging, Reference};
use crate::tools::context::Context;
use crate::tools::lookup::{MediaKind, pick_book};
use crate::tools::presets::Preset;
use crate::tools::tool::Tool;
use crate::tools::views::{EpisodeSummary, Iso};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::named(
            "find_episodes",
            "Find episodes",
            "Podcast episodes by show, guest, topic, date, length or state; the newest 20 by \
             default. create_playlist takes its items.",
        )
        .reads(find_episodes)
        .paged(&["episodes", "items"])
        .in_presets(&[Preset::Listener]),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct FindEpisodes {
    library_id: Option<Reference>,
    #[serde(default)]
    #[schemars(length(max = 20))]
    shows: Vec<Reference>,
    /// Words in the title or show notes.
    text: Option<String>,
    /// Published; YYYY[-MM[-DD]], inclusive.
    from: Option<Days>,
    #[schemars(description = "")]
    to: Option<Days>,
    #[schemars(range(min = 0, max = 100_000))]
    min_minutes: Option<f64>,
    #[schemars(range(min = 0, max = 100_000))]
    max_minutes: Option<f64>,
    status: Option<ListeningStatus>,
    sort: Option<EpisodeSort>,
    #[serde(flatten)]
    paging: Paging,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Found {
    #[serde(flatten)]
    page: PageInfo,
    /// Given if all of this page is in one library, as a playlist must be.
    library_id: Option<Id>,
    indexed_at: Option<Iso>,
    episodes: Vec<Episode>,
    items: Vec<PlaylistItem>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Episode {
    #[serde(flatten)]
    summary: EpisodeSummary,
    library_item_id: Id,
    podcast_title: String,
}

/// Spelled as the playlist tools' argument.
#[derive(Serialize, JsonSchema)]
struct PlaylistItem {
    library_item_id: String,
    episode_id: String,
}

async fn find_episodes(cx: Rc<Context>, args: FindEpisodes) -> Result<Found> {
    let seconds = |minutes: Option<f64>| minutes.map(|minutes| minutes * 60.0);
    let query = EpisodeQuery {
        seconds: Bounds::new(
            ("min_minutes", seconds(args.min_minutes)),
            ("max_minutes", seconds(args.max_minutes)),
        )?,
        published: Bounds::new(
            ("from", args.from.map(|days| days.first)),
            ("to", args.to.map(|days| days.last)),
        )?,
        text: args.text.as_deref().map(Terms::new),
        status: args.status,
        sort: args.sort,
    };
    let indexer = cx.indexer();
    let catalog = cx
        .catalog(args.library_id.as_ref(), MediaKind::Podcasts)
        .await?;
    let mut shows: Vec<_> = catalog.books().collect();
    if !args.shows.is_empty() {
        let named = args
            .shows
            .iter()
            .map(|show| pick_book("podcast", show, &shows));
        shows = named.collect::<Result<_>>()?;
    }
    let shows: HashMap<&str, Book> = shows.into_iter().map(|show| (show.id(), show)).collect();
    let is_wanted = |show: &str| shows.contains_key(show);
    let (all, with_text) = match &query.text {
        Some(terms) => {
            let has_text = |words: &str| terms.are_in(words);
            let (all, ids) = catalog
                .episodes_whose_words(&indexer, is_wanted, has_text)
                .await?;
            (all, Some(ids))
        }
        None => (catalog.episodes(&indexer, is_wanted).await?, None),
    };

    let (progress, zone) = (catalog.user.progress_index(), cx.time_zone());
    let fits = |episode: &IndexedEpisode| {
        is_wanted(episode.show())
            && with_text
                .as_ref()
                .is_none_or(|ids| ids.contains(episode.id()))
            && query.matches(*episode, &progress, &zone)
    };
    let found: Vec<_> = all.iter().filter(fits).collect();
    let requested = args.paging.page(20);
    let leading = query.first(&found, requested.end());
    let shown = requested.of(&leading);
    catalog
        .check_visible(&cx.abs, shown.iter().map(|episode| shows[episode.show()]))
        .await?;
    let mut libraries: Vec<_> = shown
        .iter()
        .map(|episode| shows[episode.show()].library)
        .collect();
    libraries.dedup();
    let view = |&episode: &IndexedEpisode| Episode {
        summary: EpisodeSummary::of_indexed(episode, progress.get(episode.id())),
        library_item_id: shows[episode.show()].owned_id(),
        podcast_title: shows[episode.show()].title().to_owned(),
    };
    let item = |episode: &IndexedEpisode| PlaylistItem {
        library_item_id: episode.show().to_owned(),
        episode_id: episode.id().to_owned(),
    };
    Ok(Found {
        page: requested.info(found.len()),
        library_id: libraries.pop().filter(|_| libraries.is_empty()).cloned(),
        indexed_at: catalog
            .indexed_at()
            .into_iter()
            .chain(all.indexed_at)
            .min()
            .map(Iso),
        episodes: shown.iter().map(view).collect(),
        items: shown.iter().map(item).collect(),
    })
}
