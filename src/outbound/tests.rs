use std::time::Duration;

use futures_executor::block_on;
use futures_util::{StreamExt, stream};
use http::{Request, Response};

use super::exchange::MB;
use super::*;
use crate::config::tests::read;
use crate::error::Code;
use crate::ports::{Body, Ports};
use crate::testing::TestPorts;

fn endless() -> TestPorts {
    TestPorts::new(|_| Ok(Response::new(Body::Stream(stream::pending().boxed_local()))))
}

#[test]
fn each_kind_has_its_deadline_and_its_size() {
    for (kind, seconds, megabytes) in [
        (Kind::Audiobookshelf, 15, 5),
        (Kind::AudiobookshelfMembers, 15, 32),
        (Kind::AudiobookshelfHistory, 50, 32),
        (Kind::AudiobookshelfSession, 10, 32),
        (Kind::AudiobookshelfRenewal, 45, 32),
        (Kind::Transfer, 60, 48),
        (Kind::Speech(Duration::from_secs(300)), 300, 32),
        (Kind::SpeechVoices, 5, 5),
        (Kind::Transcription, 300, 5),
    ] {
        let send = |ports: &Ports| {
            let request = Request::new(Body::empty());
            block_on(exchange(ports, kind, ports.clock.now(), request))
        };
        let ports = endless().ports;
        let started = ports.clock.now();
        assert_eq!(send(&ports).err(), Some(Failure::TimedOut));
        assert_eq!(ports.clock.since(started).as_secs(), seconds, "{kind:?}");

        let is_read = |bytes: usize| {
            let test = TestPorts::new(move |_| Ok(Response::new(vec![0; bytes].into())));
            send(&test.ports).unwrap().body.is_ok()
        };
        let limit = megabytes * MB;
        assert_eq!([limit, limit + 1].map(is_read), [true, false], "{kind:?}");
    }
}

#[test]
fn a_transfer_gets_more_time_for_progress_and_none_for_a_trickle() {
    // Ten chunks, five seconds apart, come to just over or just under 64 KB.
    let drop_all: &BodyFilter = &|chunks| chunks.filter(|_| async { false }).boxed_local();
    for (kind, filter, bytes, seconds) in [
        (Kind::Transfer, None, 6554, 110),
        (Kind::Transfer, None, 6553, 60),
        (Kind::AudiobookshelfHistory, Some(drop_all), 6554, 100),
        (Kind::AudiobookshelfHistory, None, 6554, 50),
    ] {
        let test = endless();
        let (clock, started) = (test.clock.clone(), test.ports.clock.now());
        let mut ports = test.ports;
        let answer = move |_| {
            let clock = clock.clone();
            let chunks = stream::iter(0..10).map(move |_| {
                clock.advance(Duration::from_secs(5));
                Ok(vec![0; bytes].into())
            });
            let chunks = chunks.chain(stream::pending());
            Ok(Response::new(Body::Stream(chunks.boxed_local())))
        };
        ports.http = TestPorts::new(answer).ports.http;
        let request = Request::new(Body::empty());
        let outcome = block_on(filtered_exchange(&ports, kind, started, request, filter));
        assert_eq!(outcome.err(), Some(Failure::TimedOut));
        assert_eq!(ports.clock.since(started).as_secs(), seconds);
    }
}

#[test]
fn an_untrusted_address_has_15_seconds() {
    let config = read(&[("MCP_FETCH_HOSTS", "listed.example")]).unwrap();
    let fetch = untrusted::Fetch {
        accept: "*/*",
        max_bytes: 1,
        max_redirects: 0,
    };
    let (ports, url) = (endless().ports, "https://listed.example/".parse().unwrap());
    let started = ports.clock.now();
    let outcome = block_on(untrusted::get(&config, &ports, &url, fetch));
    assert_eq!(outcome.err().unwrap().code, Code::Timeout);
    assert_eq!(ports.clock.since(started).as_secs(), 15);
}
