//! The history against a scripted server, where time and the speed of the link are inputs.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use futures_executor::block_on;
use futures_util::{StreamExt, stream};
use http::Response;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::{Period, totals_in_period};
use crate::abs::Client;
use crate::abs::lenient::parse;
use crate::auth::ApiKey;
use crate::config::Config;
use crate::error::{Code, Result};
use crate::outbound::for_one_call;
use crate::ports::{Body, Clock};
use crate::testing::{TestClock, TestPorts};

const READING: &str = "listening-sessions";
const HOUR_MS: i64 = 3_600_000;

#[derive(Default)]
struct Server {
    /// The start of each session in milliseconds, and its seconds. Newest first.
    sessions: RefCell<Vec<(i64, u32)>>,
    metadata: RefCell<Value>,
    zone: Cell<&'static str>,
    names_its_zone: Cell<bool>,
    time_for_a_session: Cell<Duration>,
    sessions_sent: Cell<usize>,
    /// The last part of each request's path.
    requests: RefCell<Vec<String>>,
    clock: OnceCell<Rc<TestClock>>,
}

impl Server {
    fn answer(self: &Rc<Self>, uri: &http::Uri) -> Body {
        let name = uri.path().rsplit('/').next().unwrap();
        self.requests.borrow_mut().push(name.into());
        let (sessions, zone) = (self.sessions.borrow(), self.zone.get());
        if let Ok(year) = name.parse::<i16>() {
            let zone = TimeZone::get(zone).unwrap();
            let year_of = |ms| {
                zone.to_datetime(Timestamp::from_millisecond(ms).unwrap())
                    .year()
            };
            let sessions = sessions.iter().filter(|(start, _)| year_of(*start) == year);
            let seconds = Vec::from_iter(sessions.map(|(_, seconds)| *seconds));
            let total: u32 = seconds.iter().sum();
            let review =
                json!({"totalListeningSessions": seconds.len(), "totalListeningTime": total});
            return review.to_string().into();
        }
        if name == "authorize" {
            let settings = json!({"timeZone": self.names_its_zone.get().then_some(zone)});
            let user = json!({"id": "u", "username": "u"});
            return json!({"user": user, "serverSettings": settings})
                .to_string()
                .into();
        }
        let clock = self.clock.get().unwrap().clone();
        clock.advance(Duration::from_secs(1));
        let page = uri.query().unwrap().rsplit('=').next().unwrap();
        let page = sessions.chunks(100_000).nth(page.parse().unwrap()).unwrap();
        let (server, metadata) = (self.clone(), self.metadata.borrow().to_string());
        let entries = Vec::from(page).into_iter().map(move |(start, seconds)| {
            clock.advance(server.time_for_a_session.get());
            server.sessions_sent.update(|sent| sent + 1);
            let metadata = metadata.replace('#', &start.to_string());
            format!(r#"{{"id":"s","libraryItemId":"b","startedAt":{start},"timeListening":{seconds},"mediaMetadata":{metadata}}},"#)
        });
        let head = format!(r#"{{"total":{},"sessions":["#, sessions.len());
        let texts = [head].into_iter().chain(entries).chain(["0]}".into()]);
        Body::Stream(stream::iter(texts.map(|text| Ok(text.into()))).boxed_local())
    }
}

struct Scene {
    server: Rc<Server>,
    test: TestPorts,
    zone: Option<TimeZone>,
}

impl Scene {
    /// A minute of listening every `hours`, until the middle of January 2027.
    fn with_sessions(count: i64, hours: i64) -> Self {
        let server = Rc::<Server>::default();
        let served = server.clone();
        let test = TestPorts::new(move |request| Ok(Response::new(served.answer(request.uri()))));
        let now = test.clock.now().as_millisecond();
        let sessions = (0..count).map(|n| (now - n * hours * HOUR_MS, 60));
        server.sessions.borrow_mut().extend(sessions);
        server.clock.get_or_init(|| test.clock.clone());
        server.zone.set("UTC");
        server.names_its_zone.set(true);
        Self {
            server,
            test,
            zone: None,
        }
    }

    fn seconds(&self, from: &str, to: &str) -> Result<f64> {
        let settings = [
            ("AUDIOBOOKSHELF_URL", "https://abs.example"),
            ("AUDIOBOOKSHELF_API_KEY", "key"),
        ];
        let config =
            Config::from_vars(settings.map(|(name, value)| (name.into(), value.into()))).unwrap();
        let (ports, key) = (
            for_one_call(self.test.ports.clone()),
            ApiKey(config.api_key.unwrap()),
        );
        let abs = Client::new(ports.clone(), config.upstream.unwrap(), Rc::new(key));
        let period = Period {
            days: from.parse().unwrap()..=to.parse().unwrap(),
            zone: self.zone.clone(),
        };
        let user = parse(r#"{"id": "u"}"#).unwrap();
        Ok(block_on(totals_in_period(&abs, &ports, &user, &period))?
            .0
            .total)
    }

    /// Returns the minutes in June of `year`, and the requests that they took.
    fn june(&self, year: i16) -> (f64, String) {
        self.server.requests.take();
        let seconds = self.seconds(&format!("{year}-06-01"), &format!("{year}-06-30"));
        (
            seconds.unwrap() / 60.0,
            self.server.requests.take().join(" "),
        )
    }

    fn reads_again(&self, year: i16) -> bool {
        self.june(year).1.contains(READING)
    }
}

#[test]
fn a_long_history_is_read_once_a_day() {
    let long = Scene::with_sessions(1500, 24);
    assert_eq!(long.june(2026), (30.0, format!("{READING} authorize")));
    long.test.clock.advance(Duration::from_secs(24 * 3600 - 1));
    assert_eq!(long.june(2024), (30.0, "2024".into()));
    long.test.clock.advance(Duration::from_secs(1));
    assert!(long.reads_again(2024));
}

#[test]
fn a_history_of_under_200_sessions_is_not_cached() {
    let short = Scene::with_sessions(199, 48);
    for _ in 0..2 {
        assert_eq!(short.june(2026), (15.0, READING.into()));
    }
}

#[test]
fn a_slow_link_carries_only_the_years_that_are_asked_about() {
    let scene = Scene::with_sessions(5000, 6);
    scene
        .server
        .time_for_a_session
        .set(Duration::from_millis(1));
    assert_eq!(scene.june(2026).0, 120.0);
    assert_eq!(scene.server.sessions_sent.take(), 1600);
    assert_eq!(scene.june(2026), (120.0, "2026".into()));
    assert_eq!(scene.june(2025), (120.0, format!("{READING} authorize")));
    assert_eq!(scene.server.sessions_sent.take(), 3000);
    assert_eq!(
        scene.seconds("1990-01-01", "2030-01-01").unwrap(),
        5000.0 * 60.0
    );
}

#[test]
fn years_begin_in_the_servers_zone_or_else_in_the_users_or_in_utc() {
    for (server, is_named, user, is_cached) in [
        ("America/Denver", true, "Asia/Tokyo", true),
        ("America/Denver", false, "America/Denver", true),
        ("UTC", false, "America/Denver", true),
        ("America/Denver", false, "Asia/Tokyo", false),
    ] {
        let mut scene = Scene::with_sessions(300, 6);
        scene.server.zone.set(server);
        scene.server.names_its_zone.set(is_named);
        scene.zone = TimeZone::get(user).ok();
        assert!(scene.reads_again(2026));
        assert_eq!(scene.reads_again(2026), !is_cached, "{server} {user}");
    }
}

#[test]
fn a_change_of_one_second_is_noticed() {
    let scene = Scene::with_sessions(400, 24);
    scene.june(2026);
    scene.server.sessions.borrow_mut()[210].1 += 1;
    assert_eq!(scene.seconds("2026-06-01", "2026-06-30").unwrap(), 1801.0);
}

#[test]
fn a_session_from_before_2000_keeps_only_its_own_period_from_the_cache() {
    let scene = Scene::with_sessions(400, 24);
    scene.server.sessions.borrow_mut().push((24 * HOUR_MS, 60));
    scene.june(2026);
    assert!(!scene.reads_again(2026));
    scene.server.sessions.borrow_mut().pop();
    assert_eq!(scene.seconds("1970-01-01", "1970-12-31").unwrap(), 0.0);
}

#[test]
fn no_review_is_asked_for_that_would_make_the_server_exit() {
    for (metadata, is_safe) in [
        (
            json!({"authors": ["Al"], "narrators": [null, 7], "genres": [null]}),
            true,
        ),
        (json!({"authors": null}), true),
        (json!({"authors": "Al"}), false),
        (json!({"authors": [null]}), false),
        (json!({"narrators": "Al"}), false),
        (json!({"genres": [7]}), false),
    ] {
        let scene = Scene::with_sessions(400, 24);
        scene.server.metadata.replace(metadata.clone());
        scene.june(2026);
        let (minutes, requests) = scene.june(2026);
        assert_eq!(
            (minutes, requests.contains("2026")),
            (30.0, is_safe),
            "{metadata}"
        );
    }
}

#[test]
fn a_period_may_reach_back_200_000_sessions_or_24_mb() {
    let scene = Scene::with_sessions(200_001, 1);
    let all = || {
        scene
            .seconds("1990-01-01", "2030-01-01")
            .map_err(|error| error.code)
    };
    assert_eq!(all(), Err(Code::TooLarge));
    scene.server.sessions.borrow_mut().pop();
    assert_eq!(all(), Ok(200_000.0 * 60.0));

    scene.test.clock.advance(Duration::from_secs(24 * 3600));
    scene
        .server
        .metadata
        .replace(json!({"title": format!("#{}", "a".repeat(100_000))}));
    assert_eq!(all(), Err(Code::TooLarge));
}
