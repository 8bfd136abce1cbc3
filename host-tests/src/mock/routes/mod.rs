//! The route table, authentication and the response cache. Each family of routes has a file.

mod accounts;
mod audio;
mod authors;
mod bookmarks;
mod collections;
mod ereaders;
mod files;
mod filters;
mod items;
mod libraries;
mod listening;
mod listing;
mod openid;
mod overload;
mod paging;
mod playlists;
mod podcasts;
mod progress;
mod search;
mod series;
mod shelves;
mod sign_in;

use serde_json::{Value, json};

use super::exchange::{Outcome, Stop, require};
use super::state::{Item, State, User};
use super::{Reply, Request, speech, transcription};
use crate::json::Json;
use crate::recording::recorded;

/// An authenticated request.
struct Call<'a> {
    state: &'a mut State,
    request: &'a Request,
    caller: usize,
}

impl Call<'_> {
    fn user(&self) -> &User {
        &self.state.users[self.caller]
    }

    fn user_mut(&mut self) -> &mut User {
        &mut self.state.users[self.caller]
    }

    /// An item that exists (else 404) and that the caller may see (else 403).
    fn item(&self, id: &str) -> Result<&Item, Stop> {
        let item = self.state.item(id).ok_or(Stop::status(404))?;
        require(self.user().sees(item), 403)?;
        Ok(item)
    }

    fn visible<'a>(&'a self, library: &'a str) -> impl Iterator<Item = &'a Item> {
        self.state
            .items_in(library)
            .filter(|item| self.user().is_listed(item))
    }

    /// The library check of collections and playlists, which 2.26.0 lacks.
    fn reaches(&self, library: &str) -> bool {
        self.state.is_old() || self.user().sees_library(library)
    }

    /// The `name` in the body. After 2.26.0 it loses anything like an HTML tag.
    fn name(&self) -> String {
        let name = self.request.body["name"].text();
        if self.state.is_old() {
            return name.into();
        }
        let mut parts = name.split('<');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |kept, part| {
            if part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/') {
                kept + part.split_once('>').map_or("", |(_, rest)| rest)
            } else {
                kept + "<" + part
            }
        })
    }
}

fn ok(body: Value) -> Outcome {
    Ok(Reply::json(body))
}

fn done() -> Outcome {
    Ok(Reply::status(200))
}

fn no_route(request: &Request) -> Outcome {
    Ok(Reply::error_page(
        404,
        &format!("Cannot {} {}", request.method, request.path),
    ))
}

pub(super) fn answer(state: &mut State, base_path: &str, request: &Request) -> Outcome {
    let Some(path) = request.path.strip_prefix(base_path) else {
        return no_route(request);
    };
    let path = path.strip_prefix("/audiobookshelf").unwrap_or(path);
    let segments: Vec<&str> = path.split('/').skip(1).collect();
    match (request.method.as_str(), segments.as_slice()) {
        ("GET", ["status"]) => {
            let status = recorded("status").with(json!({"serverVersion": state.version.name()}));
            ok(openid::with_methods(state, status))
        }
        ("GET", ["ping"]) => ok(json!({"success": true})),
        ("GET", ["healthcheck"]) => done(),
        ("GET", ["api", "items", id, "cover"]) => items::cover(state, id),
        ("POST", ["login"]) => sign_in::log_in(state, request),
        ("POST", ["auth", "refresh"]) => sign_in::refresh(state, request),
        ("GET", ["auth", "openid"]) => openid::start(state, request),
        ("GET", ["auth", "openid", "mobile-redirect"]) => openid::mobile_redirect(state, request),
        ("GET", ["auth", "openid", "callback"]) => openid::callback(state, request),
        ("GET", ["provider"]) => openid::provider(state, request),
        ("POST", ["logout"]) => sign_in::log_out(state, request),
        ("POST", ["v1", "audio", "transcriptions"]) => transcription::answer(request),
        (_, ["v1", route @ ..]) => speech::answer(request, route),
        (_, ["api", route @ ..]) => {
            let key = request
                .header("authorization")
                .and_then(|value| value.strip_prefix("Bearer "));
            let holds_key = |user: &User| user.keys.iter().any(|known| Some(known.as_str()) == key);
            // 2.26.0 honours the API key of a user who has been switched off.
            let is_access_token = key.is_some_and(|key| key.starts_with("mock-access-token"));
            let may_enter = |user: &User| {
                user.record["isActive"] != false || (state.is_old() && !is_access_token)
            };
            match state
                .users
                .iter()
                .position(|user| holds_key(user) && may_enter(user))
            {
                Some(caller) => cached(
                    Call {
                        state,
                        request,
                        caller,
                    },
                    route,
                ),
                None => Ok(Reply {
                    headers: Vec::new(),
                    ..Reply::status(401)
                }),
            }
        }
        _ => no_route(request),
    }
}

/// Library reads are cached until a write. After 2.26.0 a progress write clears only two of them.
fn cached(mut call: Call, route: &[&str]) -> Outcome {
    let request = call.request;
    let key = (call.caller, format!("{}?{}", request.path, request.query));
    let cacheable = !request.is_write()
        && route.first() == Some(&"libraries")
        && request.param("sort").as_deref() != Some("random");
    if let Some(reply) = call.state.cache.get(&key).filter(|_| cacheable) {
        return Ok(reply.clone());
    }
    let reply = api(&mut call, route)?;
    if cacheable {
        call.state.cache.insert(key, reply.clone());
    } else if request.is_write() {
        let spares_lists = route.starts_with(&["me", "progress"]) && !call.state.is_old();
        let follows_progress =
            |url: &str| url.contains("/personalized") || url.contains("/recent-episodes");
        call.state
            .cache
            .retain(|(_, url), _| spares_lists && !follows_progress(url));
    }
    Ok(reply)
}

fn api(call: &mut Call, route: &[&str]) -> Outcome {
    let request = call.request;
    let old = call.state.is_old();
    overload::check(call, route)?;
    match (request.method.as_str(), route) {
        ("GET", ["libraries"]) => libraries::list(call),
        ("GET", ["libraries", id, rest @ ..]) => in_library(call, id, rest),
        ("GET", [kind @ ("tags" | "genres")]) => libraries::labels(call, kind),
        ("GET", ["items", id]) => items::get(call, id),
        ("GET", ["items", id, "file", inode]) => audio::file(call, id, inode),
        ("GET", ["items", id, "ebook"] | ["items", id, "ebook", _]) => files::ebook(call, id),
        ("POST", ["filesystem", "pathexists"]) => files::path_exists(call),
        ("POST", ["upload"]) => files::upload(call),
        ("POST", ["items", "batch", "get"]) => items::batch(call),
        ("GET", ["podcasts", id, "episode", episode]) => podcasts::episode(call, id, episode),
        ("GET", ["series", id]) => series::get(call, id),
        ("GET", ["me", "series", id, "remove-from-continue-listening"]) => {
            series::hide(call, id, true)
        }
        ("GET", ["me", "series", id, "readd-to-continue-listening"]) => {
            series::hide(call, id, false)
        }
        ("POST", ["emails", "send-ebook-to-device"]) => ereaders::send(call),
        ("GET", ["authors", id]) => authors::get(call, id),

        ("GET", ["me"]) => ok(call.user().me()),
        ("POST", ["users"]) => accounts::create_user(call),
        ("DELETE", ["users", id]) => accounts::delete_user(call, id),
        ("POST", ["api-keys"]) => accounts::create_key(call),

        ("GET", ["me", "items-in-progress"]) => progress::items(call),
        ("GET", ["me", "progress"]) if !old => ok(json!({"mediaProgress": call.user().progress})),
        ("PATCH", ["me", "progress", "batch", "update"]) => progress::set_many(call),
        ("GET", ["me", "progress", id, episode @ ..]) => {
            progress::get(call, id, episode.first().copied())
        }
        ("PATCH", ["me", "progress", id, episode @ ..]) => {
            progress::set(call, id, episode.first().copied(), &request.body)
        }
        ("DELETE", ["me", "progress", id]) => progress::delete(call, id),

        ("GET", ["me", "listening-sessions"]) => listening::sessions(call),
        ("GET", ["me", "item", "listening-sessions", id, episode @ ..]) => {
            listening::sessions_of_item(call, id, episode.first().copied())
        }
        ("POST", ["authorize"]) => listening::authorize(call),
        ("GET", ["me", "listening-stats"]) => listening::stats(call),
        ("GET", ["me", "stats", "year", year]) => listening::year(call, year),

        ("GET", ["me", "bookmarks"]) if !old => ok(json!({"bookmarks": call.user().bookmarks})),
        ("GET", ["me", "bookmarks", id]) if !old => bookmarks::of_item(call, id),
        ("POST" | "PATCH", ["me", "item", id, "bookmark"]) => bookmarks::save(call, id),
        ("DELETE", ["me", "item", id, "bookmark", time]) => bookmarks::delete(call, id, time),

        ("GET", ["collections"]) => ok(json!({"collections": collections::list(call, None)})),
        ("POST", ["collections"]) => collections::create(call),
        (_, ["collections", id, rest @ ..]) => collections::one(call, id, rest),
        ("GET", ["playlists"]) => ok(json!({"playlists": playlists::list(call, None)?})),
        ("POST", ["playlists"]) => playlists::create(call),
        (_, ["playlists", id, rest @ ..]) => playlists::one(call, id, rest),
        _ => no_route(request),
    }
}

fn in_library(call: &Call, id: &str, route: &[&str]) -> Outcome {
    require(call.user().sees_library(id), 403)?;
    let library = call
        .state
        .libraries
        .iter()
        .find(|library| library["id"] == id);
    let library = library.ok_or(Stop::message(404, "Library not found"))?;
    let page = paging::Page::of(call.request)?;
    match route {
        [] => libraries::get(call, library),
        ["stats"] => libraries::stats(call, library),
        ["filterdata"] => ok(libraries::filter_data(call, id)),
        ["narrators"] => libraries::narrators(call, id),
        ["items"] => listing::items(call, library, page),
        ["search"] => search::search(call, library),
        ["personalized"] => shelves::shelves(call, library),
        ["series"] => series::list(call, id, page),
        ["series", series] => series::get(call, series),
        ["authors"] => authors::list(call, id, page),
        ["recent-episodes"] => podcasts::recent(call, library, page),
        ["collections"] => ok(page.sorted(call.request, collections::list(call, Some(id)))),
        ["playlists"] => ok(page.counted(playlists::list(call, Some(id))?)),
        _ => no_route(call.request),
    }
}
