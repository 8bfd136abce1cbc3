//! The mock gives the answers that were recorded from a real server.

use std::collections::{BTreeSet, HashMap};

use host_tests::harness::Api;
use host_tests::json::Json;
use host_tests::mock::{Mock, Options};
use host_tests::recording::{self, Recording};
use serde_json::Value;

/// Writes and the reads between them, in the order they happened. Every other recording is a read of the seeded data.
const SEQUENCE: &str = "
    progress_set_01* progress_set_02* progress_set_03* progress_set_04* progress_set_05* progress_set_06*
    progress_set_07* progress_set_08* progress_set_09* progress_set_10* progress_set_11* progress_set_12*
    progress_set_13* progress_set_episode* progress_batch* progress_delete_404_item_id progress_delete
    bookmark_create bookmark_create_same_time bookmark_update bookmark_update_404 bookmark_delete_404 bookmark_delete
    collection_create collection_update_name collection_update_403 collection_reorder collection_reorder_partial
    collection_add collection_add_400 collection_remove collection_remove_500_empty collection_remove_last
    collection_empty collection_add_one* collection_delete_403 collection_delete collection_delete_404
    playlist_create playlist_update_name playlist_reorder playlist_reorder_400_length playlist_reorder_non_member
    playlist_add playlist_add_400 playlist_remove playlist_remove_400_empty
    playlist_create_empty playlist_add_one playlist_add_one_400_other_library
    playlist_create_episodes playlist_add_episode playlist_add_one_400_episode playlist_remove_episode
    playlist_delete_403_other_user playlist_delete playlist_delete_404";

/// Their lists come in whatever order the database chose.
const UNORDERED: [&str; 14] = [
    "author_include_items",
    "collection_add",
    "filterdata",
    "genres",
    "tags",
    "items_batch_get",
    "items_filter_author",
    "items_filter_decade",
    "items_filter_genre",
    "items_filter_narrator",
    "items_filter_tag",
    "items_filter_abridged",
    "library_stats",
    "search_title_and_series",
];

/// The real server chose their entries by chance or by the database's order, so only the forms are compared.
const ARBITRARY: [&str; 5] = [
    "personalized",
    "search_limit",
    "items_sort_unknown",
    "items_filter_unknown_group",
    "authors_paged_by_num_books",
];

/// Values that each run makes anew.
const MINTED: [&str; 2] = ["loadedAt", "token"];
const WRITTEN: [&str; 4] = ["createdAt", "lastUpdate", "startedAt", "finishedAt"];

/// The real server orders a book's authors and series differently from route to route.
const CREDITS: [&str; 2] = ["authors", "series"];
const JOINED_CREDITS: [&str; 3] = ["authorName", "authorNameLF", "seriesName"];

#[derive(Clone, Copy)]
struct Leeway {
    unordered: bool,
    forms_only: bool,
    written: bool,
}

impl Leeway {
    fn compare(self, key: &str, real: &Value, mock: &Value) -> Result<(), String> {
        let any_value =
            self.forms_only || MINTED.contains(&key) || (self.written && WRITTEN.contains(&key));
        match (real, mock) {
            (Value::Object(fields), Value::Object(mocked)) => {
                let keys = |object: &serde_json::Map<_, _>| {
                    object.keys().cloned().collect::<BTreeSet<String>>()
                };
                let odd: Vec<_> = keys(fields)
                    .symmetric_difference(&keys(mocked))
                    .cloned()
                    .collect();
                if !odd.is_empty() && odd != ["ebookFormat"] {
                    return Err(format!(": only one has {odd:?}"));
                }
                let is_session = fields.contains_key("deviceInfo");
                let mut compared = fields
                    .iter()
                    .filter(|(key, _)| !(is_session && *key == "id"));
                compared.try_for_each(|(key, value)| {
                    self.compare(key, value, &mock[key])
                        .map_err(|at| format!(".{key}{at}"))
                })
            }
            (Value::Array(real), Value::Array(mock))
                if real.len() == mock.len() || self.forms_only =>
            {
                real.iter()
                    .zip(mock)
                    .enumerate()
                    .try_for_each(|(index, (entry, same_place))| {
                        let moved = || {
                            (self.unordered || CREDITS.contains(&key))
                                && mock
                                    .iter()
                                    .any(|other| self.compare(key, entry, other).is_ok())
                        };
                        self.compare(key, entry, same_place).or_else(|at| {
                            if moved() {
                                Ok(())
                            } else {
                                Err(format!("[{index}]{at}"))
                            }
                        })
                    })
            }
            (Value::Array(real), Value::Array(mock)) => {
                Err(format!(": {} entries, not {}", mock.len(), real.len()))
            }
            (Value::String(a), Value::String(b))
                if JOINED_CREDITS.contains(&key) && parts(a) == parts(b) =>
            {
                Ok(())
            }
            _ if real == mock || self.forms_only && (real.is_null() || mock.is_null()) => Ok(()),
            _ if any_value && std::mem::discriminant(real) == std::mem::discriminant(mock) => {
                Ok(())
            }
            _ => Err(format!(": {mock:.200}, not {real:.200}")),
        }
    }
}

fn parts(joined: &str) -> BTreeSet<&str> {
    joined.split(", ").collect()
}

struct Replay {
    mock: Mock,
    /// The mock's id for each record that the real server created.
    minted: HashMap<String, String>,
}

impl Replay {
    async fn check(&mut self, name: &str, written: bool) -> Result<(), String> {
        let real = Recording::load(name);
        let key = real
            .user
            .as_ref()
            .map_or("none", |user| &self.mock.ids.users[user].api_key);
        let path = self
            .minted
            .iter()
            .fold(real.path, |path, (real, mock)| path.replace(real, mock));
        let path = format!("{path}?{}", real.query.unwrap_or_default());
        let request =
            Api::new(&self.mock.ids.url, key).request(&real.method, &path, &real.request_body);
        let response = request.send().await.map_err(|error| error.to_string())?;
        let content_type = response
            .headers()
            .get("content-type")
            .and_then(|value| value.to_str().ok())
            .map(String::from);
        let head = (response.status().as_u16(), content_type);
        let text = response.text().await.map_err(|error| error.to_string())?;
        if head != (real.status, real.content_type) {
            return Err(format!(": {head:?} {text:.200}"));
        }
        let mut body = serde_json::from_str(&text).unwrap_or(Value::String(text));
        if let (true, Some(id)) = (written, real.body["id"].as_str()) {
            let minted = self
                .minted
                .entry(id.into())
                .or_insert_with(|| body["id"].text().into());
            if body["id"] == *minted {
                body["id"] = id.into();
            }
        }
        match name {
            // The collection was then renamed once more, unrecorded.
            "collection_update_name" => self
                .mock
                .edit(|state| state.collections[4].record["name"] = "Oz".into()),
            // Only in this answer does the new entry's podcast have its true size.
            "playlist_add_episode" => {
                body["items"][2]["libraryItem"] = real.body["items"][2]["libraryItem"].clone()
            }
            // From the eighth place on, authors of one book each are tied.
            "library_stats_books" => {
                for tied in 7..10 {
                    body["authorsWithCount"][tied] = real.body["authorsWithCount"][tied].clone();
                }
            }
            _ => {}
        }
        let among = |names: &[&str]| names.iter().any(|prefix| name.starts_with(prefix));
        Leeway {
            unordered: among(&UNORDERED),
            forms_only: among(&ARBITRARY),
            written,
        }
        .compare("", &real.body, &body)
    }
}

#[tokio::test]
async fn the_mock_agrees_with_every_recording() {
    let files = std::fs::read_dir(recording::directory()).unwrap();
    let names: BTreeSet<_> = files
        .map(|file| {
            file.unwrap()
                .file_name()
                .to_string_lossy()
                .replace(".json", "")
        })
        .collect();
    let matching = |pattern: &'static str| {
        names.iter().filter(move |name| {
            pattern
                .strip_suffix('*')
                .map_or(*name == pattern, |start| name.starts_with(start))
        })
    };
    let mut seen = BTreeSet::new();
    let sequence: Vec<_> = SEQUENCE
        .split_whitespace()
        .flat_map(matching)
        .filter(|name| seen.insert(*name))
        .collect();
    let reads = names.iter().filter(|name| !sequence.contains(name));

    let mut replay = Replay {
        mock: Mock::start(Options::default()).await,
        minted: HashMap::new(),
    };
    let mut disagreements = Vec::new();
    for (name, written) in reads
        .map(|name| (name, false))
        .chain(sequence.iter().map(|&name| (name, true)))
    {
        if let Err(at) = replay.check(name, written).await {
            disagreements.push(format!("{name}{at}"));
        }
    }
    assert!(names.len() > 200, "recordings are missing");
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
