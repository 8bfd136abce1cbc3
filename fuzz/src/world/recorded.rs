//! An Audiobookshelf that has one recorded reply for each route, and forgets every write.

use std::fs;
use std::sync::LazyLock;

use audiobookshelf_mcp::abs::Id;
use audiobookshelf_mcp::ports::Body;
use http::header::AUTHORIZATION;
use http::{Request, Response, StatusCode};
use serde_json::{Value, json};

use super::{ABS_HOST, API_KEY};

const NAMES: &str = "author_include_items authors_paged bookmark_create bookmark_delete \
    bookmark_update collection collection_add collection_create collection_delete \
    collection_remove collection_update_name collections_in_library_paged episode filterdata_books \
    filterdata_podcasts item_book item_podcast items_batch_get items_filter_series \
    items_in_progress items_podcasts libraries library_books library_podcasts library_stats_books \
    listening_sessions listening_stats me personalized_books playlist_add playlist_books \
    playlist_create playlist_delete playlist_remove playlist_update_name playlists \
    playlists_in_library progress_batch_update progress_book progress_delete progress_episode \
    progress_set_04_all_three progress_set_episode recent_episodes search_title_and_series series \
    series_in_library series_list_sort_total_duration status year_stats_2025";

static RECORDINGS: LazyLock<Vec<Value>> = LazyLock::new(|| {
    let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/../host-tests/recordings");
    let load = |name| fs::read_to_string(format!("{directory}/{name}.json")).expect(name);
    let recordings = NAMES.split(' ').map(load);
    recordings.map(|json| json.parse().unwrap()).collect()
});

/// The reply to `request`, with each field that `edits` names replaced, however deep it is.
pub(crate) fn answer(request: &Request<Body>, edits: &[(String, Value)]) -> Response<Body> {
    let (method, path) = (request.method().as_str(), request.uri().path());
    if request.uri().host() != Some(ABS_HOST) {
        let credential = request.headers().get(AUTHORIZATION);
        assert!(credential.is_none_or(|sent| *sent != format!("Bearer {API_KEY}")));
        return Response::new("<h1>A page</h1><p>Some words.".into());
    }
    let query = request.uri().query().unwrap_or_default();
    assert!(!path.contains("..") && !query.contains("%00"), "{path}");
    let find = |fits: fn(&str, &str) -> bool| {
        let mut recordings = RECORDINGS.iter().filter(|known| known["method"] == method);
        recordings.find(|known| fits(known["path"].as_str().unwrap(), path))
    };
    let is_first_page = !query.contains("page=") || query.contains("page=0");
    let mut body = match find(str::eq).or_else(|| find(differ_in_ids)) {
        Some(recording) if is_first_page => recording["body"].clone(),
        Some(_) => return Response::new(r#"{"results": []}"#.into()),
        None if path.ends_with("/narrators") => json!({"narrators": [{"name": "A, B"}]}),
        None => {
            let mut refusal = Response::new("Not Found".into());
            *refusal.status_mut() = StatusCode::NOT_FOUND;
            return refusal;
        }
    };
    edit(&mut body, edits);
    Response::new(match body {
        Value::String(text) => text.into(),
        json => json.to_string().into(),
    })
}

fn differ_in_ids(a: &str, b: &str) -> bool {
    let is_fixed =
        |segment: &&str| Id::parse_uuid(segment).is_none() && segment.parse::<f64>().is_err();
    let fixed = |path| str::split(path, '/').map(|segment| Some(segment).filter(is_fixed));
    fixed(a).eq(fixed(b))
}

fn edit(json: &mut Value, edits: &[(String, Value)]) {
    match json {
        Value::Array(entries) => entries.iter_mut().for_each(|entry| edit(entry, edits)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match edits.iter().find(|(edited, _)| edited == name) {
                    Some((_, value)) => *field = value.clone(),
                    None => edit(field, edits),
                }
            }
        }
        _ => {}
    }
}
